#include "decode/analysis/analysis.h"

#include <stdlib.h>

#include "decode/trace/columns.h"
#include "decode/trace/open.h"
#include "decode/trace/views.h"

enum { STEPS_BETWEEN_CHECKS = 100000, CONFINED_VALUE_BYTES = 16 << 20 };

static int
should_stop(void *own)
{
    const struct pixlog_analysis *analysis = own;

    return analysis->options.is_cancelled(analysis->options.user);
}

/* Some pragmas act as soon as they are prepared, and on the whole process. */
static int
keep_confined(void *unused, int action, const char *name, const char *value, const char *database,
              const char *view)
{
    (void)unused, (void)database, (void)view;
    if (action == SQLITE_PRAGMA && value)
        return text_starts_with(text_of(name), "table_") ? SQLITE_OK : SQLITE_DENY;
    return action == SQLITE_ATTACH ? SQLITE_DENY : SQLITE_OK;
}

static void
confine(sqlite3 *db)
{
    sqlite3_set_authorizer(db, keep_confined, NULL);
    sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_limit(db, SQLITE_LIMIT_LENGTH, CONFINED_VALUE_BYTES);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL); /* it takes a pointer */
}

static sqlite3 *
connect_to(const struct pixlog_analysis *analysis, const char *path, struct traits *traits,
           error_report *error)
{
    sqlite3 *db = trace_open(path, analysis->options.for_users_sql, traits, error);

    if (db && analysis->options.is_cancelled)
        sqlite3_progress_handler(db, STEPS_BETWEEN_CHECKS, should_stop, (void *)analysis);
    if (db && analysis->options.is_confined)
        confine(db);
    /* Otherwise a mistyped "column" would be taken for a string. */
    if (db)
        sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    return db;
}

sqlite3 *
analysis_connect(const struct pixlog_analysis *analysis, error_report *error)
{
    return connect_to(analysis, sqlite3_db_filename(analysis->db, "main"), &(struct traits){0},
                      error);
}

struct pixlog_analysis *
pixlog_analysis_open(const char *path, const struct pixlog_analysis_options *options,
                     error_report *error)
{
    struct pixlog_analysis *analysis = calloc(1, sizeof *analysis + strlen(path) + 1);

    if (!analysis) {
        (void)fail_memory(error);
        return NULL;
    }
    memcpy(analysis->path, path, strlen(path) + 1);
    if (options_copy(&analysis->options, sizeof analysis->options, options, error) &&
        (analysis->db = connect_to(analysis, path, &analysis->traits, error)) &&
        pixlog_choose(analysis, NULL, error)) {
        analysis->observer = (struct observer){analysis->options.warn, analysis->options.progress,
                                               analysis->options.user};
        return analysis;
    }
    pixlog_analysis_close(analysis);
    return NULL;
}

void
pixlog_analysis_close(struct pixlog_analysis *analysis)
{
    if (!analysis)
        return;
    conditions_release(&analysis->chosen);
    sqlite3_close(analysis->db);
    free(analysis);
}

sqlite3 *
pixlog_analysis_db(const struct pixlog_analysis *analysis)
{
    return analysis->db;
}

const char *
pixlog_analysis_path(const struct pixlog_analysis *analysis)
{
    return analysis->path;
}

bool
analysis_forget(const struct pixlog_analysis *analysis, const char *names, error_report *error)
{
    for (int length; *names; names += length + (names[length] == ' ')) {
        int64_t kind;

        length = (int)strcspn(names, " ");
        if (!sql_integer(analysis->db, &kind, error,
                         "SELECT 1 + (type = 'view') FROM temp.sqlite_schema WHERE name = '%.*q'",
                         length, names) ||
            (kind && !sql_run(analysis->db, error, "DROP %s temp.%.*s",
                              kind == 1 ? "TABLE" : "VIEW", length, names)))
            return false;
    }
    return true;
}

bool
analysis_check_insert(const struct insert *insert, error_report *error)
{
    if (insert->result == SQLITE_INTERRUPT)
        return fail_cancelled(error);
    return insert->result == SQLITE_OK ||
           fail(error, SYSTEM, "%s: cannot keep the answer: %s",
                sqlite3_db_filename(insert->db, "main"), sqlite3_errstr(insert->result));
}

bool
analysis_finish_insert(struct insert *insert, bool ok, error_report *error)
{
    insert_finish(insert);
    return ok && analysis_check_insert(insert, error);
}

bool
analysis_count_threadless(const struct pixlog_analysis *analysis, int64_t *count,
                          error_report *error)
{
    return sql_integer(
        analysis->db, count, error,
        "SELECT count(*) FROM query_log WHERE raw_identity IS NOT NULL AND %s AND %s",
        analysis->chosen.sites, analysis->chosen.segments);
}

sqlite3_stmt *
pixlog_select(struct pixlog_analysis *analysis, const char *source, const char *columns,
              error_report *error)
{
    bool is_name = !source[strcspn(source, " \t\r\n(*;")];

    if (!is_name && strcmp(columns, "*") == 0 && !pixlog_chosen(analysis))
        return sql_prepare(analysis->db, error, "%s", source);
    /* As a view, a SELECT can end in a comment or a semicolon. */
    if (!is_name &&
        (!analysis_forget(analysis, "pixlog_selected", error) ||
         !sql_run(analysis->db, error, "CREATE TEMP VIEW pixlog_selected AS %s", source)))
        return NULL;
    return sql_prepare(analysis->db, error, "SELECT %s\nFROM \"%w\" WHERE %s", columns,
                       is_name ? source : "pixlog_selected", analysis->chosen.rays);
}

/* As in "WITH a (u, v) AS (". */
static bool
lists_name(const char *sql, const char *as, struct text name)
{
    size_t open = (size_t)(as - sql);
    struct text item;

    while (open && sql[open - 1] != '(')
        open--;
    if (!open || as[2 + strspn(as + 2, " \t\r\n")] != '(')
        return false;
    for (struct text rest = {sql + open, strcspn(sql + open, ")")}; text_take_item(&rest, &item);) {
        if (text_is(text_trim(item), name.start))
            return true;
    }
    return false;
}

static bool
gives_name(const char *sql, struct text name)
{
    for (const char *at = sql; (at = text_find(text_of(at), "AS ")); at++) {
        const char *word = at + 2 + strspn(at + 2, " \"'`[");

        if (text_is((struct text){word, strcspn(word, " \t\r\n\"'`],;)")}, name.start) ||
            lists_name(sql, at, name))
            return true;
    }
    return false;
}

/* SQLite does not say where a view's column comes from, so this goes by its name, unless the
 * statement may have given that to something else. */
bool
pixlog_column_is_float(sqlite3_stmt *statement, int column)
{
    struct text name = text_of(sqlite3_column_name(statement, column));

    for (enum field_id id = 0; id < FIELD_COUNT; id++) {
        if (field_scale(id) != 1 && text_is(name, record_fields[id].column))
            return !gives_name(sqlite3_sql(statement), name);
    }
    return false;
}
