/* From a grid's values to colours, and the key that explains them. */
#ifndef PIXLOG_PICTURE_SCALE_H
#define PIXLOG_PICTURE_SCALE_H

#include "src/picture/cells.h"

enum { SCALE_STEPS = 256, KEY_ENTRIES = 256, KEY_LABEL_SIZE = 256 };

enum key_kind {
    KEY_VALUE,
    KEY_SPECIAL, /* NULL, or infinite */
    KEY_EMPTY,   /* where there is no ray */
    KEY_REMARK,  /* explains, and stands for no threads */
};

struct key_entry {
    enum key_kind kind;
    char label[KEY_LABEL_SIZE];
    uint32_t colour;
    double value;
    size_t threads; /* that have this value, or special one */
};

struct scale {
    const struct pixlog_subject *subject;
    size_t channel;
    enum pixlog_scale kind;
    double least[3], greatest[3]; /* of the finite values */
    bool has_ramp;
    uint32_t ramp[SCALE_STEPS];

    struct key_entry key[KEY_ENTRIES + 4];
    size_t key_count, most_values;
};

/* `range` is NULL, or the two ends of an amount's scale.  Instances get their names from `db`.  The
 * key has up to `entries` values, which is at most KEY_ENTRIES. */
bool scale_fit(struct scale *scale, const struct pixlog_subject *subject,
               const struct pixlog_grid *grid, size_t channel, const double *range, sqlite3 *db,
               bool may_lack_rays, size_t entries, error_report *error);

size_t scale_channels(const struct scale *scale);
uint32_t scale_colour(const struct scale *scale, const struct pixlog_cell *cell);

#endif
