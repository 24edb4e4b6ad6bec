/* How far each ray lies from the next, or how far it went.  Taking the third smallest of these
 * ignores a stray origin and a far sky. */
#include "decode/trace/span.h"

#include <math.h>

enum { KEPT = 3 };

struct smallest {
    size_t count;
    double values[KEPT + 1]; /* ascending */
};

static void
offer(struct smallest *smallest, double value)
{
    size_t at = smallest->count;

    if (!(value > 0) || !isfinite(value))
        return;
    for (; at > 0 && smallest->values[at - 1] > value; at--)
        smallest->values[at] = smallest->values[at - 1];
    smallest->values[at] = value;
    smallest->count += smallest->count < KEPT;
}

static double
last_kept(const struct smallest *smallest)
{
    return smallest->count ? smallest->values[smallest->count - 1] : 0;
}

static double
longest_side(const float *from, const float *to)
{
    double longest = 0;

    for (size_t axis = 0; axis < 3; axis++) {
        double side = fabs((double)to[axis] - from[axis]);

        longest = side > longest || isnan(side) ? side : longest;
    }
    return longest;
}

double
span_size(const struct span_ray *rays, size_t count)
{
    static const float zero[3];
    struct smallest apart = {0}, went = {0};

    for (size_t i = 0; i < count && i + 1 < SPAN_RAYS; i++) {
        if (i + 1 < count)
            offer(&apart, longest_side(rays[i].origin, rays[i + 1].origin));
        offer(&went, rays[i].t_hit * longest_side(zero, rays[i].direction));
    }
    return fmax(4 * last_kept(&apart), last_kept(&went));
}
