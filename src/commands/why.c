#include "src/output/console.h"
#include "src/trace.h"

#define STALE "a bottom level changed after the top level was built, so the result is undefined"
#define BAD_UPDATE "an update was illegal, so the result is undefined; see `pixlog check`"

/* clang-format off */
#define OBJECT(name, instance) "coalesce(" name ", 'instance ' || " instance ")"

static const char rays_sql[] =
    "SELECT q.id, 'query ' || q.id || ', site ' || site_id || coalesce(', ' || site_location, '') || "
    "    coalesce(', thread ' || x || ',' || y || iif(z, ',' || z, ''), '') || "
    "    coalesce(', in ' || (SELECT label FROM structures WHERE id = e.structure_id), '') || ': ' || "
    "    iif(instance IS NULL, outcome, 'hit at t ' || format('%.6g', t_hit)), "
    "  hindrance, is_stale, unknown_instances, "
    "  format('the nearest that it comes is %.4g from %s, at t %.6g (instance %d, geometry %d, primitive %d)', gap, "
    "         " OBJECT("nearest_name", "nearest_instance") ", nearest_t, nearest_instance, nearest_geometry, "
    "         nearest_primitive), gap, stale_name, "
    "  iif(outcome = 'miss' AND hindrance IS NULL, (SELECT coalesce(name, 'instance ' || instance) || ', whose transform is ' || "
    "    transform_fault FROM instances AS i WHERE i.structure_id = e.structure_id AND transform_fault IS NOT NULL "
    "    AND i.mask & q.mask AND address IS NOT NULL), NULL), has_bad_update "
    "FROM answer_explained AS e CROSS JOIN queries AS q ON q.id = query_id";

/* It takes a query's ID. */
static const char crossings_sql[] =
    "SELECT verdict, " OBJECT("name", "instance") " || coalesce('/' || geometry_name, '') || "
    "    iif(t IS NULL, '', format(' at t %.6g', t)), reason, "
    "  iif(name IS NULL, '', 'instance ' || instance || ', ') || 'geometry ' || geometry || ', primitive ' || primitive "
    "FROM answer_crossings WHERE query_id = ?1";

static const char sites_sql[] =
    "SELECT site_id, 'Site ' || site_id || coalesce(', ' || site_name, '') || ': ' || "
    "    (SELECT sum(rays) || iif(sum(rays) = 1, ' ray', ' rays') FROM answer_replayed WHERE site_id = r.site_id), "
    "  hindrance, rays, clear, stale, unsure, clear_query_id, badly_updated FROM answer_replayed AS r";

/* It takes a site's ID.  Each kind of line has its share, so that no kind hides another. */
static const char passages_sql[] =
    "SELECT verdict, rays, " OBJECT("name || iif(is_shared, ' (instance ' || instance || ')', '')", "instance") " || "
    "  coalesce(' in ' || structure, ''), reason, example_query_id, iif(rank = 8, kinds - 8, 0) "
    "FROM (SELECT *, rowid AS place, row_number() OVER (of_kind ORDER BY rowid) AS rank, count(*) OVER of_kind AS kinds, "
    "        min(instance) OVER of_name < max(instance) OVER of_name AS is_shared "
    "      FROM answer_passages WHERE site_id = ?1 WINDOW of_kind AS (PARTITION BY verdict), of_name AS (PARTITION BY structure, name)) "
    "WHERE rank <= 8 ORDER BY place";

static const char ray_notes_sql[] =
    "SELECT 'query ' || query_id || ': ' || coalesce('not replayed: ' || hindrance, iif(is_stale, '" STALE "', "
    "  iif(has_bad_update, '" BAD_UPDATE "', unknown_instances || ' of the instances have geometry that is not known'))) "
    "FROM answer_explained WHERE hindrance IS NOT NULL OR is_stale OR has_bad_update OR unknown_instances";

static const char site_notes_sql[] =
    "SELECT 'site ' || site_id || ': ' || coalesce(rays || ' not replayed: ' || hindrance, iif(stale, "
    "  'for ' || stale || ', " STALE "', iif(badly_updated, 'for ' || badly_updated || ', " BAD_UPDATE "', "
    "  unsure || ' traced instances whose geometry is not known'))) "
    "FROM answer_replayed WHERE hindrance IS NOT NULL OR stale OR badly_updated OR unsure";

static const char site_json_sql[] =
    "SELECT site_id, instance, name, verdict, reason, rays, example_query_id, structure FROM ("
    "  SELECT *, rowid AS place FROM answer_passages UNION ALL "
    "  SELECT site_id, NULL, NULL, 'nothing', 'the rays met nothing', clear, clear_query_id, NULL, NULL "
    "  FROM answer_replayed WHERE clear) ORDER BY site_id, place NULLS LAST";
/* clang-format on */

enum {
    R_ID,
    R_HEADING,
    R_HINDRANCE,
    R_IS_STALE,
    R_UNKNOWN,
    R_NEAREST,
    R_GAP,
    R_STALE_NAME,
    R_LEFT_OUT,
    R_BAD_UPDATE
};
enum { C_VERDICT, C_OBJECT, C_REASON, C_INDICES };
enum {
    S_ID,
    S_HEADING,
    S_HINDRANCE,
    S_RAYS,
    S_CLEAR,
    S_STALE,
    S_UNSURE,
    S_CLEAR_QUERY,
    S_BAD_UPDATE
};
enum { P_VERDICT, P_RAYS, P_OBJECT, P_REASON, P_EXAMPLE, P_MORE };

static bool
has_verdict(sqlite3_stmt *row, const char *verdict)
{
    return text_is(text_of(sql_text(row, 0)), verdict);
}

static void
print_crossing(sqlite3_stmt *row, struct sink *out)
{
    sink_format(out, "    %s: ", sql_text(row, C_OBJECT));
    if (has_verdict(row, "hit") || has_verdict(row, "unexplained"))
        sink_styled(out, has_verdict(row, "hit") ? STYLE_GOOD : STYLE_ERROR,
                    sql_text(row, C_REASON));
    else
        sink_format(out, "%s", sql_text(row, C_REASON));
    sink_format(out, " (%s)\n", sql_text(row, C_INDICES));
}

/* Each row that `rows` has for the first column of `parent`.  Sets `any` if there is one. */
static bool
print_rows(sqlite3_stmt *parent, sqlite3_stmt *rows, void (*print)(sqlite3_stmt *, struct sink *),
           bool *any, struct sink *out, error_report *error)
{
    sqlite3_bind_value(rows, 1, sqlite3_column_value(parent, 0));
    for (; sql_next(rows); *any = true)
        print(rows, out);
    return sqlite3_reset(rows) == SQLITE_OK || sql_fail(sqlite3_db_handle(rows), error);
}

static bool
print_ray(sqlite3_stmt *row, sqlite3_stmt *crossings, struct sink *out, error_report *error)
{
    bool any = false;

    sink_styled(out, STYLE_HEADING, sql_text(row, R_HEADING));
    sink_string(out, "\n");
    if (sql_text(row, R_HINDRANCE)) {
        sink_format(out, "    not replayed: %s\n", sql_text(row, R_HINDRANCE));
        return true;
    }
    if (!print_rows(row, crossings, print_crossing, &any, out, error))
        return false;
    sink_string(out, any ? "" : "    nothing lies on its line\n");
    if (sql_text(row, R_GAP))
        sink_format(out, "    %s\n", sql_text(row, R_NEAREST));
    if (sqlite3_column_int(row, R_IS_STALE))
        sink_format(out, "    " STALE " (%s)\n", sql_text(row, R_STALE_NAME));
    if (sqlite3_column_int(row, R_BAD_UPDATE))
        sink_string(out, "    " BAD_UPDATE "\n");
    if (sql_text(row, R_LEFT_OUT))
        sink_format(out, "    no ray can hit %s\n", sql_text(row, R_LEFT_OUT));
    if (sqlite3_column_int(row, R_UNKNOWN))
        sink_format(out,
                    "    it may also cross geometry that is not known, in %s of the instances\n",
                    sql_text(row, R_UNKNOWN));
    return true;
}

static void
print_count(struct sink *out, sqlite3_stmt *row, int column)
{
    sink_format(out, "    %s ray%s ", sql_text(row, column),
                sqlite3_column_int64(row, column) == 1 ? "" : "s");
}

static void
print_passage(sqlite3_stmt *row, struct sink *out)
{
    print_count(out, row, P_RAYS);
    if (has_verdict(row, "hit"))
        sink_format(out, "hit %s\n", sql_text(row, P_OBJECT));
    else
        sink_format(out, "%s %s: %s (%s), such as query %s\n",
                    has_verdict(row, "grazing") || has_verdict(row, "unexplained") ||
                            has_verdict(row, "unknown")
                        ? "met"
                    : has_verdict(row, "beyond_t_max") ? "ended before"
                                                       : "passed through",
                    sql_text(row, P_OBJECT), sql_text(row, P_VERDICT), sql_text(row, P_REASON),
                    sql_text(row, P_EXAMPLE));
    if (sqlite3_column_int(row, P_MORE))
        sink_format(out, "    and %s more instances with the verdict %s; --json lists all\n",
                    sql_text(row, P_MORE), sql_text(row, P_VERDICT));
}

static void
print_remark(struct sink *out, sqlite3_stmt *row, int column, const char *remark)
{
    if (!sqlite3_column_int64(row, column))
        return;
    print_count(out, row, column);
    sink_format(out, "%s\n", remark);
}

static bool
print_site(sqlite3_stmt *row, sqlite3_stmt *passages, struct sink *out, error_report *error)
{
    if (sql_text(row, S_HINDRANCE)) {
        print_count(out, row, S_RAYS);
        sink_format(out, "not replayed: %s\n", sql_text(row, S_HINDRANCE));
        return true;
    }
    if (!print_rows(row, passages, print_passage, &(bool){false}, out, error))
        return false;
    if (sql_text(row, S_CLEAR_QUERY)) {
        print_count(out, row, S_CLEAR);
        sink_format(out, "met nothing, such as query %s\n", sql_text(row, S_CLEAR_QUERY));
    }
    print_remark(out, row, S_STALE, "traced a stale structure: " STALE);
    print_remark(out, row, S_BAD_UPDATE, "traced a structure in which " BAD_UPDATE);
    print_remark(out, row, S_UNSURE, "may also have met geometry that is not known");
    return true;
}

static bool
print_text(struct pixlog_analysis *trace, bool by_ray, struct sink *out, error_report *error)
{
    sqlite3 *db = pixlog_analysis_db(trace);
    sqlite3_stmt *details = NULL, *rows = NULL;
    bool ok = losses_print(trace, "", out, error) &&
              (details = sql_prepare(db, error, "%s", by_ray ? crossings_sql : passages_sql)) &&
              (rows = sql_prepare(db, error, "%s", by_ray ? rays_sql : sites_sql));

    for (int64_t site = -1; ok && sql_next(rows); site = sqlite3_column_int64(rows, S_ID)) {
        if (!by_ray && sqlite3_column_int64(rows, S_ID) != site) {
            sink_string(out, site < 0 ? "" : "\n");
            sink_styled(out, STYLE_HEADING, sql_text(rows, S_HEADING));
            sink_string(out, "\n");
        }
        ok = (by_ray ? print_ray : print_site)(rows, details, out, error);
    }
    sqlite3_finalize(details);
    return sql_finish(rows, error) && ok;
}

/* The array has no place for what is not known, so that is a warning. */
static bool
print_json(struct pixlog_analysis *trace, bool by_ray, struct sink *out, error_report *error)
{
    if (!losses_warn(trace, error))
        return false;

    sqlite3_stmt *notes = sql_prepare(pixlog_analysis_db(trace), error, "%s",
                                      by_ray ? ray_notes_sql : site_notes_sql);

    while (sql_next(notes))
        observer_warn(&console, "%s: %s", pixlog_analysis_path(trace), sql_text(notes, 0));
    return sql_finish(notes, error) &&
           answer_json(trace, "", by_ray ? "SELECT * FROM answer_crossings" : site_json_sql, out,
                       error);
}

static bool
choose(struct pixlog_analysis *trace, const struct arguments *arguments, error_report *error)
{
    struct pixlog_filter filter;

    if (!trace_filter(arguments, &filter, error))
        return false;
    filter.one_launch_size &= filter.thread_axes && !filter.query;
    return pixlog_choose(trace, &filter, error);
}

/* An empty answer would say that nothing is in the way. */
static bool
demand_a_replay(struct pixlog_analysis *trace, bool by_ray, error_report *error)
{
    const char *path = pixlog_analysis_path(trace);
    sqlite3_stmt *row = sql_prepare(pixlog_analysis_db(trace), error,
                                    "SELECT hindrance FROM %s ORDER BY hindrance LIMIT 1",
                                    by_ray ? "answer_explained" : "answer_replayed");
    bool ok = sql_next(row)
                  ? !sql_text(row, 0) || fail(error, BAD_OPTION, "%s: no ray can be replayed: %s",
                                              path, sql_text(row, 0))
                  : row && fail(error, BAD_OPTION, "%s: has no such ray", path);

    return sql_finish(row, error) && ok;
}

static bool
demand_a_scene(struct pixlog_analysis *trace, error_report *error)
{
    bool has_scene;
    enum api api;

    return trace_has_scene(trace, &has_scene, error) && trace_api(trace, &api, error) &&
           (has_scene ||
            fail(error, BAD_OPTION, "%s: has no scene; capture again without --no-scene%s",
                 pixlog_analysis_path(trace),
                 api == API_D3D12 ? ", or with pixlog_d3d12_build() beside each build" : ""));
}

static enum exit_status
run(const struct arguments *arguments, error_report *error)
{
    bool by_ray = option_given(arguments, "query") || option_given(arguments, "thread");
    struct pixlog_analysis *trace = trace_open_whole(arguments->operands.items[0], false, error);
    struct sink out = sink_of_stdout();
    bool ok =
        trace && choose(trace, arguments, error) && demand_a_scene(trace, error) &&
        (by_ray ? pixlog_explain(trace, NULL, error) : pixlog_explain_sites(trace, error)) &&
        demand_a_replay(trace, by_ray, error) &&
        (option_given(arguments, "json") ? print_json : print_text)(trace, by_ray, &out, error);

    pixlog_analysis_close(trace);
    return exit_status_of(sink_finish(&out, ok, error));
}

const struct command command_why = {
    .name = "why",
    .operands = "TRACE.db",
    .summary = "replay rays against the scene, and say why they hit or missed",
    .description =
        "With --query or --thread, it lists all that lies on each ray's line, nearest first.\n"
        "Otherwise it adds up, for each site, what the chosen rays met on their way.\n",
    .examples = "pixlog why dump.db --query 1234\n"
                "pixlog why dump.db --thread 100,45\n"
                "pixlog why dump.db --site 2 --where \"outcome = 'miss'\"\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = {{"query", "ID", "only the ray with this ID", 0, false},
                OPTION_JSON,
                FILTER_OPTIONS,
                OPTION_MIX_SIZES},
    .run = run,
};
