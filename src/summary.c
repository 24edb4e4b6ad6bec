#include "src/summary.h"

#include "decode/base/bytes.h"
#include "decode/base/terms.h"
#include "src/output/rows.h"

/* clang-format off */
#define PERCENT(column) "iif(" column " IS NULL, NULL, format('%5.1f%%', 100 * " column "))"
#define SHORT(column) "iif(" column " IS NULL, NULL, format('%.4g', " column "))"
#define RANGE(what)                                                                                \
    SHORT("min_" what) " || coalesce(' to ' || nullif(" SHORT("max_" what) ", " SHORT("min_" what) "), '')"
#define FIRST_FEW(list) "iif(length(" list ") > 72, substr(" list ", 1, 69) || '...', " list ")"

static const struct section {
    const char *key, *title;
    const char *columns; /* for people */
    const char *keep;    /* the order in which rows are kept, when not all fit */
    int rows;            /* on one screen */
    bool in_short;
} sections[] = {
    {"sites", "Sites",
     "site, iif(kind = 'pipeline', coalesce(site_name || ' ', '') || '[pipeline]', site_name) AS location, rays, "
     "coalesce(" PERCENT("hit_rate") ", iif(kind = 'pipeline', ltrim(" PERCENT("least_hit_rate") ") || ' or more', NULL)) AS hit, "
     "round(candidates_per_ray, 2) AS \"cand/ray\", "
     PERCENT("unfinished_share") " AS unfinished, "
     RANGE("t_hit") " AS t_hit, "
     RANGE("dir_length") " AS \"|dir|\"",
     "rays DESC, site", 16, true},
    {"setups", "Their inputs, paths and waves",
     "site, " FIRST_FEW("flags") " AS flags, " FIRST_FEW("masks") " AS masks, "
     RANGE("t_min") " AS t_min, "
     RANGE("t_max") " AS t_max, "
     RANGE("depth") " AS depth, "
     PERCENT("wave_fullness") " AS \"waves full\", "
     "round(wave_coherence, 2) AS coherence",
     "rays DESC, site", 16, false},
    {"shaders", "Shaders that they ran",
     "shader, name, stage, location, runs, " PERCENT("accepted_share") " AS accepted",
     "runs DESC, shader", 8, false},
    {"instances", "Instances that cause most candidates",
     "instance, name, candidates, " PERCENT("share") " AS share", "candidates DESC", 5, false},
    {"segments", "Segments", "*", "queries_lost DESC, segment", 8, false},
    {"unlogged", "Not logged", "what, reason", "rowid", 8, true},
    {"notes", "Notes", "*", "rowid", 20, true},
};
/* clang-format on */

static bool
write_for_people(sqlite3 *db, enum api api, const struct section *section, enum summary_style style,
                 struct sink *sink, error_report *error)
{
    int64_t limit = style == SUMMARY_SHORT || style == SUMMARY_TEXT ? section->rows : INT32_MAX;
    char title[128], columns[2048];
    int64_t count;

    if (style == SUMMARY_SHORT && !section->in_short)
        return true;
    if (!sql_integer(db, &count, error, "SELECT count(*) FROM answer_%s", section->key))
        return false;
    limit += count == limit + 1; /* that row takes no more room than saying so */
    if (!count)
        return true;

    terms_translate(title, sizeof title, api, section->title);
    terms_translate(columns, sizeof columns, api, section->columns);

    sqlite3_stmt *rows =
        sql_prepare(db, error,
                    "SELECT %s FROM answer_%s WHERE rowid IN "
                    "(SELECT rowid FROM answer_%s ORDER BY %s LIMIT %lld) ORDER BY rowid",
                    columns, section->key, section->key, section->keep, (long long)limit);

    if (rows) {
        sink_string(sink, "\n");
        sink_styled(sink, STYLE_HEADING, title);
        sink_string(sink, "\n");
        rows_report((struct rows){.statement = rows}, sink);
    }
    if (count > limit)
        sink_format(sink, "and %lld more; `pixlog summary --all` shows them\n",
                    (long long)(count - limit));
    return sql_finish(rows, error);
}

static bool
write_json(struct pixlog_analysis *trace, struct sink *sink, error_report *error)
{
    bool ok = pixlog_losses(trace, error) &&
              answer_json(trace, "{\"losses\": ",
                          "SELECT * FROM answer_losses UNION ALL "
                          "SELECT name, 'note', value, meaning, NULL FROM answer_notes",
                          sink, error);

    /* The last section is those notes. */
    for (size_t i = 0; ok && i + 1 < COUNT_OF(sections); i++) {
        char select[64];

        sqlite3_snprintf(sizeof select, select, "SELECT * FROM answer_%s", sections[i].key);
        sink_format(sink, ",\"%s\": ", sections[i].key);
        ok = answer_json(trace, "", select, sink, error);
    }
    sink_string(sink, ok ? "}\n" : "");
    return ok;
}

static bool
write_totals(struct pixlog_analysis *trace, const char *lead, struct sink *sink,
             error_report *error)
{
    sqlite3_stmt *totals = sql_prepare(
        pixlog_analysis_db(trace), error,
        "SELECT iif(steps, steps || ' steps, ', '') || rays || ' rays' || iif(without_candidates "
        "AND NOT candidates, ' (candidates were not logged)', ' and ' || candidates || "
        "iif(linked_only, ' linked', '') || ' candidates') || "
        "iif((SELECT value FROM stats WHERE name = 'queries'), '', coalesce((SELECT ' (the trace "
        "has ' || count(*) "
        "|| ' values, which `check` and `rays` read)' FROM ray_values WHERE component = 0 HAVING "
        "count(*)), '')) FROM answer_totals");

    if (sql_next(totals))
        sink_format(sink, "%s%s%s\n", lead, sql_text(totals, 0),
                    pixlog_chosen(trace) ? " pass the filter" : "");
    return sql_finish(totals, error);
}

bool
summary_write(struct pixlog_analysis *trace, enum summary_style style, const char *lead,
              struct sink *sink, error_report *error)
{
    enum api api = API_D3D12;
    bool ok =
        (style == SUMMARY_SHORT ? pixlog_summarize_briefly : pixlog_summarize)(trace, error) &&
        trace_api(trace, &api, error);

    if (style == SUMMARY_JSON)
        return ok && write_json(trace, sink, error);
    ok = ok && losses_print(trace, "", sink, error) && write_totals(trace, lead, sink, error);
    for (size_t i = 0; ok && i < COUNT_OF(sections); i++)
        ok = write_for_people(pixlog_analysis_db(trace), api, &sections[i], style, sink, error);
    return ok;
}
