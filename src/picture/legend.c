#include "src/picture/legend.h"

#include "src/picture/picture.h"

enum { MARGIN = 8, LINE_HEIGHT = GLYPH_HEIGHT + 4, RAMP_WIDTH = 220, WIDTH_FOR_EACH_ZOOM = 900 };

/* Lays things out in lines, as text. */
struct pen {
    struct canvas *canvas;
    size_t width, zoom, left, top;
};

static void
end_line(struct pen *pen)
{
    pen->top += pen->left > MARGIN * pen->zoom ? LINE_HEIGHT * pen->zoom : 0;
    pen->left = MARGIN * pen->zoom;
}

static void
make_room(struct pen *pen, size_t width)
{
    if (pen->left + width > pen->width)
        end_line(pen);
}

static size_t
text_width(const struct pen *pen, struct text text)
{
    return canvas_write(&(struct canvas){0}, 0, 0, pen->zoom, text);
}

/* A word that is longer than a line goes on in the next. */
static void
put_word(struct pen *pen, struct text word)
{
    make_room(pen, text_width(pen, word));
    while (word.length) {
        struct text character = {word.start, max_size(text_decode(word, &(uint32_t){0}), 1)};

        make_room(pen, text_width(pen, character));
        pen->left += canvas_write(pen->canvas, pen->left, pen->top, pen->zoom, character);
        word = text_after(word, character.length);
    }
    pen->left += GLYPH_WIDTH * pen->zoom;
}

static void
put_text(struct pen *pen, const char *text)
{
    for (size_t length; *text; text += length + (text[length] == ' ')) {
        length = strcspn(text, " ");
        put_word(pen, (struct text){text, length});
    }
}

static void
put_patch(struct pen *pen, size_t width, uint32_t colour)
{
    canvas_fill(pen->canvas, (struct box){pen->left, pen->top, width, GLYPH_HEIGHT * pen->zoom},
                colour);
    pen->left += width;
}

static void
put_title(struct pen *pen, const struct pixlog_subject *subject, const struct layout *layout)
{
    char text[KEY_LABEL_SIZE];

    snprintf(text, sizeof text, "%.200s: %s%s", subject->name, combine_names[subject->combine],
             subject->combine <= PIXLOG_LAST ? " ray of each thread" : " over each thread");
    put_text(pen, text);
    end_line(pen);
    for (size_t i = 0; i < 3; i++) {
        const struct axis *axis = &layout->axes[i];
        char name = "xyz"[i];

        snprintf(text, sizeof text, "%c %u-%u%s%s", name, axis->first, axis->last,
                 axis->values ? " sparse" : "", i == 2 && axis->count > 1 ? " tiled" : "");
        if (i < 2 || axis->last)
            put_text(pen, text);
        snprintf(text, sizeof text, "in rows of %zu", layout->tile_width);
        if (i == 0 && layout->wraps)
            put_text(pen, text);
    }
    end_line(pen);
}

static void
put_ramp(struct pen *pen, const struct scale *scale)
{
    size_t width = RAMP_WIDTH * pen->zoom;
    char text[32];

    snprintf(text, sizeof text, "%.4g", scale->least[0]);
    put_text(pen, text);
    for (size_t i = 0; i < width; i++)
        put_patch(pen, 1, scale->ramp[i * (SCALE_STEPS - 1) / (width - 1)]);
    snprintf(text, sizeof text, " %.4g", scale->greatest[0]);
    put_text(pen, text);
    end_line(pen);
}

static void
put_entry(struct pen *pen, const struct key_entry *entry)
{
    make_room(pen,
              (GLYPH_HEIGHT + GLYPH_WIDTH) * pen->zoom + text_width(pen, text_of(entry->label)));
    put_patch(pen, GLYPH_HEIGHT * pen->zoom, entry->colour);
    pen->left += GLYPH_WIDTH / 2 * pen->zoom;
    put_text(pen, entry->label);
    pen->left += GLYPH_WIDTH * pen->zoom;
}

size_t
legend_draw(const struct legend *legend, struct canvas *canvas)
{
    /* Letters keep their size on the screen when a large picture is shrunk to fit. */
    size_t zoom = max_size(1, legend->width / WIDTH_FOR_EACH_ZOOM);
    struct pen pen = {canvas, legend->width - MARGIN * zoom, zoom, MARGIN * zoom,
                      legend->top + MARGIN * zoom};

    put_text(&pen, legend->losses);
    end_line(&pen);
    put_title(&pen, legend->subject, legend->layout);
    if (legend->scale->has_ramp)
        put_ramp(&pen, legend->scale);
    for (size_t i = 0; i < legend->scale->key_count; i++)
        put_entry(&pen, &legend->scale->key[i]);
    end_line(&pen);
    return pen.top + MARGIN / 2 * zoom;
}
