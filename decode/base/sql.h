/* Running SQL on a trace, with errors that a user can act on. */
#ifndef PIXLOG_BASE_SQL_H
#define PIXLOG_BASE_SQL_H

#include <math.h>
#include <sqlite3.h>

#include "decode/base/error.h"

/* Takes `path` as a file's name even if it looks like a URI or ":memory:".  Returns SQLite's result
 * code. */
int sql_open(const char *path, int flags, sqlite3 **db);

/* Reports the connection's last error, and returns false. */
bool sql_fail(sqlite3 *db, error_report *error);

/* Formats as sqlite3_mprintf() does, and prepares exactly one statement.  NULL on failure. */
sqlite3_stmt *sql_prepare(sqlite3 *db, error_report *error, const char *format, ...);

/* Likewise, and runs it. */
bool sql_run(sqlite3 *db, error_report *error, const char *format, ...);

/* Likewise, and gives its first value; 0 for NULL or no row. */
bool sql_integer(sqlite3 *db, int64_t *value, error_report *error, const char *format, ...);

/* Runs statements that take no values. */
bool sql_script(sqlite3 *db, const char *sql, error_report *error);

/* Many inserts are much faster between these.  sql_end() passes `ok` on, and undoes them unless it
 * is set. */
bool sql_begin(sqlite3 *db, error_report *error);
bool sql_end(sqlite3 *db, bool ok, error_report *error);

/* Whether this would prepare.  A failure other than an error in the SQL clears `ok`. */
bool sql_is_valid(sqlite3 *db, bool *ok, error_report *error, const char *format, ...);

/* The text so far, or NULL with the cause.  Free it with sqlite3_free(). */
char *sql_string_finish(sqlite3_str *string, error_report *error);

/* The place of the result column with this name, or -1. */
int sql_column(sqlite3_stmt *statement, const char *name);

/* A file of SQL, or standard input if `path` is NULL.  Free the result. */
char *sql_read_script(const char *path, error_report *error);

/* True for each row.  A failure ends the rows, and sql_finish() reports it. */
static inline bool
sql_next(sqlite3_stmt *statement)
{
    return statement && sqlite3_step(statement) == SQLITE_ROW;
}

/* Frees the statement.  False if it failed or is NULL, as from a failed sql_prepare(). */
bool sql_finish(sqlite3_stmt *statement, error_report *error);

/* NULL if the value is. */
static inline const char *
sql_text(sqlite3_stmt *statement, int column)
{
    return (const char *)sqlite3_column_text(statement, column);
}

static inline uint32_t
sql_word(sqlite3_stmt *statement, int column)
{
    return (uint32_t)sqlite3_column_int64(statement, column);
}

/* SQLite stores NaN as NULL. */
static inline float
sql_float(sqlite3_stmt *statement, int column)
{
    sqlite3_value *value = sqlite3_column_value(statement, column);

    return sqlite3_value_type(value) == SQLITE_NULL ? NAN : (float)sqlite3_value_double(value);
}

#endif
