/* Answers about the trace, and all of the chosen rays. */
#include "src/answers.h"
#include "src/findings.h"
#include "src/output/rows.h"
#include "src/picture/order.h"
#include "src/summary.h"
#include "src/view_notes.h"
#include "src/viewer/picture_data.h"
#include "src/viewer/request.h"

static void
write_subjects(struct sink *json)
{
    for (const struct pixlog_subject *subject = pixlog_subjects(); subject->name; subject++) {
        sink_format(json,
                    "%c{\"name\":\"%s\",\"meaning\":", subject == pixlog_subjects() ? '[' : ',',
                    subject->name);
        json_write_text(json, text_of(subject->meaning));
        sink_string(json, ",\"swatches\":{");
        for (size_t i = 0; subject->swatches && subject->swatches[i].label; i++)
            sink_format(json, "%s\"%s\":%u", i ? "," : "", subject->swatches[i].label,
                        subject->swatches[i].colour);
        sink_string(json, "}}");
    }
    sink_string(json, "]");
}

static bool
write_whether(struct request *request, const char *name, sqlite3 *db, const char *select,
              error_report *error)
{
    int64_t found = 0;
    bool ok = sql_integer(db, &found, error, "%s", select);

    sink_string(request_member(request, name), found ? "true" : "false");
    return ok;
}

bool
answer_about(struct request *request, error_report *error)
{
    const struct viewed *viewed = request->viewed;
    struct pixlog_analysis *trace = request_open_chosen(request, error);
    struct sink *json = request_member(request, "names");
    bool has_scene;

    if (!trace || !trace_has_scene(trace, &has_scene, error))
        return false;

    sqlite3 *db = pixlog_analysis_db(trace);

    for (size_t i = 0; i < viewed->trace_count; i++) {
        sink_string(json, i ? "," : "[");
        json_write_printable(json, text_of(viewed->traces[i].typed));
    }
    sink_string(json, "]");
    write_subjects(request_member(request, "subjects"));
    sink_string(request_member(request, "has_scene"), has_scene ? "true" : "false");
    sink_string(request_member(request, "has_sources"),
                viewed->source_folders.count ? "true" : "false");
    return write_whether(request, "has_steps", db, "SELECT 1 FROM stats WHERE name = 'steps'",
                         error) &&
           write_whether(request, "has_threads", db, "SELECT 1 FROM queries WHERE x IS NOT NULL",
                         error) &&
           request_rows(request, "terms", sql_prepare(db, error, "SELECT * FROM terms"), error) &&
           request_rows(request, "sites",
                        sql_prepare(db, error,
                                    "SELECT site_id, site_name FROM site_totals "
                                    "LEFT JOIN site_names USING (site_id) ORDER BY site_id"),
                        error) &&
           request_rows(request, "segments",
                        sql_prepare(db, error, "SELECT id, label, frame FROM segments"), error);
}

bool
answer_views(struct request *request, error_report *error)
{
    sqlite3 *db = pixlog_trace_blank(error);
    sqlite3_stmt *views = db ? views_select(db, NULL, error) : NULL;
    struct sink *json = request_member(request, "views");

    for (char before = '['; sql_next(views); before = ',') {
        struct view_note note;
        struct text rest = view_notes_start(views);

        sink_format(json, "%c{\"name\":\"%s\",\"notes\":[", before, sql_text(views, 0));
        for (const char *comma = ""; view_notes_take(&rest, &note); comma = ",") {
            sink_format(json, "%s{\"column\":\"%.*s\",\"meaning\":", comma,
                        TEXT_ARGUMENTS(note.column));
            json_write_text(json, note.meaning);
            sink_string(json, "}");
        }
        sink_string(json, "]}");
    }
    sink_string(json, "]");

    bool ok = sql_finish(views, error);

    sqlite3_close(db);
    return ok;
}

bool
answer_losses(struct request *request, error_report *error)
{
    struct pixlog_analysis *trace = request_open_chosen(request, error);

    return trace && pixlog_losses(trace, error) &&
           answer_json(trace, "", SELECT_LOSSES, request_member(request, "losses"), error);
}

bool
answer_summary(struct request *request, error_report *error)
{
    struct pixlog_analysis *trace = request_open_chosen(request, error);

    return trace &&
           summary_write(trace, SUMMARY_JSON, "", request_member(request, "summary"), error);
}

bool
answer_check(struct request *request, error_report *error)
{
    struct pixlog_analysis *trace = request_open_chosen(request, error);

    return trace && pixlog_check(trace, &request->viewed->rules, error) &&
           findings_json(trace, request_member(request, "findings"), error);
}

bool
answer_values(struct request *request, error_report *error)
{
    struct pixlog_analysis *trace = request_open_chosen(request, error);

    /* Grouping the rows themselves would sort them all. */
    return trace && request_rows(request, "values",
                                 sql_prepare(pixlog_analysis_db(trace), error,
                                             "SELECT name, max(component) + 1 AS components FROM "
                                             "(SELECT DISTINCT name, component FROM ray_values) "
                                             "GROUP BY name"),
                                 error);
}

static bool
write_picture(struct request *request, const struct picture *picture, error_report *error)
{
    struct layout layout = {0};
    bool ok = picture_plan(picture, &layout, error) &&
              picture_data_write(picture, &layout, true, request_member(request, "picture"),
                                 &request->data, error);

    layout_release(&layout);
    return ok;
}

bool
answer_picture(struct request *request, error_report *error)
{
    const char *what = option_text(&request->arguments, "what");
    struct picture_order order;
    struct pixlog_grid grid = {0};
    struct picture picture = {.subject = &order.subject, .grid = &grid};
    bool ok =
        picture_read_order(&order, what ? what : "", &request->arguments, error) &&
        (picture.trace = request_open(request, request->trace, &order.filter, false, error)) &&
        picture_check_subject(picture.trace, &order.subject, error) &&
        pixlog_losses(picture.trace, error) &&
        pixlog_grid_gather(picture.trace, &order.subject, 1, &grid, error);

    picture.range = order.has_range ? order.range : NULL;
    ok = ok && write_picture(request, &picture, error);
    pixlog_grid_release(&grid);
    return ok;
}

bool
answer_diff(struct request *request, error_report *error)
{
    const struct arguments *arguments = &request->arguments;
    struct pixlog_grid grid = {0};
    bool is_statistical = option_given(arguments, "statistical");
    const struct pixlog_diff_options options = {
        .size = sizeof options,
        .segments_in_order = option_given(arguments, "segment-b"),
        .is_statistical = is_statistical,
        .grid = is_statistical ? NULL : &grid,
    };
    struct pixlog_analysis *a = NULL, *b = NULL;
    struct pixlog_filter in_a, in_b;
    bool ok = trace_filter_pair(arguments, &in_a, &in_b, error) &&
              (a = request_open(request, 0, &in_a, false, error)) &&
              (b = request_open(request, request->viewed->trace_count - 1, &in_b, false, error)) &&
              pixlog_diff(a, b, &options, error) &&
              diff_json(a, b, request_member(request, "diff"), error);

    if (!grid.cell_count)
        sink_string(request_member(request, "picture"), "null");
    ok = ok && (!grid.cell_count ||
                (diff_state_both_losses(a, error) &&
                 write_picture(
                     request,
                     &(struct picture){.subject = pixlog_diff_subject(), .grid = &grid, .trace = a},
                     error)));
    pixlog_grid_release(&grid);
    return ok;
}
