#include "src/steps.h"
#include "src/output/console.h"
#include "src/output/rows.h"

/* Of STEPS_TOLD. */
enum column {
    INVOCATION,
    PLACE,
    DEPTH,
    SOURCE,
    VARIABLE,
    VALUE,
    IS_NAN,
    TYPE,
    CHANGED,
    INSTRUCTION,
    REGISTER,
    TEXT,
    REMARK,
    INLINED_AT,
    QUERY,
};

struct printer {
    struct sink out;
    bool instructions;
    int64_t invocation;
    char *place; /* with its calls */
    size_t indent;
};

static void
print_value(struct sink *out, sqlite3_stmt *row)
{
    struct value value;

    value_read(&value, row, VALUE);
    if (sqlite3_column_int(row, IS_NAN))
        sink_styled(out, STYLE_ERROR, "NaN");
    else if (value.type == SQLITE_NULL)
        sink_string(out, "unknown");
    else if (value.type == SQLITE_TEXT)
        sink_printable(out, value.text);
    else if (text_starts_with(text_of(sql_text(row, TYPE)), "bool"))
        sink_string(out, value.integer ? "true" : "false");
    else
        value_write_plain(out, &value, "Inf");
}

static void
print_place(struct printer *printer, sqlite3_stmt *row)
{
    enum { DEEPEST = 32 };
    char *place = sqlite3_mprintf("%s %s", sql_text(row, PLACE), sql_text(row, INLINED_AT));

    if (!place || !printer->place || strcmp(place, printer->place) != 0) {
        printer->indent = 2 * min_size((size_t)sqlite3_column_int(row, DEPTH), DEEPEST);
        sink_repeat(&printer->out, ' ', printer->indent);
        sink_styled(&printer->out, STYLE_HEADING, sql_text(row, PLACE));
        if (sql_text(row, SOURCE))
            sink_format(&printer->out, ":  %s", sql_text(row, SOURCE));
        sink_string(&printer->out, "\n");
    }
    sqlite3_free(printer->place);
    printer->place = place;
}

static void
print_step(struct printer *printer, sqlite3_stmt *row)
{
    struct sink *out = &printer->out;
    const char *variable = sql_text(row, VARIABLE), *reg = sql_text(row, REGISTER),
               *text = sql_text(row, TEXT), *remark = sql_text(row, REMARK);

    if (sqlite3_column_int64(row, INVOCATION) != printer->invocation) {
        sink_format(out, printer->invocation < 0 ? "Invocation %s\n" : "\nInvocation %s\n",
                    sql_text(row, INVOCATION));
        printer->invocation = sqlite3_column_int64(row, INVOCATION);
        sqlite3_free(printer->place);
        printer->place = NULL;
        printer->indent = 0;
    }
    /* Code without a line, such as a phi, stays with the line before. */
    if (sql_text(row, PLACE))
        print_place(printer, row);
    if (sql_text(row, QUERY)) {
        sink_repeat(out, ' ', printer->indent + 4);
        sink_format(out, "traces query %s\n", sql_text(row, QUERY));
    }
    if (!printer->instructions && !remark && !sqlite3_column_int(row, CHANGED))
        return;
    sink_repeat(out, ' ', printer->indent + 4);
    if (printer->instructions)
        sink_format(out, reg || text ? "#%-5s " : "#%s", sql_text(row, INSTRUCTION));
    if (reg) {
        sink_format(out, variable ? "%s = " : "r%s = ", variable ? variable : reg);
        print_value(out, row);
    }
    sink_string(out, remark ? "  <- " : "");
    if (remark)
        sink_styled(out, STYLE_ERROR, remark);
    if (text && (printer->instructions || !variable))
        sink_format(out, reg ? "    ; %s" : "; %s", text);
    sink_string(out, "\n");
}

static bool
print_steps(sqlite3 *db, const struct arguments *arguments, const char *invocations,
            error_report *error)
{
    const char *where = option_text(arguments, "where");
    char *chosen =
        sqlite3_mprintf(where ? "id IN (SELECT id FROM steps WHERE (%s\n))" : "1", where);
    struct printer printer = {.out = sink_of_stdout(), .invocation = -1};
    bool json = option_given(arguments, "json");
    sqlite3_stmt *rows = NULL;
    int64_t has_lines;

    if (!chosen)
        return fail_memory(error);
    if (sql_integer(db, &has_lines, error, "SELECT 1 FROM steps WHERE line IS NOT NULL"))
        rows = sql_prepare(db, error,
                           json ? "SELECT * FROM steps WHERE %s AND %s ORDER BY id"
                                : "SELECT * FROM (" STEPS_TOLD " WHERE %s) WHERE %s ORDER BY id",
                           invocations, chosen);
    printer.instructions = !has_lines || option_given(arguments, "instructions");
    if (rows && json)
        rows_json((struct rows){.statement = rows}, &printer.out);
    while (!json && !printer.out.failed && sql_next(rows))
        print_step(&printer, rows);
    sqlite3_free(printer.place);
    sqlite3_free(chosen);
    return sink_finish(&printer.out, sql_finish(rows, error), error);
}

static enum exit_status
run(const struct arguments *arguments, error_report *error)
{
    const char *path = arguments->operands.items[0];
    bool one = option_given(arguments, "invocation");
    struct pixlog_analysis *trace = trace_open_whole(path, false, error);
    sqlite3 *db = trace ? pixlog_analysis_db(trace) : NULL;
    uint32_t invocation = 0;
    char condition[32];
    bool ok = db && option_number(arguments, "invocation", 0, UINT32_MAX, &invocation, error) &&
              steps_check(trace, one ? &invocation : NULL, &console, error) &&
              print_steps(db, arguments,
                          sqlite3_snprintf(sizeof condition, condition,
                                           one ? "invocation = %u" : "1", invocation),
                          error);

    pixlog_analysis_close(trace);
    return exit_status_of(ok);
}

const struct command command_steps = {
    .name = "steps",
    .operands = "TRACE.db",
    .summary = "print the lines that one thread ran, and the variables that each changed",
    .description =
        "For a capture made with `pixlog instrument --pass debug`. Without debug information,\n"
        "it prints instructions and registers.\n",
    .examples = "pixlog steps dump.db\n"
                "pixlog steps dump.db --where \"line BETWEEN 20 AND 30\" --instructions\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = {OPTION_JSON,
                {"instructions", NULL, "show each instruction too", 0, false},
                {"invocation", "N", "only this one, if several matched", 0, false},
                {"where", "SQL", "only steps that meet this condition on the columns of `steps`", 0,
                 false}},
    .run = run,
};
