/* decode and pack, which take the same inputs. */
#include <stdlib.h>

#include "src/names.h"
#include "src/output/console.h"
#include "src/summary.h"

typedef bool converter(const struct pixlog_decode_options *, struct pixlog_decode_error *);

static bool
parse_segment(const char *text, struct pixlog_segment *segment, error_report *error)
{
    const char *rest = text;
    uint32_t ends[2];

    if (parse_numbers(&rest, ends, 2) != 2)
        return fail(error, BAD_OPTION, "--segment takes QUERIES,CANDIDATES[,LABEL], not \"%s\"",
                    text);
    *segment = (struct pixlog_segment){ends[0], ends[1], *rest ? rest + 1 : NULL};
    return true;
}

static bool
convert(converter *call, const struct arguments *arguments, const char *output, error_report *error)
{
    struct pixlog_paths marks = option_list(arguments, "segment");
    struct pixlog_segment *segments = calloc(marks.count + 1, sizeof *segments);
    struct pixlog_paths names_file = option_list(arguments, "names");
    name_list names = {0};
    uint32_t threads = 0;
    bool ok = (segments || fail_memory(error)) &&
              option_number(arguments, "threads", 1, 1024, &threads, error) &&
              output_spares(output, names_file, error) &&
              (!names_file.count || names_read(&names, names_file.items[0], error));

    for (size_t i = 0; ok && i < marks.count; i++)
        ok = parse_segment(marks.items[i], &segments[i], error);

    struct pixlog_decode_options options = {
        .size = sizeof options,
        .inputs = arguments->operands,
        .side_tables = option_list(arguments, "sites"),
        .query_counters = option_list(arguments, "query-counters"),
        .candidate_counters = option_list(arguments, "candidate-counters"),
        .segments = segments,
        .segment_count = marks.count,
        .stage = option_text(arguments, "stage"),
        .output = output,
        .replace = option_given(arguments, "force"),
        .threads = threads,
        .warn = console.warn,
        .progress = console.progress,
    };

    names_give(&names, &options);
    console_catch_interrupts();
    ok = ok && call(&options, error);
    console_end_progress();
    names_release(&names);
    free(segments);
    return ok;
}

static bool
print_overview(const char *path, error_report *error)
{
    struct pixlog_analysis *trace = trace_open_whole(path, false, error);
    char *lead = sqlite3_mprintf("Wrote %s: ", path);
    struct sink out = sink_of_stdout();
    bool ok = trace && (lead || fail_memory(error)) &&
              summary_write(trace, SUMMARY_SHORT, lead, &out, error);

    sqlite3_free(lead);
    pixlog_analysis_close(trace);
    return sink_finish(&out, ok, error);
}

static enum exit_status
run_decode(const struct arguments *arguments, error_report *error)
{
    char *beside = trace_default_path(arguments->operands.items[0]);
    const char *output =
        option_given(arguments, "output") ? option_text(arguments, "output") : beside;
    bool ok = (beside || fail_memory(error)) && convert(pixlog_decode, arguments, output, error) &&
              print_overview(output, error);

    sqlite3_free(beside);
    return exit_status_of(ok);
}

static enum exit_status
run_pack(const struct arguments *arguments, error_report *error)
{
    const char *output = option_text(arguments, "output");

    if (!output)
        return exit_status_of(fail(error, BAD_OPTION, "name the dump to write, with -o dump.bin"));
    return exit_status_of(convert(pixlog_pack, arguments, output, error));
}

/* clang-format off */
#define INPUT_OPTIONS                                                                              \
    {"sites", "FILE", "a side table", 0, true},                                                    \
    {"query-counters", "FILE", "the counter buffer of the raw queries", 0, true},                  \
    {"candidate-counters", "FILE", "the counter buffer of the raw candidates", 0, true},           \
    {"stage", "STAGE", "cs, ps, ...: the stage of sites that no side table has", 0, false},        \
    {"segment", "Q,C[,LABEL]", "a launch ended with the counters at Q and C", 0, true}
/* clang-format on */

const struct command command_decode = {
    .name = "decode",
    .operands = "INPUT... [-o TRACE.db]",
    .summary = "join ray logs into a SQLite trace",
    .description =
        "Each INPUT is a dump, a raw query, candidate or step buffer, Microsoft's invocation log,\n"
        "or a folder of saved buffers, in any order. Those of several runs are paired by folder.\n"
        "Warnings say what is missing.\n",
    .examples = "pixlog decode dump.bin\n"
                "pixlog decode saved-buffers/\n"
                "pixlog decode queries.bin candidates.bin --sites sites.txt -o frame.db\n",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .options = {OPTION_OUTPUT("TRACE.db", "by default the first input, with .db"),
                OPTION_FORCE,
                INPUT_OPTIONS,
                {"names", "FILE.csv",
                 "the engine's names: columns instance or instance_id, name, and more", 0, false},
                {"threads", "N", "by default one for each core", 0, false}},
    .run = run_decode,
};

const struct command command_pack = {
    .name = "pack",
    .operands = "INPUT... -o DUMP.bin",
    .summary = "gather raw buffers, counters and side tables into one dump",
    .description = "Takes the same inputs as decode. Unused slots are left out.\n",
    .examples = "pixlog pack queries.bin candidates.bin --sites sites.txt -o dump.bin\n"
                "pixlog pack queries.bin candidates.bin --segment 64,96,shadows -o dump.bin\n",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .options = {OPTION_OUTPUT("DUMP.bin", "the dump to write"), OPTION_FORCE, INPUT_OPTIONS},
    .run = run_pack,
};
