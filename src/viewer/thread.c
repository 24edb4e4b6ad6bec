/* Answers about one thread, or one ray. */
#include "src/answers.h"
#include "src/output/rows.h"
#include "src/steps.h"
#include "src/viewer/request.h"

enum { MOST_RAYS = 20000, PAGE_STEPS = 1000 };

static bool
demand_few_rays(struct pixlog_analysis *trace, error_report *error)
{
    int64_t rays;

    return sql_integer(pixlog_analysis_db(trace), &rays, error,
                       "SELECT count(*) FROM queries WHERE %s", pixlog_chosen(trace)) &&
           (rays <= MOST_RAYS || fail(error, UNSUPPORTED,
                                      "this thread has %lld rays, and the page shows up to %d; "
                                      "narrow the filter, as with "
                                      "ordinal < 100",
                                      (long long)rays, MOST_RAYS));
}

static bool
write_story(struct request *request, struct pixlog_analysis *trace, error_report *error)
{
    bool has_scene;

    return thread_follow(trace, &has_scene, error) &&
           thread_json(trace, has_scene, request_member(request, "rays"), error) &&
           answer_json(trace, "", "SELECT * FROM answer_tree", request_member(request, "tree"),
                       error);
}

bool
answer_thread(struct request *request, error_report *error)
{
    const char *thread = option_text(&request->arguments, "thread");
    struct pixlog_analysis *trace = request_open_chosen(request, error);

    if (!thread)
        return fail(error, BAD_OPTION, "name the thread");
    if (!trace || !demand_few_rays(trace, error) || !write_story(request, trace, error))
        return false;

    struct sink command = {0};

    thread_write_command(&command, request->viewed->traces[request->trace].path,
                         &request->arguments, option_list(&request->arguments, "site"));
    sink_printable(&command, text_of(thread));
    json_write_text(request_member(request, "command"),
                    (struct text){command.bytes.items, command.bytes.count});
    return sink_finish(&command, true, error);
}

static struct pixlog_analysis *
open_ray(struct request *request, uint32_t *query, error_report *error)
{
    return request_number(request, "query", query, error) ? request_open_chosen(request, error)
                                                          : NULL;
}

/* Where it is; and its story, if there is no thread to ask for that. */
bool
answer_ray(struct request *request, error_report *error)
{
    enum { IS_MISSING, HAS_THREAD, LACKS_THREAD };
    uint32_t query;
    struct pixlog_analysis *trace = open_ray(request, &query, error);
    sqlite3 *db = trace ? pixlog_analysis_db(trace) : NULL;
    int64_t state;

    return db &&
           sql_integer(db, &state, error,
                       "SELECT iif(x IS NULL, %d, %d) FROM queries WHERE id = %u", LACKS_THREAD,
                       HAS_THREAD, query) &&
           (state != IS_MISSING || fail(error, BAD_OPTION, "the trace has no ray %u", query)) &&
           request_rows(request, "place",
                        sql_prepare(db, error,
                                    "SELECT segment_id, x, y, z FROM queries WHERE id = %u", query),
                        error) &&
           (state == HAS_THREAD || write_story(request, trace, error));
}

bool
answer_why(struct request *request, error_report *error)
{
    struct pixlog_analysis *trace = open_ray(request, &(uint32_t){0}, error);

    return trace && pixlog_explain(trace, NULL, error) &&
           answer_json(trace, "", "SELECT * FROM answer_explained",
                       request_member(request, "explained"), error) &&
           answer_json(trace, "", "SELECT * FROM answer_crossings",
                       request_member(request, "crossings"), error);
}

/* Of the steps that `pixlog steps` tells, those that give it something to print. */
static const char steps_sql[] =
    "SELECT * FROM (SELECT *, place || coalesce(inlined_at, '') || invocation IS NOT "
    "    lag(place || coalesce(inlined_at, '') || invocation) OVER (ORDER BY id) AS moves, "
    "    changed OR remark IS NOT NULL OR (SELECT NOT EXISTS (SELECT 1 FROM steps WHERE line)) AS "
    "is_shown "
    "  FROM (" STEPS_TOLD " WHERE %s)) "
    "WHERE is_shown OR query_id OR moves AND place IS NOT NULL ORDER BY id LIMIT %d OFFSET %u";

bool
answer_steps(struct request *request, error_report *error)
{
    const struct observer observer = request_observer(request);
    struct pixlog_analysis *trace = request_open_chosen(request, error);
    uint32_t skip = 0;

    if (!trace || !option_number(&request->arguments, "skip", 0, UINT32_MAX, &skip, error) ||
        !steps_check(trace, NULL, &observer, error))
        return false;

    char *chosen = sqlite3_mprintf(
        pixlog_chosen(trace) ? "invocation IN (SELECT invocation FROM steps WHERE query_id IN "
                               "(SELECT id FROM queries WHERE %s))"
                             : "1",
        pixlog_chosen(trace));
    sqlite3_stmt *rows =
        chosen ? sql_prepare(pixlog_analysis_db(trace), error, steps_sql, chosen, PAGE_STEPS, skip)
               : NULL;
    uint64_t count =
        rows ? rows_json((struct rows){.statement = rows}, request_member(request, "steps")) : 0;
    bool ok = (chosen || fail_memory(error)) && sql_finish(rows, error);

    sink_string(request_member(request, "is_cut"), count == PAGE_STEPS ? "true" : "false");
    sqlite3_free(chosen);
    return ok;
}
