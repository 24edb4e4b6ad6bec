#include "src/sql.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "decode/base/os.h"
#include "decode/base/text.h"
#include "src/output/console.h"

enum { STEPS_BETWEEN_CHECKS = 100000, MAX_SQL_BYTES = 16 << 20 };

static int
should_stop(void *unused)
{
    (void)unused;
    return console_interrupted();
}

sqlite3 *
sql_open(const char *path, error_report *error)
{
    sqlite3 *db = pixlog_trace_open(path, error);

    if (!db)
        return NULL;
    sqlite3_progress_handler(db, STEPS_BETWEEN_CHECKS, should_stop, NULL);
    /* Otherwise a mistyped "column" would be taken for a string. */
    sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    return db;
}

bool
sql_fail(sqlite3 *db, error_report *error)
{
    const char *message = sqlite3_errmsg(db), *path = sqlite3_db_filename(db, "main");
    const char *name = path ? os_base_name(path) : "";

    if (sqlite3_errcode(db) == SQLITE_INTERRUPT)
        return fail(error, CANCELLED, "interrupted; nothing was written");
    if (sqlite3_errcode(db) == SQLITE_READONLY)
        return fail(error, BAD_OPTION,
                    "%s: is open read-only; use TEMP tables and views, or the sqlite3 shell", name);
    if (strstr(message, "no such table") || strstr(message, "no such column"))
        return fail(error, BAD_OPTION,
                    "%s: %s; `pixlog views` lists the views, and `pixlog views NAME` their columns",
                    name, message);
    return fail(error, BAD_OPTION, "%s: %s", name, message);
}

static bool
prepare_one(sqlite3 *db, const char *sql, sqlite3_stmt **statement, error_report *error)
{
    sqlite3_stmt *second = NULL;

    if (sqlite3_prepare_v2(db, sql, -1, statement, &sql) != SQLITE_OK)
        return sql_fail(db, error);

    bool single = sqlite3_prepare_v2(db, sql, -1, &second, NULL) == SQLITE_OK && !second;

    sqlite3_finalize(second);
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

char *
sql_read_script(const char *path, error_report *error)
{
    size_t size;
    char *sql = os_read_all(path, MAX_SQL_BYTES, &size, error);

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
