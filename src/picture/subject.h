/* What a picture can show. */
#ifndef PIXLOG_PICTURE_SUBJECT_H
#define PIXLOG_PICTURE_SUBJECT_H

#include "src/picture/grid.h"

enum scale_kind {
    SCALE_AMOUNT,    /* or words, if the grid has them */
    SCALE_INDEX,     /* numbers that are only names */
    SCALE_SWATCHES,  /* places in a fixed list */
    SCALE_DIRECTION, /* three channels */
    SCALE_POSITION,  /* likewise */
};

struct swatch {
    const char *label;
    uint32_t colour;
};

struct subject {
    const char *name, *columns;
    enum scale_kind scale;
    enum combine combine;
    const char *null_label;
    const struct swatch *swatches; /* ends with a NULL label */
};

#define SUBJECT_NAMES                                                                              \
    "rays, candidates, outcome, distance, instance, primitive, direction, origin, findings"

/* Any other text is taken as an SQL expression. */
struct subject subject_find(const char *what);

/* Fills an empty grid from the chosen rays. */
bool subject_gather(const struct subject *subject, const struct trace *trace, struct grid *grid,
                    error_report *error);

extern const char *const combine_names[COMBINE_MAX + 1];

#endif
