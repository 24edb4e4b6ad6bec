#include "decode/analysis/scan.h"

#include <stdlib.h>

#include "decode/base/parallel.h"

enum { FIRST_PARAMETER = 1, LAST_PARAMETER, PART_PARAMETER };

/* A sieve is through so many before other connections would be ready. */
enum { SIEVED_ALONE_IDS = 1 << 16 };

/* A call for each row costs far less than a result row, but only a range has it in order. */
#define RANGE_BY_CALLS "SELECT 1 FROM %s WHERE id BETWEEN ?1 AND ?2 AND CASE WHEN %s THEN %s END"
#define RANGE_BY_GROUPS "SELECT %s FROM %s WHERE id BETWEEN ?1 AND ?2 AND %s GROUP BY %s"
#define WHOLE_BY_ROWS "SELECT %s\nFROM %s WHERE %s AND %s %s BY %s"

static const char part_type[] = "pixlog part";

struct job {
    const struct pixlog_analysis *analysis;
    const struct scan *scan;
    char *test; /* the filter and the sieve, in a form that the planner leaves alone */
    char *call;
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

sqlite3 *
scan_connection(void *part)
{
    return ((struct worker *)((char *)part - offsetof(struct worker, part)))->db;
}

/* pixlog_row(part, column, ...), which is never true. */
static void
take_row(sqlite3_context *context, int count, sqlite3_value **values)
{
    const struct pixlog_scanner *scanner = sqlite3_user_data(context);
    void *part = count ? scan_part(values[0]) : NULL;

    if (part)
        scanner->add_row(scanner->shared, part, values + 1);
}

static bool
add_function(const struct scan *scan, sqlite3 *db, error_report *error)
{
    const int flags = SQLITE_UTF8 | SQLITE_DIRECTONLY;

    return (scan->note
                ? sqlite3_create_function(db, "pixlog_note", -1, flags, scan->scanner.shared,
                                          scan->note, NULL, NULL)
                : sqlite3_create_function(db, "pixlog_row", -1, flags, (void *)&scan->scanner,
                                          take_row, NULL, NULL)) == SQLITE_OK ||
           sql_fail(db, error);
}

static sqlite3_stmt *
prepare_range(const struct job *job, sqlite3 *db, error_report *error)
{
    const struct scan *scan = job->scan;

    return scan->groups ? sql_prepare(db, error, RANGE_BY_GROUPS, job->call, scan->view, job->test,
                                      scan->groups)
                        : sql_prepare(db, error, RANGE_BY_CALLS, scan->view, job->test, job->call);
}

static sqlite3_stmt *
prepare_whole(const struct job *job, const char *before, error_report *error)
{
    const struct scan *scan = job->scan;

    return sql_prepare(job->analysis->db, error, "%s" WHOLE_BY_ROWS, before, scan->columns,
                       scan->view, scan->filter, scan->sieve ? job->test : "1",
                       scan->groups ? "GROUP" : "ORDER", scan->groups ? scan->groups : "id");
}

static bool
scan_range(void *shared, void *own, size_t range, error_report *error)
{
    const struct job *job = shared;
    struct worker *worker = own;
    int64_t before = (int64_t)range * SCAN_RANGE_IDS;

    worker->release = job->scan->scanner.release;
    if (!worker->db && (!(worker->db = analysis_connect(job->analysis, error)) ||
                        !add_function(job->scan, worker->db, error) ||
                        !(worker->statement = prepare_range(job, worker->db, error))))
        return false;
    sqlite3_bind_int64(worker->statement, FIRST_PARAMETER, before + 1);
    sqlite3_bind_int64(worker->statement, LAST_PARAMETER, before + SCAN_RANGE_IDS);
    sqlite3_bind_pointer(worker->statement, PART_PARAMETER, worker->part, part_type, NULL);
    while (sql_next(worker->statement)) /* for each group */
        continue;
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

bool
scan_rows(sqlite3_stmt *rows, const struct pixlog_scanner *scanner, error_report *error)
{
    int columns = sqlite3_column_count(rows);
    struct worker *worker = calloc(1, sizeof *worker + scanner->part_size);
    sqlite3_value **row = calloc((size_t)columns + 1, sizeof(sqlite3_value *));
    bool ok = rows && ((worker && row) || fail_memory(error));

    if (ok) {
        worker->db = sqlite3_db_handle(rows);
        sqlite3_bind_pointer(rows, PART_PARAMETER, worker->part, part_type, NULL);
    }
    for (size_t count = 1; ok && sql_next(rows); count++) {
        for (int i = 0; i < columns; i++)
            row[i] = sqlite3_column_value(rows, i);
        scanner->add_row(scanner->shared, worker->part, row);
        ok = count % SCAN_RANGE_IDS || scanner->merge(scanner->shared, worker->part, error);
    }
    ok = sql_finish(rows, error) && ok && scanner->merge(scanner->shared, worker->part, error);
    if (worker && scanner->release)
        scanner->release(worker->part);
    free(worker);
    free((void *)row);
    return ok;
}

/* A subquery that runs once would run again for each range.  Those of our views are quick, and show
 * that by calling their table "few". */
static bool
has_slow_start(sqlite3_stmt *plan)
{
    enum { PARENT = 1, DETAIL = 3 };

    for (bool runs_once = false; sql_next(plan);) {
        struct text step = text_of(sql_text(plan, DETAIL));

        if ((runs_once && !text_starts_with(step, "SEARCH few ") && !text_is(step, "SCAN few")) ||
            text_starts_with(step, "MATERIALIZE") || text_find(step, "AUTOMATIC") ||
            (!sqlite3_column_int(plan, PARENT) && text_find(step, " INDEX ")))
            return true;
        runs_once = text_find(step, "SUBQUERY ") && !text_starts_with(step, "CORRELATED");
    }
    return false;
}

/* Not if an index finds the rows either, nor if the columns cannot be arguments, as a window's. */
static bool
gains_from_ranges(const struct job *job, bool *gains, error_report *error)
{
    const struct scan *scan = job->scan;
    sqlite3 *db = job->analysis->db;
    sqlite3_stmt *plan = prepare_whole(job, "EXPLAIN QUERY PLAN ", error);
    bool ok = true;

    *gains = !has_slow_start(plan) &&
             (scan->note || scan->groups ||
              sql_is_valid(db, &ok, error, "SELECT 1 FROM %s WHERE coalesce(0, %s\n)", scan->view,
                           scan->columns));
    return sql_finish(plan, error) && ok;
}

bool
scan_run(const struct pixlog_analysis *analysis, const struct scan *scan, error_report *error)
{
    struct job job = {
        analysis, scan,
        sqlite3_mprintf("CASE WHEN %s THEN %s END", scan->filter, scan->sieve ? scan->sieve : "1"),
        sqlite3_mprintf(scan->note ? "0" : "pixlog_row(?3, %s\n)", scan->columns)};
    int64_t last_id = 0;
    bool in_ranges = false;
    bool ok = ((job.test && job.call) || fail_memory(error)) &&
              (!scan->note || add_function(scan, analysis->db, error)) &&
              (is_condition(analysis->chosen.thread) ||
               sql_integer(analysis->db, &last_id, error, "SELECT max(id) FROM %s", scan->view)) &&
              (last_id <= (scan->sieve ? SIEVED_ALONE_IDS : SCAN_RANGE_IDS) ||
               gains_from_ranges(&job, &in_ranges, error));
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
              : scan_rows(prepare_whole(&job, "", error), &scan->scanner, error));
    sqlite3_free(job.test);
    sqlite3_free(job.call);
    return ok;
}
