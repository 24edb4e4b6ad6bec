/* A grid as a PNG, with its legend underneath. */
#ifndef PIXLOG_PICTURE_PICTURE_H
#define PIXLOG_PICTURE_PICTURE_H

#include "src/picture/layout.h"
#include "src/trace.h"

struct picture {
    const struct pixlog_subject *subject;
    const struct pixlog_grid *grid;
    size_t channel;
    struct pixlog_analysis *trace; /* with its answer_losses, which the legend states */

    size_t zoom;         /* pixels for each thread, across; 0 to suit a screen */
    const double *range; /* of the colour scale; NULL to fit the values */
    bool bare;           /* no legend */
};

extern const char *const combine_names[PIXLOG_MAX + 1];

/* Fails with the cause if there is nothing to draw.  Release the layout, which starts as zeros. */
bool picture_plan(const struct picture *picture, struct layout *layout, error_report *error);

bool picture_write(const struct picture *picture, struct sink *png, error_report *error);

/* As sink_create_or_stdout(), for a name that ends in .png. */
bool picture_create_file(struct sink *png, const char *path, const struct arguments *arguments,
                         struct pixlog_paths inputs, error_report *error);

#endif
