#include "src/scan.h"

#include <stddef.h>

#include "decode/base/parallel.h"
#include "decode/base/text.h"
#include "decode/store/database.h"

enum { RANGE_IDS = 1 << 12 };

struct scanner {
    sqlite3 *db;
    sqlite3_stmt *statement;
    void (*release)(void *part);
    max_align_t part[];
};

static bool
scan_range(void *shared, void *own, size_t range, error_report *error)
{
    const struct scan *scan = shared;
    struct scanner *scanner = own;
    int64_t before = (int64_t)range * RANGE_IDS;

    if (!scanner->statement) {
        scanner->release = scan->release;
        scanner->db =
            sql_open(sqlite3_db_filename(sqlite3_db_handle(scan->statement), "main"), error);
        if (scanner->db)
            scanner->statement =
                sql_prepare(scanner->db, error, "%s", sqlite3_sql(scan->statement));
        if (!scanner->statement)
            return false;
    }
    sqlite3_bind_int64(scanner->statement, 1, before + 1);
    sqlite3_bind_int64(scanner->statement, 2, before + RANGE_IDS);
    while (sql_next(scanner->statement))
        scan->add_row(scan->shared, scanner->part, scanner->statement);
    return sqlite3_reset(scanner->statement) == SQLITE_OK || sql_fail(scanner->db, error);
}

static bool
merge_range(void *shared, void *own, size_t range, error_report *error)
{
    const struct scan *scan = shared;

    (void)range;
    return scan->merge(scan->shared, ((struct scanner *)own)->part, error);
}

static void
release_scanner(void *own)
{
    struct scanner *scanner = own;

    if (scanner->release)
        scanner->release(scanner->part);
    sqlite3_finalize(scanner->statement);
    sqlite3_close(scanner->db);
}

bool
scan_run(const struct scan *scan, const struct observer *observer, error_report *error)
{
    const struct parallel_job job = {
        .items = ((size_t)scan->last_id + RANGE_IDS - 1) / RANGE_IDS,
        .shared = (void *)scan,
        .work = scan_range,
        .finish = merge_range,
        .worker_size = sizeof(struct scanner) + scan->part_size,
        .release = release_scanner,
    };

    return parallel_run(&job, (struct parallel_plan){0, observer, 0, 1}, error);
}

uint32_t
scan_last_id(sqlite3 *db, const char *view)
{
    int64_t last = 0;

    if (text_is(text_of(view), "queries"))
        database_integer(db, "SELECT max(id) FROM query_log", NULL, &last);
    else if (text_is(text_of(view), "candidates"))
        database_integer(db, "SELECT max(id) FROM candidate_log", NULL, &last);
    return (uint32_t)last;
}
