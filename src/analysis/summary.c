#include "src/analysis/summary.h"

#include "instr/format/bytes.h"
#include "schema/schema.h"

/* clang-format off */
#define PERCENT(column) "iif(" column " IS NULL, NULL, format('%5.1f%%', 100 * " column "))"
#define SHORT(column) "iif(" column " IS NULL, NULL, format('%.4g', " column "))"
#define RANGE(what)                                                                                \
    SHORT("min_" what) " || coalesce(' to ' || nullif(" SHORT("max_" what) ", " SHORT("min_" what) "), '')"

/* In the order of the statements. */
static const struct section {
    const char *key, *title;
    const char *columns; /* for people */
    const char *keep;    /* the order in which rows are kept, when not all fit */
    int rows;            /* on one screen */
    bool in_short;
} sections[] = {
    {"sites", "Sites",
     "site, location, rays, "
     PERCENT("hit_rate") " AS hit, "
     "round(candidates_per_ray, 2) AS \"cand/ray\", "
     PERCENT("unfinished_share") " AS unfinished, "
     RANGE("t_hit") " AS t_hit, "
     RANGE("dir_length") " AS \"|dir|\"",
     "rays DESC, site", 16, true},
    {"instances", "Instances that cause most candidates",
     "instance, name, candidates, " PERCENT("share") " AS share", "candidates DESC", 5, false},
    {"segments", "Segments", "*", "segment", 8, false},
    {"losses", "Lost, left out or uncertain", "*", "rowid", 20, true},
};
/* clang-format on */

static bool
choose_rays(const struct trace *trace, error_report *error)
{
    if (!is_condition(trace->where))
        return sql_run(trace->db, error,
                       "CREATE TEMP VIEW chosen_rays AS SELECT * FROM ray_totals WHERE %s",
                       trace->filter);
    return sql_run(trace->db, error,
                   "CREATE TEMP TABLE chosen_rays AS SELECT segment_id, site_id, count(*) AS rays, "
                   "count(instance) AS hits, sum(outcome = 'unknown') AS unfinished, "
                   "count(candidate_count) AS counted, sum(candidate_count) AS candidates, "
                   "min(t_hit) AS min_t_hit, max(t_hit) AS max_t_hit, "
                   "sqrt(min(dir_x * dir_x + dir_y * dir_y + dir_z * dir_z)) AS min_dir_length, "
                   "sqrt(max(dir_x * dir_x + dir_y * dir_y + dir_z * dir_z)) AS max_dir_length "
                   "FROM queries WHERE %s GROUP BY 1, 2",
                   trace->filter);
}

static bool
choose_candidates(const struct trace *trace, error_report *error)
{
    if (!is_condition(trace->where) && !is_condition(trace->segments))
        return sql_run(trace->db, error,
                       "CREATE TEMP VIEW chosen_candidates AS "
                       "SELECT *, 0 AS linked_only FROM instance_candidates WHERE %s",
                       trace->sites);
    return sql_run(trace->db, error,
                   "CREATE TEMP TABLE chosen_candidates AS "
                   "SELECT site_id, instance, count(*) AS candidates, %d AS linked_only "
                   "FROM candidates WHERE %s GROUP BY 1, 2",
                   is_condition(trace->where), trace->owner_filter);
}

static bool
write_for_people(sqlite3 *db, const struct section *section, enum summary_style style,
                 struct sink *sink, error_report *error)
{
    int64_t limit = style == SUMMARY_SHORT || style == SUMMARY_TEXT ? section->rows : INT32_MAX;
    int64_t count;

    if (!sql_integer(db, &count, error, "SELECT count(*) FROM summary_%s", section->key))
        return false;
    if (!count || (style == SUMMARY_SHORT && !section->in_short))
        return true;

    sqlite3_stmt *rows =
        sql_prepare(db, error,
                    "SELECT %s FROM summary_%s WHERE rowid IN "
                    "(SELECT rowid FROM summary_%s ORDER BY %s LIMIT %lld) ORDER BY rowid",
                    section->columns, section->key, section->key, section->keep, (long long)limit);

    if (rows && style == SUMMARY_HTML) {
        sink_format(sink, "<h2>%s</h2>\n", section->title);
        rows_html((struct rows){rows, 0}, sink);
    } else if (rows) {
        sink_string(sink, "\n");
        sink_styled(sink, STYLE_HEADING, section->title);
        sink_string(sink, "\n");
        rows_report((struct rows){rows, 0}, sink);
    }
    if (count > limit)
        sink_format(sink, "and %lld more; `pixlog summary --all` shows them\n",
                    (long long)(count - limit));
    return sql_finish(rows, error);
}

static bool
write_json(sqlite3 *db, const struct section *section, struct sink *sink, error_report *error)
{
    sqlite3_stmt *rows = sql_prepare(db, error, "SELECT * FROM summary_%s", section->key);

    sink_format(sink, "%c\"%s\": ", section == sections ? '{' : ',', section->key);
    if (rows)
        rows_json((struct rows){rows, 0}, sink);
    sink_string(sink, section == sections + COUNT_OF(sections) - 1 ? "}\n" : "");
    return sql_finish(rows, error);
}

static bool
compute_sections(sqlite3 *db, error_report *error)
{
    const char *rest = schema_summary;
    bool ok = true;

    for (size_t i = 0; ok && i < COUNT_OF(sections); i++) {
        sqlite3_stmt *select;

        ok = (sqlite3_prepare_v2(db, rest, -1, &select, &rest) == SQLITE_OK ||
              sql_fail(db, error)) &&
             sql_run(db, error, "CREATE TEMP TABLE summary_%s AS %s", sections[i].key,
                     sqlite3_sql(select));
        sqlite3_finalize(select);
    }
    return ok;
}

bool
summary_write(const struct trace *trace, enum summary_style style, struct sink *sink,
              error_report *error)
{
    int64_t rays = 0, candidates = 0, steps = 0;
    bool ok = choose_rays(trace, error) && choose_candidates(trace, error) &&
              sql_run(trace->db, error,
                      "CREATE TEMP VIEW chosen_sites AS SELECT id AS site_id FROM sites WHERE %s",
                      trace->sites) &&
              compute_sections(trace->db, error) &&
              sql_integer(trace->db, &rays, error, "SELECT sum(rays) FROM summary_sites") &&
              sql_integer(trace->db, &candidates, error,
                          "SELECT sum(candidates) FROM chosen_candidates") &&
              sql_integer(trace->db, &steps, error, "SELECT value FROM stats WHERE name = 'steps'");

    if (ok && steps && style != SUMMARY_JSON)
        sink_format(sink, "%lld steps, ", (long long)steps);
    if (ok && style != SUMMARY_JSON)
        sink_format(sink, "%lld rays and %lld %scandidates%s\n", (long long)rays,
                    (long long)candidates, is_condition(trace->where) ? "linked " : "",
                    is_condition(trace->filter) ? " pass the filter" : "");
    for (size_t i = 0; ok && i < COUNT_OF(sections); i++)
        ok = style == SUMMARY_JSON ? write_json(trace->db, &sections[i], sink, error)
                                   : write_for_people(trace->db, &sections[i], style, sink, error);
    return ok;
}
