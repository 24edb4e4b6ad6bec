/* Boxes along the axes, and the little arithmetic that the scene's files share. */
#ifndef PIXLOG_SCENE_BOUNDS_H
#define PIXLOG_SCENE_BOUNDS_H

#include <float.h>
#include <math.h>
#include <stdbool.h>

#include "decode/base/bytes.h"

/* The greatest relative error of one operation on floats. */
#define ROUNDOFF 0x1p-24

struct bounds {
    float low[3], high[3];
};

static const struct bounds no_bounds = {{INFINITY, INFINITY, INFINITY},
                                        {-INFINITY, -INFINITY, -INFINITY}};

/* Unlike fmin() and fmax(), these are one instruction.  With a NaN, they give `b`. */

static inline double
lesser(double a, double b)
{
    return a < b ? a : b;
}

static inline double
greater(double a, double b)
{
    return a > b ? a : b;
}

static inline float
finite_float(double value)
{
    return (float)greater(lesser(value, FLT_MAX), -FLT_MAX);
}

static inline void
bounds_add_span(struct bounds *bounds, const float low[3], const float high[3])
{
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        bounds->low[axis] = bounds->low[axis] < low[axis] ? bounds->low[axis] : low[axis];
        bounds->high[axis] = bounds->high[axis] > high[axis] ? bounds->high[axis] : high[axis];
    }
}

static inline void
bounds_add(struct bounds *bounds, const struct bounds *other)
{
    bounds_add_span(bounds, other->low, other->high);
}

static inline bool
bounds_are_empty(const struct bounds *bounds)
{
    return !(bounds->low[0] <= bounds->high[0]);
}

/* How far the box reaches from a point, along any one axis. */
static inline double
bounds_reach(const struct bounds *bounds, const double from[3])
{
    double reach = 0;

    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        reach = greater(reach,
                        greater(from[axis] - bounds->low[axis], bounds->high[axis] - from[axis]));
    return reach;
}

static inline double
dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline void
cross(double product[3], const double a[3], const double b[3])
{
    product[0] = a[1] * b[2] - a[2] * b[1];
    product[1] = a[2] * b[0] - a[0] * b[2];
    product[2] = a[0] * b[1] - a[1] * b[0];
}

static inline void
subtract(double difference[3], const double a[3], const double b[3])
{
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        difference[axis] = a[axis] - b[axis];
}

static inline int
longest_axis(const double v[3])
{
    int axis = fabs(v[1]) > fabs(v[0]);

    return fabs(v[2]) > fabs(v[axis]) ? 2 : axis;
}

#endif
