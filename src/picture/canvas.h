/* Pixels, with rectangles and text on them, and out as a PNG. */
#ifndef PIXLOG_PICTURE_CANVAS_H
#define PIXLOG_PICTURE_CANVAS_H

#include "src/output/sink.h"

enum { GLYPH_WIDTH = 6, GLYPH_HEIGHT = 7 }; /* the width has the space after it */

struct canvas {
    size_t width, height;
    uint8_t *pixels; /* red, green, blue; free() them */
};

struct box {
    size_t left, top, width, height;
};

/* White at first. */
bool canvas_create(struct canvas *canvas, size_t width, size_t height, error_report *error);

/* What is outside the canvas is left out. */
void canvas_fill(struct canvas *canvas, struct box box, uint32_t colour);

/* In capitals, with "?" for a character that the font lacks. */
void canvas_write(struct canvas *canvas, size_t left, size_t top, size_t zoom, const char *text);

bool canvas_encode(const struct canvas *canvas, struct sink *png, error_report *error);

#endif
