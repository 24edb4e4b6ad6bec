/* The bitmap font of legends: /efont/'s, which the build turns into an array. */
#ifndef PIXLOG_PICTURE_FONT_H
#define PIXLOG_PICTURE_FONT_H

#include <stddef.h>
#include <stdint.h>

enum { GLYPH_HEIGHT = 16, GLYPH_WIDTH = 8 /* or twice that, as for Chinese */ };

struct glyph {
    uint16_t code_point, width;
    uint16_t rows[GLYPH_HEIGHT]; /* from the top; the lowest bit is on the right */
};

extern const struct glyph font_glyphs[]; /* by code point */
extern const size_t font_glyph_count;

#endif
