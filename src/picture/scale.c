#include "src/picture/scale.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "src/picture/colour.h"

enum { FEW_AMOUNTS = 8 };

static size_t
channels_of(const struct scale *scale)
{
    return scale->kind >= PIXLOG_SCALE_DIRECTION ? 3 : 1;
}

static double
fraction_of(const struct scale *scale, size_t axis, double value)
{
    double span = scale->greatest[axis] / 2 - scale->least[axis] / 2;

    return span > 0 ? fmin(fmax((value / 2 - scale->least[axis] / 2) / span, 0), 1) : 0.5;
}

static uint32_t
colour_of_vector(const struct scale *scale, const double *value)
{
    double length = hypot(hypot(value[0], value[1]), value[2]);
    uint32_t colour = 0;

    if (scale->kind == PIXLOG_SCALE_DIRECTION && length == 0)
        return COLOUR_NO_VALUE;
    for (size_t axis = 0; axis < 3; axis++) {
        double fraction = scale->kind == PIXLOG_SCALE_DIRECTION
                              ? value[axis] / length / 2 + 0.5
                              : fraction_of(scale, axis, value[axis]);

        colour = colour << 8 | (uint32_t)lround(48 + 207 * fraction);
    }
    return colour + (colour == COLOUR_NO_VALUE || colour == COLOUR_INFINITE);
}

uint32_t
scale_colour(const struct scale *scale, const struct pixlog_cell *cell)
{
    const double *value = cell->value + scale->channel;
    double size = 0;

    for (size_t axis = 0; axis < channels_of(scale); axis++)
        size += fabs(value[axis]);
    if (!isfinite(size))
        return isnan(size) ? COLOUR_NO_VALUE : COLOUR_INFINITE;
    switch (scale->kind) {
    case PIXLOG_SCALE_AMOUNT:
        return scale->ramp[lround(fraction_of(scale, 0, *value) * (SCALE_STEPS - 1))];
    case PIXLOG_SCALE_INDEX:
    case PIXLOG_SCALE_INSTANCE: return scale->ramp[(uint64_t)*value % (SCALE_STEPS - 5)];
    case PIXLOG_SCALE_SWATCHES: return scale->subject->swatches[(size_t)*value].colour;
    default: return colour_of_vector(scale, value);
    }
}

static char *
add_entry(struct scale *scale, uint32_t colour, const char *label)
{
    struct key_entry *entry = &scale->key[scale->key_count++];

    entry->colour = colour;
    snprintf(entry->label, sizeof entry->label, "%s", label);
    return entry->label;
}

/* The lowest values that occur, in order; one more than fit, if there are. */
struct lowest {
    double values[KEY_ENTRIES + 2];
    size_t count;
};

static void
note_value(struct lowest *lowest, double value)
{
    size_t place = lowest->count;

    while (place && lowest->values[place - 1] > value)
        place--;
    if (place && lowest->values[place - 1] == value)
        return;
    memmove(lowest->values + place + 1, lowest->values + place,
            (lowest->count - place) * sizeof value);
    lowest->values[place] = value;
    lowest->count = min_size(lowest->count + 1, KEY_ENTRIES + 1);
}

static void
add_values(struct scale *scale, const struct pixlog_grid *grid, const struct lowest *lowest,
           sqlite3 *db)
{
    for (size_t i = 0; i < min_size(lowest->count, KEY_ENTRIES); i++) {
        struct pixlog_cell cell = {0};
        double value = cell.value[scale->channel] = lowest->values[i];
        char *label = add_entry(scale, scale_colour(scale, &cell), "");
        sqlite3_stmt *name = NULL;
        error_report ignored;

        if (scale->kind == PIXLOG_SCALE_INSTANCE)
            name = sql_prepare(
                db, &ignored,
                "SELECT ' ' || name FROM names WHERE instance = %.0f AND geometry IS NULL", value);
        if (grid->word_count)
            snprintf(label, KEY_LABEL_SIZE, "%.40s", grid->words[(size_t)value]);
        else
            snprintf(label, KEY_LABEL_SIZE, value == floor(value) ? "%.10g%.24s" : "%.6g%.24s",
                     value, sql_next(name) ? sql_text(name, 0) : "");
        sqlite3_finalize(name);
    }
    if (lowest->count > KEY_ENTRIES)
        add_entry(scale, COLOUR_PAPER, "and more; colours repeat");
}

static void
add_axes(struct scale *scale)
{
    for (size_t axis = 0; axis < 3; axis++) {
        char *label = add_entry(scale, 0x303030 | 0xFFU << 8 * (2 - axis), "");

        if (scale->kind == PIXLOG_SCALE_DIRECTION)
            snprintf(label, KEY_LABEL_SIZE, "%c: -1 to 1", "xyz"[axis]);
        else
            snprintf(label, KEY_LABEL_SIZE, "%c: %.4g to %.4g", "xyz"[axis], scale -> least[axis],
                     scale -> greatest[axis]);
    }
}

static void
measure(struct scale *scale, const struct pixlog_grid *grid, struct lowest *lowest)
{
    for (size_t axis = 0; axis < channels_of(scale); axis++) {
        double least = INFINITY, greatest = -INFINITY;

        for_each_cell (cell, grid) {
            double value = cell->value[scale->channel + axis];

            if (!isfinite(value))
                continue;
            least = fmin(least, value);
            greatest = fmax(greatest, value);
            note_value(lowest, value);
        }
        scale->least[axis] = least;
        scale->greatest[axis] = greatest;
    }
}

void
scale_fit(struct scale *scale, const struct pixlog_subject *subject, const struct pixlog_grid *grid,
          size_t channel, const double *range, sqlite3 *db, bool may_lack_rays)
{
    bool has_null = false, has_infinity = false;
    struct lowest lowest = {0};

    *scale = (struct scale){.subject = subject,
                            .channel = channel,
                            .kind = grid->word_count ? PIXLOG_SCALE_INDEX : subject->scale};
    measure(scale, grid, &lowest);
    if (range && scale->kind == PIXLOG_SCALE_AMOUNT) {
        scale->least[0] = range[0];
        scale->greatest[0] = range[1];
    }
    for (size_t i = 0; i < SCALE_STEPS; i++)
        scale->ramp[i] = scale->kind == PIXLOG_SCALE_AMOUNT
                             ? colour_of_amount((double)i / (SCALE_STEPS - 1))
                             : colour_of_index(i);
    scale->has_ramp = scale->kind == PIXLOG_SCALE_AMOUNT && (range || lowest.count > FEW_AMOUNTS);
    for (const struct pixlog_swatch *swatch = subject->swatches; swatch && swatch->label; swatch++)
        add_entry(scale, swatch->colour, swatch->label);
    if (scale->kind >= PIXLOG_SCALE_DIRECTION && lowest.count)
        add_axes(scale);
    else if (!subject->swatches && !scale->has_ramp)
        add_values(scale, grid, &lowest, db);
    for_each_cell (cell, grid) {
        uint32_t colour = scale_colour(scale, cell);

        has_null |= colour == COLOUR_NO_VALUE;
        has_infinity |= colour == COLOUR_INFINITE;
    }
    if (has_null)
        add_entry(scale, COLOUR_NO_VALUE, subject->null_label);
    if (has_infinity)
        add_entry(scale, COLOUR_INFINITE, "infinite");
    add_entry(scale, COLOUR_NO_RAY,
              subject->value  ? "no value in the log"
              : may_lack_rays ? "no ray in the log"
                              : "no ray");
}
