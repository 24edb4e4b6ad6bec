#include "instr/format/bytes.h"
#include "src/arguments.h"
#include "src/output/console.h"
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
    (void)fail(error, BAD_OPTION, "give -o a file that ends in .csv, .json or .jsonl");
    return NULL;
}

static bool
prepare_rows(struct rows *rows, sqlite3 *db, const char *source, error_report *error)
{
    bool is_name = !source[strcspn(source, " \t\r\n(*;")];

    rows->last_id = scan_last_id(db, source);
    if (is_name)
        rows->statement = sql_prepare(db, error, "SELECT * FROM \"%w\"%s", source,
                                      rows->last_id ? " WHERE " SCAN_RANGE : "");
    else
        rows->statement = sql_prepare(db, error, "%s", source);
    return rows->statement && (sqlite3_column_count(rows->statement) ||
                               fail(error, BAD_OPTION, "export takes a view's name or a SELECT"));
}

static enum exit_status
run(const struct arguments *arguments, error_report *error)
{
    const char *path = option_text(arguments, "output");
    const struct pixlog_paths trace = {arguments->operands.items, 1};
    rows_writer *writer = find_writer(path, error);
    sqlite3 *db = writer ? sql_open(trace.items[0], error) : NULL;
    struct rows rows = {0};
    struct sink sink = {0};

    console_catch_interrupts();

    bool ok = db && prepare_rows(&rows, db, arguments->operands.items[1], error) &&
              sink_create(&sink, path, option_given(arguments, "force"), trace, error);

    if (ok)
        writer(rows, &sink);
    ok = sink_finish(&sink, sql_finish(rows.statement, error) && ok, error);
    sqlite3_close(db);
    return exit_status_of(ok);
}

const struct command command_export = {
    .name = "export",
    .operands = "TRACE.db VIEW_OR_SQL -o FILE",
    .summary = "write a view or a SELECT to CSV or JSON",
    .description = "The file's ending picks the format: .csv, .json or .jsonl.\n",
    .examples = "pixlog export dump.db queries -o rays.csv\n"
                "pixlog export dump.db 'SELECT * FROM queries WHERE has_nan' -o bad.json\n",
    .min_operands = 2,
    .max_operands = 2,
    .options = {OPTION_OUTPUT("FILE", "the file to write"), OPTION_FORCE},
    .run = run,
};
