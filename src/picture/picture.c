#include "src/picture/picture.h"

#include <stdlib.h>

#include "src/output/console.h"
#include "src/picture/canvas.h"
#include "src/picture/colour.h"
#include "src/picture/legend.h"

enum {
    SCREEN_WIDTH = 800,
    LARGEST_ZOOM = 48,
    CHECK_SIZE = 8,
    LEGEND_VALUES = 24,
    MAX_PIXELS = 1 << 28
};

const char *const combine_names[] = {"first", "last", "sum", "mean", "min", "max"};

static void
paint_threads(struct canvas *canvas, const struct picture *picture, const struct layout *layout,
              const struct scale *scale, size_t zoom)
{
    size_t width = layout->width * zoom, height = layout->height * zoom;

    for (size_t y = 0; y < height; y += CHECK_SIZE) {
        for (size_t x = 0; x < width; x += CHECK_SIZE)
            canvas_fill(canvas,
                        (struct box){x, y, min_size(CHECK_SIZE, width - x),
                                     min_size(CHECK_SIZE, height - y)},
                        (x ^ y) & CHECK_SIZE ? COLOUR_NO_RAY_CHECK : COLOUR_NO_RAY);
    }
    for (size_t x = layout->tile_width; x < layout->width; x += layout->tile_width + 1)
        canvas_fill(canvas, (struct box){x * zoom, 0, zoom, height}, COLOUR_PAPER);
    for (size_t y = layout->tile_height; y < layout->height; y += layout->tile_height + 1)
        canvas_fill(canvas, (struct box){0, y * zoom, width, zoom}, COLOUR_PAPER);
    for_each_cell (cell, picture->grid) {
        size_t column, row;

        layout_place(layout, cell->at, &column, &row);
        canvas_fill(canvas, (struct box){column * zoom, row * zoom, zoom, zoom},
                    scale_colour(scale, cell));
    }
}

static size_t
zoom_for_screen(const struct layout *layout)
{
    size_t zoom = SCREEN_WIDTH / max_size(layout->width, layout->height * 3 / 2);

    return max_size(1, min_size(zoom, LARGEST_ZOOM));
}

static bool
describe_losses(sqlite3 *db, char *text, size_t size, error_report *error)
{
    sqlite3_stmt *losses = sql_prepare(
        db, error, "SELECT coalesce(group_concat(meaning || '.', ' '), '') FROM answer_losses");

    snprintf(text, size, "%s", sql_next(losses) ? sql_text(losses, 0) : "");
    return sql_finish(losses, error);
}

static bool
encode(const struct picture *picture, const struct layout *layout, struct sink *png,
       error_report *error)
{
    size_t zoom = picture->zoom ? picture->zoom : zoom_for_screen(layout);
    size_t width = layout->width * zoom, height = layout->height * zoom;
    sqlite3 *db = pixlog_analysis_db(picture->trace);
    struct canvas canvas = {0};
    struct scale scale;
    char losses[512];
    const struct legend legend = {
        picture->subject, layout, &scale, losses, max_size(width, LEGEND_LEAST_WIDTH), height};

    if (width * height > MAX_PIXELS)
        return fail(error, UNSUPPORTED,
                    "a picture of %zu by %zu is too large; use a smaller --scale", width, height);
    if (!describe_losses(db, losses, sizeof losses, error) ||
        !scale_fit(&scale, picture->subject, picture->grid, picture->channel, picture->range, db,
                   *losses, LEGEND_VALUES, error))
        return false;
    if (!picture->bare) {
        width = legend.width;
        height = legend_draw(&legend, &canvas);
    }
    if (!canvas_create(&canvas, width, height, error))
        return false;
    paint_threads(&canvas, picture, layout, &scale, zoom);
    if (!picture->bare)
        legend_draw(&legend, &canvas);

    bool ok = canvas_encode(&canvas, png, error);

    free(canvas.pixels);
    return ok;
}

bool
picture_plan(const struct picture *picture, struct layout *layout, error_report *error)
{
    if (picture->grid->cell_count)
        return layout_plan(layout, picture->grid, error);
    return fail(error, BAD_OPTION, "%s: %s, so there is nothing to draw",
                pixlog_analysis_path(picture->trace),
                picture->grid->threadless
                    ? "the rays' threads are unknown (decode with --sites or --stage)"
                    : "no ray is chosen");
}

bool
picture_write(const struct picture *picture, struct sink *png, error_report *error)
{
    struct layout layout = {0};
    bool ok = picture_plan(picture, &layout, error) && encode(picture, &layout, png, error);

    if (ok && picture->grid->threadless)
        observer_warn(&console, "%s: rays whose thread is unknown are not in the picture",
                      pixlog_analysis_path(picture->trace));
    layout_release(&layout);
    return ok;
}

bool
picture_create_file(struct sink *png, const char *path, const struct arguments *arguments,
                    struct pixlog_paths inputs, error_report *error)
{
    if (!path || !(output_is_stdout(path) || text_is(text_of(path_extension(path)), ".png")))
        return fail(error, BAD_OPTION, "give -o a file that ends in .png");
    console_catch_interrupts();
    return sink_create_or_stdout(png, path, option_given(arguments, "force"), OUTPUT_BINARY, inputs,
                                 error);
}
