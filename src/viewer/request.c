#include "src/viewer/request.h"

#include <stdlib.h>

#include "decode/base/desktop.h"
#include "src/output/console.h"
#include "src/output/rows.h"

static bool
is_cancelled(void *user)
{
    const struct request *request = user;

    return console_interrupted() || desktop_peer_has_left(request->socket);
}

static bool
note_progress(void *user, double fraction)
{
    struct request *request = user;

    request->progress = (unsigned)(1000 * fraction);
    return !is_cancelled(request);
}

static void
note_warning(void *user, const char *message)
{
    struct sink *warnings = &((struct request *)user)->warnings;

    sink_string(warnings, warnings->bytes.count ? "," : "");
    json_write_printable(warnings, text_of(message));
}

struct observer
request_observer(struct request *request)
{
    return (struct observer){note_warning, note_progress, request};
}

struct pixlog_analysis *
request_open(struct request *request, size_t trace, const struct pixlog_filter *filter,
             bool for_users_sql, error_report *error)
{
    const struct pixlog_analysis_options options = {
        .size = sizeof options,
        .for_users_sql = for_users_sql,
        .warn = note_warning,
        .progress = note_progress,
        .is_cancelled = is_cancelled,
        .user = request,
        .is_confined = true,
    };
    struct pixlog_analysis *analysis =
        pixlog_analysis_open(request->viewed->traces[trace].path, &options, error);

    request->opened[request->opened_count++] = analysis;
    if (analysis)
        pixlog_add_rules(analysis, request->viewed->rules.rules);
    if (!analysis || pixlog_choose(analysis, filter, error))
        return analysis;
    /* SQLite would point at the words that surround it. */
    if (filter && filter->where && strstr(error->message, "syntax error"))
        (void)fail(error, BAD_OPTION, "Where is not a whole SQL condition: %s", filter->where);
    return NULL;
}

struct pixlog_analysis *
request_open_chosen(struct request *request, error_report *error)
{
    struct pixlog_filter filter;

    return trace_filter(&request->arguments, &filter, error)
               ? request_open(request, request->trace, &filter, false, error)
               : NULL;
}

struct sink *
request_member(struct request *request, const char *name)
{
    sink_format(&request->json, ",\"%s\": ", name);
    return &request->json;
}

bool
request_rows(struct request *request, const char *name, sqlite3_stmt *rows, error_report *error)
{
    if (rows)
        rows_json((struct rows){.statement = rows}, request_member(request, name));
    return sql_finish(rows, error);
}

bool
request_number(const struct request *request, const char *name, uint32_t *value,
               error_report *error)
{
    return (option_given(&request->arguments, name) ||
            fail(error, BAD_OPTION, "%s needs %s", request->arguments.command->name, name)) &&
           option_number(&request->arguments, name, 0, UINT32_MAX, value, error);
}

bool
request_answer(struct request *request, const struct route *route, size_t *array_bytes,
               error_report *error)
{
    struct sink *all = &request->data;

    if (!route->answer(request, error))
        return false;
    *array_bytes = all->bytes.count;
    if (!request->rows) {
        sink_string(all, "{\"warnings\": [");
        sink_write(all, request->warnings.bytes.items, request->warnings.bytes.count);
        sink_string(all, "]");
        sink_write(all, request->json.bytes.items, request->json.bytes.count);
        sink_string(all, "}\n");
    }
    return sink_is_well(&request->warnings, error) && sink_is_well(&request->json, error) &&
           sink_is_well(all, error);
}

void
request_release(struct request *request)
{
    sqlite3_finalize(request->rows);
    for (size_t i = 0; i < request->opened_count; i++)
        pixlog_analysis_close(request->opened[i]);
    free(request->data.bytes.items);
    free(request->json.bytes.items);
    free(request->warnings.bytes.items);
    arguments_release(&request->arguments);
}
