#include "src/analysis/findings.h"
#include "src/output/console.h"
#include "src/output/rows.h"

static void
print_finding(sqlite3_stmt *row, const char *trace_word, struct sink *out)
{
    const char *severity = sql_text(row, FINDING_SEVERITY),
               *location = sql_text(row, FINDING_LOCATION);
    long long count = sqlite3_column_int64(row, FINDING_COUNT);
    char thread[THREAD_TEXT_SIZE];

    if (location)
        sink_format(out, "%s: ", location);
    sink_styled(out, *severity == 'e' ? STYLE_ERROR : STYLE_WARNING, severity);
    sink_format(out, ": %s at site %s, %lld time%s\n", sql_text(row, FINDING_RULE),
                sql_text(row, FINDING_SITE), count, count == 1 ? "" : "s");
    sink_format(out, "  %s\n", sql_text(row, FINDING_ADVICE));
    if (sql_text(row, FINDING_X))
        sink_format(out, "  For example: pixlog rays %s --thread %s\n", trace_word,
                    thread_text(thread, row, FINDING_X));
    else if (sql_text(row, FINDING_EXAMPLE))
        sink_format(out, "  For example: query %s, whose thread is unknown\n",
                    sql_text(row, FINDING_EXAMPLE));
}

static bool
print_findings(const struct trace *trace, bool json, struct sink *out, error_report *error)
{
    sqlite3_stmt *rows = sql_prepare(trace->db, error, FINDINGS_IN_ORDER);
    char *word = shell_word(trace->path);

    if (rows && json)
        rows_json((struct rows){rows, 0}, out);
    while (!json && word && sql_next(rows))
        print_finding(rows, word, out);
    sqlite3_free(word);
    return sql_finish(rows, error) && (word || fail_memory(error));
}

/* A clean result must not pass for more than it is. */
static bool
warn_of_gaps(const struct trace *trace, error_report *error)
{
    int64_t rays;

    if (!sql_integer(trace->db, &rays, error, "SELECT 1 FROM queries WHERE %s", trace->filter))
        return false;
    if (!rays)
        observer_warn(&console, "%s: there is no ray to check", trace->path);
    return trace_warn_of_gaps(trace, error);
}

static enum exit_status
run(const struct arguments *arguments, error_report *error)
{
    struct pixlog_paths rules = option_list(arguments, "rules");
    bool json = option_given(arguments, "json");
    struct sink out = sink_of_stdout();
    int64_t errors = 0, warnings = 0;
    struct trace trace;
    bool ok = trace_open(&trace, arguments->operands.items[0], arguments, error) &&
              findings_collect(&trace, error);

    for (size_t i = 0; ok && i < rules.count; i++)
        ok = findings_extend(&trace, rules.items[i], error);
    ok = ok && sql_integer(trace.db, &errors, error, "SELECT sum(severity = 'error') FROM found") &&
         sql_integer(trace.db, &warnings, error, "SELECT sum(severity = 'warning') FROM found") &&
         warn_of_gaps(&trace, error) && print_findings(&trace, json, &out, error);
    if (ok && !json && errors + warnings)
        sink_format(&out, "\n%lld error%s, %lld warning%s\n", (long long)errors,
                    errors == 1 ? "" : "s", (long long)warnings, warnings == 1 ? "" : "s");
    else if (ok && !json)
        sink_string(&out, "No findings\n");
    trace_close(&trace);
    if (!sink_finish(&out, ok, error))
        return EXIT_TROUBLE;
    return errors || (warnings && option_given(arguments, "strict")) ? EXIT_FOUND : EXIT_DONE;
}

const struct command command_check = {
    .name = "check",
    .operands = "TRACE.db",
    .summary = "find rays that are illegal or suspect",
    .description = "Exits with 1 if it finds an error. `pixlog query TRACE.db 'SELECT * FROM "
                   "rules'`\nlists what it looks for.\n",
    .examples = "pixlog check dump.db\n"
                "pixlog check dump.db --strict --rules ours.sql --json\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = {OPTION_JSON,
                {"strict", NULL, "exit with 1 on warnings too", 0, false},
                {"rules", "FILE", "more rules: a SELECT of rule, severity, query_id, advice", 0,
                 true},
                FILTER_OPTIONS},
    .run = run,
};
