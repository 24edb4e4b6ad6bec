/* The grids that pictures are drawn from. */
#ifndef PIXLOG_PICTURE_CELLS_H
#define PIXLOG_PICTURE_CELLS_H

#include "decode/base/array.h"
#include "decode/base/sql.h"
#include "decode/include/pixlog_analysis.h"

#define for_each_cell(cell, grid)                                                                  \
    for (const struct pixlog_cell *cell = (grid)->cells;                                           \
         cell < (grid)->cells + (grid)->cell_count; cell++)

#endif
