#include "src/picture/layout.h"

#include <stdlib.h>

enum { MAX_SIDE = 16384, MAX_CELLS = 1 << 27, LONGEST_LINE = 256 };

static int
compare_values(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

    return (a > b) - (a < b);
}

static void
measure_axis(struct axis *axis, const struct pixlog_grid *grid, size_t index)
{
    axis->first = UINT32_MAX;
    for_each_cell (cell, grid) {
        axis->first = (uint32_t)min_size(axis->first, cell->at[index]);
        axis->last = (uint32_t)max_size(axis->last, cell->at[index]);
    }
    if (index < 2 && grid->reach[index]) {
        axis->first = 0;
        axis->last = (uint32_t)max_size(axis->last, grid->reach[index] - 1);
    }
    /* From 0, so that pictures line up, unless most of it would be empty. */
    if (index < 2 && (axis->first < 32 || axis->first <= axis->last / 4 * 3))
        axis->first = 0;
    axis->count = (size_t)(axis->last - axis->first) + 1;
}

static bool
compact_axis(struct axis *axis, const struct pixlog_grid *grid, size_t index)
{
    axis->values = calloc(grid->cell_count, sizeof *axis->values);
    if (!axis->values)
        return false;
    for (size_t i = 0; i < grid->cell_count; i++)
        axis->values[i] = grid->cells[i].at[index];
    qsort(axis->values, grid->cell_count, sizeof *axis->values, compare_values);
    axis->count = 1;
    for (size_t i = 1; i < grid->cell_count; i++) {
        if (axis->values[i] != axis->values[axis->count - 1])
            axis->values[axis->count++] = axis->values[i];
    }
    axis->first = axis->values[0];
    return true;
}

bool
layout_plan(struct layout *layout, const struct pixlog_grid *grid, error_report *error)
{
    struct axis *axes = layout->axes;

    *layout = (struct layout){.tile_columns = 1};
    for (size_t i = 0; i < 3; i++)
        measure_axis(&axes[i], grid, i);
    layout->wraps = axes[1].count == 1 && axes[0].count > LONGEST_LINE;
    for (size_t i = 0; i < 3; i++) {
        size_t longest = i == 2 ? 64 : i == 0 && layout->wraps ? MAX_CELLS / 8 : MAX_SIDE;

        if (axes[i].count > longest && !compact_axis(&axes[i], grid, i))
            return fail_memory(error);
    }
    layout->tile_width = layout->wraps ? 32 : axes[0].count;
    while (layout->wraps && layout->tile_width * layout->tile_width < axes[0].count)
        layout->tile_width *= 2;
    layout->tile_height =
        layout->wraps ? (axes[0].count - 1) / layout->tile_width + 1 : axes[1].count;
    while (layout->tile_columns * layout->tile_columns < axes[2].count)
        layout->tile_columns++;
    layout->width = (layout->tile_width + 1) * layout->tile_columns - 1;
    layout->height =
        (layout->tile_height + 1) * ((axes[2].count - 1) / layout->tile_columns + 1) - 1;
    if (layout->width > (size_t)4 * MAX_SIDE || layout->height > (size_t)4 * MAX_SIDE ||
        layout->width * layout->height > MAX_CELLS)
        return fail(error, UNSUPPORTED,
                    "the threads would need a picture of %zu by %zu; choose some with --where",
                    layout->width, layout->height);
    return true;
}

static size_t
place_on(const struct axis *axis, uint32_t value)
{
    if (!axis->values)
        return value - axis->first;
    return (size_t)((uint32_t *)bsearch(&value, axis->values, axis->count, sizeof value,
                                        compare_values) -
                    axis->values);
}

void
layout_place(const struct layout *layout, const uint32_t at[3], size_t *column, size_t *row)
{
    size_t x = place_on(&layout->axes[0], at[0]), tile = place_on(&layout->axes[2], at[2]);
    size_t y = layout->wraps ? x / layout->tile_width : place_on(&layout->axes[1], at[1]);

    *column = tile % layout->tile_columns * (layout->tile_width + 1) + x % layout->tile_width;
    *row = tile / layout->tile_columns * (layout->tile_height + 1) + y;
}

void
layout_release(struct layout *layout)
{
    for (size_t i = 0; i < 3; i++)
        free(layout->axes[i].values);
}
