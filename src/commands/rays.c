#include <stdlib.h>

#include "decode/base/number.h"
#include "src/analysis/trace.h"
#include "src/output/rows.h"

/* A query's place in the story. */
struct entry {
    int64_t id, run;
    int invocation;
};

struct story {
    struct trace trace;
    char thread[96]; /* a condition on x, y and z */
    ARRAY(struct entry) entries;
    sqlite3_stmt *query, *candidates, *findings;
    struct sink out;
};

enum {
    Q_SEGMENT,
    Q_HEADING,
    Q_ORIGIN,
    Q_DIRECTION = 5,
    Q_T_MIN = 8,
    Q_T_MAX,
    Q_T_HIT,
    Q_SETUP,
    Q_OUTCOME,
    Q_OBJECT,
    Q_ENDING,
    Q_COUNT
};
enum { C_HEADING, C_T, C_OBJECT = C_T + 3, C_IS_HIT };

/* clang-format off */
#define OBJECT(of)                                                                                 \
    "'instance ' || " of ".instance || coalesce(' (' || " of ".instance_name || ')', '') || "      \
    "', geometry ' || " of ".geometry || coalesce(' (' || " of ".geometry_name || ')', '') || "    \
    "', primitive ' || " of ".primitive"

/* A triangle can be offered twice, and a box may hold several hits: no row says which was taken. */
#define IS_HIT                                                                                     \
    "(c.kind, c.instance, c.geometry, c.primitive) IS (outcome, q.instance, q.geometry, q.primitive)"

static const char query_sql[] =
    "SELECT 'Segment ' || segment_id || coalesce(': ' || label, ''), "
    "  'query ' || q.id || ', site ' || site_id || coalesce(', ' || file || ':' || line, '') || "
    "    coalesce(' from ' || inlined_at, '') || iif(z, ', z = ' || z, ''), "
    "  origin_x, origin_y, origin_z, dir_x, dir_y, dir_z, t_min, t_max, t_hit, "
    "  format('mask 0x%02X, flags %s', mask, flag_names), outcome, " OBJECT("q") ", "
    "  CASE reason WHEN 'aborted' THEN ', after Abort()' "
    "              WHEN 'retraced' THEN ': traced again before it finished' "
    "              WHEN 'exited' THEN ': left before it finished' ELSE '' END, "
    "  iif(may_lack_candidates, NULL, candidate_count) "
    "FROM queries AS q JOIN segments ON segments.id = segment_id "
    "LEFT JOIN sites ON sites.id = site_id WHERE q.id = ?1";

static const char candidates_sql[] =
    "SELECT 'candidate ' || coalesce(ordinal, '?') || iif(link = 'exact', '', ' (' || link || ')') "
    "    || ': ' || kind, "
    "  t, u, v, " OBJECT("c") ", " IS_HIT " "
    "FROM candidates AS c JOIN queries AS q ON q.id = query_id WHERE query_id = ?1 ORDER BY c.id";
/* clang-format on */

static int
compare_entries(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;

    return a->run != b->run ? (a->run > b->run) - (a->run < b->run) : a->invocation - b->invocation;
}

/* Microsoft's pass logs a query when it ends, so a nested one comes before its parent.  Within a
 * run of one shader's distinct counters, the counter gives the order of the traces. */
static bool
find_queries(struct story *story, error_report *error)
{
    sqlite3_stmt *rows = sql_prepare(
        story->trace.db, error,
        "SELECT id, invocation, shader IS NOT lag(shader) OVER (ORDER BY segment_id, z, id) FROM "
        "(SELECT id, invocation, segment_id, z, json_array(segment_id, z, (SELECT stage || entry "
        "FROM sites WHERE sites.id = site_id)) AS shader FROM queries WHERE %s AND %s) "
        "ORDER BY segment_id, z, id",
        story->thread, story->trace.filter);
    int64_t run = 0, seen_in[256] = {0};
    bool ok = true;

    while (ok && sql_next(rows)) {
        int invocation = sqlite3_column_int(rows, 1) & 255;

        run += sqlite3_column_int(rows, 2) || seen_in[invocation] == run;
        seen_in[invocation] = run;
        ok = array_push(&story->entries,
                        (struct entry){sqlite3_column_int64(rows, 0), run, invocation}) ||
             fail_memory(error);
    }
    if (story->entries.count)
        qsort(story->entries.items, story->entries.count, sizeof(struct entry), compare_entries);
    return sql_finish(rows, error) && ok;
}

static bool
check_threads(const struct story *story, error_report *error)
{
    int64_t threadless;

    return sql_integer(story->trace.db, &threadless, error,
                       "SELECT 1 FROM query_log WHERE raw_identity IS NOT NULL") &&
           (story->entries.count || !threadless ||
            fail(error, BAD_OPTION,
                 "%s: no ray is known to be this thread's, but the threads of some are unknown; "
                 "decode with --sites or --stage, or see the `identities` view",
                 story->trace.path));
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
    if (strstr(sql_text(row, C_HEADING), "triangle")) {
        print_floats(out, " at t ", row, C_T, 1);
        print_floats(out, ", uv ", row, C_T + 1, 2);
    }
    sink_format(out, ", %s", sql_text(row, C_OBJECT));
    if (sqlite3_column_int(row, C_IS_HIT))
        sink_styled(out, STYLE_GOOD, "  <- the hit");
    sink_string(out, "\n");
}

static void
print_query(struct story *story)
{
    sqlite3_stmt *row = story->query;
    const char *object = sql_text(row, Q_OBJECT);
    struct sink *out = &story->out;

    sink_styled(out, STYLE_HEADING, sql_text(row, Q_HEADING));
    print_floats(out, "\n    from (", row, Q_ORIGIN, 3);
    print_floats(out, ") along (", row, Q_DIRECTION, 3);
    print_floats(out, ")\n    t from ", row, Q_T_MIN, 1);
    if (!object)
        print_floats(out, " to ", row, Q_T_MAX, 1);
    sink_format(out, ", %s\n", sql_text(row, Q_SETUP));
    while (sql_next(story->candidates))
        print_candidate(out, story->candidates);
    if (!sql_text(row, Q_COUNT))
        sink_string(out, "    its number of candidates is unknown\n");
    sink_format(out, "    result: %s", sql_text(row, Q_OUTCOME));
    if (object) {
        print_floats(out, " at t ", row, Q_T_HIT, 1);
        sink_format(out, ", %s", object);
    }
    sink_format(out, "%s\n", sql_text(row, Q_ENDING));
    while (sql_next(story->findings)) {
        const char *severity = sql_text(story->findings, 0);

        sink_string(out, "    ");
        sink_styled(out, *severity == 'e' ? STYLE_ERROR : STYLE_WARNING, severity);
        sink_format(out, ": %s\n", sql_text(story->findings, 1));
    }
}

static bool
print_queries(struct story *story, error_report *error)
{
    sqlite3_stmt *const statements[] = {story->query, story->candidates, story->findings};
    long segment = 0;
    int64_t segments;

    if (!sql_integer(story->trace.db, &segments, error, "SELECT count(*) FROM segments"))
        return false;
    array_for (const struct entry, entry, &story->entries) {
        for (size_t i = 0; i < 3; i++) {
            if (sqlite3_reset(statements[i]) != SQLITE_OK)
                return sql_fail(story->trace.db, error);
            sqlite3_bind_int64(statements[i], 1, entry->id);
        }
        if (!sql_next(story->query))
            break;

        const char *heading = sql_text(story->query, Q_SEGMENT);
        long number = strtol(heading + strlen("Segment"), NULL, 10);

        if (segments > 1 && number != segment)
            sink_format(&story->out, segment ? "\n%s\n" : "%s\n", heading);
        segment = number;
        print_query(story);
    }
    return true;
}

#define UNLINKED "FROM candidates WHERE query_id IS NULL AND %s AND %s AND %s ORDER BY id"

static bool
print_text(struct story *story, error_report *error)
{
    const struct trace *trace = &story->trace;
    sqlite3_stmt *unlinked = NULL;
    bool ok = (story->query = sql_prepare(trace->db, error, "%s", query_sql)) &&
              (story->candidates = sql_prepare(trace->db, error, "%s", candidates_sql)) &&
              (story->findings = sql_prepare(
                   trace->db, error,
                   "SELECT DISTINCT severity, rule || '. ' || advice FROM query_findings "
                   "CROSS JOIN rules USING (rule) WHERE query_id = ?1")) &&
              print_queries(story, error) &&
              (unlinked = sql_prepare(trace->db, error,
                                      "SELECT id AS \"unlinked candidate\", link, site_id AS site, "
                                      "kind, t, instance, geometry, primitive " UNLINKED,
                                      story->thread, trace->sites, trace->segments));

    if (ok && !story->entries.count)
        sink_string(&story->out, "No ray of this thread is in the trace\n");
    if (ok)
        rows_report((struct rows){unlinked, 0}, &story->out);
    sqlite3_finalize(story->candidates);
    sqlite3_finalize(story->findings);
    ok = ok && sql_finish(unlinked, error);
    if (!ok)
        sqlite3_finalize(story->query);
    return ok && sql_finish(story->query, error);
}

static bool
print_json_rows(struct sink *out, const char *before, sqlite3_stmt *rows, error_report *error)
{
    sink_string(out, before);
    if (rows)
        rows_json((struct rows){rows, 0}, out);
    return sql_finish(rows, error);
}

static bool
print_json(struct story *story, error_report *error)
{
    const struct trace *trace = &story->trace;
    sqlite3 *db = trace->db;
    bool ok = sql_run(db, error, "CREATE TEMP TABLE told (query_id)");

    array_for (const struct entry, entry, &story->entries)
        ok = ok && sql_run(db, error, "INSERT INTO told VALUES (%lld)", (long long)entry->id);
    ok =
        ok &&
        print_json_rows(&story->out, "{\"queries\": ",
                        sql_prepare(db, error,
                                    "SELECT q.* FROM told CROSS JOIN queries AS q ON id = query_id "
                                    "ORDER BY told.rowid"),
                        error) &&
        print_json_rows(&story->out, ",\"candidates\": ",
                        sql_prepare(db, error,
                                    "SELECT c.*, " IS_HIT " AS is_hit FROM told CROSS JOIN "
                                    "candidates AS c USING (query_id) CROSS JOIN queries AS q ON "
                                    "q.id = c.query_id ORDER BY told.rowid, c.id"),
                        error) &&
        print_json_rows(&story->out, ",\"unlinked_candidates\": ",
                        sql_prepare(db, error, "SELECT * " UNLINKED, story->thread, trace->sites,
                                    trace->segments),
                        error);
    sink_string(&story->out, ok ? "}\n" : "");
    return ok;
}

static enum exit_status
run(const struct arguments *arguments, error_report *error)
{
    struct story story = {.out = sink_of_stdout()};
    uint32_t thread[3] = {0};
    size_t axes = 0;

    if (!option_given(arguments, "thread"))
        return exit_status_of(fail(error, BAD_OPTION, "name the thread, with --thread X,Y[,Z]"));
    if (!option_thread(arguments, thread, &axes, error))
        return EXIT_TROUBLE;
    sqlite3_snprintf(sizeof story.thread, story.thread,
                     axes < 3 ? "x = %u AND y = %u" : "x = %u AND y = %u AND coalesce(z, 0) = %u",
                     thread[0], thread[1], thread[2]);

    bool ok = trace_open(&story.trace, arguments->operands.items[0], arguments, error) &&
              find_queries(&story, error) && check_threads(&story, error) &&
              trace_warn_of_gaps(&story.trace, error) &&
              (option_given(arguments, "json") ? print_json : print_text)(&story, error);

    free(story.entries.items);
    trace_close(&story.trace);
    return exit_status_of(sink_finish(&story.out, ok, error));
}

const struct command command_rays = {
    .name = "rays",
    .operands = "TRACE.db --thread X,Y[,Z]",
    .summary = "tell one thread's rays in order, with their candidates",
    .description = "Without Z, it shows every z, or every sample of a pixel.\n",
    .examples = "pixlog rays dump.db --thread 100,45\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = {{"thread", "X,Y[,Z]", "the thread or pixel", 0, false},
                OPTION_JSON,
                FILTER_OPTIONS},
    .run = run,
};
