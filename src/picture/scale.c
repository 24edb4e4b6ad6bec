#include "src/picture/scale.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "decode/base/keyed.h"
#include "src/picture/colour.h"

enum { FEW_AMOUNTS = 8 };

size_t
scale_channels(const struct scale *scale)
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

    for (size_t axis = 0; axis < scale_channels(scale); axis++)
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

static struct key_entry *
add_entry(struct scale *scale, enum key_kind kind, uint32_t colour, const char *label)
{
    struct key_entry *entry = &scale->key[scale->key_count++];

    entry->kind = kind;
    entry->colour = colour;
    snprintf(entry->label, sizeof entry->label, "%s", label);
    return entry;
}

struct occurrence {
    double value;
    uint32_t unused; /* the rest of its key */
    uint32_t threads;
};

/* Stops at one more value than `most`. */
static bool
count_values(const struct scale *scale, const struct pixlog_grid *grid, size_t most,
             struct keyed *values)
{
    struct occurrence *last = NULL;

    for_each_cell (cell, grid) {
        const struct occurrence key = {cell->value[scale->channel] + 0.0, 0, 0}; /* -0 is 0 */
        bool is_new;

        if (!isfinite(key.value) || values->count > most)
            continue;
        if ((!last || last->value != key.value) &&
            !(last = keyed_get(values, sizeof *last, &key, &is_new)))
            return false;
        last->threads++;
    }
    return true;
}

static int
by_value(const void *left, const void *right)
{
    const struct occurrence *a = left, *b = right;

    return (a->value > b->value) - (a->value < b->value);
}

static int
commonest_first(const void *left, const void *right)
{
    const struct occurrence *a = left, *b = right;

    return a->threads == b->threads ? by_value(a, b) : a->threads < b->threads ? 1 : -1;
}

/* Long names tend to differ at their ends, so one that does not fit loses its middle. */
static bool
label_value(char *label, const struct scale *scale, const struct pixlog_grid *grid, double value,
            sqlite3 *db, error_report *error)
{
    sqlite3_stmt *row = sql_prepare(
        db, error,
        "SELECT iif(length(CAST(label AS BLOB)) < %d, label, substr(label, 1, %d) || '...' || "
        "substr(label, -%d)) FROM (SELECT "
        "coalesce(%Q, format(iif(?1 = round(?1), '%%.10g', '%%.6g'), ?1) || "
        "coalesce((SELECT ' ' || name FROM names WHERE %d AND instance = ?1 AND geometry IS NULL), "
        "'')) AS label)",
        KEY_LABEL_SIZE, KEY_LABEL_SIZE / 10, KEY_LABEL_SIZE / 8,
        grid->word_count ? grid->words[(size_t)value] : NULL, scale->kind == PIXLOG_SCALE_INSTANCE);

    sqlite3_bind_double(row, 1, value);
    snprintf(label, KEY_LABEL_SIZE, "%s", sql_next(row) ? sql_text(row, 0) : "");
    return sql_finish(row, error);
}

/* Those that most threads have, in order. */
static bool
add_values(struct scale *scale, const struct pixlog_grid *grid, struct keyed *values, sqlite3 *db,
           error_report *error)
{
    struct occurrence *shown = values->items;
    size_t count = min_size(values->count, scale->most_values);

    if (!count)
        return true;
    qsort(shown, values->count, sizeof *shown, commonest_first);
    qsort(shown, count, sizeof *shown, by_value);
    for (size_t i = 0; i < count; i++) {
        struct pixlog_cell cell = {0};

        cell.value[scale->channel] = shown[i].value;

        struct key_entry *entry = add_entry(scale, KEY_VALUE, scale_colour(scale, &cell), "");

        entry->value = shown[i].value;
        entry->threads = shown[i].threads;
        if (!label_value(entry->label, scale, grid, entry->value, db, error))
            return false;
    }
    if (values->count > count)
        snprintf(add_entry(scale, KEY_REMARK, COLOUR_PAPER, "")->label, KEY_LABEL_SIZE,
                 "and %zu others; colours repeat", values->count - count);
    return true;
}

static void
add_swatches(struct scale *scale, const struct pixlog_grid *grid)
{
    const struct pixlog_swatch *swatches = scale->subject->swatches;

    for (size_t i = 0; swatches[i].label; i++)
        add_entry(scale, KEY_VALUE, swatches[i].colour, swatches[i].label)->value = (double)i;
    for_each_cell (cell, grid) {
        if (isfinite(cell->value[scale->channel]))
            scale->key[(size_t)cell->value[scale->channel]].threads++;
    }
}

static void
add_axes(struct scale *scale)
{
    for (size_t axis = 0; axis < 3; axis++) {
        char *label = add_entry(scale, KEY_REMARK, 0x303030 | 0xFFU << 8 * (2 - axis), "")->label;

        if (scale->kind == PIXLOG_SCALE_DIRECTION)
            snprintf(label, KEY_LABEL_SIZE, "%c: -1 to 1", "xyz"[axis]);
        else
            snprintf(label, KEY_LABEL_SIZE, "%c: %.4g to %.4g", "xyz"[axis], scale -> least[axis],
                     scale -> greatest[axis]);
    }
}

static void
measure(struct scale *scale, const struct pixlog_grid *grid)
{
    for (size_t axis = 0; axis < scale_channels(scale); axis++) {
        double least = INFINITY, greatest = -INFINITY;

        for_each_cell (cell, grid) {
            double value = cell->value[scale->channel + axis];

            if (!isfinite(value))
                continue;
            least = value < least ? value : least;
            greatest = value > greatest ? value : greatest;
        }
        scale->least[axis] = least;
        scale->greatest[axis] = greatest;
    }
}

/* A key of the values that occur, or a ramp. */
static bool
explain_values(struct scale *scale, const struct pixlog_grid *grid, sqlite3 *db,
               error_report *error)
{
    bool is_amount = scale->kind == PIXLOG_SCALE_AMOUNT;
    struct keyed values = {0};
    bool ok = count_values(scale, grid, is_amount ? FEW_AMOUNTS : SIZE_MAX, &values) ||
              fail_memory(error);

    scale->has_ramp = is_amount && values.count > FEW_AMOUNTS;
    ok = ok && (scale->has_ramp || add_values(scale, grid, &values, db, error));
    keyed_release(&values);
    return ok;
}

static void
add_special_colours(struct scale *scale, const struct pixlog_grid *grid, bool may_lack_rays)
{
    size_t nulls = 0, infinities = 0;

    for_each_cell (cell, grid) {
        uint32_t colour = scale_colour(scale, cell);

        nulls += colour == COLOUR_NO_VALUE;
        infinities += colour == COLOUR_INFINITE;
    }
    if (nulls)
        add_entry(scale, KEY_SPECIAL, COLOUR_NO_VALUE, scale->subject->null_label)->threads = nulls;
    if (infinities)
        add_entry(scale, KEY_SPECIAL, COLOUR_INFINITE, "infinite")->threads = infinities;
    add_entry(scale, KEY_EMPTY, COLOUR_NO_RAY,
              scale->subject->value ? "no value in the log"
              : may_lack_rays       ? "not in the log: lost, left out or never traced"
                                    : "no ray");
}

bool
scale_fit(struct scale *scale, const struct pixlog_subject *subject, const struct pixlog_grid *grid,
          size_t channel, const double *range, sqlite3 *db, bool may_lack_rays, size_t entries,
          error_report *error)
{
    *scale = (struct scale){.subject = subject,
                            .channel = channel,
                            .most_values = entries,
                            .kind = grid->word_count ? PIXLOG_SCALE_INDEX : subject->scale};
    measure(scale, grid);
    if (range && scale->kind == PIXLOG_SCALE_AMOUNT) {
        scale->least[0] = range[0];
        scale->greatest[0] = range[1];
        scale->has_ramp = true;
    }
    for (size_t i = 0; i < SCALE_STEPS; i++)
        scale->ramp[i] = scale->kind == PIXLOG_SCALE_AMOUNT
                             ? colour_of_amount((double)i / (SCALE_STEPS - 1))
                             : colour_of_index(i);
    if (subject->swatches)
        add_swatches(scale, grid);
    if (scale_channels(scale) > 1 && scale->least[0] <= scale->greatest[0])
        add_axes(scale);
    if (scale_channels(scale) == 1 && !subject->swatches && !scale->has_ramp &&
        !explain_values(scale, grid, db, error))
        return false;
    add_special_colours(scale, grid, may_lack_rays);
    return true;
}
