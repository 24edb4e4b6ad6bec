/* The points that the rays of many threads pass through, such as lamps. */
#ifndef PIXLOG_STORE_AIMS_H
#define PIXLOG_STORE_AIMS_H

#include <stddef.h>
#include <stdint.h>

enum {
    AIM_MOST_LINES = 64,
    AIM_LEAST_LINES = 6,
    AIM_MOST_POINTS = AIM_MOST_LINES / AIM_LEAST_LINES
};

struct aim_line {
    double origin[3], direction[3];
    uint32_t x, y;
};

struct aim {
    uint32_t segment, site;
    double at[3], radius; /* 0 for a point */
};

/* Returns how many it found, and may reorder the lines. */
size_t aims_find(struct aim_line *lines, size_t count, struct aim aims[AIM_MOST_POINTS]);

#endif
