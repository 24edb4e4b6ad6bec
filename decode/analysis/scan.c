#include "decode/analysis/scan.h"

#include <stdlib.h>

#include "decode/base/parallel.h"

enum { FIRST_PARAMETER = 1, LAST_PARAMETER, PART_PARAMETER };

static const char part_type[] = "pixlog part";

struct job {
    const struct pixlog_analysis *analysis;
    const struct scan *scan;
    char *test; /* the filter and the sieve, in a form that the planner leaves alone */
};

struct worker {
    sqlite3 *db;
    sqlite3_stmt *statement;
    void (*release)(void *part);
    max_align_t part[];
};

void *
scan_part(sqlite3_value *value)
{
    return sqlite3_value_pointer(value, part_type);
}

static bool
add_note(const struct scan *scan, sqlite3 *db, error_report *error)
{
    return !scan->note ||
           sqlite3_create_function(db, "pixlog_note", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                                   scan->scanner.shared, scan->note, NULL, NULL) == SQLITE_OK ||
           sql_fail(db, error);
}

static sqlite3_stmt *
prepare(const struct job *job, sqlite3 *db, const char *before, const char *narrowing, void *part,
        error_report *error)
{
    sqlite3_stmt *statement =
        sql_prepare(db, error, "%sSELECT %s\nFROM %s WHERE %s AND %s ORDER BY id", before,
                    job->scan->columns, job->scan->view, narrowing, job->test);

    if (statement && job->scan->note)
        sqlite3_bind_pointer(statement, PART_PARAMETER, part, part_type, NULL);
    return statement;
}

static bool
scan_range(void *shared, void *own, size_t range, error_report *error)
{
    const struct job *job = shared;
    const struct pixlog_scanner *scanner = &job->scan->scanner;
    struct worker *worker = own;
    int64_t before = (int64_t)range * SCAN_RANGE_IDS;

    worker->release = scanner->release;
    if (!worker->db && (!(worker->db = analysis_connect(job->analysis, error)) ||
                        !add_note(job->scan, worker->db, error) ||
                        !(worker->statement = prepare(job, worker->db, "", "id BETWEEN ?1 AND ?2",
                                                      worker->part, error))))
        return false;
    sqlite3_bind_int64(worker->statement, FIRST_PARAMETER, before + 1);
    sqlite3_bind_int64(worker->statement, LAST_PARAMETER, before + SCAN_RANGE_IDS);
    while (sql_next(worker->statement))
        scanner->add_row(scanner->shared, worker->part, worker->statement);
    return sqlite3_reset(worker->statement) == SQLITE_OK || sql_fail(worker->db, error);
}

static bool
merge_range(void *shared, void *own, size_t range, error_report *error)
{
    const struct pixlog_scanner *scanner = &((const struct job *)shared)->scan->scanner;

    (void)range;
    return scanner->merge(scanner->shared, ((struct worker *)own)->part, error);
}

static void
release_worker(void *own)
{
    struct worker *worker = own;

    if (worker->release)
        worker->release(worker->part);
    sqlite3_finalize(worker->statement);
    sqlite3_close(worker->db);
}

static bool
scan_whole(const struct job *job, error_report *error)
{
    const struct pixlog_scanner *scanner = &job->scan->scanner;
    void *part = calloc(1, scanner->part_size);

    if (!part)
        return fail_memory(error);

    sqlite3_stmt *rows = prepare(job, job->analysis->db, "", job->scan->filter, part, error);
    bool ok = true;

    for (size_t count = 1; ok && sql_next(rows); count++) {
        scanner->add_row(scanner->shared, part, rows);
        ok = count % SCAN_RANGE_IDS || scanner->merge(scanner->shared, part, error);
    }
    ok = sql_finish(rows, error) && ok && scanner->merge(scanner->shared, part, error);
    if (scanner->release)
        scanner->release(part);
    free(part);
    return ok;
}

/* Not if an index finds the rows, nor if each range would compute a subquery or a window anew. */
static bool
gains_from_ranges(const struct job *job, bool *gains, error_report *error)
{
    enum { PARENT = 1, DETAIL = 3 };
    sqlite3_stmt *plan =
        prepare(job, job->analysis->db, "EXPLAIN QUERY PLAN ", job->scan->filter, NULL, error);

    *gains = !scan_may_have_window(job->scan->columns);
    while (sql_next(plan)) {
        struct text step = text_of(sql_text(plan, DETAIL));

        if ((text_find(step, "SUBQUERY ") && !text_starts_with(step, "CORRELATED")) ||
            text_starts_with(step, "MATERIALIZE") || text_find(step, "AUTOMATIC") ||
            (!sqlite3_column_int(plan, PARENT) && text_find(step, " INDEX ")))
            *gains = false;
    }
    return sql_finish(plan, error);
}

bool
scan_run(const struct pixlog_analysis *analysis, const struct scan *scan, error_report *error)
{
    struct job job = {
        analysis, scan,
        sqlite3_mprintf("CASE WHEN %s THEN %s END", scan->filter, scan->sieve ? scan->sieve : "1")};
    int64_t last_id = 0;
    bool in_ranges = false;
    bool ok = (job.test || fail_memory(error)) && add_note(scan, analysis->db, error) &&
              (is_condition(analysis->chosen.thread) ||
               sql_integer(analysis->db, &last_id, error, "SELECT max(id) FROM %s", scan->view)) &&
              (last_id <= SCAN_RANGE_IDS || gains_from_ranges(&job, &in_ranges, error));
    const struct parallel_job ranges = {
        .items = ((size_t)(uint32_t)last_id + SCAN_RANGE_IDS - 1) / SCAN_RANGE_IDS,
        .shared = &job,
        .work = scan_range,
        .finish = merge_range,
        .worker_size = sizeof(struct worker) + scan->scanner.part_size,
        .release = release_worker,
    };

    ok = ok &&
         (in_ranges
              ? parallel_run(&ranges, (struct parallel_plan){0, &analysis->observer, 0, 1}, error)
              : scan_whole(&job, error));
    sqlite3_free(job.test);
    return ok;
}

bool
pixlog_can_scan(const char *source)
{
    return text_is(text_of(source), "queries") || text_is(text_of(source), "candidates");
}

bool
pixlog_scan(struct pixlog_analysis *analysis, const char *source, const char *columns,
            const struct pixlog_scanner *scanner, error_report *error)
{
    if (!pixlog_can_scan(source))
        return fail(error, BAD_OPTION, "only queries and candidates can be scanned");
    return scan_run(analysis,
                    &(struct scan){.view = source,
                                   .columns = columns,
                                   .filter = analysis->chosen.rays,
                                   .scanner = *scanner},
                    error);
}
