/* A few numbers for each thread, combined over its rays.  Memory follows the threads that there
 * are, not their coordinates. */
#ifndef PIXLOG_PICTURE_GRID_H
#define PIXLOG_PICTURE_GRID_H

#include "src/analysis/trace.h"

enum { GRID_CHANNELS = 4, GRID_MAX_WORDS = 256 };

/* A NULL makes a sum unknown, and takes no part in a mean, minimum or maximum. */
enum combine { COMBINE_FIRST, COMBINE_LAST, COMBINE_SUM, COMBINE_MEAN, COMBINE_MIN, COMBINE_MAX };

struct grid_cell {
    uint32_t at[3];
    uint32_t known;              /* values of the first channel that were not NULL */
    double value[GRID_CHANNELS]; /* NaN for NULL */
};

/* Zero all but `channels` and `combine`. */
struct grid {
    size_t channels;
    enum combine combine[GRID_CHANNELS]; /* a mean only in the first */

    ARRAY(struct grid_cell) cells;
    uint32_t *slots;
    size_t slot_count;
    ARRAY(char *) words; /* if the first channel is text, it holds places in this */
    bool has_numbers;
    uint64_t threadless; /* rays without x, y and z */
};

bool grid_add(struct grid *grid, const struct grid_cell *sample, error_report *error);

/* Adds the chosen rays.  `columns` has one SQL expression on `queries` for each channel; a single
 * one may be an aggregate. */
bool grid_add_rays(struct grid *grid, const struct trace *trace, const char *columns,
                   error_report *error);

/* Adds x, y, z and the channels from each row, and finishes the statement. */
bool grid_add_rows(struct grid *grid, sqlite3_stmt *rows, error_report *error);

void grid_release(struct grid *grid);

#endif
