#include "decode/base/sql.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "decode/base/os.h"
#include "decode/base/text.h"

enum { MAX_SQL_BYTES = 16 << 20, LOCK_WAIT_MS = 5000 };

int
sql_open(const char *path, int flags, sqlite3 **db)
{
    char *name = os_plain_path(path);
    int result = SQLITE_NOMEM;

    *db = NULL;
    if (name)
        result = sqlite3_open_v2(name, db, flags | SQLITE_OPEN_NOMUTEX, NULL);
    free(name);
    /* On Windows even readers shut each other out, for the moment of taking their locks. */
    return result == SQLITE_OK ? sqlite3_busy_timeout(*db, LOCK_WAIT_MS) : result;
}

bool
sql_fail(sqlite3 *db, error_report *error)
{
    const char *message = sqlite3_errmsg(db), *path = db ? sqlite3_db_filename(db, "main") : NULL;
    const char *name = path ? os_base_name(path) : "";

    if (sqlite3_errcode(db) == SQLITE_INTERRUPT)
        return fail_cancelled(error);
    if (sqlite3_errcode(db) == SQLITE_NOMEM)
        return fail_memory(error);
    if (sqlite3_errcode(db) == SQLITE_FULL || sqlite3_extended_errcode(db) == SQLITE_IOERR_WRITE)
        return fail(error, SYSTEM,
                    "%s: %s; if that is temporary space, " OS_TEMPORARY_VARIABLE
                    " can name another folder",
                    name, message);
    if (sqlite3_errcode(db) == SQLITE_READONLY)
        return fail(error, BAD_OPTION,
                    "%s: is open read-only; use TEMP tables and views, or the sqlite3 shell", name);
    if (strstr(message, "no such table") || strstr(message, "no such column"))
        return fail(error, BAD_OPTION,
                    "%s: %s; `pixlog views` lists the views, and `pixlog views NAME` their columns",
                    name, message);
    if (sqlite3_errcode(db) == SQLITE_ERROR)
        return fail(error, BAD_OPTION, "%s: %s", name, message);
    return fail(error, SYSTEM, "%s: %s", name, message);
}

static bool
prepare_one(sqlite3 *db, const char *sql, sqlite3_stmt **statement, error_report *error)
{
    sqlite3_stmt *second = NULL;

    if (sqlite3_prepare_v2(db, sql, -1, statement, &sql) != SQLITE_OK)
        return sql_fail(db, error);

    int result = *sql ? sqlite3_prepare_v2(db, sql, -1, &second, NULL) : SQLITE_OK;
    bool single = result == SQLITE_OK && !second;

    sqlite3_finalize(second);
    if (result == SQLITE_NOMEM)
        return fail_memory(error);
    return (*statement && single) || fail(error, BAD_OPTION, "expected exactly one SQL statement");
}

static sqlite3_stmt *
prepare_formatted(sqlite3 *db, error_report *error, const char *format, va_list arguments)
{
    char *sql = sqlite3_vmprintf(format, arguments);
    sqlite3_stmt *statement = NULL;

    if (!(sql ? prepare_one(db, sql, &statement, error) : fail_memory(error))) {
        sqlite3_finalize(statement);
        statement = NULL;
    }
    sqlite3_free(sql);
    return statement;
}

sqlite3_stmt *
sql_prepare(sqlite3 *db, error_report *error, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    sqlite3_stmt *statement = prepare_formatted(db, error, format, arguments);
    va_end(arguments);

    return statement;
}

bool
sql_run(sqlite3 *db, error_report *error, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    sqlite3_stmt *statement = prepare_formatted(db, error, format, arguments);
    va_end(arguments);

    sql_next(statement);
    return sql_finish(statement, error);
}

bool
sql_integer(sqlite3 *db, int64_t *value, error_report *error, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    sqlite3_stmt *statement = prepare_formatted(db, error, format, arguments);
    va_end(arguments);

    *value = sql_next(statement) ? sqlite3_column_int64(statement, 0) : 0;
    return sql_finish(statement, error);
}

bool
sql_script(sqlite3 *db, const char *sql, error_report *error)
{
    return sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK || sql_fail(db, error);
}

bool
sql_begin(sqlite3 *db, error_report *error)
{
    return sql_script(db, "BEGIN", error);
}

bool
sql_end(sqlite3 *db, bool ok, error_report *error)
{
    if (ok && sql_script(db, "COMMIT", error))
        return true;
    sqlite3_exec(db, "ROLLBACK", NULL, NULL, NULL);
    return false;
}

bool
sql_is_valid(sqlite3 *db, bool *ok, error_report *error, const char *format, ...)
{
    error_report cause;
    va_list arguments;

    va_start(arguments, format);
    sqlite3_stmt *statement = prepare_formatted(db, &cause, format, arguments);
    va_end(arguments);

    if (!statement && cause.cause != PIXLOG_DECODE_BAD_OPTION) {
        *error = cause;
        *ok = false;
    }
    sqlite3_finalize(statement);
    return statement;
}

char *
sql_string_finish(sqlite3_str *string, error_report *error)
{
    bool whole = sqlite3_str_errcode(string) == SQLITE_OK;
    char *text = sqlite3_str_finish(string);

    if (whole && !text) /* as for no text */
        text = sqlite3_mprintf("");
    if (!text)
        (void)fail_memory(error);
    return text;
}

int
sql_column(sqlite3_stmt *statement, const char *name)
{
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        if (text_is(text_of(sqlite3_column_name(statement, i)), name))
            return i;
    }
    return -1;
}

char *
sql_read_script(const char *path, error_report *error)
{
    size_t size;
    char *sql = os_read_all(path, MAX_SQL_BYTES, &size, error);

    /* SQLite ends a comment only at a line feed. */
    for (char *c = sql && !strchr(sql, '\n') ? sql : NULL; c && (c = strchr(c, '\r'));)
        *c = '\n';
    if (!sql || strlen(sql) == size)
        return sql;
    (void)fail(error, MALFORMED, "%s: is %s; SQL must be UTF-8", path ? path : "standard input",
               text_is_utf16((struct text){sql, size}) ? "UTF-16 text" : "not text");
    free(sql);
    return NULL;
}

bool
sql_finish(sqlite3_stmt *statement, error_report *error)
{
    bool ok = statement && (sqlite3_reset(statement) == SQLITE_OK ||
                            sql_fail(sqlite3_db_handle(statement), error));

    sqlite3_finalize(statement);
    return ok;
}
