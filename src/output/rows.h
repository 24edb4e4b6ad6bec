/* Prints the rows of a statement, in constant memory. */
#ifndef PIXLOG_OUTPUT_ROWS_H
#define PIXLOG_OUTPUT_ROWS_H

#include "src/output/value.h"

struct rows {
    sqlite3_stmt *statement;

    /* Optional, and not for tables: pixlog_scan() of this view gives the same rows faster. */
    struct pixlog_analysis *trace;
    const char *view;
};

/* Each steps the statement to its end, or until the sink fails, and returns the number of rows.
 * The statement's own failure is left for sql_finish(). */
typedef uint64_t rows_writer(struct rows rows, struct sink *sink);

rows_writer rows_table, rows_csv, rows_json, rows_json_lines;

/* As rows_table(), but with "-" for NULL and nothing at all for no rows. */
rows_writer rows_report;

/* For the writers */

struct row {
    const struct value *values;
    size_t columns;
};

struct row_format {
    void (*write)(struct sink *sink, struct row row, const void *context);
    const void *context;
    size_t separator; /* bytes that start each row, and which the first goes without */
};

/* Formats the rows on several threads. */
uint64_t rows_stream(struct rows rows, struct sink *sink, struct row_format format);

/* A JSON string, or null for no text. */
void json_write_text(struct sink *sink, struct text text);

/* Likewise, as sink_printable() shows it, so that any bytes will do. */
void json_write_printable(struct sink *sink, struct text text);

/* Without it, Excel reads a file in a legacy code page. */
#define CSV_BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* The parts of rows_csv(), for a caller that steps the statement itself. */
void csv_write_names(struct sink *sink, sqlite3_stmt *statement);
void csv_write_row(struct sink *sink, struct row row);

#endif
