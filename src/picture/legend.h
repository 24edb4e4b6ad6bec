/* What is written under a picture. */
#ifndef PIXLOG_PICTURE_LEGEND_H
#define PIXLOG_PICTURE_LEGEND_H

#include "src/picture/canvas.h"
#include "src/picture/layout.h"
#include "src/picture/scale.h"

enum { LEGEND_LEAST_WIDTH = 480 };

struct legend {
    const struct pixlog_subject *subject;
    const struct layout *layout;
    const struct scale *scale;
    const char *losses;
    size_t width, top;
};

/* Returns its bottom, which an empty canvas only measures. */
size_t legend_draw(const struct legend *legend, struct canvas *canvas);

#endif
