#include "decode/scene/crossing.h"

/* A row of a transform takes four roundings, and its inverse as many again, magnified by its
 * condition.  A watertight test subtracts, shears and multiplies each corner, and then blends the
 * three for t. */
#define TRANSFORM_ERROR (4 * ROUNDOFF)
#define TEST_ERROR (8 * ROUNDOFF)

static void
multiply_sizes(double product[3][3], double a[3][3], double b[3][3])
{
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++)
            product[row][column] = fabs(a[row][0] * b[0][column]) + fabs(a[row][1] * b[1][column]) +
                                   fabs(a[row][2] * b[2][column]);
    }
}

enum placement_fault
placement_invert(struct placement *placement)
{
    double rows[3][3], cofactors[3], condition[3][3], spread[3][3];

    for (int i = 0; i < 12; i++) {
        if (!isfinite(placement->transform[i / 4][i % 4]))
            return PLACEMENT_NOT_FINITE;
    }
    for (int i = 0; i < 9; i++)
        rows[i / 3][i % 3] = placement->transform[i / 3][i % 3];

    double determinant = transform_determinant(((const struct placement *)placement)->transform);

    if (determinant == 0)
        return PLACEMENT_SINGULAR;
    for (int column = 0; column < 3; column++) {
        cross(cofactors, rows[(column + 1) % 3], rows[(column + 2) % 3]);
        for (int row = 0; row < 3; row++)
            placement->inverse[row][column] = cofactors[row] / determinant;
    }
    multiply_sizes(condition, placement->inverse, rows);
    multiply_sizes(spread, condition, placement->inverse);
    for (int row = 0; row < 3; row++) {
        /* Moving its entries by a rounding could then make it singular. */
        if (!(condition[row][row] * ROUNDOFF < 1))
            return PLACEMENT_SINGULAR;
        for (int column = 0; column < 3; column++)
            placement->error[row][column] = finite_float(
                TRANSFORM_ERROR * (fabs(placement->inverse[row][column]) + spread[row][column]));
    }
    return PLACEMENT_SOUND;
}

/* The errors of probe_aim() and error_within(), by norms, and taken back to the world. */
void
placement_enclose(const struct placement *placement, const struct bounds *bounds, float slack,
                  struct bounds *world, double *gain)
{
    static const double zero[3];
    double stretch = 0, shrink = 0, error = 0, shift = 0;

    for (int row = 0; row < 3; row++) {
        const float *forward = placement->transform[row], *errors = placement->error[row];
        const double *back = placement->inverse[row];

        stretch =
            greater(stretch, (double)fabsf(forward[0]) + fabsf(forward[1]) + fabsf(forward[2]));
        shrink = greater(shrink, fabs(back[0]) + fabs(back[1]) + fabs(back[2]));
        error = greater(error, (double)errors[0] + errors[1] + errors[2]);
        shift = greater(shift, fabsf(forward[3]));
    }

    double drift = TEST_ERROR + error * stretch;

    *gain = 2 * stretch * (error + drift * shrink);

    double margin = *gain * shift + 2 * stretch * (drift * bounds_reach(bounds, zero) + slack);

    for (int row = 0; row < 3; row++) {
        double low = placement->transform[row][3], high = low;

        for (int axis = 0; axis < 3; axis++) {
            double a = (double)placement->transform[row][axis] * bounds->low[axis];
            double b = (double)placement->transform[row][axis] * bounds->high[axis];

            low += lesser(a, b);
            high += greater(a, b);
        }
        world->low[row] = finite_float(low - margin);
        world->high[row] = finite_float(high + margin);
    }
}

static void
error_within(double error[3], const struct probe *probe, double reach)
{
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        error[axis] = probe->error[axis] + probe->drift[axis] * reach;
}

void
probe_aim(struct probe *probe, const struct line *line, const struct placement *placement,
          const struct bounds *bounds, float slack)
{
    double offset[3], sizes[3], lengths[3], turn[3], error[3];
    double *direction = probe->line.direction;

    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        offset[axis] = line->origin[axis] - placement->transform[axis][3];
        sizes[axis] = fabs(line->origin[axis]) + fabsf(placement->transform[axis][3]);
        lengths[axis] = fabs(line->direction[axis]);
    }
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        const float *row = placement->error[axis];
        const double errors[3] = {row[0], row[1], row[2]};

        probe->line.origin[axis] = dot(placement->inverse[axis], offset);
        direction[axis] = dot(placement->inverse[axis], line->direction);
        probe->error[axis] = dot(errors, sizes) + slack;
        turn[axis] = dot(errors, lengths);
    }
    probe->line.from = line->from;
    probe->line.to = line->to;

    int z = longest_axis(direction), x = z == 2 ? 0 : z + 1, y = 3 - x - z;
    double per_unit = 1 / direction[z];

    probe->axes[0] = x;
    probe->axes[1] = y;
    probe->axes[2] = z;
    probe->shear[0] = direction[x] * per_unit;
    probe->shear[1] = direction[y] * per_unit;
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        probe->drift[axis] = TEST_ERROR + turn[axis] * fabs(per_unit);
    error_within(error, probe, bounds_reach(bounds, probe->line.origin));
    probe->margin = 2 * greater(error[0], greater(error[1], error[2]));
}

struct stretch {
    double from, to;
};

/* Where the line is in a box that has grown by `growth` times the error of each of its sides. */
static struct stretch
stretch_in(const struct probe *probe, const struct bounds *bounds, const double error[3],
           double growth)
{
    struct stretch stretch = {-INFINITY, INFINITY};

    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        double low = bounds->low[axis] - probe->line.origin[axis] - growth * error[axis];
        double high = bounds->high[axis] - probe->line.origin[axis] + growth * error[axis];
        double slope = 1 / probe->line.direction[axis];

        /* 0 times infinity, for a line in the plane of a side, limits nothing. */
        stretch.from = greater((slope < 0 ? high : low) * slope, stretch.from);
        stretch.to = lesser((slope < 0 ? low : high) * slope, stretch.to);
    }
    return stretch;
}

bool
probe_may_cross(const struct probe *probe, const struct bounds *bounds)
{
    const double margins[3] = {probe->margin, probe->margin, probe->margin};
    struct stretch stretch = stretch_in(probe, bounds, margins, 1);

    return greater(stretch.from, probe->line.from) <= lesser(stretch.to, probe->line.to);
}

static bool
cross_box(const struct probe *probe, const struct primitive *box, struct crossing *crossing)
{
    struct bounds bounds = primitive_bounds(box);
    double error[3];

    error_within(error, probe, bounds_reach(&bounds, probe->line.origin));

    struct stretch outer = stretch_in(probe, &bounds, error, 1);

    if (!(outer.from <= outer.to))
        return false;

    struct stretch inner = stretch_in(probe, &bounds, error, -1);

    *crossing = (struct crossing){
        .t = lesser(stretch_in(probe, &bounds, error, 0).from, outer.to),
        .earliest = outer.from,
        .latest = lesser(inner.from, outer.to),
        .sure_until = inner.to,
        .last_out = outer.to,
        .is_sure = inner.from <= inner.to,
    };
    return true;
}

/* A triangle as seen along the line, which is then the point 0, 0. */
struct outline {
    double x[3], y[3];
    double sides[3]; /* twice the signed area between the point and the edge opposite each corner */
};

enum fit { FIT_OUTSIDE, FIT_EDGE, FIT_INSIDE };

/* Of a rectangle around the point, whose half sides are `x_error` and `y_error`. */
static inline enum fit
outline_fit(const struct outline *outline, double x_error, double y_error)
{
    double least_high = INFINITY, least_low = INFINITY, most_low = -INFINITY, most_high = -INFINITY;

    UNROLLED
    for (int i = 0; i < 3; i++) {
        int from = (i + 1) % 3, to = (i + 2) % 3;
        double error = x_error * fabs(outline->y[to] - outline->y[from]) +
                       y_error * fabs(outline->x[to] - outline->x[from]);

        least_high = lesser(least_high, outline->sides[i] + error);
        least_low = lesser(least_low, outline->sides[i] - error);
        most_low = greater(most_low, outline->sides[i] - error);
        most_high = greater(most_high, outline->sides[i] + error);
    }
    if (least_high < 0 && most_low > 0)
        return FIT_OUTSIDE;
    return least_low > 0 || most_high < 0 ? FIT_INSIDE : FIT_EDGE;
}

/* The t of the triangle's plane, within `span`, where the line is near the triangle. */
static bool
find_t(const struct probe *probe, double corners[3][3], const double error[3], struct stretch span,
       struct crossing *crossing)
{
    double first[3], second[3], normal[3];

    subtract(first, corners[1], corners[0]);
    subtract(second, corners[2], corners[0]);
    cross(normal, first, second);

    const double sizes[3] = {fabs(normal[0]), fabs(normal[1]), fabs(normal[2])};
    double facing = dot(normal, probe->line.direction);
    double t = dot(normal, corners[0]) / facing, spread = dot(sizes, error) / fabs(facing);

    /* Along the plane these are not numbers, and give way to the span. */
    crossing->earliest = crossing->sure_until = greater(t - spread, span.from);
    crossing->latest = crossing->last_out = lesser(t + spread, span.to);
    crossing->t = lesser(greater(t, crossing->earliest), crossing->latest);
    crossing->is_clockwise = facing < 0;
    return sizes[0] + sizes[1] + sizes[2] > 0 && crossing->earliest <= crossing->latest;
}

static bool
cross_near_triangle(const struct probe *probe, const struct primitive *triangle,
                    const struct outline *outline, struct crossing *crossing)
{
    struct bounds bounds = primitive_bounds(triangle);
    const int *axes = probe->axes;
    double error[3], corners[3][3];

    error_within(error, probe, bounds_reach(&bounds, probe->line.origin));

    enum fit fit = outline_fit(outline, error[axes[0]] + fabs(probe->shear[0]) * error[axes[2]],
                               error[axes[1]] + fabs(probe->shear[1]) * error[axes[2]]);

    UNROLLED
    for (int i = 0; i < 9; i++)
        corners[i / 3][i % 3] = triangle->corners[i / 3][i % 3] - probe->line.origin[i % 3];
    crossing->is_sure = fit == FIT_INSIDE;
    return fit != FIT_OUTSIDE &&
           find_t(probe, corners, error, stretch_in(probe, &bounds, error, 1), crossing);
}

FLATTEN bool
probe_cross(const struct probe *probe, const struct primitive *primitive, struct crossing *crossing)
{
    const double *origin = probe->line.origin;
    const int x = probe->axes[0], y = probe->axes[1], z = probe->axes[2];
    struct outline outline;

    if (primitive->is_box)
        return cross_box(probe, primitive, crossing);
    UNROLLED
    for (int i = 0; i < 3; i++) {
        const float *corner = primitive->corners[i];
        double depth = corner[z] - origin[z];

        outline.x[i] = corner[x] - origin[x] - probe->shear[0] * depth;
        outline.y[i] = corner[y] - origin[y] - probe->shear[1] * depth;
    }
    UNROLLED
    for (int i = 0; i < 3; i++) {
        int from = (i + 1) % 3, to = (i + 2) % 3;

        outline.sides[i] = outline.x[from] * outline.y[to] - outline.y[from] * outline.x[to];
    }
    /* The margin is at least any triangle's own error, and turns most away before that is known. */
    return outline_fit(&outline, probe->margin, probe->margin) != FIT_OUTSIDE &&
           cross_near_triangle(probe, primitive, &outline, crossing);
}
