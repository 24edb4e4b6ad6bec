/* Where a ray crosses a primitive, and how much of that a driver's rounding could change.
 *
 * A driver inverts an instance's transform, takes the ray to object space and tests it there, all
 * in floats.  Its answer is the exact one for corners that are each moved a little.  We work in
 * doubles and bound that movement along each axis, in proportion to the numbers that were rounded.
 * So no constant here has a unit, and the bounds hold at any scale and place.
 */
#ifndef PIXLOG_SCENE_CROSSING_H
#define PIXLOG_SCENE_CROSSING_H

#include "decode/scene/geometry.h"

/* t counts in multiples of the direction.  Only `to` may be infinite. */
struct line {
    double origin[3], direction[3];
    double from, to;
};

/* An instance's transform. */
struct placement {
    double inverse[3][3];
    float error[3][3]; /* in object space, for each unit of a world coordinate */
    float transform[3][4];
};

enum placement_fault { PLACEMENT_SOUND, PLACEMENT_NOT_FINITE, PLACEMENT_SINGULAR };

/* Fills in the rest from the transform. */
enum placement_fault placement_invert(struct placement *placement);

/* A line that crosses anything inside `bounds` meets `world` if its margin is `gain` times its
 * origin's greatest coordinate. */
void placement_enclose(const struct placement *placement, const struct bounds *bounds, float slack,
                       struct bounds *world, double *gain);

/* A line in an instance's object space. */
struct probe {
    struct line line;
    int axes[3];     /* the direction's longest is last */
    double shear[2]; /* takes the line onto that axis */
    double error[3]; /* at the origin */
    double drift[3]; /* and more for each unit of the way from there */
    double margin;   /* for a beam; twice the greatest error within the mesh */
};

/* `bounds` and `slack` are the mesh's. */
void probe_aim(struct probe *probe, const struct line *line, const struct placement *placement,
               const struct bounds *bounds, float slack);

/* Whether anything inside `bounds` may be crossed. */
bool probe_may_cross(const struct probe *probe, const struct bounds *bounds);

/* For a box, t and the rest are where the line enters. */
struct crossing {
    double t;
    double earliest, latest;     /* that a driver could find */
    double sure_until, last_out; /* the earliest and latest that it could leave */
    bool is_sure;                /* no driver can pass it by */
    bool is_clockwise;           /* from the origin, in a left-handed space */
};

/* False if no driver can find a crossing anywhere on the whole line. */
bool probe_cross(const struct probe *probe, const struct primitive *primitive,
                 struct crossing *crossing);

#endif
