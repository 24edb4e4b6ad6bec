/* The views document themselves: each starts with comment lines that say what it is, and each
 * column has a comment beside it. */
#include "decode/base/sql.h"
#include "src/arguments.h"
#include "src/output/rows.h"

static struct text
last_word(struct text code)
{
    code = text_trim(code);
    code.length -= code.length && code.start[code.length - 1] == ',';

    size_t start = code.length;

    while (start && code.start[start - 1] != ' ')
        start--;
    return text_after(code, start);
}

static void
print_view(struct sink *out, const char *name, struct text sql, bool with_columns)
{
    text_take_line(&sql);
    sink_format(out, with_columns ? "%s\n" : "%-20s", name);
    for (struct text line; sql.length && !text_starts_with(line = text_take_line(&sql), ")") &&
                           !text_starts_with(line, "FROM");) {
        const char *comment = text_find(line, "--");

        if (!comment)
            continue;

        struct text column = last_word((struct text){line.start, (size_t)(comment - line.start)});
        struct text meaning = text_trim(text_after(line, (size_t)(comment - line.start) + 2));

        sink_format(out, "  %-*.*s%.*s\n", column.length ? 20 : 0, TEXT_ARGUMENTS(column),
                    TEXT_ARGUMENTS(meaning));
        if (!with_columns)
            break;
    }
}

static bool
print_views(sqlite3 *db, const char *name, error_report *error)
{
    sqlite3_stmt *views = sql_prepare(db, error,
                                      "SELECT name, sql FROM sqlite_schema WHERE type = 'view' "
                                      "AND name = coalesce(%Q, name) COLLATE NOCASE",
                                      name);
    struct sink out = {.stream = stdout};
    bool found = false;

    for (; sql_next(views); found = true)
        print_view(&out, sql_text(views, 0), text_of(sql_text(views, 1)), name);
    return sink_finish(&out, sql_finish(views, error), error) &&
           (found ||
            fail(error, BAD_OPTION, "there is no view \"%s\"; `pixlog views` lists them", name));
}

static enum exit_status
run(const struct arguments *arguments, error_report *error)
{
    sqlite3 *db = pixlog_trace_blank(error);
    bool ok = db && print_views(db, arguments->operands.count ? arguments->operands.items[0] : NULL,
                                error);

    sqlite3_close(db);
    return exit_status_of(ok);
}

const struct command command_views = {
    .name = "views",
    .operands = "[VIEW]",
    .summary = "list a trace's SQL views, or explain the columns of one",
    .description = "Every trace has the same views.\n",
    .examples = "pixlog views\npixlog views queries\n",
    .max_operands = 1,
    .run = run,
};
