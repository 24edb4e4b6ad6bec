#include "decode/scene/nearest.h"

#include <stdlib.h>

static double
clamp(double value, double least, double most)
{
    return lesser(greater(value, least), most);
}

static void
point_at(double point[3], const struct line *line, double t)
{
    for (int axis = 0; axis < 3; axis++)
        point[axis] = line->origin[axis] + t * line->direction[axis];
}

static double
nearest_t(const struct line *line, const double point[3])
{
    double offset[3];

    subtract(offset, point, line->origin);
    return clamp(dot(offset, line->direction) / dot(line->direction, line->direction), line->from,
                 line->to);
}

static double
distance(const double a[3], const double b[3])
{
    double apart[3];

    subtract(apart, a, b);
    return sqrt(dot(apart, apart));
}

static struct approach
approach_point(const struct line *line, const double point[3])
{
    double t = nearest_t(line, point), own[3];

    point_at(own, line, t);
    return (struct approach){.gap = distance(own, point), .t = t};
}

static void
keep_closer(struct approach *best, struct approach other)
{
    if (other.gap < best->gap)
        *best = other;
}

/* From where the two whole lines are closest, to the nearest place on each stretch in turn. */
static struct approach
approach_edge(const struct line *line, const double from[3], const double to[3])
{
    struct line edge = {{from[0], from[1], from[2]}, {0}, 0, 1};
    double offset[3], normal[3], across[3], point[3];

    subtract(edge.direction, to, from);
    subtract(offset, from, line->origin);
    cross(normal, line->direction, edge.direction);
    cross(across, offset, edge.direction);
    point_at(point, line, clamp(dot(across, normal) / dot(normal, normal), line->from, line->to));
    point_at(point, &edge, nearest_t(&edge, point));
    return approach_point(line, point);
}

/* The place on the line that is nearest the triangle's plane, if that is over the triangle. */
static struct approach
approach_face(const struct line *line, const double *const corners[3])
{
    double edges[3][3], normal[3], offset[3], point[3], inward[3];

    for (int i = 0; i < 3; i++)
        subtract(edges[i], corners[(i + 1) % 3], corners[i]);
    cross(normal, edges[0], edges[1]);
    subtract(offset, corners[0], line->origin);

    double facing = dot(normal, line->direction);
    double t = facing != 0 ? clamp(dot(normal, offset) / facing, line->from, line->to) : line->from;

    point_at(point, line, t);
    for (int i = 0; i < 3; i++) {
        cross(inward, normal, edges[i]);
        subtract(offset, point, corners[i]);
        if (!(dot(inward, offset) > 0))
            return (struct approach){.gap = INFINITY};
    }
    return (struct approach){.gap = fabs(dot(normal, offset)) / sqrt(dot(normal, normal)), .t = t};
}

static void
approach_triangle(const struct line *line, const double *const corners[3], struct approach *best)
{
    double size = greater(distance(corners[0], corners[1]), distance(corners[0], corners[2]));

    if (approach_point(line, corners[0]).gap - size >= best->gap)
        return;
    keep_closer(best, approach_face(line, corners));
    for (int i = 0; i < 3; i++)
        keep_closer(best, approach_edge(line, corners[i], corners[(i + 1) % 3]));
}

/* Leaves `best` alone unless the instance comes closer. */
static void
approach_instance(const struct line *line, const struct instance *instance, uint32_t index,
                  struct approach *best)
{
    array_for (const struct primitive, primitive, &instance->mesh->primitives) {
        double gap = best->gap, corners[3][3];
        float own[9];

        for (unsigned part = 0; part < primitive_triangles(primitive); part++) {
            primitive_triangle(primitive, part, own);
            for (size_t i = 0; i < 3; i++)
                transform_point(corners[i], instance->placement.transform, own + 3 * i);
            approach_triangle(line, (const double *const[]){corners[0], corners[1], corners[2]},
                              best);
        }
        if (best->gap < gap)
            best->name = (struct primitive_name){index, primitive->geometry, primitive->index};
    }
}

/* An instance, and a gap that it cannot come within. */
struct suspect {
    double gap;
    uint32_t index;
};

static struct suspect
suspect_of(const struct line *line, const struct item *item)
{
    double centre[3], corner[3];

    for (int axis = 0; axis < 3; axis++) {
        corner[axis] = item->bounds.high[axis];
        centre[axis] = (corner[axis] + item->bounds.low[axis]) / 2;
    }
    return (struct suspect){approach_point(line, centre).gap - distance(centre, corner),
                            item->index};
}

static int
compare_suspects(const void *first, const void *second)
{
    const struct suspect *a = first, *b = second;

    return a->gap != b->gap ? (a->gap > b->gap) - (a->gap < b->gap)
                            : (a->index > b->index) - (a->index < b->index);
}

bool
structure_nearest(const struct structure *structure, const struct line *line,
                  struct approach *nearest, error_report *error)
{
    struct suspect *suspects = malloc((structure->instances.count + 1) * sizeof *suspects);
    size_t count = 0;
    bool ok = true;

    *nearest = (struct approach){.gap = INFINITY};
    if (!suspects)
        return fail_memory(error);
    for (size_t i = 0; i < COUNT_OF(structure->groups); i++) {
        array_for (const struct item, item, &structure->groups[i].items)
            suspects[count++] = suspect_of(line, item);
    }
    qsort(suspects, count, sizeof *suspects, compare_suspects);
    for (size_t i = 0; ok && i < count && suspects[i].gap < nearest->gap; i++) {
        const struct instance *instance = &structure->instances.items[suspects[i].index];
        struct approach own = *nearest;

        ok = mesh_prepare(instance->mesh, structure->source, error);
        if (ok)
            approach_instance(line, instance, suspects[i].index, &own);
        if (own.t > line->from)
            *nearest = own;
    }
    free(suspects);
    return ok;
}
