#include "instr/format/bytes.h"
#include "src/analysis/trace.h"
#include "src/output/console.h"
#include "src/output/ply.h"
#include "src/output/rows.h"
#include "src/scan.h"

enum { SPREADSHEET_ROWS = 1048576 };

/* Without the byte order mark, Excel reads the file in a legacy code page. */
static uint64_t
rows_spreadsheet(struct rows rows, struct sink *sink)
{
    sink_string(sink, "\xEF\xBB\xBF");

    uint64_t count = rows_csv(rows, sink);

    if (count + 1 > SPREADSHEET_ROWS && !sink->failed && !console_interrupted())
        observer_warn(&console,
                      "%s: has %llu rows with its header, and Excel and LibreOffice load only the "
                      "first 1,048,576",
                      os_name(sink->output.file), (unsigned long long)count + 1);
    return count;
}

static rows_writer *
find_writer(const char *path, error_report *error)
{
    static const struct {
        const char *extension;
        rows_writer *writer;
    } formats[] = {{".csv", rows_spreadsheet}, {".json", rows_json}, {".jsonl", rows_json_lines}};

    for (size_t i = 0; path && i < COUNT_OF(formats); i++) {
        if (text_is(text_of(path_extension(path)), formats[i].extension))
            return formats[i].writer;
    }
    (void)fail(error, BAD_OPTION, "give -o a file that ends in .csv, .json, .jsonl or .ply");
    return NULL;
}

static bool
is_name(const char *source)
{
    return !source[strcspn(source, " \t\r\n(*;")];
}

/* `source` becomes the temporary view `exported`, so that it can be filtered like any other. */
static sqlite3_stmt *
prepare_filtered(const struct trace *trace, const char *columns, const char *source,
                 error_report *error)
{
    if (!is_name(source) && !sql_run(trace->db, error, "CREATE TEMP VIEW exported AS %s", source))
        return NULL;
    return sql_prepare(trace->db, error, "SELECT %s FROM \"%w\" WHERE %s", columns,
                       is_name(source) ? source : "exported", trace->filter);
}

static bool
prepare_rows(struct rows *rows, const struct trace *trace, const char *source, error_report *error)
{
    rows->last_id = is_condition(trace->where) ? 0 : scan_last_id(trace->db, source);
    if (rows->last_id)
        rows->statement = sql_prepare(trace->db, error, "SELECT * FROM \"%w\" WHERE %s AND %s",
                                      source, SCAN_RANGE, trace->filter);
    else if (is_name(source) || is_condition(trace->filter))
        rows->statement = prepare_filtered(trace, "*", source, error);
    else
        rows->statement = sql_prepare(trace->db, error, "%s", source);
    return rows->statement && (sqlite3_column_count(rows->statement) ||
                               fail(error, BAD_OPTION, "export takes a view's name or a SELECT"));
}

static bool
write_rows(const struct trace *trace, const char *source, rows_writer *writer, struct sink *sink,
           error_report *error)
{
    struct rows rows = {0};
    bool ok = prepare_rows(&rows, trace, source, error);

    if (ok)
        writer(rows, sink);
    return sql_finish(rows.statement, error) && ok;
}

/* Misses are drawn as long as the farthest hit, which keeps them to the scene's size. */
static bool
write_mesh(const struct trace *trace, const char *source, struct sink *sink, error_report *error)
{
    sqlite3_stmt *farthest =
        sql_prepare(trace->db, error,
                    "SELECT coalesce(max(max_t_hit * min_dir_length), 10) FROM ray_totals "
                    "WHERE max_t_hit * min_dir_length BETWEEN 1e-3 AND 1e30");
    double reach = sql_next(farthest) ? sqlite3_column_double(farthest, 0) : 0;
    error_report cause;

    if (!sql_finish(farthest, error))
        return false;

    sqlite3_stmt *rays = prepare_filtered(trace, PLY_COLUMNS, source, &cause);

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
    bool is_mesh = path && text_is(text_of(path_extension(path)), ".ply");
    rows_writer *writer = is_mesh ? NULL : find_writer(path, error);
    struct trace trace = {0};
    struct sink sink = {0};

    console_catch_interrupts();

    bool ok = (is_mesh || writer) &&
              trace_open_with(&trace, input.items[0], option_list(arguments, "site"),
                              option_list(arguments, "segment"), option_text(arguments, "where"),
                              error) &&
              sink_create(&sink, path, option_given(arguments, "force"), input, error) &&
              (writer ? write_rows(&trace, source, writer, &sink, error)
                      : write_mesh(&trace, source, &sink, error));

    trace_close(&trace);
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
                "pixlog export dump.db 'SELECT * FROM queries WHERE has_nan' -o bad.json\n"
                "pixlog export dump.db queries --site 2 --where 'y = 45' -o shadows.ply\n",
    .min_operands = 2,
    .max_operands = 2,
    .options = {OPTION_OUTPUT("FILE", "the file to write"), OPTION_FORCE, FILTER_OPTIONS},
    .run = run,
};
