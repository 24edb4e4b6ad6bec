#include "src/summary.h"

static enum exit_status
run(const struct arguments *arguments, error_report *error)
{
    enum summary_style style = option_given(arguments, "json")  ? SUMMARY_JSON
                               : option_given(arguments, "all") ? SUMMARY_FULL_TEXT
                                                                : SUMMARY_TEXT;
    struct sink out = sink_of_stdout();
    struct pixlog_analysis *trace = trace_open_chosen(arguments, false, error);
    bool ok = trace && summary_write(trace, style, "", &out, error);

    pixlog_analysis_close(trace);
    return exit_status_of(sink_finish(&out, ok, error));
}

const struct command command_summary = {
    .name = "summary",
    .operands = "TRACE.db",
    .summary = "show what was lost, each site's rays, and the costly instances",
    .description =
        "The hit rate is of the rays that finished; for a pipeline with unknown results,\n"
        "it is a lower bound. \"-\" means unknown, or none.\n",
    .examples = "pixlog summary dump.db\n"
                "pixlog summary dump.db --segment shadows --where \"y < 100\" --json\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = {OPTION_JSON,
                {"all", NULL, "show every site and segment, not one screen", 0, false},
                FILTER_OPTIONS},
    .run = run,
};
