/* Running SQL on a trace, with errors that a user can act on. */
#ifndef PIXLOG_SRC_SQL_H
#define PIXLOG_SRC_SQL_H

#include <sqlite3.h>

#include "decode/base/error.h"

/* Opens read-only.  Ctrl-C stops its statements once console_catch_interrupts() is on. */
sqlite3 *sql_open(const char *path, error_report *error);

/* Reports the connection's last error, and returns false. */
bool sql_fail(sqlite3 *db, error_report *error);

/* Formats as sqlite3_mprintf() does, and prepares exactly one statement.  NULL on failure. */
sqlite3_stmt *sql_prepare(sqlite3 *db, error_report *error, const char *format, ...);

/* Likewise, and runs it. */
bool sql_run(sqlite3 *db, error_report *error, const char *format, ...);

/* Likewise, and gives its first value; 0 for NULL or no row. */
bool sql_integer(sqlite3 *db, int64_t *value, error_report *error, const char *format, ...);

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

#endif
