#include "decode/store/database.h"

#include "decode/base/os.h"
#include "decode/base/text.h"
#include "instr/format/bytes.h"
#include "schema/schema.h"

int
database_open(const char *path, int flags, sqlite3 **db)
{
    bool special = path[0] == ':' || text_starts_with(text_of(path), "file:");
    char *name = sqlite3_mprintf("%s%s", special ? "./" : "", path);
    int result = SQLITE_NOMEM;

    *db = NULL;
    if (name)
        result = sqlite3_open_v2(name, db, flags | SQLITE_OPEN_NOMUTEX, NULL);
    sqlite3_free(name);
    return result;
}

int
database_integer(sqlite3 *db, const char *sql, const char *argument, int64_t *value)
{
    sqlite3_stmt *statement;
    int result = sqlite3_prepare_v2(db, sql, -1, &statement, NULL);

    *value = 0;
    if (result != SQLITE_OK)
        return result;
    if (argument)
        sqlite3_bind_text(statement, 1, argument, -1, SQLITE_STATIC);
    if (sqlite3_step(statement) == SQLITE_ROW)
        *value = sqlite3_column_int64(statement, 0);
    return sqlite3_finalize(statement);
}

void
database_forget_journals(const char *path)
{
    static const char *const endings[] = {"-journal", "-wal", "-shm"};

    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        char *journal = sqlite3_mprintf("%s%s", path, endings[i]);

        if (journal)
            os_remove(journal);
        sqlite3_free(journal);
    }
}

static bool
check_trace(sqlite3 *db, int result, const char *path, error_report *error)
{
    int64_t application = 0, version = 0;

    if (result == SQLITE_OK)
        result = database_integer(db, "PRAGMA application_id", NULL, &application);
    if (result == SQLITE_OK)
        result = database_integer(db, "PRAGMA user_version", NULL, &version);
    if (result != SQLITE_OK && result != SQLITE_NOTADB)
        return fail(error, SYSTEM, "%s: cannot read: %s", path, sqlite3_errstr(result));
    if (application != SCHEMA_APPLICATION_ID)
        return fail(error, MALFORMED,
                    "%s: is not a pixlog trace; `pixlog decode` makes one from a dump", path);
    if (version != SCHEMA_VERSION)
        return fail(error, UNSUPPORTED,
                    "%s: has schema version %lld, and this pixlog reads version %d; use a newer "
                    "pixlog, or decode the dump again",
                    path, (long long)version, SCHEMA_VERSION);
    return true;
}

struct sqlite3 *
pixlog_trace_open(const char *path, struct pixlog_decode_error *error)
{
    struct os_file *file = os_open(path, error); /* for the system's reason, which SQLite hides */
    sqlite3 *db;

    if (!file)
        return NULL;
    os_close(file);

    int result = database_open(path, SQLITE_OPEN_READONLY, &db);

    if (check_trace(db, result, path, error))
        return db;
    sqlite3_close(db);
    return NULL;
}
