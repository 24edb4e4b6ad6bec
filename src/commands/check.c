#include "src/findings.h"

static enum exit_status
run(const struct arguments *arguments, error_report *error)
{
    const struct pixlog_check_options options = trace_rule_options(arguments);
    struct pixlog_analysis *trace = trace_open_chosen(arguments, false, error);
    struct sink out = sink_of_stdout();
    struct finding_counts counts = {0};
    bool ok = trace && pixlog_check(trace, &options, error) &&
              findings_count(pixlog_analysis_db(trace), &counts, error) &&
              (option_given(arguments, "json")
                   ? losses_warn(trace, error) && findings_json(trace, &out, error)
                   : findings_print(trace, pixlog_analysis_path(trace), &out, error));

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
                RULE_OPTIONS,
                FILTER_OPTIONS},
    .terms_title = "Rules",
    .list_terms = list_rules,
    .run = run,
};
