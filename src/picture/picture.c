#include "src/picture/picture.h"

#include <stdlib.h>

#include "src/output/console.h"
#include "src/picture/canvas.h"
#include "src/picture/colour.h"
#include "src/picture/scale.h"

enum { SCREEN_WIDTH = 800, LARGEST_ZOOM = 48, CHECK_SIZE = 8, MAX_PIXELS = 1 << 28 };

const char *const combine_names[] = {"first", "last", "sum", "mean", "min", "max"};

/* Lays things out in lines, as text.  With an empty canvas, it only measures. */
struct pen {
    struct canvas *canvas;
    size_t width, zoom, left, top;
};

static size_t
line_height(const struct pen *pen)
{
    return (GLYPH_HEIGHT + 4) * pen->zoom;
}

static void
new_line(struct pen *pen)
{
    pen->left = 4 * pen->zoom;
    pen->top += line_height(pen);
}

static size_t
text_width(const struct pen *pen, const char *text)
{
    return strlen(text) * GLYPH_WIDTH * pen->zoom;
}

static void
put_text(struct pen *pen, const char *text)
{
    canvas_write(pen->canvas, pen->left, pen->top, pen->zoom, text);
    pen->left += text_width(pen, text) + GLYPH_WIDTH * pen->zoom;
}

static void
put_patch(struct pen *pen, size_t width, uint32_t colour)
{
    canvas_fill(pen->canvas, (struct box){pen->left, pen->top, width, GLYPH_HEIGHT * pen->zoom},
                colour);
    pen->left += width;
}

static void
put_title(struct pen *pen, const struct picture *picture, const struct layout *layout)
{
    enum pixlog_combine how = picture->subject->combine;
    char text[96];

    snprintf(text, sizeof text, "%.60s: %s%s", picture->subject->name, combine_names[how],
             how <= PIXLOG_LAST ? " ray of each thread" : " over each thread");
    put_text(pen, text);
    new_line(pen);
    for (size_t i = 0; i < 3; i++) {
        const struct axis *axis = &layout->axes[i];

        snprintf(text, sizeof text, "%c %u-%u%s%s", "xyz"[i], axis -> first, axis -> last,
                 axis -> values ? " sparse" : "", i == 2 && axis->count > 1 ? " tiled" : "");
        if (i < 2 || axis->last)
            put_text(pen, text);
        snprintf(text, sizeof text, "in rows of %zu", layout->tile_width);
        if (i == 0 && layout->wraps)
            put_text(pen, text);
    }
    new_line(pen);
}

static void
put_ramp(struct pen *pen, const struct scale *scale)
{
    size_t width = 110 * pen->zoom;
    char text[32];

    snprintf(text, sizeof text, "%.4g", scale->least[0]);
    put_text(pen, text);
    for (size_t i = 0; i < width; i++)
        put_patch(pen, 1, scale->ramp[i * (SCALE_STEPS - 1) / (width - 1)]);
    snprintf(text, sizeof text, " %.4g", scale->greatest[0]);
    put_text(pen, text);
    new_line(pen);
}

static void
put_sentences(struct pen *pen, const char *text)
{
    size_t margin = pen->left;

    for (int length; *text; text += length + (text[length] == ' ')) {
        char word[64];

        length = (int)strcspn(text, " ");
        snprintf(word, sizeof word, "%.*s", length, text);
        if (pen->left > margin && pen->left + text_width(pen, word) > pen->width)
            new_line(pen);
        put_text(pen, word);
    }
    if (pen->left > margin)
        new_line(pen);
}

/* Returns its bottom. */
static size_t
put_legend(struct pen pen, const struct picture *picture, const struct layout *layout,
           const struct scale *scale, const char *losses)
{
    size_t margin = pen.left = 4 * pen.zoom;

    pen.top += margin;
    put_sentences(&pen, losses);
    put_title(&pen, picture, layout);
    if (scale->has_ramp)
        put_ramp(&pen, scale);
    for (const struct key_entry *entry = scale->key; entry < scale->key + scale->key_count;
         entry++) {
        if (pen.left > margin && pen.left + 4 * margin + text_width(&pen, entry->label) > pen.width)
            new_line(&pen);
        put_patch(&pen, GLYPH_HEIGHT * pen.zoom, entry->colour);
        pen.left += 3 * pen.zoom;
        put_text(&pen, entry->label);
    }
    return pen.top + line_height(&pen);
}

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

size_t
picture_zoom(const struct layout *layout, size_t width)
{
    size_t zoom = width / max_size(layout->width, layout->height * 3 / 2);

    return max_size(1, min_size(zoom, LARGEST_ZOOM));
}

static bool
describe_losses(sqlite3 *db, char *text, size_t size, error_report *error)
{
    sqlite3_stmt *losses = sql_prepare(
        db, error,
        "SELECT coalesce(group_concat(meaning || '.', ' '), '') FROM (" STATED_LOSSES ")");

    snprintf(text, size, "%s", sql_next(losses) ? sql_text(losses, 0) : "");
    return sql_finish(losses, error);
}

bool
picture_encode(const struct picture *picture, const struct layout *layout, struct sink *png,
               error_report *error)
{
    size_t zoom = picture->zoom ? picture->zoom : picture_zoom(layout, SCREEN_WIDTH);
    size_t width = layout->width * zoom, height = layout->height * zoom;
    sqlite3 *db = pixlog_analysis_db(picture->trace);
    struct canvas canvas = {0};
    struct pen pen = {&canvas, max_size(width, 480), width < 1500 ? 2 : 3, 0, height};
    struct scale scale;
    char losses[512];

    if (width * height > MAX_PIXELS)
        return fail(error, UNSUPPORTED,
                    "a picture of %zu by %zu is too large; use a smaller --scale", width, height);
    if (!describe_losses(db, losses, sizeof losses, error))
        return false;
    scale_fit(&scale, picture->subject, picture->grid, picture->channel, picture->range, db,
              *losses);
    if (!picture->bare) {
        width = pen.width;
        height = put_legend(pen, picture, layout, &scale, losses);
    }
    if (!canvas_create(&canvas, width, height, error))
        return false;
    paint_threads(&canvas, picture, layout, &scale, zoom);
    if (!picture->bare)
        put_legend(pen, picture, layout, &scale, losses);

    bool ok = canvas_encode(&canvas, png, error);

    free(canvas.pixels);
    return ok;
}

bool
picture_write(const struct picture *picture, struct sink *png, error_report *error)
{
    const struct pixlog_grid *grid = picture->grid;
    const char *trace_path = pixlog_analysis_path(picture->trace);
    struct layout layout;

    if (!grid->cell_count)
        return fail(error, BAD_OPTION, "%s: %s, so there is nothing to draw", trace_path,
                    grid->threadless
                        ? "the rays' threads are unknown (decode with --sites or --stage)"
                        : "no ray is chosen");
    if (grid->threadless)
        observer_warn(&console, "%s: rays whose thread is unknown are not in the picture",
                      trace_path);

    bool ok = layout_plan(&layout, grid, error) && picture_encode(picture, &layout, png, error);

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
