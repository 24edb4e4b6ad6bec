#include "src/arguments.h"
#include "src/output/sink.h"
#include "src/view_notes.h"

static void
print_view(struct sink *out, sqlite3_stmt *view, bool with_columns)
{
    struct view_note note;

    sink_format(out, with_columns ? "%s\n" : "%-20s", sql_text(view, 0));
    for (struct text rest = view_notes_start(view); view_notes_take(&rest, &note);) {
        sink_format(out, "  %-*.*s%.*s\n", note.column.length ? 20 : 0, TEXT_ARGUMENTS(note.column),
                    TEXT_ARGUMENTS(note.meaning));
        if (!with_columns)
            break;
    }
}

static bool
print_views(sqlite3 *db, const char *name, error_report *error)
{
    sqlite3_stmt *views = views_select(db, name, error);
    struct sink out = {.stream = stdout};
    bool found = false;

    for (; sql_next(views); found = true)
        print_view(&out, views, name);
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
