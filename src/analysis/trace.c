#include "src/analysis/trace.h"

#include <string.h>

#include "decode/base/text.h"
#include "src/output/console.h"

static bool
add_ids(sqlite3_str *list, sqlite3_stmt *ids, bool *found, error_report *error)
{
    for (*found = false; sql_next(ids); *found = true)
        sqlite3_str_appendf(list, "%s%s", sqlite3_str_length(list) ? "," : "", sql_text(ids, 0));
    return sql_finish(ids, error);
}

static bool
add_sites(const struct trace *trace, sqlite3_str *list, const char *text, error_report *error)
{
    const char *rest = text;

    do {
        uint32_t site;
        bool found;

        rest += *rest == ',';
        if (!parse_numbers(&rest, &site, 1) || (*rest && *rest != ','))
            return fail(error, BAD_OPTION, "--site takes site IDs, not \"%s\"", text);
        if (!add_ids(list,
                     sql_prepare(trace->db, error,
                                 "SELECT site_id FROM site_totals WHERE site_id = %u", site),
                     &found, error))
            return false;
        if (!found)
            return fail(error, BAD_OPTION, "%s: has no site %u; `pixlog summary` lists its sites",
                        trace->path, site);
    } while (*rest);
    return true;
}

/* A number is an ID, if there is such a segment. */
static bool
add_segments(const struct trace *trace, sqlite3_str *list, const char *text, error_report *error)
{
    sqlite3_stmt *ids =
        sql_prepare(trace->db, error,
                    "SELECT id FROM segments WHERE id = %Q OR label = %Q COLLATE NOCASE "
                    "AND NOT EXISTS (SELECT 1 FROM segments WHERE id = %Q)",
                    text, text, text);
    bool found;

    return add_ids(list, ids, &found, error) &&
           (found || fail(error, BAD_OPTION,
                          "%s: has no segment \"%s\"; `pixlog summary` lists its segments",
                          trace->path, text));
}

typedef bool id_finder(const struct trace *, sqlite3_str *, const char *, error_report *);

static char *
make_condition(const struct trace *trace, const char *column, id_finder *add,
               struct pixlog_paths given, error_report *error)
{
    sqlite3_str *list = sqlite3_str_new(NULL);
    char *condition = NULL;
    bool ok = true;

    for (size_t i = 0; ok && i < given.count; i++)
        ok = add(trace, list, given.items[i], error);
    if (ok)
        condition = given.count ? sqlite3_mprintf("%s IN (%s)", column, sqlite3_str_value(list))
                                : sqlite3_mprintf("1");
    if (ok && !condition)
        (void)fail_memory(error);
    sqlite3_free(sqlite3_str_finish(list));
    return condition;
}

static char *
conjoin(const char *a, const char *b, const char *c)
{
    const char *const terms[] = {a, b, c};
    sqlite3_str *all = sqlite3_str_new(NULL);

    for (size_t i = 0; i < 3; i++) {
        if (is_condition(terms[i]))
            sqlite3_str_appendf(all, "%s%s", sqlite3_str_length(all) ? " AND " : "", terms[i]);
    }
    sqlite3_str_appendchar(all, !sqlite3_str_length(all), '1');
    return sqlite3_str_finish(all);
}

bool
trace_open_with(struct trace *trace, const char *path, struct pixlog_paths sites,
                struct pixlog_paths segments, const char *where, error_report *error)
{
    *trace = (struct trace){.db = sql_open(path, error), .path = path};
    if (!trace->db || !(trace->sites = make_condition(trace, "site_id", add_sites, sites, error)) ||
        !(trace->segments = make_condition(trace, "segment_id", add_segments, segments, error)))
        return false;
    /* The line break ends any comment. */
    trace->where = sqlite3_mprintf(where ? "(%s\n)" : "1", where);
    if (!trace->where)
        return fail_memory(error);
    trace->filter = conjoin(trace->sites, trace->segments, trace->where);

    char *of_query = sqlite3_mprintf(
        where ? "EXISTS (SELECT 1 FROM queries WHERE id = query_id AND %s)" : "%s", trace->where);

    trace->owner_filter = of_query ? conjoin(trace->sites, trace->segments, of_query) : NULL;
    sqlite3_free(of_query);
    return (trace->filter && trace->owner_filter) || fail_memory(error);
}

bool
trace_open(struct trace *trace, const char *path, const struct arguments *arguments,
           error_report *error)
{
    return trace_open_with(trace, path, option_list(arguments, "site"),
                           option_list(arguments, "segment"), option_text(arguments, "where"),
                           error) &&
           sql_finish(sql_prepare(trace->db, error, "SELECT 1 FROM queries WHERE %s", trace->where),
                      error);
}

void
trace_close(struct trace *trace)
{
    sqlite3_free(trace->sites);
    sqlite3_free(trace->segments);
    sqlite3_free(trace->where);
    sqlite3_free(trace->filter);
    sqlite3_free(trace->owner_filter);
    sqlite3_close(trace->db);
}

bool
trace_warn_of_gaps(const struct trace *trace, error_report *error)
{
    sqlite3_stmt *gaps = sql_prepare(
        trace->db, error,
        "WITH chosen AS (SELECT * FROM (SELECT id AS segment_id, * FROM segments) WHERE %s) SELECT "
        "coalesce(sum(queries_lost) || ' rays were lost', 'rays may be lost: the log is full') "
        "FROM chosen WHERE may_lack_queries HAVING count(*) UNION ALL SELECT "
        "coalesce(sum(candidates_lost) || ' candidates were lost', 'candidates may be lost: the "
        "log is full') FROM chosen WHERE may_lack_candidates HAVING count(*) UNION ALL SELECT "
        "count(*) || ' sites left rays out, by sampling or a region' FROM (SELECT id AS site_id "
        "FROM sites WHERE sample_rate > 1 OR roi IS NOT NULL) WHERE %s HAVING count(*)",
        trace->segments, trace->sites);

    while (sql_next(gaps))
        observer_warn(&console, "%s: %s", trace->path, sql_text(gaps, 0));
    return sql_finish(gaps, error);
}

const char *
thread_text(char text[THREAD_TEXT_SIZE], sqlite3_stmt *row, int x_column)
{
    sqlite3_int64 z = sqlite3_column_int64(row, x_column + 2);

    if (sqlite3_column_type(row, x_column) == SQLITE_NULL)
        return "unknown";
    return sqlite3_snprintf(THREAD_TEXT_SIZE, text, z ? "%lld,%lld,%lld" : "%lld,%lld",
                            sqlite3_column_int64(row, x_column),
                            sqlite3_column_int64(row, x_column + 1), z);
}

char *
shell_word(const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@";
    bool quoted = !*word || word[strspn(word, plain)];
    sqlite3_str *text = sqlite3_str_new(NULL);

    sqlite3_str_appendchar(text, quoted, '\'');
    for (; *word; word++)
        sqlite3_str_appendf(text, *word == '\'' ? "'\\''" : "%c", *word);
    sqlite3_str_appendchar(text, quoted, '\'');
    return sqlite3_str_finish(text);
}
