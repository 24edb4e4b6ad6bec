/* CSV that spreadsheets open as it is meant. */
#include <csv.h>
#include <math.h>

#include "decode/base/number.h"
#include "src/output/rows.h"

/* Spreadsheets take "-Inf" for a formula; this reads as infinity in programs, and is harmless. */
#define CSV_INFINITY "1e999"

static bool
is_letter(char c)
{
    return (unsigned)((c | 0x20) - 'a') <= 'z' - 'a';
}

/* Without branches, which the "_" and "|" in each row's flags would mislead. */
static bool
is_bare_word(struct text text)
{
    bool is_bare = text.length && is_letter(text.start[0]);

    for (const char *c = text.start; c < text.start + text.length; c++)
        is_bare &= is_letter(*c) | (*c == '_') | (*c == '|') | ((unsigned)(*c - '0') <= 9);
    return is_bare;
}

static bool
looks_like_formula(struct text text)
{
    struct text trimmed = text_trim(text);

    return text_starts_with(text, "\t") ||
           (trimmed.length && trimmed.start[0] && strchr("=+-@\r\n", trimmed.start[0]));
}

static void
write_quoted(struct sink *sink, const char *bytes, size_t size)
{
    size_t most = 2 * size + 2;
    char *room = sink_reserve(sink, most);

    if (room)
        sink->bytes.count += csv_write(room, most, bytes, size);
}

static void
write_text(struct sink *sink, struct text text, bool for_terminal)
{
    if (is_bare_word(text)) {
        sink_write(sink, text.start, text.length);
        return;
    }
    if (!for_terminal && !looks_like_formula(text)) {
        write_quoted(sink, text.start, text.length);
        return;
    }

    struct sink field = {0};

    sink_string(&field, looks_like_formula(text) ? "'" : "");
    if (for_terminal)
        sink_printable(&field, text);
    else
        sink_write(&field, text.start, text.length);
    if (!field.failed)
        write_quoted(sink, field.bytes.items, field.bytes.count);
    sink->failed |= !sink_finish(&field, true, &sink->error);
}

/* Nearly all fields are numbers or NULL, so those go straight into room made once. */
FLATTEN static void
write_row(struct sink *sink, struct row row, const void *for_terminal)
{
    size_t most = row.columns * (NUMBER_MAX_LENGTH + 1);
    char *at = sink_reserve(sink, most);

    for (const struct value *value = row.values; at && value < row.values + row.columns; value++) {
        if (value->type == SQLITE_INTEGER) {
            at += number_integer(at, value->integer);
        } else if (value->type == SQLITE_FLOAT && isfinite(value->real)) {
            at += value_write_real(at, value);
        } else if (value->type != SQLITE_NULL) {
            sink->bytes.count = (size_t)(at - sink->bytes.items);
            if (value->type == SQLITE_TEXT)
                write_text(sink, value->text, *(const bool *)for_terminal);
            else
                value_write_plain(sink, value, CSV_INFINITY);
            if (!(at = sink_reserve(sink, most)))
                return;
        } else if (row.columns == 1) { /* Readers skip an empty line. */
            *at++ = '"';
            *at++ = '"';
        }
        *at++ = ',';
    }
    if (at) {
        at[-1] = '\n';
        sink->bytes.count = (size_t)(at - sink->bytes.items);
    }
}

static bool
is_terminal(const struct sink *sink)
{
    return sink->stream && os_is_terminal(1);
}

void
csv_write_names(struct sink *sink, sqlite3_stmt *statement)
{
    int columns = sqlite3_column_count(statement);

    for (int i = 0; i < columns; i++) {
        write_text(sink, text_of(sqlite3_column_name(statement, i)), is_terminal(sink));
        sink_string(sink, i + 1 < columns ? "," : "\n");
    }
}

void
csv_write_row(struct sink *sink, struct row row)
{
    write_row(sink, row, &(bool){is_terminal(sink)});
}

uint64_t
rows_csv(struct rows rows, struct sink *sink)
{
    csv_write_names(sink, rows.statement);
    return rows_stream(rows, sink, (struct row_format){write_row, &(bool){is_terminal(sink)}, 0});
}
