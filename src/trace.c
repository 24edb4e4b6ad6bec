#include "src/trace.h"

#include "src/output/console.h"
#include "src/output/rows.h"
#include "src/output/shell.h"

static bool
is_cancelled(void *unused)
{
    (void)unused;
    return console_interrupted();
}

struct pixlog_analysis *
trace_open_whole(const char *path, bool for_users_sql, error_report *error)
{
    const struct pixlog_analysis_options options = {
        .size = sizeof options,
        .for_users_sql = for_users_sql,
        .warn = console.warn,
        .progress = console.progress,
        .is_cancelled = is_cancelled,
    };

    return pixlog_analysis_open(path, &options, error);
}

bool
trace_filter(const struct arguments *arguments, struct pixlog_filter *filter, error_report *error)
{
    *filter = (struct pixlog_filter){
        .size = sizeof *filter,
        .sites = option_list(arguments, "site"),
        .segments = option_list(arguments, "segment"),
        .frames = option_list(arguments, "frame"),
        .one_launch_size =
            option_exists(arguments, "mix-sizes") && !option_given(arguments, "mix-sizes"),
        .where = option_text(arguments, "where"),
    };
    return option_thread(arguments, filter->thread, &filter->thread_axes, error) &&
           option_number(arguments, "query", 1, UINT32_MAX, &filter->query, error);
}

bool
trace_filter_pair(const struct arguments *arguments, struct pixlog_filter *a,
                  struct pixlog_filter *b, error_report *error)
{
    if (!trace_filter(arguments, a, error))
        return false;
    *b = *a;
    b->sites = (struct pixlog_paths){0};
    if (option_given(arguments, "segment-b"))
        b->segments = option_list(arguments, "segment-b");
    if (option_given(arguments, "frame-b"))
        b->frames = option_list(arguments, "frame-b");
    return true;
}

static void
write_option(struct sink *out, const char *name, struct pixlog_paths values)
{
    for (size_t i = 0; i < values.count; i++) {
        sink_format(out, " --%s ", name);
        shell_write_word(out, values.items[i]);
    }
}

void
trace_write_filter(struct sink *out, const struct arguments *arguments, struct pixlog_paths sites)
{
    write_option(out, "frame", option_list(arguments, "frame"));
    write_option(out, "segment", option_list(arguments, "segment"));
    write_option(out, "site", sites);
    write_option(out, "where", option_list(arguments, "where"));
    sink_string(out, option_given(arguments, "mix-sizes") ? " --mix-sizes" : "");
}

char *
trace_default_path(const char *input)
{
    int length = (int)strlen(input);

    if (os_path_kind(input) != OS_FOLDER)
        return path_with_extension(input, ".db");
    while (length && strchr(OS_SEPARATORS, input[length - 1]))
        length--;

    char *beside = sqlite3_mprintf("%.*s.db", length, input);

    if (!beside || (strcmp(os_base_name(beside), ".db") != 0 && input[length - 1] != '.'))
        return beside;
    sqlite3_free(beside);
    return sqlite3_mprintf("%s%strace.db", input, *os_base_name(input) ? "/" : "");
}

struct pixlog_check_options
trace_rule_options(const struct arguments *arguments)
{
    return (struct pixlog_check_options){sizeof(struct pixlog_check_options),
                                         option_list(arguments, "rules"),
                                         option_list(arguments, "allow")};
}

struct pixlog_analysis *
trace_open_filtered(const char *path, const struct pixlog_filter *filter, bool for_users_sql,
                    error_report *error)
{
    struct pixlog_analysis *trace = trace_open_whole(path, for_users_sql, error);

    if (trace && pixlog_choose(trace, filter, error))
        return trace;
    pixlog_analysis_close(trace);
    return NULL;
}

struct pixlog_analysis *
trace_open_chosen(const struct arguments *arguments, bool for_users_sql, error_report *error)
{
    struct pixlog_filter filter;

    return trace_filter(arguments, &filter, error)
               ? trace_open_filtered(arguments->operands.items[0], &filter, for_users_sql, error)
               : NULL;
}

bool
trace_has_scene(struct pixlog_analysis *trace, bool *has_scene, error_report *error)
{
    int64_t found;
    bool ok =
        sql_integer(pixlog_analysis_db(trace), &found, error, "SELECT 1 FROM structure_spans");

    *has_scene = found;
    return ok;
}

bool
trace_api(struct pixlog_analysis *trace, enum api *api, error_report *error)
{
    int64_t is_vulkan = 0;
    bool ok = sql_integer(pixlog_analysis_db(trace), &is_vulkan, error,
                          "SELECT api = %Q FROM terms", api_names[API_VULKAN]);

    *api = is_vulkan ? API_VULKAN : API_D3D12;
    return ok;
}

enum { LOSS_IS_CHOSEN, LOSS_SENTENCES };

static sqlite3_stmt *
select_losses(struct pixlog_analysis *trace, error_report *error)
{
    if (!pixlog_losses(trace, error))
        return NULL;
    return sql_prepare(
        pixlog_analysis_db(trace), error,
        "SELECT kind = 'chosen', meaning || '.' || coalesce(' ' || remedy, '') FROM answer_losses");
}

bool
losses_print(struct pixlog_analysis *trace, const char *prefix, struct sink *out,
             error_report *error)
{
    sqlite3_stmt *losses = select_losses(trace, error);
    bool any = false;

    for (; sql_next(losses); any = true) {
        sink_format(out, *prefix ? "%s: " : "%s", prefix);
        sink_styled(out, sqlite3_column_int(losses, LOSS_IS_CHOSEN) ? STYLE_HEADING : STYLE_ERROR,
                    sql_text(losses, LOSS_SENTENCES));
        sink_string(out, "\n");
    }
    sink_string(out, any ? "\n" : "");
    return sql_finish(losses, error);
}

bool
losses_warn(struct pixlog_analysis *trace, error_report *error)
{
    sqlite3_stmt *losses = select_losses(trace, error);

    while (sql_next(losses))
        observer_warn(&console, "%s: %s", pixlog_analysis_path(trace),
                      sql_text(losses, LOSS_SENTENCES));
    return sql_finish(losses, error);
}

bool
answer_json(struct pixlog_analysis *trace, const char *before, const char *select, struct sink *out,
            error_report *error)
{
    sqlite3_stmt *rows = sql_prepare(pixlog_analysis_db(trace), error, "%s", select);

    sink_string(out, before);
    if (rows)
        rows_json((struct rows){.statement = rows}, out);
    return sql_finish(rows, error);
}
