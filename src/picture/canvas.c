#include "src/picture/canvas.h"

#include <png.h>
#include <stdlib.h>

#include "src/picture/colour.h"

/* A byte for each column, from the left; its lowest bit is the top. */
static const uint64_t glyphs[128] = {
    ['%'] = 0x6166083343, ['&'] = 0x5022554936, ['\''] = 0x0000030000, ['('] = 0x0041221C00,
    [')'] = 0x001C224100, ['*'] = 0x2A1C3E1C2A, ['+'] = 0x08083E0808,  [','] = 0x0000204000,
    ['-'] = 0x0008080800, ['.'] = 0x0000400000, ['/'] = 0x0106083040,  ['0'] = 0x3E4549513E,
    ['1'] = 0x00407F4200, ['2'] = 0x4649495162, ['3'] = 0x3649494941,  ['4'] = 0x107F121418,
    ['5'] = 0x3945454527, ['6'] = 0x304949493E, ['7'] = 0x0305790101,  ['8'] = 0x3649494936,
    ['9'] = 0x3E49494906, [':'] = 0x0000220000, [';'] = 0x0000224000,  ['<'] = 0x0041221408,
    ['='] = 0x1414141414, ['>'] = 0x0814224100, ['?'] = 0x0609590102,  ['A'] = 0x7E0909097E,
    ['B'] = 0x364949497F, ['C'] = 0x224141413E, ['D'] = 0x3E4141417F,  ['E'] = 0x414949497F,
    ['F'] = 0x010909097F, ['G'] = 0x3A4941413E, ['H'] = 0x7F0808087F,  ['I'] = 0x00417F4100,
    ['J'] = 0x3F40404030, ['K'] = 0x412214087F, ['L'] = 0x404040407F,  ['M'] = 0x7F020C027F,
    ['N'] = 0x7F3008067F, ['O'] = 0x3E4141413E, ['P'] = 0x060909097F,  ['Q'] = 0x5E2151413E,
    ['R'] = 0x661909097F, ['S'] = 0x3149494946, ['T'] = 0x01017F0101,  ['U'] = 0x3F4040403F,
    ['V'] = 0x0F3040300F, ['W'] = 0x7F2018207F, ['X'] = 0x6314081463,  ['Y'] = 0x0304780403,
    ['Z'] = 0x4345495161, ['_'] = 0x4040404040, ['|'] = 0x00007F0000,
};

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

static uint64_t
glyph_of(unsigned char c)
{
    if (c <= ' ')
        return 0;
    c = c >= 'a' && c <= 'z' ? (unsigned char)(c - 'a' + 'A') : c;
    return c < 128 && glyphs[c] ? glyphs[c] : glyphs['?'];
}

void
canvas_write(struct canvas *canvas, size_t left, size_t top, size_t zoom, const char *text)
{
    for (; *text; text++) {
        uint64_t glyph = glyph_of((unsigned char)*text);

        if ((*text & 0xC0) == 0x80) /* the rest of a UTF-8 character */
            continue;
        for (size_t bit = 0; glyph >> bit; bit++) {
            if (glyph >> bit & 1)
                canvas_fill(canvas,
                            (struct box){left + bit / 8 * zoom, top + bit % 8 * zoom, zoom, zoom},
                            COLOUR_INK);
        }
        left += GLYPH_WIDTH * zoom;
    }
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
