/* A ray as a line with two coloured ends, for the formats that 3D programs read. */
#ifndef PIXLOG_OUTPUT_RAY_LINE_H
#define PIXLOG_OUTPUT_RAY_LINE_H

#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>

/* The columns that it takes, in order. */
#define RAY_LINE_COLUMNS                                                                           \
    "origin_x, origin_y, origin_z, dir_x, dir_y, dir_z, t_min, t_max, t_hit, outcome"

struct line_end {
    float at[3];
    uint8_t colour[3];
};

/* A ray without a hit is drawn no longer than `reach`.  False if it is not finite. */
bool ray_line_read(sqlite3_stmt *row, double reach, struct line_end ends[2]);

/* Little-endian, and without padding. */
enum { LINE_END_BYTES = 15 };

void line_end_store(uint8_t bytes[LINE_END_BYTES], const struct line_end *end);

#endif
