/* Both traces' things go into one table, with several keys each.  Then each key in turn, the
 * surest first, pairs what is still free. */
#include "decode/analysis/diff/partners.h"

#define IS_FREE                                                                                    \
    "iif(side, id NOT IN (SELECT in_b FROM pixlog_pairs), id NOT IN (SELECT in_a FROM "            \
    "pixlog_pairs))"

static bool
copy_rows(sqlite3_stmt *rows, sqlite3 *db, const char *table, error_report *error)
{
    static const char parameters[] = "?,?,?,?,?,?,?,?,?,?,?,?";
    int columns = sqlite3_column_count(rows);
    sqlite3_stmt *insert = rows ? sql_prepare(db, error, "INSERT INTO %s VALUES (%.*s)", table,
                                              2 * columns - 1, parameters)
                                : NULL;
    bool ok = insert;

    while (ok && sql_next(rows)) {
        for (int i = 0; ok && i < columns; i++)
            ok = sqlite3_bind_value(insert, i + 1, sqlite3_column_value(rows, i)) == SQLITE_OK;
        ok = (ok && sqlite3_step(insert) == SQLITE_DONE) || sql_fail(db, error);
        sqlite3_reset(insert);
    }
    sqlite3_finalize(insert);
    return sql_finish(rows, error) && ok;
}

static bool
start(const struct pixlog_analysis *a, const char *columns, error_report *error)
{
    return analysis_forget(a, "pixlog_things pixlog_pairs pixlog_prints", error) &&
           sql_run(a->db, error,
                   "CREATE TEMP TABLE pixlog_things (side, id, %s, PRIMARY KEY (side, id))",
                   columns) &&
           sql_run(a->db, error,
                   "CREATE TEMP TABLE pixlog_pairs (in_a INTEGER UNIQUE, in_b INTEGER UNIQUE)");
}

/* Things with one key pair in the order of their IDs, if both sides have equally many or
 * `any_number` is set. */
static bool
pair_by(sqlite3 *db, const char *key, bool any_number, error_report *error)
{
    return sql_run(
        db, error,
        "INSERT INTO pixlog_pairs SELECT max(iif(side, NULL, id)), max(iif(side, id, NULL)) FROM "
        "(SELECT side, id, key, row_number() OVER (alike ORDER BY id) AS rank, count(*) OVER alike "
        "AS total "
        " FROM (SELECT side, id, %s AS key FROM pixlog_things WHERE " IS_FREE ") "
        " WHERE key IS NOT NULL WINDOW alike AS (PARTITION BY side, key)) "
        "GROUP BY key, rank, iif(%d, 0, total) HAVING count(*) = 2",
        key, any_number);
}

static bool
count_free(sqlite3 *db, int64_t *on_both_sides, error_report *error)
{
    return sql_integer(db, on_both_sides, error,
                       "SELECT min(sum(side), sum(NOT side)) FROM pixlog_things WHERE " IS_FREE);
}

bool
partner_segments(struct pixlog_analysis *const traces[SIDES], bool in_order, error_report *error)
{
    sqlite3 *db = traces[SIDE_A]->db;
    int64_t relabelled = 0;
    bool ok = start(traces[SIDE_A], "label", error);

    for (enum side side = 0; ok && side < SIDES; side++)
        ok = copy_rows(
            sql_prepare(
                traces[side]->db, error,
                "SELECT %d, id, label FROM (SELECT id AS segment_id, * FROM segments) WHERE %s",
                side, traces[side]->chosen.segments),
            db, "pixlog_things", error);
    ok = ok && (in_order || (pair_by(db, "label", true, error) &&
                             sql_integer(db, &relabelled, error,
                                         "SELECT count(DISTINCT side) = 2 FROM pixlog_things WHERE "
                                         "label IS NOT NULL AND " IS_FREE)));
    if (ok && relabelled)
        observer_warn(&traces[SIDE_A]->observer,
                      "%s: some segments have other labels; those are paired in order",
                      traces[SIDE_B]->path);
    return ok && pair_by(db, "1", true, error);
}

/* pixlog_places(chain, with_numbers): without folders, which differ between machines. */
static void
places_function(sqlite3_context *context, int count, sqlite3_value **values)
{
    const char *chain = (const char *)sqlite3_value_text(values[0]);
    sqlite3_str *plain = sqlite3_str_new(NULL);

    (void)count;
    for (const char *at = chain; at && *at;) {
        const char *next = strstr(at, " < "), *end = next ? next : at + strlen(at), *name = end;

        while (name > at && name[-1] != '/' && name[-1] != '\\')
            name--;
        while (!sqlite3_value_int(values[1]) && end > name && strchr("0123456789:", end[-1]))
            end--;
        sqlite3_str_appendf(plain, "%.*s<", (int)(end - name), name);
        at = next ? next + strlen(" < ") : "";
    }
    if (sqlite3_str_errcode(plain) == SQLITE_OK)
        sqlite3_result_text(context, sqlite3_str_value(plain), -1, SQLITE_TRANSIENT);
    else
        sqlite3_result_error_nomem(context);
    sqlite3_free(sqlite3_str_finish(plain));
}

/* A family is the sites that differ only in their lines, which an edit moves. */
static const char sites_sql[] =
    "SELECT %d, site_id, location, site_name, line IS NOT NULL, "
    "  json_array(stage, entry, source_function, pixlog_places(chain, 0)), callers, "
    "  coalesce(pixlog_places(chain, 1), site_id), "
    "  iif(line, json_array(stage, entry, pixlog_places(file, 1), line, col), NULL) "
    "FROM (SELECT site_id, location FROM site_totals) "
    "LEFT JOIN (SELECT *, file || ':' || line || ':' || coalesce(col, 0) || coalesce(' < ' || "
    "inlined_at, '') AS chain "
    "           FROM sites) ON id = site_id "
    "LEFT JOIN (SELECT site_id, site_name FROM site_names) USING (site_id)";

/* A few rays of each site, from the first segment that it is in. */
static const char prints_sql[] =
    "SELECT %d, s.site_id, json_array(x, y, origin_x, origin_y, origin_z, dir_x, dir_y, dir_z, "
    "t_min, mask, flags) "
    "FROM (SELECT site_id, min(segment_id) AS segment_id FROM ray_totals GROUP BY 1) "
    "CROSS JOIN query_samples AS s USING (segment_id, site_id) CROSS JOIN queries ON id = query_id "
    "WHERE rank < 16";

/* Two sites pair if they share rays with each other, and with no third. */
static bool
pair_by_rays(struct pixlog_analysis *const traces[SIDES], error_report *error)
{
    sqlite3 *db = traces[SIDE_A]->db;
    int64_t needed;
    bool ok = count_free(db, &needed, error) &&
              sql_run(db, error, "CREATE TEMP TABLE pixlog_prints (side, id, print)");

    for (enum side side = 0; ok && needed && side < SIDES; side++)
        ok = copy_rows(sql_prepare(traces[side]->db, error, prints_sql, side), db, "pixlog_prints",
                       error);
    return ok &&
           sql_run(db, error,
                   "INSERT INTO pixlog_pairs SELECT in_a, in_b FROM "
                   "(SELECT *, count(*) OVER (PARTITION BY in_a) + count(*) OVER (PARTITION BY "
                   "in_b) AS rivals FROM "
                   " (SELECT DISTINCT max(iif(side, NULL, id)) AS in_a, max(iif(side, id, NULL)) "
                   "AS in_b "
                   "  FROM (SELECT DISTINCT * FROM pixlog_prints WHERE " IS_FREE ") "
                   "  GROUP BY print HAVING count(*) = 2 AND sum(side) = 1)) WHERE rivals = 2");
}

static bool
pair_by_callers(struct pixlog_analysis *const traces[SIDES], error_report *error)
{
    sqlite3 *db = traces[SIDE_A]->db;

    /* First the families in which no line has moved.  Without lines, that is by ID. */
    return sql_run(db, error,
                   "WITH moved AS (SELECT family FROM pixlog_things GROUP BY family, place HAVING "
                   "2 * sum(side) <> count(*)) "
                   "UPDATE pixlog_things SET settled = family NOT IN moved") &&
           pair_by(db, "iif(settled, family || place, NULL)", false, error) &&
           pair_by_rays(traces, error) && pair_by(db, "family || callers", false, error) &&
           pair_by(db, "family", false, error) && pair_by(db, "family || place", false, error) &&
           pair_by(db, "own_line", false, error);
}

static bool
add_map(struct pixlog_analysis *const traces[SIDES], const char *map, error_report *error)
{
    sqlite3 *db = traces[SIDE_A]->db;

    for (struct text rest = text_of(map), pair; text_take_item(&rest, &pair);) {
        const char *equals = memchr(pair.start, '=', pair.length);
        struct text left = {pair.start, equals ? (size_t)(equals - pair.start) : 0};
        uint64_t ids[SIDES];
        int64_t found;

        if (!equals || !text_to_number(text_trim(left), SITE_ID_COUNT - 1, &ids[SIDE_A]) ||
            !text_to_number(text_trim(text_after(pair, left.length + 1)), SITE_ID_COUNT - 1,
                            &ids[SIDE_B]))
            return fail(error, BAD_OPTION, "--map takes pairs of sites, as in 3=5,4=6, not \"%s\"",
                        map);
        for (enum side side = 0; side < SIDES; side++) {
            if (!sql_integer(db, &found, error,
                             "SELECT 1 FROM pixlog_things WHERE side = %d AND id = %d", side,
                             (int)ids[side]))
                return false;
            if (!found)
                return fail(error, BAD_OPTION, "%s: has no site %d to map", traces[side]->path,
                            (int)ids[side]);
        }
        if (!sql_run(db, error, "INSERT OR IGNORE INTO pixlog_pairs VALUES (%d, %d)",
                     (int)ids[SIDE_A], (int)ids[SIDE_B]))
            return false;
        if (!sqlite3_changes(db))
            return fail(error, BAD_OPTION, "--map names a site of %.*s twice",
                        TEXT_ARGUMENTS(pair));
    }
    return true;
}

bool
partner_sites(struct pixlog_analysis *const traces[SIDES],
              const struct pixlog_diff_options *options, error_report *error)
{
    sqlite3 *db = traces[SIDE_A]->db;
    int64_t sides_with_lines = 0;
    bool ok =
        start(traces[SIDE_A],
              "location, site_name, has_line, family, callers, place, own_line, settled", error);

    for (enum side side = 0; ok && side < SIDES; side++)
        ok = (sqlite3_create_function(traces[side]->db, "pixlog_places", 2, SQLITE_UTF8, NULL,
                                      places_function, NULL, NULL) == SQLITE_OK ||
              sql_fail(traces[side]->db, error)) &&
             copy_rows(sql_prepare(traces[side]->db, error, sites_sql, side), db,
                       "pixlog_things (side, id, location, site_name, has_line, family, callers, "
                       "place, own_line)",
                       error);
    for (size_t i = 0; ok && i < options->maps.count; i++)
        ok = add_map(traces, options->maps.items[i], error);
    if (!ok || options->pairing == PIXLOG_PAIR_BY_ID)
        return ok && pair_by(db, "id", false, error);
    if (options->pairing == PIXLOG_PAIR_BY_LINE)
        return sql_integer(db, &sides_with_lines, error,
                           "SELECT count(DISTINCT side) FROM pixlog_things WHERE has_line") &&
               (sides_with_lines == SIDES ||
                fail(error, BAD_OPTION, "%s and %s: --by-line needs source lines in both",
                     traces[SIDE_A]->path, traces[SIDE_B]->path)) &&
               pair_by_callers(traces, error);
    return pair_by_callers(traces, error) &&
           pair_by(db, "iif(id IN (SELECT id FROM pixlog_things WHERE NOT has_line), id, NULL)",
                   false, error);
}
