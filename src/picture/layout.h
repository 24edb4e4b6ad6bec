/* Where each thread is in a picture.
 *
 * Each z is a tile, with a gap of one cell.  A long line of threads wraps into rows.  An axis too
 * sparse to draw, such as a domain shader's u, keeps only the values that occur.
 */
#ifndef PIXLOG_PICTURE_LAYOUT_H
#define PIXLOG_PICTURE_LAYOUT_H

#include "src/picture/cells.h"

struct axis {
    uint32_t first, last;
    size_t count;
    uint32_t *values; /* NULL: all from first to last */
};

struct layout {
    struct axis axes[3];
    bool wraps;
    size_t tile_width, tile_height, tile_columns;
    size_t width, height; /* in cells */
};

/* For a grid with at least one cell.  Release it even after a failure. */
bool layout_plan(struct layout *layout, const struct pixlog_grid *grid, error_report *error);
void layout_place(const struct layout *layout, const uint32_t at[3], size_t *column, size_t *row);
void layout_release(struct layout *layout);

#endif
