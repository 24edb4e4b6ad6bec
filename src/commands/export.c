#include "decode/base/bytes.h"
#include "src/output/console.h"
#include "src/output/glb.h"
#include "src/output/ply.h"
#include "src/output/rows.h"
#include "src/trace.h"

enum { SPREADSHEET_ROWS = 1048576 };

static uint64_t
rows_spreadsheet(struct rows rows, struct sink *sink)
{
    if (sink->stream)
        return rows_csv(rows, sink);
    sink_string(sink, CSV_BYTE_ORDER_MARK);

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
} formats[] = {{"csv", rows_spreadsheet},
               {"json", rows_json},
               {"jsonl", rows_json_lines},
               {"ply", NULL},
               {"glb", NULL}};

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
                   ? "--format takes csv, json, jsonl, ply or glb"
                   : "give -o a file that ends in .csv, .json, .jsonl, .ply or .glb");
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

/* That of the first ray. */
static bool
choose_structure(struct glb_contents *contents, const char *source, error_report *error)
{
    struct pixlog_analysis *trace = contents->trace;
    error_report cause;
    sqlite3_stmt *ids = pixlog_select(trace, source, "min(id), max(id)", &cause);

    if (!ids)
        return fail(
            error, BAD_OPTION,
            ".glb needs the columns of `queries`, and adds the scene to those rays: %.1500s",
            cause.message);

    bool has_rays = sql_next(ids);
    long long first = has_rays ? sqlite3_column_int64(ids, 0) : 0,
              last = has_rays ? sqlite3_column_int64(ids, 1) : 0;
    int64_t has_others, left_out;

    if (!sql_finish(ids, error) ||
        !sql_integer(pixlog_analysis_db(trace), &contents->structure_id, error,
                     "SELECT structure_id FROM query_structures WHERE query_id = %lld", first) ||
        !sql_integer(pixlog_analysis_db(trace), &has_others, error,
                     "SELECT 1 FROM structure_spans WHERE first_query_id BETWEEN %lld AND %lld AND "
                     "structure_id IS NOT %lld",
                     first, last, (long long)contents->structure_id) ||
        !sql_integer(pixlog_analysis_db(trace), &left_out, error,
                     "SELECT count(*) FROM instances WHERE structure_id = %lld AND address IS NOT "
                     "NULL AND (mesh_id IS NULL OR transform_fault IS NOT NULL)",
                     (long long)contents->structure_id))
        return false;
    if (left_out)
        observer_warn(&console,
                      "%s: the export leaves out %lld instances whose transform is bad or whose "
                      "geometry is not known",
                      pixlog_analysis_path(trace), (long long)left_out);
    if (!contents->structure_id || has_others)
        observer_warn(&console, "%s: %s", pixlog_analysis_path(trace),
                      contents->structure_id
                          ? "the scene is the one that the first ray traced; later rays may have "
                            "traced another"
                          : "the scene of the first ray is not known, so there are only rays");
    return true;
}

/* Misses are drawn as long as the farthest hit, which keeps them to the scene's size. */
static bool
write_mesh(struct pixlog_analysis *trace, const char *source, const struct format *format,
           struct sink *sink, error_report *error)
{
    sqlite3_stmt *farthest =
        sql_prepare(pixlog_analysis_db(trace), error,
                    "SELECT coalesce(max(max_t_hit * min_dir_length), 10) FROM ray_totals "
                    "WHERE max_t_hit * min_dir_length BETWEEN 1e-3 AND 1e30");
    struct glb_contents contents = {
        .trace = trace, .reach = sql_next(farthest) ? sqlite3_column_double(farthest, 0) : 0};
    bool has_scene = strcmp(format->name, "glb") == 0;
    error_report cause;

    if (!sql_finish(farthest, error) || (has_scene && !choose_structure(&contents, source, error)))
        return false;

    sqlite3_stmt *rays = contents.rays = pixlog_select(trace, source, RAY_LINE_COLUMNS, &cause);

    if (!rays)
        return fail(error, BAD_OPTION,
                    ".%s needs the columns " RAY_LINE_COLUMNS " of `queries`: %.1500s",
                    format->name, cause.message);

    uint64_t skipped = has_scene ? 0 : ply_write(rays, contents.reach, sink);
    bool ok = !has_scene || glb_write(&contents, sink, &skipped, error);

    if (skipped)
        observer_warn(&console, "%s: leaves out %llu rays that have a NaN or an infinity",
                      os_name(sink->output.file), (unsigned long long)skipped);
    return sql_finish(rays, error) && ok;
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
                              : write_mesh(trace, source, format, &sink, error));

    pixlog_analysis_close(trace);
    return exit_status_of(sink_finish(&sink, ok, error));
}

const struct command command_export = {
    .name = "export",
    .operands = "TRACE.db VIEW_OR_SQL -o FILE",
    .summary = "write a view or a SELECT to CSV or JSON, or rays to a mesh",
    .description = "The file's ending picks the format: .csv, .json, .jsonl, .ply or .glb. In a "
                   ".ply, each ray\n"
                   "is a line with a coloured tip: orange triangle, green procedural, blue miss, "
                   "magenta unknown,\n"
                   "brown a pipeline's hit at an unknown place.\n"
                   "A .glb has those lines and the scene that they traced.\n"
                   "The filters apply to the columns that are exported.\n",
    .examples = "pixlog export dump.db queries -o rays.csv\n"
                "pixlog export dump.db \"SELECT * FROM queries WHERE has_nan\" -o bad.json\n"
                "pixlog export dump.db queries --site 2 --where \"y = 45\" -o shadows.ply\n"
                "pixlog export dump.db queries --thread 100,45 -o pixel.glb\n",
    .min_operands = 2,
    .max_operands = 2,
    .takes_text = true,
    .options = {OPTION_OUTPUT("FILE", "the file to write; - is standard output"),
                OPTION_FORCE,
                {"format", "FORMAT", "csv, json, jsonl, ply or glb, whatever the ending", 0, false},
                FILTER_OPTIONS},
    .run = run,
};
