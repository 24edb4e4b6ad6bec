/* A scan is split by ID.  Any other statement steps on one thread, which copies batches of values
 * for another to format. */
#include "src/output/rows.h"

#include <stdlib.h>

#include "decode/base/parallel.h"
#include "decode/base/sql.h"
#include "src/output/console.h"

enum {
    BATCH_VALUES = 1 << 13,
    MAX_COLUMNS = 1 << 15, /* in any build of SQLite */
    BATCH_TEXT_BYTES = 1 << 20,
    PIPELINE_THREADS = 2,
};

struct stream {
    struct rows rows;
    size_t columns;
    struct row_format format;
    struct sink *sink;
    uint64_t written;
    bool ended;
    bool is_float[MAX_COLUMNS];
};

struct batch {
    size_t rows;
    struct sink texts, formatted;
    struct value values[BATCH_VALUES + MAX_COLUMNS];
};

static void
format_row(const struct stream *stream, struct batch *batch, const struct value *values)
{
    stream->format.write(&batch->formatted, (struct row){values, stream->columns},
                         stream->format.context);
}

static bool
write_batch(void *shared, void *own, error_report *error)
{
    struct stream *stream = shared;
    struct batch *batch = own;
    struct text text = {batch->formatted.bytes.items, batch->formatted.bytes.count};

    if (!sink_is_well(&batch->formatted, error))
        return false;
    if (batch->rows) {
        text = text_after(text, stream->written ? 0 : stream->format.separator);
        sink_write(stream->sink, text.start, text.length);
    }
    stream->written += batch->rows;
    batch->rows = batch->formatted.bytes.count = 0;
    return sink_is_well(stream->sink, error);
}

static void
release_batch(void *own)
{
    struct batch *batch = own;

    free(batch->texts.bytes.items);
    free(batch->formatted.bytes.items);
}

static void
add_scanned_row(const void *shared, void *own, sqlite3_value **row)
{
    const struct stream *stream = shared;
    struct batch *batch = own;

    for (size_t i = 0; i < stream->columns; i++)
        value_copy(&batch->values[i], row[i], stream->is_float[i]);
    format_row(stream, batch, batch->values);
    batch->rows++;
}

static bool
has_bytes(const struct value *value)
{
    return value->type == SQLITE_TEXT || value->type == SQLITE_BLOB;
}

static bool
fetch_batch(void *shared, void *own)
{
    struct stream *stream = shared;
    struct batch *batch = own;
    struct value *value = batch->values;

    batch->texts.bytes.count = 0;
    while (!stream->ended && value < batch->values + BATCH_VALUES &&
           batch->texts.bytes.count < BATCH_TEXT_BYTES) {
        stream->ended = !sql_next(stream->rows.statement);
        for (size_t i = 0; !stream->ended && i < stream->columns; i++, value++) {
            value_take(value, stream->rows.statement, (int)i, stream->is_float[i]);
            if (has_bytes(value))
                sink_write(&batch->texts, value->text.start, value->text.length);
        }
        batch->rows += !stream->ended;
    }
    return batch->rows > 0;
}

static bool
format_batch(void *shared, void *own, size_t item, error_report *error)
{
    const struct stream *stream = shared;
    struct batch *batch = own;
    const char *text = batch->texts.bytes.items;

    (void)item;
    if (!sink_is_well(&batch->texts, error))
        return false;
    for (size_t i = 0; i < batch->rows * stream->columns; i++) {
        if (has_bytes(&batch->values[i])) {
            batch->values[i].text.start = text;
            text += batch->values[i].text.length;
        }
    }
    for (size_t i = 0; i < batch->rows; i++)
        format_row(stream, batch, batch->values + i * stream->columns);
    return true;
}

static bool
finish_batch(void *shared, void *own, size_t item, error_report *error)
{
    const struct stream *stream = shared;

    (void)item;
    if (stream->sink->output.file)
        console_count(stream->written, "rows");
    return write_batch(shared, own, error);
}

static bool
run_stream(struct stream *stream, error_report *error)
{
    const struct pixlog_scanner scanner = {
        .shared = stream,
        .part_size = sizeof(struct batch),
        .add_row = add_scanned_row,
        .merge = write_batch,
        .release = release_batch,
    };
    const struct parallel_job pipeline = {
        .items = SIZE_MAX,
        .shared = stream,
        .fetch = fetch_batch,
        .work = format_batch,
        .finish = finish_batch,
        .worker_size = sizeof(struct batch),
        .release = release_batch,
    };

    for (size_t i = 0; i < stream->columns; i++)
        stream->is_float[i] = pixlog_column_is_float(stream->rows.statement, (int)i);
    if (stream->rows.view)
        return pixlog_scan(stream->rows.trace, stream->rows.view, "*", &scanner, error);
    return parallel_run(&pipeline, (struct parallel_plan){.threads = PIPELINE_THREADS}, error);
}

uint64_t
rows_stream(struct rows rows, struct sink *sink, struct row_format format)
{
    struct stream stream = {
        .rows = rows,
        .columns = (size_t)sqlite3_column_count(rows.statement),
        .format = format,
        .sink = sink,
    };
    error_report error;

    if (!sink->failed && !run_stream(&stream, &error)) {
        sink->failed = true;
        sink->error = error;
    }
    return stream.written;
}
