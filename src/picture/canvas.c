#include "src/picture/canvas.h"

#include <png.h>
#include <stdlib.h>

#include "src/picture/colour.h"

enum { REPLACEMENT_CHARACTER = 0xFFFD };

bool
canvas_create(struct canvas *canvas, size_t width, size_t height, error_report *error)
{
    *canvas = (struct canvas){width, height, malloc(3 * width * height)};
    if (!canvas->pixels)
        return fail_memory(error);
    canvas_fill(canvas, (struct box){0, 0, width, height}, COLOUR_PAPER);
    return true;
}

void
canvas_fill(struct canvas *canvas, struct box box, uint32_t colour)
{
    size_t right = min_size(box.left + box.width, canvas->width),
           bottom = min_size(box.top + box.height, canvas->height);

    for (size_t y = box.top; y < bottom; y++) {
        for (size_t x = box.left; x < right; x++) {
            uint8_t *pixel = canvas->pixels + 3 * (y * canvas->width + x);

            pixel[0] = (uint8_t)(colour >> 16);
            pixel[1] = (uint8_t)(colour >> 8);
            pixel[2] = (uint8_t)colour;
        }
    }
}

static int
compare_with_glyph(const void *code_point, const void *glyph)
{
    return (int)*(const uint32_t *)code_point - ((const struct glyph *)glyph)->code_point;
}

static const struct glyph *
glyph_of(uint32_t code_point)
{
    const struct glyph *found =
        bsearch(&code_point, font_glyphs, font_glyph_count, sizeof *found, compare_with_glyph);

    return found ? found : glyph_of(REPLACEMENT_CHARACTER);
}

size_t
canvas_write(struct canvas *canvas, size_t left, size_t top, size_t zoom, struct text text)
{
    size_t width = 0;

    while (text.length) {
        uint32_t code_point;
        size_t length = text_decode(text, &code_point);
        const struct glyph *glyph = glyph_of(!length            ? REPLACEMENT_CHARACTER
                                             : code_point < ' ' ? ' '
                                                                : code_point);

        for (size_t y = 0; y < GLYPH_HEIGHT; y++) {
            for (size_t x = 0; x < glyph->width; x++) {
                if (glyph->rows[y] >> (glyph->width - 1 - x) & 1)
                    canvas_fill(canvas,
                                (struct box){left + width + x * zoom, top + y * zoom, zoom, zoom},
                                COLOUR_INK);
            }
        }
        width += glyph->width * zoom;
        text = text_after(text, max_size(length, 1));
    }
    return width;
}

bool
canvas_encode(const struct canvas *canvas, struct sink *png, error_report *error)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)canvas->width,
                       .height = (png_uint_32)canvas->height,
                       .format = PNG_FORMAT_RGB};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    char *room = sink_reserve(png, size);

    image.flags = canvas->width * canvas->height > 1 << 20 ? PNG_IMAGE_FLAG_FAST : 0;
    if (!room)
        return fail_memory(error);
    if (!png_image_write_to_memory(&image, room, &size, 0, canvas->pixels, 0, NULL))
        return fail(error, SYSTEM, "cannot make a PNG: %s", image.message);
    png->bytes.count += size;
    return true;
}
