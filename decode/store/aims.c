#include "decode/store/aims.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>

/* As shares of the way there: how near a line passes a point, and how near lines pass an area's
 * middle on average.  Their origins must spread several times as wide as the area. */
#define POINT_SHARE 1e-3
#define AREA_SHARE 0.15
#define LEAST_SPREAD 6
#define LEAST_DETERMINANT 1e-4

enum { PARTNERS = 6, LEAST_THREAD_SPAN = 7 };

static double
dot(const double *a, const double *b)
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* How far along the line the point is, and how far beside it. */
static double
miss_of(const struct aim_line *line, const double *point, double *along)
{
    const double to[3] = {point[0] - line->origin[0], point[1] - line->origin[1],
                          point[2] - line->origin[2]};

    *along = dot(to, line->direction);
    return sqrt(fabs(dot(to, to) - *along * *along)); /* rounding may make it negative */
}

static double
determinant(const double *a, const double *b, const double *c)
{
    return a[0] * (b[1] * c[2] - b[2] * c[1]) - a[1] * (b[0] * c[2] - b[2] * c[0]) +
           a[2] * (b[0] * c[1] - b[1] * c[0]);
}

/* By least squares.  False if the lines are all but parallel. */
static bool
nearest_point(const struct aim_line *lines, size_t count, double point[3])
{
    double m[3][3] = {{0}}, v[3] = {0}, weight = 1 / (double)count;

    for (const struct aim_line *line = lines; line < lines + count; line++) {
        for (size_t i = 0; i < 3; i++) {
            for (size_t j = 0; j < 3; j++) {
                double across = ((i == j) - line->direction[i] * line->direction[j]) * weight;

                m[i][j] += across;
                v[i] += across * (line->origin[j] - lines->origin[j]);
            }
        }
    }

    double whole = determinant(m[0], m[1], m[2]);

    if (whole < LEAST_DETERMINANT)
        return false;
    for (size_t i = 0; i < 3; i++)
        point[i] = lines->origin[i] +
                   determinant(i == 0 ? v : m[0], i == 1 ? v : m[1], i == 2 ? v : m[2]) / whole;
    return true;
}

/* The same for two lines, which is asked far more often. */
static bool
meeting_point(const struct aim_line *a, const struct aim_line *b, double point[3])
{
    const double to[3] = {b->origin[0] - a->origin[0], b->origin[1] - a->origin[1],
                          b->origin[2] - a->origin[2]};
    double cosine = dot(a->direction, b->direction), sine2 = 1 - cosine * cosine;
    double on_a = dot(to, a->direction), on_b = dot(to, b->direction);

    if (sine2 < 4 * LEAST_DETERMINANT)
        return false;

    double along_a = (on_a - cosine * on_b) / sine2, along_b = (cosine * on_a - on_b) / sine2;

    for (size_t i = 0; i < 3; i++)
        point[i] =
            a->origin[i] + (along_a * a->direction[i] + to[i] + along_b * b->direction[i]) / 2;
    return true;
}

static bool
passes(const struct aim_line *line, const double *point)
{
    double along, miss = miss_of(line, point, &along),
                  rounding = 4 * FLT_EPSILON * sqrt(dot(point, point));

    return along > 100 * rounding && miss <= POINT_SHARE * along + rounding;
}

/* The rays of one pixel may meet at its focus. */
static bool
spans_threads(const struct aim_line *lines, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        if (fabs((double)lines[i].x - lines->x) + fabs((double)lines[i].y - lines->y) >=
            LEAST_THREAD_SPAN)
            return true;
    }
    return false;
}

/* Moves them to the front. */
static size_t
gather_passing(struct aim_line *lines, size_t count, const double *point)
{
    size_t passing = 0;

    for (size_t i = 0; i < count; i++) {
        if (passes(&lines[i], point)) {
            struct aim_line line = lines[i];

            lines[i] = lines[passing];
            lines[passing++] = line;
        }
    }
    return passing;
}

/* Where the first line meets one of the next few, and enough others.  Returns how many do. */
static size_t
find_point(struct aim_line *lines, size_t count, struct aim *aim)
{
    for (size_t i = 1; i < count && i <= PARTNERS; i++) {
        if (!meeting_point(lines, lines + i, aim->at) || !passes(lines, aim->at) ||
            !passes(lines + i, aim->at))
            continue;

        size_t passing = gather_passing(lines, count, aim->at);

        if (passing >= AIM_LEAST_LINES && spans_threads(lines, passing))
            return passing;
    }
    return 0;
}

static bool
find_area(const struct aim_line *lines, size_t count, struct aim *aim)
{
    double misses = 0, way = 0, spread = 0, along;

    if (count < 2 * AIM_LEAST_LINES || !spans_threads(lines, count) ||
        !nearest_point(lines, count, aim->at))
        return false;
    for (const struct aim_line *line = lines; line < lines + count; line++) {
        double miss = miss_of(line, aim->at, &along), unused;

        if (along <= miss)
            return false;
        misses += miss / (double)count;
        way += along / (double)count;
        spread = fmax(spread, miss_of(lines, line->origin, &unused));
        aim->radius = fmax(aim->radius, miss);
    }
    return misses <= AREA_SHARE * way && spread > LEAST_SPREAD * misses;
}

/* A ray that is traced again is no further evidence.  The sample has such rays side by side. */
static bool
are_one_line(const struct aim_line *a, const struct aim_line *b)
{
    for (size_t axis = 0; axis < 3; axis++) {
        if (a->origin[axis] != b->origin[axis] || a->direction[axis] != b->direction[axis])
            return false;
    }
    return true;
}

size_t
aims_find(struct aim_line *lines, size_t count, struct aim aims[AIM_MOST_POINTS])
{
    size_t usable = 0, found = 0;

    for (size_t i = 0; i < count; i++) {
        double length = sqrt(dot(lines[i].direction, lines[i].direction));

        if (!(length > 0) || !isfinite(length + dot(lines[i].origin, lines[i].origin)))
            continue;
        lines[usable] = lines[i];
        for (size_t axis = 0; axis < 3; axis++)
            lines[usable].direction[axis] /= length;
        usable += !usable || !are_one_line(&lines[usable], &lines[usable - 1]);
    }
    for (size_t start = 0; start + AIM_LEAST_LINES <= usable;) {
        aims[found] = (struct aim){0};

        size_t passing = find_point(lines + start, usable - start, &aims[found]);

        found += passing > 0;
        start += passing ? passing : 1;
    }
    if (found)
        return found;
    aims[0] = (struct aim){0};
    return find_area(lines, usable, aims);
}
