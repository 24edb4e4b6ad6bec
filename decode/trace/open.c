#include "decode/trace/open.h"

#include <stdio.h>

#include "decode/base/bytes.h"
#include "decode/base/os.h"
#include "decode/trace/upgrade.h"
#include "decode/trace/views.h"
#include "schema/schema.h"

void
trace_forget_journals(const char *path)
{
    static const char *const endings[] = {"-journal", "-wal", "-shm"};

    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        char journal[OS_PATH_BYTES + 16];

        os_remove(sqlite3_snprintf(sizeof journal, journal, "%s%s", path, endings[i]));
    }
}

/* These return SQLite's extended result codes. */

static int
first_read(sqlite3 *db, int result)
{
    if (result == SQLITE_OK && sqlite3_exec(db, "PRAGMA schema_version", NULL, NULL, NULL))
        return sqlite3_extended_errcode(db);
    return result;
}

static int
reopen(const char *path, int flags, sqlite3 **db)
{
    sqlite3_close(*db);

    int result = sql_open(path, flags, db);

    return first_read(*db, result);
}

/* Readers of a write-ahead log share a file beside it.  Where that cannot be made, no writer is
 * running, so the log is read without it, or the trace without a log. */
static int
reopen_alone(sqlite3 **db)
{
    const char *path = sqlite3_db_filename(*db, "main");
    sqlite3_str *uri = sqlite3_str_new(NULL);
    sqlite3 *failed = *db;
    error_report ignored;

    sqlite3_str_appendall(uri, "file:");
    for (const char *c = path; *c; c++)
        sqlite3_str_appendf(uri, *c == '/' ? "/" : "%%%02X", (unsigned char)*c);
    if (os_path_kind(sqlite3_filename_wal(path)) == OS_MISSING)
        sqlite3_str_appendall(uri, "?immutable=1");
    else
        sqlite3_str_appendf(uri, "?vfs=%s-none", sqlite3_vfs_find(NULL)->zName);

    char *name = sql_string_finish(uri, &ignored);

    if (!name)
        return SQLITE_NOMEM;

    int result = sqlite3_open_v2(
        name, db, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);

    sqlite3_free(name);
    sqlite3_close(failed);
    if (result == SQLITE_OK)
        result = sqlite3_exec(*db, "PRAGMA main.locking_mode = EXCLUSIVE", NULL, NULL, NULL);
    return first_read(*db, result);
}

static bool
open_for_reading(const char *path, sqlite3 **db, error_report *error)
{
    int result = reopen(path, SQLITE_OPEN_READONLY, db);

    /* A writer was interrupted.  Opening the file for writing undoes its half-made change. */
    if (result == SQLITE_READONLY_ROLLBACK) {
        if (reopen(path, SQLITE_OPEN_READWRITE, db) != SQLITE_OK)
            return fail(
                error, SYSTEM,
                "%s: a program was stopped while it changed this trace, and that cannot be "
                "undone without leave to write; copy it with %s-journal to a folder of yours",
                path, os_base_name(path));
        result = reopen(path, SQLITE_OPEN_READONLY, db);
    } else if (((result & 0xFF) == SQLITE_READONLY || (result & 0xFF) == SQLITE_CANTOPEN) &&
               sqlite3_db_filename(*db, "main")) {
        result = reopen_alone(db);
    }
    if (result == SQLITE_NOTADB)
        return fail(error, MALFORMED,
                    "%s: is not a pixlog trace; `pixlog decode` makes one from a dump", path);
    return result == SQLITE_OK ||
           fail(error, SYSTEM, "%s: cannot read: %s", path, sqlite3_errstr(result));
}

static bool
bring_up_to_date(sqlite3 *db, const char *path, error_report *error)
{
    int64_t application, version;

    if (!sql_integer(db, &application, error, "PRAGMA application_id") ||
        !sql_integer(db, &version, error, "PRAGMA user_version"))
        return false;
    if (application != SCHEMA_APPLICATION_ID || version < 1)
        return fail(error, MALFORMED,
                    "%s: is not a pixlog trace; `pixlog decode` makes one from a dump", path);
    if (version > SCHEMA_VERSION)
        return fail(error, UNSUPPORTED,
                    "%s: has schema version %lld, and this pixlog reads up to version %d; use a "
                    "newer pixlog, or decode the dump again",
                    path, (long long)version, SCHEMA_VERSION);
    return version == SCHEMA_VERSION || trace_upgrade(db, (int)version, error);
}

sqlite3 *
trace_open(const char *path, bool yields_to_user, struct traits *traits, error_report *error)
{
    struct os_file *file = os_open(path, error); /* for the system's reason, which SQLite hides */
    sqlite3 *db = NULL;

    if (!file)
        return NULL;
    os_close(file);
    if (open_for_reading(path, &db, error) && bring_up_to_date(db, path, error) &&
        schema_overlay(db, yields_to_user, traits, error))
        return db;
    sqlite3_close(db);
    return NULL;
}

struct sqlite3 *
pixlog_trace_open(const char *path, struct pixlog_decode_error *error)
{
    return trace_open(path, true, &(struct traits){0}, error);
}

sqlite3 *
trace_blank(struct traits traits, error_report *error)
{
    rule_list rules = {0};
    sqlite3 *db;
    bool ok = (sqlite3_open(":memory:", &db) == SQLITE_OK || fail_memory(error)) &&
              schema_run(db, "tables", error) && schema_create_plain_views(db, traits, error) &&
              rules_add_builtin(&rules, traits, error) &&
              schema_create_rule_views(db, &rules, traits, error);

    rules_release(&rules);
    if (ok)
        return db;
    sqlite3_close(db);
    return NULL;
}

struct sqlite3 *
pixlog_trace_blank(struct pixlog_decode_error *error)
{
    return trace_blank((struct traits){.cleared = UINT64_MAX}, error);
}
