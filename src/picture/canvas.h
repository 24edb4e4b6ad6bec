/* Pixels, with rectangles and text on them, and out as a PNG. */
#ifndef PIXLOG_PICTURE_CANVAS_H
#define PIXLOG_PICTURE_CANVAS_H

#include "decode/base/text.h"
#include "src/output/sink.h"
#include "src/picture/font.h"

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

/* Returns the width of the text, which an empty canvas only measures.  Each character stands alone,
 * from left to right, and is U+FFFD if the font lacks it. */
size_t canvas_write(struct canvas *canvas, size_t left, size_t top, size_t zoom, struct text text);

bool canvas_encode(const struct canvas *canvas, struct sink *png, error_report *error);

#endif
