/* Rows as JSON objects.  Jansson writes the strings; numbers are ours, for their shortest form. */
#include <jansson.h>
#include <math.h>
#include <stdlib.h>

#include "src/output/rows.h"

static int
append(const char *bytes, size_t size, void *sink)
{
    sink_write(sink, bytes, size);
    return 0;
}

void
json_write_text(struct sink *sink, struct text text)
{
    json_t *string = text.start ? json_stringn(text.start, text.length) : json_null();

    if (!string ||
        json_dump_callback(string, append, sink, JSON_ENCODE_ANY | JSON_ENSURE_ASCII) != 0)
        sink->failed = !fail(&sink->error, BAD_OPTION, "JSON cannot hold text that is not UTF-8");
    json_decref(string);
}

void
json_write_printable(struct sink *sink, struct text text)
{
    struct sink shown = {0};

    sink_string(&shown, "");
    sink_printable(&shown, text);
    json_write_text(sink, (struct text){shown.bytes.items, shown.bytes.count});
    sink->failed |= !sink_finish(&shown, true, &sink->error);
}

static void
write_value(struct sink *sink, const struct value *value)
{
    /* JSON has no infinity, and many readers refuse 1e999. */
    bool quoted = value->type == SQLITE_BLOB || (value->type == SQLITE_FLOAT && isinf(value->real));

    if (value->type == SQLITE_NULL) {
        sink_string(sink, "null");
    } else if (value->type == SQLITE_TEXT) {
        json_write_text(sink, value->text);
    } else {
        sink_write(sink, "\"", quoted);
        value_write_plain(sink, value, "Infinity");
        sink_write(sink, "\"", quoted);
    }
}

/* Each column's key with its punctuation, NUL after NUL.  A repeated name becomes "name:2". */
static void
write_keys(struct sink *keys, sqlite3_stmt *statement)
{
    json_t *taken = json_object();

    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        const char *name = sqlite3_column_name(statement, i);
        char *key = sqlite3_mprintf("%s", name);

        for (int copy = 2; key && json_object_get(taken, key); copy++) {
            sqlite3_free(key);
            key = sqlite3_mprintf("%s:%d", name, copy);
        }
        if (json_object_set_new_nocheck(taken, key, json_true()) != 0)
            keys->failed = !fail_memory(&keys->error);
        sink_string(keys, i ? ", " : "{");
        json_write_text(keys, text_of(key));
        sink_write(keys, ": ", sizeof ": ");
        sqlite3_free(key);
    }
    json_decref(taken);
}

struct layout {
    const char *before, *after;
    struct sink keys;
};

static void
write_object(struct sink *sink, struct row row, const void *context)
{
    const struct layout *layout = context;
    const char *key = layout->keys.bytes.items;

    sink_string(sink, layout->before);
    for (size_t i = 0; i < row.columns; i++) {
        size_t length = strlen(key);

        sink_write(sink, key, length);
        write_value(sink, &row.values[i]);
        key += length + 1;
    }
    sink_string(sink, layout->after);
}

static uint64_t
write_objects(struct rows rows, struct sink *sink, const char *before, const char *after)
{
    struct layout layout = {.before = before, .after = after};

    write_keys(&layout.keys, rows.statement);
    sink->failed |= !sink_is_well(&layout.keys, &sink->error);

    uint64_t count =
        rows_stream(rows, sink, (struct row_format){write_object, &layout, before[0] == ','});

    free(layout.keys.bytes.items);
    return count;
}

uint64_t
rows_json(struct rows rows, struct sink *sink)
{
    sink_string(sink, "[");

    uint64_t count = write_objects(rows, sink, ",\n", "}");

    sink_string(sink, count ? "\n]\n" : "]\n");
    return count;
}

uint64_t
rows_json_lines(struct rows rows, struct sink *sink)
{
    return write_objects(rows, sink, "", "}\n");
}
