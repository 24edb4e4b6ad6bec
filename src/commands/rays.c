#include "src/output/rows.h"
#include "src/trace.h"

/* Each of these starts with the query's ID, and all three come in one order. */

/* clang-format off */
#define OBJECT                                                                                     \
    "'instance ' || instance || coalesce(' (' || instance_name || ')', '') || "                    \
    "', geometry ' || geometry || coalesce(' (' || geometry_name || ')', '') || "                  \
    "', primitive ' || primitive"

static const char queries_sql[] =
    "SELECT q.id, iif((SELECT max(id) FROM segments) > 1, segment_id, 0), segment_label, "
    "  'query ' || q.id || ', site ' || site_id || coalesce(', ' || site_location, '') || "
    "    coalesce(' from ' || (SELECT inlined_at FROM sites WHERE sites.id = site_id), '') || "
    "    iif(z, ', z = ' || z, ''), "
    "  origin_x, origin_y, origin_z, dir_x, dir_y, dir_z, t_min, t_max, t_hit, "
    "  format('mask 0x%02X, flags %s', mask, flag_names), outcome, " OBJECT ", "
    "  CASE reason WHEN 'aborted' THEN ', after Abort()' "
    "              WHEN 'retraced' THEN ': traced again before it finished' "
    "              WHEN 'exited' THEN ': left before it finished' ELSE '' END, "
    "  candidate_count IS NULL OR (SELECT may_lack_candidates FROM segments WHERE id = segment_id) "
    "FROM answer_queries AS q";

static const char candidates_sql[] =
    "SELECT query_id, 'candidate ' || coalesce(ordinal, '?') || "
    "    iif(link = 'exact', '', ' (' || link || ')') || ': ' || kind, "
    "  kind = 'triangle', t, u, v, " OBJECT ", is_hit FROM answer_candidates";

static const char breaches_sql[] =
    "SELECT query_id, severity, rule || coalesce(' (' || detail || ')', '') || '. ' || advice, may_be_stale "
    "FROM answer_breaches";
/* clang-format on */

enum {
    Q_SEGMENT = 1,
    Q_LABEL,
    Q_HEADING,
    Q_ORIGIN,
    Q_DIRECTION = Q_ORIGIN + 3,
    Q_T_MIN = Q_DIRECTION + 3,
    Q_T_MAX,
    Q_T_HIT,
    Q_SETUP,
    Q_OUTCOME,
    Q_OBJECT,
    Q_ENDING,
    Q_IS_UNCOUNTED
};
enum { C_HEADING = 1, C_IS_TRIANGLE, C_T, C_OBJECT = C_T + 3, C_IS_HIT };
enum { B_SEVERITY = 1, B_TEXT, B_MAY_BE_STALE };

struct cursor {
    sqlite3_stmt *rows;
    bool has_row;
};

struct story {
    struct cursor queries, candidates, breaches;
    struct sink *out;
};

static bool
cursor_open(struct cursor *cursor, sqlite3 *db, const char *sql, error_report *error)
{
    cursor->rows = sql_prepare(db, error, "%s", sql);
    cursor->has_row = sql_next(cursor->rows);
    return cursor->rows;
}

static void
cursor_advance(struct cursor *cursor)
{
    cursor->has_row = sql_next(cursor->rows);
}

static bool
is_of_query(const struct cursor *cursor, const struct story *story)
{
    return cursor->has_row &&
           sqlite3_column_int64(cursor->rows, 0) == sqlite3_column_int64(story->queries.rows, 0);
}

/* A recorded float is NULL only if it was NaN. */
static void
print_floats(struct sink *out, const char *before, sqlite3_stmt *row, int column, int count)
{
    for (int i = 0; i < count; i++) {
        struct value value;

        sink_string(out, i ? ", " : before);
        value_read(&value, row, column + i);
        if (value.type == SQLITE_NULL)
            sink_styled(out, STYLE_ERROR, "NaN");
        else
            value_write_plain(out, &value, "Inf");
    }
}

static void
print_candidate(struct sink *out, sqlite3_stmt *row)
{
    sink_format(out, "    %s", sql_text(row, C_HEADING));
    if (sqlite3_column_int(row, C_IS_TRIANGLE)) {
        print_floats(out, " at t ", row, C_T, 1);
        print_floats(out, ", barycentrics ", row, C_T + 1, 2);
    }
    sink_format(out, ", %s", sql_text(row, C_OBJECT));
    if (sqlite3_column_int(row, C_IS_HIT))
        sink_styled(out, STYLE_GOOD, "  <- the hit");
    sink_string(out, "\n");
}

static void
print_breach(struct sink *out, sqlite3_stmt *row)
{
    const char *severity = sql_text(row, B_SEVERITY);

    sink_string(out, "    ");
    sink_styled(out, *severity == 'e' ? STYLE_ERROR : STYLE_WARNING, severity);
    sink_format(out, ": %s%s\n", sql_text(row, B_TEXT),
                sqlite3_column_int(row, B_MAY_BE_STALE) ? " " STALE_WARNING : "");
}

static void
print_query(struct story *story)
{
    sqlite3_stmt *row = story->queries.rows;
    const char *object = sql_text(row, Q_OBJECT);
    struct sink *out = story->out;

    sink_styled(out, STYLE_HEADING, sql_text(row, Q_HEADING));
    print_floats(out, "\n    from (", row, Q_ORIGIN, 3);
    print_floats(out, ") along (", row, Q_DIRECTION, 3);
    print_floats(out, ")\n    t from ", row, Q_T_MIN, 1);
    if (!object)
        print_floats(out, " to ", row, Q_T_MAX, 1);
    sink_format(out, ", %s\n", sql_text(row, Q_SETUP));
    for (; is_of_query(&story->candidates, story); cursor_advance(&story->candidates))
        print_candidate(out, story->candidates.rows);
    if (sqlite3_column_int(row, Q_IS_UNCOUNTED))
        sink_string(out, "    its number of candidates is unknown\n");
    sink_format(out, "    result: %s", sql_text(row, Q_OUTCOME));
    if (object) {
        print_floats(out, " at t ", row, Q_T_HIT, 1);
        sink_format(out, ", %s", object);
    }
    sink_format(out, "%s\n", sql_text(row, Q_ENDING));
    for (; is_of_query(&story->breaches, story); cursor_advance(&story->breaches))
        print_breach(out, story->breaches.rows);
}

static void
print_queries(struct story *story)
{
    sqlite3_stmt *row = story->queries.rows;

    if (!story->queries.has_row)
        sink_string(story->out, "No ray of this thread is in the trace\n");
    for (int segment = 0; story->queries.has_row; cursor_advance(&story->queries)) {
        if (sqlite3_column_int(row, Q_SEGMENT) != segment) {
            sink_format(story->out, segment ? "\nSegment %s" : "Segment %s",
                        sql_text(row, Q_SEGMENT));
            sink_format(story->out, sql_text(row, Q_LABEL) ? ": %s\n" : "\n",
                        sql_text(row, Q_LABEL));
        }
        segment = sqlite3_column_int(row, Q_SEGMENT);
        print_query(story);
    }
}

static bool
print_text(struct pixlog_analysis *trace, struct sink *out, error_report *error)
{
    sqlite3 *db = pixlog_analysis_db(trace);
    struct story story = {.out = out};
    sqlite3_stmt *unlinked = NULL;
    bool ok = losses_print(trace, "", out, error) &&
              cursor_open(&story.queries, db, queries_sql, error) &&
              cursor_open(&story.candidates, db, candidates_sql, error) &&
              cursor_open(&story.breaches, db, breaches_sql, error) &&
              (unlinked = sql_prepare(
                   db, error,
                   "SELECT id AS \"unlinked candidate\", link, site_id AS site, kind, t, instance, "
                   "geometry, primitive FROM answer_unlinked"));

    if (ok) {
        print_queries(&story);
        rows_report((struct rows){.statement = unlinked}, out);
    }
    ok = sql_finish(story.queries.rows, error) && ok;
    ok = sql_finish(story.candidates.rows, error) && ok;
    ok = sql_finish(story.breaches.rows, error) && ok;
    return sql_finish(unlinked, error) && ok;
}

static bool
print_json(struct pixlog_analysis *trace, struct sink *out, error_report *error)
{
    bool ok =
        pixlog_losses(trace, error) &&
        answer_json(trace, "{\"losses\": ", STATED_LOSSES, out, error) &&
        answer_json(trace, ",\"queries\": ", "SELECT * FROM answer_queries", out, error) &&
        answer_json(trace, ",\"candidates\": ", "SELECT * FROM answer_candidates", out, error) &&
        answer_json(trace, ",\"unlinked_candidates\": ", "SELECT * FROM answer_unlinked", out,
                    error) &&
        answer_json(trace, ",\"findings\": ", "SELECT * FROM answer_breaches", out, error);

    sink_string(out, ok ? "}\n" : "");
    return ok;
}

static enum exit_status
run(const struct arguments *arguments, error_report *error)
{
    struct pixlog_analysis *trace = trace_open_chosen(arguments, false, error);
    struct sink out = sink_of_stdout();
    bool ok = trace && pixlog_follow_thread(trace, error) &&
              (option_given(arguments, "json") ? print_json : print_text)(trace, &out, error);

    pixlog_analysis_close(trace);
    return exit_status_of(sink_finish(&out, ok, error));
}

const struct command command_rays = {
    .name = "rays",
    .operands = "TRACE.db --thread X,Y[,Z]",
    .summary = "tell one thread's rays in order, with their candidates",
    .description = "Without Z, it shows every z, or every sample of a pixel.\n",
    .examples = "pixlog rays dump.db --thread 100,45\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = {OPTION_JSON, FILTER_OPTIONS},
    .run = run,
};
