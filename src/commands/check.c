#include "src/output/console.h"
#include "src/output/shell.h"
#include "src/trace.h"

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

struct counts {
    int64_t errors, warnings, allowed;
};

static bool
count_findings(sqlite3 *db, struct counts *counts, error_report *error)
{
    static const char count[] = "SELECT count(*) FROM answer_findings WHERE %s";

    return sql_integer(db, &counts->errors, error, count, "severity = 'error' AND NOT allowed") &&
           sql_integer(db, &counts->warnings, error, count,
                       "severity = 'warning' AND NOT allowed") &&
           sql_integer(db, &counts->allowed, error, count, "allowed");
}

static bool
print_text(struct pixlog_analysis *trace, struct counts counts, struct sink *out,
           error_report *error)
{
    sqlite3_stmt *rows = losses_print(trace, "", out, error)
                             ? sql_prepare(pixlog_analysis_db(trace), error, "%s", findings_sql)
                             : NULL;

    while (sql_next(rows))
        print_finding(rows, pixlog_analysis_path(trace), out);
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
    sink_string(out, "\n");
    return true;
}

/* A clean result must not pass for more than it is. */
static bool
warn_of_no_choice(struct pixlog_analysis *trace, error_report *error)
{
    if (!pixlog_chosen(trace))
        return true;

    sqlite3_stmt *rays = pixlog_select(trace, "queries", "1", error);
    bool any = sql_next(rays);

    if (!sql_finish(rays, error))
        return false;
    if (!any)
        observer_warn(&console, "%s: no ray passes the filter, so none was checked",
                      pixlog_analysis_path(trace));
    return true;
}

static enum exit_status
run(const struct arguments *arguments, error_report *error)
{
    const struct pixlog_check_options options = {sizeof options, option_list(arguments, "rules"),
                                                 option_list(arguments, "allow")};
    struct pixlog_analysis *trace = trace_open_chosen(arguments, false, error);
    struct sink out = sink_of_stdout();
    struct counts counts = {0};
    bool ok = trace && pixlog_check(trace, &options, error) &&
              count_findings(pixlog_analysis_db(trace), &counts, error) &&
              warn_of_no_choice(trace, error) &&
              (option_given(arguments, "json")
                   ? losses_warn(trace, error) &&
                         answer_json(trace, "", "SELECT * FROM answer_findings", &out, error)
                   : print_text(trace, counts, &out, error));

    pixlog_analysis_close(trace);
    if (!sink_finish(&out, ok, error))
        return EXIT_TROUBLE;
    return counts.errors || (counts.warnings && option_given(arguments, "strict")) ? EXIT_FOUND
                                                                                   : EXIT_DONE;
}

static bool
list_rules(term_printer *print, error_report *error)
{
    sqlite3 *db = pixlog_trace_blank(error);
    sqlite3_stmt *rules =
        db ? sql_prepare(
                 db, error,
                 "SELECT rule, severity || ': ' || advice FROM rules ORDER BY severity, rule")
           : NULL;

    while (sql_next(rules))
        print(sql_text(rules, 0), sql_text(rules, 1));

    bool ok = sql_finish(rules, error);

    sqlite3_close(db);
    return ok;
}

const struct command command_check = {
    .name = "check",
    .operands = "TRACE.db",
    .summary = "find rays that are illegal, suspect or lost",
    .description =
        "Exits with 1 if it finds an error. Each site is judged in each segment on its own.\n",
    .examples =
        "pixlog check dump.db\n"
        "pixlog check dump.db --strict --allow never_hits:sky.hlsl:12 --rules ours.sql --json\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = {OPTION_JSON,
                {"strict", NULL, "exit with 1 on warnings too", 0, false},
                {"allow", "RULE[:SITE]", "accept this finding; SITE is an ID or FILE:LINE", 0,
                 true},
                {"rules", "FILE", "a rule of your own, written like the built-in ones", 0, true},
                FILTER_OPTIONS},
    .terms_title = "Rules",
    .list_terms = list_rules,
    .run = run,
};
