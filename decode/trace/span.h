/* The size of what a site's rays span, which makes the rules independent of the scene's scale. */
#ifndef PIXLOG_TRACE_SPAN_H
#define PIXLOG_TRACE_SPAN_H

#include <stddef.h>

enum { SPAN_RAYS = 10 };

struct span_ray {
    float origin[3], direction[3];
    float t_hit; /* NaN without a hit */
};

/* From the first SPAN_RAYS of a sample, or as many as it has. */
double span_size(const struct span_ray *rays, size_t count);

#endif
