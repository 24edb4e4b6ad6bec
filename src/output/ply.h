/* Rays as a binary PLY mesh: two coloured vertices and one edge each. */
#ifndef PIXLOG_OUTPUT_PLY_H
#define PIXLOG_OUTPUT_PLY_H

#include "src/output/rows.h"

/* The columns that it takes, in order. */
#define PLY_COLUMNS                                                                                \
    "origin_x, origin_y, origin_z, dir_x, dir_y, dir_z, t_min, t_max, t_hit, outcome"

/* A ray without a hit is drawn no longer than `reach`.  `sink` was created with a path.  Returns
 * how many rays were left out because they are not finite.  More than 2^23 rays fail the sink. */
uint64_t ply_write(sqlite3_stmt *rays, double reach, struct sink *sink);

#endif
