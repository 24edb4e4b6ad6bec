#include "decode/base/bytes.h"
#include "src/output/console.h"
#include "src/output/ply.h"
#include "src/output/rows.h"
#include "src/trace.h"

enum { SPREADSHEET_ROWS = 1048576 };

/* Without the byte order mark, Excel reads the file in a legacy code page. */
static uint64_t
rows_spreadsheet(struct rows rows, struct sink *sink)
{
    if (sink->stream)
        return rows_csv(rows, sink);
    sink_string(sink, "\xEF\xBB\xBF");

    uint64_t count = rows_csv(rows, sink);

    if (count + 1 > SPREADSHEET_ROWS && !sink->failed && !console_interrupted())
        observer_warn(&console,
                      "%s: has %llu rows with its header, and Excel and LibreOffice load only the "
                      "first 1,048,576",
                      os_name(sink->output.file), (unsigned long long)count + 1);
    return count;
}

static const struct format {
    const char *name;
    rows_writer *writer; /* NULL for a mesh */
} formats[] = {
    {"csv", rows_spreadsheet}, {"json", rows_json}, {"jsonl", rows_json_lines}, {"ply", NULL}};

static const struct format *
find_format(const struct arguments *arguments, error_report *error)
{
    const char *path = option_text(arguments, "output"), *name = option_text(arguments, "format");

    if (path && !name)
        name =
            output_is_stdout(path) ? formats->name : path_extension(path) + !!*path_extension(path);
    for (size_t i = 0; path && i < COUNT_OF(formats); i++) {
        if (text_is(text_of(name), formats[i].name))
            return &formats[i];
    }
    (void)fail(error, BAD_OPTION, "%s",
               path && option_given(arguments, "format")
                   ? "--format takes csv, json, jsonl or ply"
                   : "give -o a file that ends in .csv, .json, .jsonl or .ply");
    return NULL;
}

static bool
write_rows(struct pixlog_analysis *trace, const char *source, rows_writer *writer,
           struct sink *sink, error_report *error)
{
    const struct rows rows = {pixlog_select(trace, source, "*", error), trace,
                              pixlog_can_scan(source) ? source : NULL};
    bool ok = rows.statement && (sqlite3_column_count(rows.statement) ||
                                 fail(error, BAD_OPTION, "export takes a view's name or a SELECT"));

    if (ok)
        writer(rows, sink);
    return sql_finish(rows.statement, error) && ok;
}

/* Misses are drawn as long as the farthest hit, which keeps them to the scene's size. */
static bool
write_mesh(struct pixlog_analysis *trace, const char *source, struct sink *sink,
           error_report *error)
{
    sqlite3_stmt *farthest =
        sql_prepare(pixlog_analysis_db(trace), error,
                    "SELECT coalesce(max(max_t_hit * min_dir_length), 10) FROM ray_totals "
                    "WHERE max_t_hit * min_dir_length BETWEEN 1e-3 AND 1e30");
    double reach = sql_next(farthest) ? sqlite3_column_double(farthest, 0) : 0;
    error_report cause;

    if (!sql_finish(farthest, error))
        return false;

    sqlite3_stmt *rays = pixlog_select(trace, source, PLY_COLUMNS, &cause);

    if (!rays)
        return fail(error, BAD_OPTION,
                    ".ply needs the columns " PLY_COLUMNS " of `queries`: %.1500s", cause.message);

    uint64_t skipped = ply_write(rays, reach, sink);

    if (skipped)
        observer_warn(&console, "%s: leaves out %llu rays that have a NaN or an infinity",
                      os_name(sink->output.file), (unsigned long long)skipped);
    return sql_finish(rays, error);
}

static enum exit_status
run(const struct arguments *arguments, error_report *error)
{
    const char *path = option_text(arguments, "output"), *source = arguments->operands.items[1];
    const struct pixlog_paths input = {arguments->operands.items, 1};
    const struct format *format = find_format(arguments, error);
    struct pixlog_analysis *trace = NULL;
    struct sink sink = {0};

    console_catch_interrupts();

    bool ok = format && (trace = trace_open_chosen(arguments, true, error)) &&
              sink_create_or_stdout(&sink, path, option_given(arguments, "force"),
                                    format->writer ? OUTPUT_TEXT : OUTPUT_BINARY, input, error) &&
              losses_warn(trace, error) &&
              (format->writer ? write_rows(trace, source, format->writer, &sink, error)
                              : write_mesh(trace, source, &sink, error));

    pixlog_analysis_close(trace);
    return exit_status_of(sink_finish(&sink, ok, error));
}

const struct command command_export = {
    .name = "export",
    .operands = "TRACE.db VIEW_OR_SQL -o FILE",
    .summary = "write a view or a SELECT to CSV or JSON, or rays to a mesh",
    .description =
        "The file's ending picks the format: .csv, .json, .jsonl or .ply. In a .ply, each ray is "
        "a\n"
        "line with a coloured tip: orange triangle, green procedural, blue miss, magenta unknown.\n"
        "The filters apply to the columns that are exported.\n",
    .examples = "pixlog export dump.db queries -o rays.csv\n"
                "pixlog export dump.db \"SELECT * FROM queries WHERE has_nan\" -o bad.json\n"
                "pixlog export dump.db queries --site 2 --where \"y = 45\" -o shadows.ply\n",
    .min_operands = 2,
    .max_operands = 2,
    .takes_text = true,
    .options = {OPTION_OUTPUT("FILE", "the file to write; - is standard output"),
                OPTION_FORCE,
                {"format", "FORMAT", "csv, json, jsonl or ply, whatever the ending", 0, false},
                FILTER_OPTIONS},
    .run = run,
};
