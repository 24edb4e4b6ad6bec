#include "src/findings.h"

#include "src/output/shell.h"

/* clang-format off */
static const char findings_sql[] =
    "SELECT site_name, iif(allowed, 'allowed', severity), "
    "  rule || coalesce(' (' || detail || ')', '') || coalesce(' at site ' || site_id, '') || "
    "    iif(segment_id IS NULL OR (SELECT max(id) FROM segments) = 1, '', "
    "        ' in segment ' || coalesce(segment_label, segment_id) || "
    "        iif(segments > 1, ' and ' || (segments - 1) || ' more', '')) || "
    "    coalesce(', ' || count || iif(count = 1, ' time', ' times'), ''), "
    "  advice, example_query_id, may_be_stale, "
    "  '--thread ' || x || ',' || y || iif(z, ',' || z, '') || "
    "    iif((SELECT max(id) FROM segments) > 1, coalesce(' --segment ' || segment_id, ''), '') "
    "FROM answer_findings";
/* clang-format on */

/* Those that limit what the rules can see. */
#define RULE_NOTES                                                                                 \
    "FROM answer_notes WHERE name IN ('sites_without_candidates', 'scene_sampled', "               \
    "'scene_unknown')"

#define SILENT_RULES                                                                               \
    "Rules about all of a site's rays, such as never_hits, are silent where some are missing."

enum { SITE_NAME, SEVERITY, WHAT, ADVICE, EXAMPLE, MAY_BE_STALE, RAYS_OPTIONS };

static void
print_finding(sqlite3_stmt *row, const char *path, struct sink *out)
{
    const char *severity = sql_text(row, SEVERITY);

    if (sql_text(row, SITE_NAME))
        sink_format(out, "%s: ", sql_text(row, SITE_NAME));
    sink_styled(out,
                *severity == 'e'   ? STYLE_ERROR
                : *severity == 'w' ? STYLE_WARNING
                                   : STYLE_GOOD,
                severity);
    sink_format(out, ": %s\n", sql_text(row, WHAT));
    if (*severity == 'a')
        return;
    sink_format(out, "  %s\n", sql_text(row, ADVICE));
    if (sqlite3_column_int(row, MAY_BE_STALE))
        sink_string(out, "  " STALE_WARNING "\n");
    if (sql_text(row, RAYS_OPTIONS)) {
        sink_string(out, "  For example: ");
        shell_write_command(out, "rays", path, sql_text(row, RAYS_OPTIONS));
        sink_string(out, "\n");
    } else if (sql_text(row, EXAMPLE)) {
        sink_format(out, "  For example: query %s, whose thread is unknown\n",
                    sql_text(row, EXAMPLE));
    }
}

bool
findings_count(sqlite3 *db, struct finding_counts *counts, error_report *error)
{
    static const char count[] = "SELECT count(*) FROM answer_findings WHERE %s";

    return sql_integer(db, &counts->errors, error, count, "severity = 'error' AND NOT allowed") &&
           sql_integer(db, &counts->warnings, error, count,
                       "severity = 'warning' AND NOT allowed") &&
           sql_integer(db, &counts->allowed, error, count, "allowed");
}

bool
findings_print(struct pixlog_analysis *trace, const char *path, struct sink *out,
               error_report *error)
{
    struct finding_counts counts;
    int64_t is_partial = 0;
    sqlite3_stmt *rows = findings_count(pixlog_analysis_db(trace), &counts, error) &&
                                 losses_print(trace, "", out, error) &&
                                 pixlog_notes(trace, error) &&
                                 sql_integer(pixlog_analysis_db(trace), &is_partial, error,
                                             "SELECT 1 FROM answer_losses WHERE kind = 'chosen'")
                             ? sql_prepare(pixlog_analysis_db(trace), error, "%s", findings_sql)
                             : NULL;

    while (sql_next(rows))
        print_finding(rows, path, out);
    if (!sql_finish(rows, error))
        return false;
    if (counts.errors + counts.warnings + counts.allowed)
        sink_format(out, "\n%lld error%s, %lld warning%s", (long long)counts.errors,
                    counts.errors == 1 ? "" : "s", (long long)counts.warnings,
                    counts.warnings == 1 ? "" : "s");
    else
        sink_string(out, "No findings");
    if (counts.allowed)
        sink_format(out, ", %lld allowed", (long long)counts.allowed);
    sink_string(out, is_partial ? "\n" SILENT_RULES "\n" : "\n");
    rows = sql_prepare(pixlog_analysis_db(trace), error, "SELECT meaning " RULE_NOTES);
    while (sql_next(rows))
        sink_format(out, "%s.\n", sql_text(rows, 0));
    return sql_finish(rows, error);
}

bool
findings_json(struct pixlog_analysis *trace, struct sink *out, error_report *error)
{
    return pixlog_losses(trace, error) && pixlog_notes(trace, error) &&
           sql_run(pixlog_analysis_db(trace), error,
                   "INSERT INTO answer_findings (rule, severity, count, advice, allowed) "
                   "SELECT name, 'note', value, meaning || '. ' || %Q, 0 FROM answer_losses WHERE "
                   "kind = 'chosen' UNION ALL SELECT name, 'note', value, meaning || '.', "
                   "0 " RULE_NOTES,
                   SILENT_RULES) &&
           answer_json(trace, "", "SELECT * FROM answer_findings", out, error);
}
