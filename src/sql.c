#include "src/sql.h"

#include <stdarg.h>
#include <string.h>

#include "decode/base/os.h"
#include "src/output/console.h"

enum { STEPS_BETWEEN_CHECKS = 100000 };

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

sqlite3_stmt *
sql_prepare(sqlite3 *db, error_report *error, const char *format, ...)
{
    sqlite3_stmt *statement = NULL;
    va_list arguments;

    va_start(arguments, format);
    char *sql = sqlite3_vmprintf(format, arguments);
    va_end(arguments);

    if (!(sql ? prepare_one(db, sql, &statement, error) : fail_memory(error))) {
        sqlite3_finalize(statement);
        statement = NULL;
    }
    sqlite3_free(sql);
    return statement;
}

bool
sql_finish(sqlite3_stmt *statement, error_report *error)
{
    bool ok = statement && (sqlite3_reset(statement) == SQLITE_OK ||
                            sql_fail(sqlite3_db_handle(statement), error));

    sqlite3_finalize(statement);
    return ok;
}
