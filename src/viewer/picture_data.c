#include "src/viewer/picture_data.h"

#include <math.h>

#include "decode/base/number.h"
#include "src/output/rows.h"
#include "src/picture/colour.h"
#include "src/picture/scale.h"

enum { MOST_BYTES = 1 << 30, RANK_OF_BAD_NUMBER = 16 };

static void
write_real(struct sink *json, const char *name, double value)
{
    char digits[NUMBER_MAX_LENGTH];

    sink_format(json, ",\"%s\":", name);
    if (isfinite(value))
        sink_write(json, digits, number_double(digits, value));
    else
        sink_string(json, "null");
}

static void
write_numbers(struct sink *json, const uint32_t *numbers, size_t count)
{
    for (size_t i = 0; numbers && i < count; i++)
        sink_format(json, "%c%u", i ? ',' : '[', numbers[i]);
    sink_string(json, numbers ? "]" : "null");
}

static void
write_layout(struct sink *json, const struct layout *layout)
{
    sink_format(json,
                ",\"layout\":{\"width\":%zu,\"height\":%zu,\"tile_width\":%zu,\"tile_height\":%zu,"
                "\"tile_columns\":%zu,\"wraps\":%s,\"axes\":",
                layout->width, layout->height, layout->tile_width, layout->tile_height,
                layout->tile_columns, layout->wraps ? "true" : "false");
    for (size_t i = 0; i < 3; i++) {
        const struct axis *axis = &layout->axes[i];

        sink_format(json, "%c{\"first\":%u,\"count\":%zu,\"values\":", i ? ',' : '[', axis->first,
                    axis->count);
        write_numbers(json, axis->values, axis->count);
        sink_string(json, "}");
    }
    sink_string(json, "]}");
}

/* Where a thread takes the greatest of its swatches, they are in the order of their gravity. */
static unsigned
rank_of(const struct key_entry *entry, const struct pixlog_subject *subject)
{
    if (entry->kind == KEY_VALUE)
        return subject->swatches && subject->combine == PIXLOG_MAX ? (unsigned)entry->value : 0;

    bool null_is_nan = subject->value || subject->scale >= PIXLOG_SCALE_DIRECTION;

    return entry->kind == KEY_SPECIAL && (entry->colour == COLOUR_INFINITE || null_is_nan)
               ? RANK_OF_BAD_NUMBER
               : 0;
}

static void
write_key(struct sink *json, const struct scale *scale, size_t empty_cells)
{
    static const char *const kinds[] = {[KEY_VALUE] = "value",
                                        [KEY_SPECIAL] = "special",
                                        [KEY_EMPTY] = "empty",
                                        [KEY_REMARK] = "remark"};

    sink_string(json, ",\"key\":");
    for (size_t i = 0; i < scale->key_count; i++) {
        const struct key_entry *entry = &scale->key[i];

        sink_format(json, "%c{\"kind\":\"%s\",\"colour\":%u,\"threads\":%zu,\"rank\":%u,\"label\":",
                    i ? ',' : '[', kinds[entry->kind], entry->colour,
                    entry->kind == KEY_EMPTY ? empty_cells : entry->threads,
                    rank_of(entry, scale->subject));
        json_write_printable(json, text_of(entry->label));
        write_real(json, "value", entry->value);
        sink_string(json, "}");
    }
    sink_string(json, "],\"ramp\":");
    write_numbers(json, scale->has_ramp ? scale->ramp : NULL, SCALE_STEPS);
    write_real(json, "least", scale->least[0]);
    write_real(json, "greatest", scale->greatest[0]);
}

static bool
describe(const struct picture *picture, const struct layout *layout, const struct scale *scale,
         struct sink *json, error_report *error)
{
    const struct pixlog_subject *subject = picture->subject,
                                named = pixlog_subject_find(subject->name);
    const struct pixlog_grid *grid = picture->grid;
    const struct axis *axes = layout->axes;

    sink_string(json, "{\"name\":");
    json_write_printable(json, text_of(subject->name));
    sink_string(json, ",\"meaning\":");
    /* A meaning speaks of the usual way to combine a thread's rays. */
    json_write_text(
        json,
        text_of(!named.meaning || named.combine == subject->combine ? subject->meaning : NULL));
    sink_format(json, ",\"combine\":\"%s\",\"channels\":%zu,\"is_amount\":%s,\"threadless\":%llu",
                combine_names[subject->combine], scale_channels(scale),
                scale->kind == PIXLOG_SCALE_AMOUNT ? "true" : "false",
                (unsigned long long)grid->threadless);
    write_real(json, "check_colour", COLOUR_NO_RAY_CHECK);
    write_layout(json, layout);
    write_key(json, scale, axes[0].count * axes[1].count * axes[2].count - grid->cell_count);
    sink_string(json, ",\"words\":[");
    for (size_t i = 0; i < grid->word_count; i++) {
        sink_string(json, i ? "," : "");
        json_write_printable(json, text_of(grid->words[i]));
    }

    bool ok = answer_json(picture->trace, "],\"losses\":", SELECT_LOSSES, json, error);

    sink_string(json, "}");
    return ok;
}

static void
put_colour(char *rgb, uint32_t colour)
{
    for (int i = 0; i < 3; i++)
        rgb[i] = (char)(colour >> (16 - 8 * i));
}

bool
picture_data_write(const struct picture *picture, const struct layout *layout, bool with_values,
                   struct sink *json, struct sink *data, error_report *error)
{
    sqlite3 *db = pixlog_analysis_db(picture->trace);
    struct scale scale;
    int64_t may_lack_rays;

    if (!sql_integer(db, &may_lack_rays, error, "SELECT 1 FROM answer_losses") ||
        !scale_fit(&scale, picture->subject, picture->grid, picture->channel, picture->range, db,
                   may_lack_rays, KEY_ENTRIES, error))
        return false;

    size_t cells = layout->width * layout->height;
    size_t value_bytes = with_values ? scale_channels(&scale) * sizeof(double) : 0;
    size_t size = cells * (value_bytes + 3);

    if (size > MOST_BYTES)
        return fail(error, UNSUPPORTED,
                    "a picture of %zu by %zu is too large for a browser; choose fewer threads",
                    layout->width, layout->height);

    char *values = sink_reserve(data, size);

    if (!values)
        return fail_memory(error);

    char *colours = values + cells * value_bytes;

    memset(values, 0, cells * value_bytes);
    for (size_t i = 0; i < cells; i++)
        put_colour(colours + 3 * i, COLOUR_NO_RAY);
    for_each_cell (cell, picture->grid) {
        size_t column, row;

        layout_place(layout, cell->at, &column, &row);

        size_t place = row * layout->width + column;

        memcpy(values + place * value_bytes, cell->value + picture->channel, value_bytes);
        put_colour(colours + 3 * place, scale_colour(&scale, cell));
    }
    data->bytes.count += size;
    return describe(picture, layout, &scale, json, error);
}
