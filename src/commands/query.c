#include <stdlib.h>

#include "src/output/rows.h"
#include "src/trace.h"

static rows_writer *
find_writer(const char *format, error_report *error)
{
    if (!format || text_is(text_of(format), "table"))
        return rows_table;
    if (text_is(text_of(format), "csv"))
        return rows_csv;
    if (text_is(text_of(format), "json"))
        return rows_json;
    (void)fail(error, BAD_OPTION, "--format takes table, csv or json, not \"%s\"", format);
    return NULL;
}

static bool
run_script(sqlite3 *db, const char *sql, rows_writer *writer, error_report *error)
{
    struct sink out = {.stream = stdout};
    size_t statements = 0, results = 0;
    bool ok = true;

    while (ok && *sql) {
        sqlite3_stmt *statement;

        ok = sqlite3_prepare_v2(db, sql, -1, &statement, &sql) == SQLITE_OK || sql_fail(db, error);
        if (!statement)
            continue;
        statements++;
        if (sqlite3_column_count(statement)) {
            sink_string(&out, results++ ? "\n" : "");
            writer((struct rows){.statement = statement}, &out);
        } else {
            sqlite3_step(statement);
        }
        ok = sql_finish(statement, error);
    }
    if (ok && !statements)
        ok = fail(error, BAD_OPTION, "there is no SQL to run; see `pixlog help query`");
    return sink_finish(&out, ok, error);
}

static char *
read_script(error_report *error)
{
    if (os_is_terminal(0))
        fputs("Type SQL, then " OS_END_OF_INPUT ".\n", stderr);
    return sql_read_script(NULL, error);
}

static enum exit_status
run(const struct arguments *arguments, error_report *error)
{
    rows_writer *writer = find_writer(option_text(arguments, "format"), error);
    struct pixlog_analysis *trace =
        writer ? trace_open_whole(arguments->operands.items[0], true, error) : NULL;
    char *script = trace && arguments->operands.count == 1 ? read_script(error) : NULL;
    const char *sql = arguments->operands.count == 1 ? script : arguments->operands.items[1];
    bool ok = trace && sql && losses_warn(trace, error) &&
              run_script(pixlog_analysis_db(trace), sql, writer, error);

    free(script);
    pixlog_analysis_close(trace);
    return exit_status_of(ok);
}

const struct command command_query = {
    .name = "query",
    .operands = "TRACE.db [SQL]",
    .summary = "run SQL on a trace",
    .description = "Without SQL, reads it from standard input. The trace is opened read-only.\n"
                   "`pixlog views` lists what there is to query.\n",
    .examples = "pixlog query dump.db \"SELECT outcome, count(*) FROM queries GROUP BY 1\"\n"
                "pixlog query dump.db --format json < mine.sql\n",
    .min_operands = 1,
    .max_operands = 2,
    .takes_text = true,
    .options = {{"format", "FORMAT", "table (the default), csv or json", 0, false}},
    .run = run,
};
