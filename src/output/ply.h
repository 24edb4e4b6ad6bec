/* Rays as a binary PLY mesh: two coloured vertices and one edge each. */
#ifndef PIXLOG_OUTPUT_PLY_H
#define PIXLOG_OUTPUT_PLY_H

#include "src/output/ray_line.h"
#include "src/output/rows.h"

/* `rays` and `reach` are as for ray_line_read().  `sink` was created with a path.  Returns
 * how many rays were left out because they are not finite.  More than 2^23 rays fail the sink. */
uint64_t ply_write(sqlite3_stmt *rays, double reach, struct sink *sink);

#endif
