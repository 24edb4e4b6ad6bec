/* Both traces' things go into one table, with several keys each.  Then each key in turn, the
 * surest first, pairs what is still free. */
#include "decode/analysis/diff/partners.h"

#include <stdlib.h>

#include "decode/analysis/diff/gather.h"
#include "decode/base/bytes.h"

#define IS_FREE                                                                                    \
    "iif(side, id NOT IN (SELECT in_b FROM pixlog_pairs), id NOT IN (SELECT in_a FROM "            \
    "pixlog_pairs))"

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

/* How many things may have one key, on each side. */
enum quota { ONE_EACH, EQUALLY_MANY, ANY_NUMBER };

/* Things with one key pair in the order of their IDs. */
static bool
pair_by(sqlite3 *db, const char *key, enum quota quota, error_report *error)
{
    return sql_run(
        db, error,
        "INSERT INTO pixlog_pairs SELECT max(iif(side, NULL, id)), max(iif(side, id, NULL)) FROM "
        "(SELECT side, id, key, row_number() OVER (alike ORDER BY id) AS rank, "
        "        count(*) OVER alike AS total "
        " FROM (SELECT side, id, %s AS key FROM pixlog_things WHERE " IS_FREE ") "
        " WHERE key IS NOT NULL WINDOW alike AS (PARTITION BY side, key)) "
        "WHERE total = 1 OR %d GROUP BY key, rank, iif(%d, 0, total) HAVING count(*) = 2",
        key, quota != ONE_EACH, quota == ANY_NUMBER);
}

bool
partner_segments(struct pixlog_analysis *const traces[SIDES], bool in_order, error_report *error)
{
    sqlite3 *db = traces[SIDE_A]->db;
    int64_t relabelled = 0;
    bool ok = start(traces[SIDE_A], "label, frame, rays", error);

    for (enum side side = 0; ok && side < SIDES; side++)
        ok = gather_rows(
            sql_prepare(
                traces[side]->db, error,
                "SELECT %d, id, label, dense_rank() OVER (ORDER BY frame), coalesce(rays, 0) "
                "FROM (SELECT id AS segment_id, * FROM segments) LEFT JOIN "
                "(SELECT segment_id, sum(rays) AS rays FROM ray_totals GROUP BY 1) USING "
                "(segment_id) WHERE %s",
                side, traces[side]->chosen.segments),
            db, "pixlog_things", error);
    ok = ok && (in_order || (pair_by(db, "frame || ' ' || label", ANY_NUMBER, error) &&
                             pair_by(db, "label", ANY_NUMBER, error) &&
                             sql_integer(db, &relabelled, error,
                                         "SELECT count(DISTINCT side) = 2 FROM pixlog_things WHERE "
                                         "label IS NOT NULL AND " IS_FREE)));
    if (ok && relabelled)
        observer_warn(&traces[SIDE_A]->observer,
                      "%s: some segments have other labels; those are paired in order",
                      traces[SIDE_B]->path);
    return ok && pair_by(db, "1", ANY_NUMBER, error) &&
           analysis_forget(traces[SIDE_A], "pixlog_lone_segments", error) &&
           sql_run(db, error,
                   "CREATE TEMP TABLE pixlog_lone_segments AS SELECT * FROM pixlog_things "
                   "WHERE " IS_FREE);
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

/* pixlog_height(chain): the sum of its lines. */
static void
height_function(sqlite3_context *context, int count, sqlite3_value **values)
{
    uint32_t sum = 0;

    (void)count;
    for (const char *at = (const char *)sqlite3_value_text(values[0]); at && *at;) {
        const char *next = strstr(at, " < "), *end = next ? next : at + strlen(at);

        while (end > at && strchr("0123456789:", end[-1]))
            end--;
        end += strcspn(end, ":");
        sum += *end ? (uint32_t)strtoul(end + 1, NULL, 10) : 0;
        at = next ? next + strlen(" < ") : "";
    }
    sqlite3_result_int64(context, sum);
}

/* A family is the sites that differ only in their lines, which an edit moves.  Without lines, the
 * ID stands in for them; but `capture` numbers sites as the program's threads happen to make
 * pipelines, so there `code` does: the shader's hash and the site's place in it. */
#define SITE_COLUMNS                                                                               \
    "location, site_name, has_line, has_rays, family, callers, place, height, own_line, code"

/* clang-format off */
static const char sites_sql[] =
    "SELECT %d, site_id, location, site_name, line IS NOT NULL, "
    "  site_id IN (SELECT site_id FROM ray_totals WHERE %s), "
    "  json_array(stage, entry, source_function, pixlog_places(chain, 0)), callers, "
    "  iif(line, pixlog_places(chain, 1), coalesce(code, site_id)), "
    "  CASE WHEN line THEN pixlog_height(chain) WHEN code IS NULL THEN site_id END, "
    "  iif(line, json_array(stage, entry, pixlog_places(file, 1), line, col), NULL), code "
    "FROM (SELECT site_id, location FROM site_totals) "
    "LEFT JOIN (SELECT *, file || ':' || line || ':' || coalesce(col, 0) || coalesce(' < ' || inlined_at, '') AS chain "
    "           FROM sites) ON id = site_id "
    "LEFT JOIN (SELECT site_id, group_concat(key || value) AS code FROM site_properties "
    "           WHERE key IN ('local', 'options.pooled', 'shader') GROUP BY 1 HAVING count(*) = 3) USING (site_id) "
    "LEFT JOIN (SELECT site_id, site_name FROM site_names) USING (site_id)";

/* A family is settled if no line has moved, and shifted if all have moved alike. */
static const char layout_sql[] =
    "UPDATE pixlog_things SET height = pixlog_things.height - top FROM "
    "  (SELECT side AS its_side, family AS its_family, min(height) AS top FROM pixlog_things GROUP BY 1, 2) "
    "WHERE side = its_side AND family = its_family;"
    "UPDATE pixlog_things SET "
    "  settled = family NOT IN (SELECT family FROM pixlog_things GROUP BY family, place HAVING 2 * sum(side) <> count(*)), "
    "  shifted = family NOT IN (SELECT family FROM pixlog_things GROUP BY family, height HAVING 2 * sum(side) <> count(*))";

/* A few rays of each site, from the first segment that it is in: the line that each runs along,
 * its other inputs, and its result.  A hit's t_max is left out, since not every trace has it. */
static const char prints_sql[] =
    "SELECT %d, s.site_id, json_array(x, y, origin_x, origin_y, origin_z, dir_x, dir_y, dir_z), "
    "  json_array(t_min, mask, flags, as_index), "
    "  json_array(outcome, coalesce(t_hit, t_max), instance, geometry, primitive, reason) "
    "FROM (SELECT site_id, min(segment_id) AS segment_id FROM ray_totals WHERE %s GROUP BY 1) "
    "CROSS JOIN query_samples AS s USING (segment_id, site_id) CROSS JOIN queries ON id = query_id "
    "WHERE rank < 16";

static const char digests_sql[] =
    "UPDATE pixlog_things SET digest = prints FROM "
    "  (SELECT side AS its_side, id AS its_id, group_concat(print) AS prints FROM "
    "     (SELECT side, id, line || inputs || result AS print FROM pixlog_prints ORDER BY 1, 2, 3) GROUP BY 1, 2) "
    "WHERE side = its_side AND id = its_id";

/* Two sites pair if they share rays with each other, and with no third. */
static const char sharing_sql[] =
    "INSERT INTO pixlog_pairs SELECT in_a, in_b FROM "
    "(SELECT *, count(*) OVER (PARTITION BY in_a) + count(*) OVER (PARTITION BY in_b) AS rivals FROM "
    "  (SELECT DISTINCT max(iif(side, NULL, id)) AS in_a, max(iif(side, id, NULL)) AS in_b "
    "   FROM (SELECT DISTINCT side, id, %s || %s AS print "
    "         FROM pixlog_prints JOIN pixlog_things USING (side, id) WHERE " IS_FREE ") "
    "   GROUP BY print HAVING count(*) = 2 AND sum(side) = 1)) WHERE rivals = 2";

static const char ambiguity_sql[] =
    "UPDATE pixlog_things SET is_ambiguous = 1 WHERE " IS_FREE " AND family IN "
    "(SELECT family FROM pixlog_things WHERE " IS_FREE " GROUP BY 1 HAVING min(side) < max(side) AND max(has_rays))";
/* clang-format on */

/* Rays are needed unless every family has one site on each side. */
static bool
take_prints(struct pixlog_analysis *const traces[SIDES], error_report *error)
{
    sqlite3 *db = traces[SIDE_A]->db;
    int64_t needed;
    bool ok =
        sql_integer(
            db, &needed, error,
            "SELECT 1 FROM pixlog_things GROUP BY family HAVING count(*) <> 2 OR sum(side) <> 1") &&
        sql_run(db, error, "CREATE TEMP TABLE pixlog_prints (side, id, line, inputs, result)");

    for (enum side side = 0; ok && needed && side < SIDES; side++)
        ok = gather_rows(
            sql_prepare(traces[side]->db, error, prints_sql, side, traces[side]->chosen.segments),
            db, "pixlog_prints", error);
    return ok && sql_script(db, digests_sql, error);
}

/* Among the sites that agree in `scope`, from the most that rays can share to the least. */
static bool
pair_by_rays(sqlite3 *db, const char *scope, error_report *error)
{
    static const char *const prints[] = {"line || inputs || result", "line || inputs", "line"};
    bool ok = true;

    for (size_t i = 0; ok && i < COUNT_OF(prints); i++)
        ok = sql_run(db, error, sharing_sql, scope, prints[i]);
    return ok;
}

/* Rays come before lines, because calls that change places take each other's lines. */
static bool
pair_by_callers(struct pixlog_analysis *const traces[SIDES], error_report *error)
{
    sqlite3 *db = traces[SIDE_A]->db;

    return sql_script(db, layout_sql, error) && take_prints(traces, error) &&
           pair_by(db, "code", ONE_EACH, error) &&
           pair_by(db, "iif(settled, family || place || digest, NULL)", EQUALLY_MANY, error) &&
           pair_by(db, "family || digest", EQUALLY_MANY, error) &&
           pair_by_rays(db, "family", error) &&
           pair_by(db, "iif(settled, family || place, NULL)", EQUALLY_MANY, error) &&
           pair_by(db, "iif(shifted, family || height, NULL)", EQUALLY_MANY, error) &&
           pair_by_rays(db, "''", error) && pair_by(db, "family || callers", ONE_EACH, error) &&
           pair_by(db, "family", ONE_EACH, error) && sql_script(db, ambiguity_sql, error) &&
           pair_by(db, "iif(is_ambiguous, NULL, own_line)", ONE_EACH, error);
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

static bool
gather_sites(struct pixlog_analysis *const traces[SIDES], enum side side, error_report *error)
{
    sqlite3 *db = traces[side]->db;

    if (sqlite3_create_function(db, "pixlog_places", 2, SQLITE_UTF8, NULL, places_function, NULL,
                                NULL) != SQLITE_OK ||
        sqlite3_create_function(db, "pixlog_height", 1, SQLITE_UTF8, NULL, height_function, NULL,
                                NULL) != SQLITE_OK)
        return sql_fail(db, error);
    return gather_rows(sql_prepare(db, error, sites_sql, side, traces[side]->chosen.segments),
                       traces[SIDE_A]->db, "pixlog_things (side, id, " SITE_COLUMNS ")", error);
}

bool
partner_sites(struct pixlog_analysis *const traces[SIDES],
              const struct pixlog_diff_options *options, error_report *error)
{
    sqlite3 *db = traces[SIDE_A]->db;
    bool is_one_trace = strcmp(sqlite3_db_filename(db, "main"),
                               sqlite3_db_filename(traces[SIDE_B]->db, "main")) == 0;
    int64_t sides_with_lines = 0;
    bool ok =
        start(traces[SIDE_A], SITE_COLUMNS ", settled, shifted, digest, is_ambiguous", error) &&
        gather_sites(traces, SIDE_A, error) && gather_sites(traces, SIDE_B, error);

    for (size_t i = 0; ok && i < options->maps.count; i++)
        ok = add_map(traces, options->maps.items[i], error);
    if (!ok)
        return false;
    if (options->pairing == PIXLOG_PAIR_BY_LINE)
        return sql_integer(db, &sides_with_lines, error,
                           "SELECT count(DISTINCT side) FROM pixlog_things WHERE has_line") &&
               (sides_with_lines == SIDES ||
                fail(error, BAD_OPTION, "%s and %s: --by-line needs source lines in both",
                     traces[SIDE_A]->path, traces[SIDE_B]->path)) &&
               pair_by_callers(traces, error);
    if (options->pairing == PIXLOG_PAIR_BY_ID || is_one_trace)
        return pair_by(db, "id", ONE_EACH, error);
    return pair_by_callers(traces, error) &&
           pair_by(db,
                   "iif(is_ambiguous OR id NOT IN (SELECT id FROM pixlog_things WHERE NOT "
                   "has_line) OR code IS NOT NULL, NULL, id)",
                   ONE_EACH, error);
}
