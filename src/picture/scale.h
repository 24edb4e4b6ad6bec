/* From a grid's values to colours, and the key that explains them. */
#ifndef PIXLOG_PICTURE_SCALE_H
#define PIXLOG_PICTURE_SCALE_H

#include "src/picture/cells.h"

enum { SCALE_STEPS = 256, KEY_ENTRIES = 24, KEY_LABEL_SIZE = 256 };

struct key_entry {
    char label[KEY_LABEL_SIZE];
    uint32_t colour;
    size_t threads; /* that have this value; 0 if they were not counted */
};

struct scale {
    const struct pixlog_subject *subject;
    size_t channel;
    enum pixlog_scale kind;
    double least[3], greatest[3]; /* of the finite values */
    bool has_ramp;
    uint32_t ramp[SCALE_STEPS];

    struct key_entry key[KEY_ENTRIES + 4];
    size_t key_count;
};

/* `range` is NULL, or the two ends of an amount's scale.  Instances get their names from `db`. */
bool scale_fit(struct scale *scale, const struct pixlog_subject *subject,
               const struct pixlog_grid *grid, size_t channel, const double *range, sqlite3 *db,
               bool may_lack_rays, error_report *error);

uint32_t scale_colour(const struct scale *scale, const struct pixlog_cell *cell);

#endif
