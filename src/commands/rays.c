#include "src/answers.h"
#include "src/output/rows.h"

/* clang-format off */
#define TERM(d3d12) "(SELECT name FROM terms WHERE term = '" d3d12 "')"
#define OBJECT                                                                                     \
    "'instance ' || instance || coalesce(' (' || instance_name || ')', '') || "                    \
    "coalesce(' with ' || " TERM("ID") " || ' ' || instance_id, '') || "                           \
    "coalesce(', geometry ' || geometry, '') || coalesce(' (' || geometry_name || ')', '') || "                  \
    "', primitive ' || primitive || "                                                              \
    "CASE front_face WHEN 1 THEN ', front face' WHEN 0 THEN ', back face' ELSE '' END"
#define SHADER                                                                                     \
    "coalesce(shader, (SELECT 'its ' || stage || ' shader' FROM ray_shaders AS r WHERE r.id = shader_id), " \
    "'shader ' || shader_id)"
#define PIPELINE_ENDING                                                                            \
    "CASE WHEN shader_id IS NOT NULL THEN '; ran ' || " SHADER " "  \
    "     WHEN outcome = 'hit' THEN '; what it hit was not logged' "                                   \
    "     WHEN outcome = 'unknown' THEN '; no shader that logs settles it' ELSE '' END || "        \
    "iif(reason = 'exited', '; the call never returned', '')"

static const char queries_sql[] =
    "SELECT q.id, tree.segment_id, level, iif((SELECT max(id) FROM segments) > 1, "
    "  'Segment ' || s.id || coalesce(': ' || label, '') || coalesce(', frame ' || frame, ''), NULL), "
    "  'query ' || q.id || ', site ' || site_id || coalesce(', ' || site_location, '') || "
    "    coalesce(' from ' || (SELECT inlined_at FROM sites WHERE sites.id = site_id), '') || "
    "    iif(z, ', z = ' || z, '') || iif(level, '', "
    "      coalesce(iif(recursion > 1, ', from a shader of query ', ', from the hit of query ') || parent_id, '')), "
    "  origin_x, origin_y, origin_z, dir_x, dir_y, dir_z, t_min, t_max, t_hit, "
    "  t_max IS NOT NULL OR instance IS NULL AND t_hit IS NULL OR nan_fields GLOB '*t_max*', "
    "  iif(mask IS NULL, 'flags ' || flag_names || '; its call was not logged', "
    "      format('mask 0x%02X, flags %s', mask, flag_names)) || "
    "    iif(miss_index IS NULL, '', format(', hit group offset %d and stride %d, miss index %d, recursion %d', "
    "                                       hit_group_offset, hit_group_stride, miss_index, recursion)), "
    "  outcome, " OBJECT ", "
    "  CASE iif(kind = 'inline', reason, kind) "
    "              WHEN 'pipeline' THEN " PIPELINE_ENDING
    "              WHEN 'aborted' THEN ', after ' || " TERM("Abort()")
    "              WHEN 'retraced' THEN ': traced again before it finished' "
    "              WHEN 'exited' THEN ': left before it finished' ELSE '' END, "
    "  candidate_count IS NULL OR may_lack_candidates "
    "FROM answer_tree AS tree LEFT JOIN segments AS s ON s.id = tree.segment_id "
    "LEFT JOIN answer_queries AS q ON q.id = +query_id ORDER BY tree.rowid";

/* These take a query's ID. */

static const char candidates_sql[] =
    "SELECT 'candidate ' || coalesce(ordinal, '?') || "
    "    iif(link = 'exact', '', ' (' || link || ')') || ': ' || kind, "
    "  t IS NOT NULL OR has_nan AND shader_id IS NOT NULL OR kind = 'triangle', "
    "  kind = 'triangle' AND (shader_id IS NULL OR u IS NOT NULL), t, u, v, " OBJECT ", "
    SHADER " || ': ' || "
    "    CASE decision WHEN 'ended' THEN 'accepted, and ended the search' WHEN 'unreported' THEN 'reported nothing' "
    "                  WHEN 'unknown' THEN 'decision unknown' ELSE decision END, "
    "  committed, committed_t, is_hit "
    "FROM answer_candidates WHERE query_id = ?1";

/* The values of the probes have brackets in their names, and are told in words. */
static const char values_sql[] =
    "SELECT iif(component, NULL, name), value, "
    "  component = (SELECT max(component) FROM ray_values WHERE id = v.id), "
    "  iif(instr(name, '('), name || coalesce(' is ' || value || ', but ' || "
    "    (SELECT value FROM ray_values WHERE id = v.id AND component) || ' in the first lane of its wave', '') || "
    "    coalesce(', at ' || location, ''), NULL) "
    "FROM answer_values AS v WHERE query_id IS ?1 AND segment_id IS ?2 AND NOT (component AND instr(name, '('))";

static const char breaches_sql[] =
    "SELECT severity, rule || coalesce(' (' || detail || ')', '') || '. ' || advice, may_be_stale "
    "FROM answer_breaches WHERE query_id = ?1";

/* The short form of `why`: the first few objects that it passed through, and that the log does not show. */
static const char passed_sql[] =
    "SELECT format('%s %s%s: %s', iif(verdict = 'unexplained', 'unexplained:', 'passed through'), "
    "    coalesce(name, 'instance ' || instance), iif(min(t) IS NULL, '', format(' at t %.6g', min(t))), reason) || "
    "  iif(row_number() OVER (ORDER BY min(t)) = 4 AND count(*) OVER () > 4, '; `why` has more', '') "
    "FROM answer_crossings WHERE query_id = ?1 AND " IS_PASSED " GROUP BY instance, reason ORDER BY min(t) LIMIT 4";
/* clang-format on */

enum {
    Q_ID,
    Q_SEGMENT,
    Q_LEVEL,
    Q_SEGMENT_HEADING,
    Q_HEADING,
    Q_ORIGIN,
    Q_DIRECTION = Q_ORIGIN + 3,
    Q_T_MIN = Q_DIRECTION + 3,
    Q_T_MAX,
    Q_T_HIT,
    Q_HAS_T_MAX,
    Q_SETUP,
    Q_OUTCOME,
    Q_OBJECT,
    Q_ENDING,
    Q_IS_UNCOUNTED
};
enum {
    C_HEADING,
    C_HAS_T,
    C_HAS_BARYCENTRICS,
    C_T,
    C_OBJECT = C_T + 3,
    C_DECISION,
    C_COMMITTED,
    C_COMMITTED_T,
    C_IS_HIT
};
enum { V_NAME, V_VALUE, V_IS_LAST, V_PROBE };
enum { B_SEVERITY, B_TEXT, B_MAY_BE_STALE };

/* Deeper rays are indented no further, or a long path would print mostly spaces. */
enum { INDENT = 4, DEEPEST_LEVEL = 12 };

struct story {
    sqlite3_stmt *queries, *candidates, *values, *breaches;
    sqlite3_stmt *passed; /* NULL without a scene */
    struct sink *out;
};

static void
start_line(const struct story *story, int extra_levels)
{
    int level = sqlite3_column_int(story->queries, Q_LEVEL);

    for (int i = 0; i < INDENT * ((level < DEEPEST_LEVEL ? level : DEEPEST_LEVEL) + extra_levels);
         i++)
        sink_string(story->out, " ");
}

/* A recorded float is NULL only if it was NaN. */
static void
print_floats(struct sink *out, const char *before, sqlite3_stmt *row, int column, int count)
{
    for (int i = 0; i < count; i++) {
        struct value value;

        sink_string(out, i ? ", " : before);
        value_take(&value, row, column + i, true);
        if (value.type == SQLITE_NULL)
            sink_styled(out, STYLE_ERROR, "NaN");
        else
            value_write_plain(out, &value, "Inf");
    }
}

static void
print_candidate(const struct story *story, sqlite3_stmt *row)
{
    struct sink *out = story->out;

    start_line(story, 1);
    sink_format(out, "%s", sql_text(row, C_HEADING));
    if (sqlite3_column_int(row, C_HAS_T))
        print_floats(out, " at t ", row, C_T, 1);
    if (sqlite3_column_int(row, C_HAS_BARYCENTRICS))
        print_floats(out, ", barycentrics ", row, C_T + 1, 2);
    if (sql_text(row, C_OBJECT))
        sink_format(out, ", %s", sql_text(row, C_OBJECT));
    if (sql_text(row, C_DECISION))
        sink_format(out, "; %s", sql_text(row, C_DECISION));
    else if (sqlite3_column_int(row, C_COMMITTED) && !sqlite3_column_int(row, C_HAS_T))
        print_floats(out, ", committed at t ", row, C_COMMITTED_T, 1);
    else if (sql_text(row, C_COMMITTED))
        sink_string(out, sqlite3_column_int(row, C_COMMITTED) ? ", committed" : ", not committed");
    if (sqlite3_column_int(row, C_IS_HIT))
        sink_styled(out, STYLE_GOOD, "  <- the hit");
    sink_string(out, "\n");
}

static void
print_component(const struct story *story, sqlite3_stmt *row)
{
    const char *name = sql_text(row, V_NAME);
    bool is_last = sqlite3_column_int(row, V_IS_LAST);

    if (name)
        start_line(story, sql_text(story->queries, Q_ID) != NULL);
    if (sql_text(row, V_PROBE)) {
        sink_format(story->out, "%s\n", sql_text(row, V_PROBE));
        return;
    }
    if (name)
        sink_format(story->out, "value %s = ", name);
    print_floats(story->out, !name ? ", " : is_last ? "" : "(", row, V_VALUE, 1);
    sink_string(story->out, !is_last ? "" : name ? "\n" : ")\n");
}

static void
print_passed(const struct story *story, sqlite3_stmt *row)
{
    start_line(story, 1);
    sink_format(story->out, "%s\n", sql_text(row, 0));
}

static void
print_breach(const struct story *story, sqlite3_stmt *row)
{
    const char *severity = sql_text(row, B_SEVERITY);

    start_line(story, 1);
    sink_styled(story->out, *severity == 'e' ? STYLE_ERROR : STYLE_WARNING, severity);
    sink_format(story->out, ": %s%s\n", sql_text(row, B_TEXT),
                sqlite3_column_int(row, B_MAY_BE_STALE) ? " " STALE_WARNING : "");
}

/* Each row that `rows` has for the current query. */
static bool
print_rows(const struct story *story, sqlite3_stmt *rows,
           void (*print)(const struct story *, sqlite3_stmt *), error_report *error)
{
    for (int i = 0; i < sqlite3_bind_parameter_count(rows); i++)
        sqlite3_bind_value(rows, i + 1, sqlite3_column_value(story->queries, Q_ID + i));
    while (sql_next(rows))
        print(story, rows);
    return sqlite3_reset(rows) == SQLITE_OK || sql_fail(sqlite3_db_handle(rows), error);
}

static void
print_ray(const struct story *story)
{
    sqlite3_stmt *row = story->queries;
    struct sink *out = story->out;

    start_line(story, 0);
    sink_styled(out, STYLE_HEADING, sql_text(row, Q_HEADING));
    sink_string(out, "\n");
    start_line(story, 1);
    print_floats(out, "from (", row, Q_ORIGIN, 3);
    print_floats(out, ") along (", row, Q_DIRECTION, 3);
    sink_string(out, ")\n");
    start_line(story, 1);
    print_floats(out, "t from ", row, Q_T_MIN, 1);
    if (sqlite3_column_int(row, Q_HAS_T_MAX))
        print_floats(out, " to ", row, Q_T_MAX, 1);
    sink_format(out, ", %s\n", sql_text(row, Q_SETUP));
}

static void
print_result(const struct story *story)
{
    sqlite3_stmt *row = story->queries;
    struct sink *out = story->out;

    if (sqlite3_column_int(row, Q_IS_UNCOUNTED)) {
        start_line(story, 1);
        sink_string(out, "its number of candidates is unknown\n");
    }
    start_line(story, 1);
    sink_format(out, "result: %s", sql_text(row, Q_OUTCOME));
    if (sql_text(row, Q_OBJECT) || sqlite3_column_type(row, Q_T_HIT) != SQLITE_NULL)
        print_floats(out, " at t ", row, Q_T_HIT, 1);
    if (sql_text(row, Q_OBJECT))
        sink_format(out, ", %s", sql_text(row, Q_OBJECT));
    sink_format(out, "%s\n", sql_text(row, Q_ENDING));
}

static bool
print_query(const struct story *story, error_report *error)
{
    if (sql_text(story->queries, Q_ID)) {
        print_ray(story);
        if (!print_rows(story, story->candidates, print_candidate, error) ||
            (story->passed && !print_rows(story, story->passed, print_passed, error)))
            return false;
        print_result(story);
    }
    return print_rows(story, story->values, print_component, error) &&
           print_rows(story, story->breaches, print_breach, error);
}

static bool
print_tree(const struct story *story, error_report *error)
{
    sqlite3_stmt *row = story->queries;
    bool any = false;

    for (int segment = 0; sql_next(row); segment = sqlite3_column_int(row, Q_SEGMENT), any = true) {
        if (sqlite3_column_int(row, Q_SEGMENT) != segment && sql_text(row, Q_SEGMENT_HEADING))
            sink_format(story->out, any ? "\n%s\n" : "%s\n", sql_text(row, Q_SEGMENT_HEADING));
        if (!print_query(story, error))
            return false;
    }
    sink_string(story->out, any ? "" : "No ray of this thread is in the trace\n");
    return true;
}

static bool
print_unlinked(sqlite3 *db, struct sink *out, error_report *error)
{
    sqlite3_stmt *rows = sql_prepare(
        db, error,
        "SELECT id AS \"unlinked candidate\", link, site_id AS site, kind, t, instance, "
        "geometry, primitive FROM answer_unlinked");

    if (rows)
        rows_report((struct rows){.statement = rows}, out);
    return sql_finish(rows, error);
}

static bool
print_text(struct pixlog_analysis *trace, bool has_scene, struct sink *out, error_report *error)
{
    sqlite3 *db = pixlog_analysis_db(trace);
    struct story story = {.out = out};
    bool ok = losses_print(trace, "", out, error) &&
              (story.queries = sql_prepare(db, error, "%s", queries_sql)) &&
              (story.candidates = sql_prepare(db, error, "%s", candidates_sql)) &&
              (story.values = sql_prepare(db, error, "%s", values_sql)) &&
              (story.breaches = sql_prepare(db, error, "%s", breaches_sql)) &&
              (!has_scene || (story.passed = sql_prepare(db, error, "%s", passed_sql))) &&
              print_tree(&story, error);

    sqlite3_finalize(story.candidates);
    sqlite3_finalize(story.values);
    sqlite3_finalize(story.breaches);
    sqlite3_finalize(story.passed);
    return sql_finish(story.queries, error) && ok && print_unlinked(db, out, error);
}

static enum exit_status
run(const struct arguments *arguments, error_report *error)
{
    struct pixlog_analysis *trace = trace_open_chosen(arguments, false, error);
    struct sink out = sink_of_stdout();
    bool has_scene = false;
    bool ok =
        trace && thread_follow(trace, &has_scene, error) &&
        (option_given(arguments, "json") ? thread_json : print_text)(trace, has_scene, &out, error);

    pixlog_analysis_close(trace);
    return exit_status_of(sink_finish(&out, ok, error));
}

const struct command command_rays = {
    .name = "rays",
    .operands = "TRACE.db --thread X,Y[,Z]",
    .summary = "tell one thread's rays as a tree, with their candidates and values",
    .description =
        "A ray is indented under the one whose shader traced it, or whose hit it starts from.\n"
        "Without Z, it shows every z, or every sample of a pixel.\n",
    .examples = "pixlog rays dump.db --thread 100,45\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = {OPTION_JSON, FILTER_OPTIONS, OPTION_MIX_SIZES},
    .run = run,
};
