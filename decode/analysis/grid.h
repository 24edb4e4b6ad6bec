/* A grid while it is being filled. */
#ifndef PIXLOG_ANALYSIS_GRID_H
#define PIXLOG_ANALYSIS_GRID_H

#include "decode/analysis/analysis.h"
#include "decode/base/keyed.h"

/* Zero all but `channels` and `combine`. */
struct grid {
    size_t channels;
    enum pixlog_combine combine[PIXLOG_CHANNELS];

    struct keyed cells;
    ARRAY(char *) words;
    bool has_numbers;
    bool has_order; /* in the rows, after the channels */
    bool nan_spreads;
    uint64_t threadless;
};

bool grid_add(struct grid *grid, const struct pixlog_cell *sample, error_report *error);

/* Hands over the cells and the words, and frees the rest. */
struct pixlog_grid grid_finish(struct grid *grid);

#endif
