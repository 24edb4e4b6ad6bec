#include "src/analysis/compare.h"

#include <math.h>
#include <string.h>

#include "src/output/console.h"

enum column {
    KEY_X,
    KEY_SEGMENT = 3,
    KEY_SITE,
    KEY_COLUMNS,
    RAY_FLOATS = KEY_COLUMNS,      /* origin, direction, tMin */
    RAY_INTEGERS = RAY_FLOATS + 7, /* mask, flags */
    T_MAX = RAY_INTEGERS + 2,
    T_HIT,
    RESULT_INTEGERS, /* how it ended, instance, geometry, primitive */
    CANDIDATES = RESULT_INTEGERS + 4,
    CHOSEN, /* by --where, which must not disturb the matching */
    COLUMNS,
};

/* The thread index gives most of this order, so SQLite sorts only one thread's rays at a time.
 * Where several invocations can share a thread, the log's order means nothing. */
static const char rays_sql[] =
    "SELECT x, y, coalesce(z, 0), rank, key, "
    "origin_x, origin_y, origin_z, dir_x, dir_y, dir_z, t_min, mask, flags, t_max, t_hit, "
    "unicode(outcome) << 8 | unicode(reason), instance, geometry, primitive, "
    "iif(may_lack_candidates, NULL, candidate_count), chosen "
    "FROM (SELECT *, %s IS TRUE AS chosen FROM queries WHERE x IS NOT NULL) "
    "CROSS JOIN site_key USING (site_id) CROSS JOIN segment_rank USING (segment_id) "
    "ORDER BY x, y, z, rank, key, iif(site_id IN shared_sites, json_array(invocation, "
    "format('%%.3g %%.3g %%.3g', origin_x, origin_y, origin_z), "
    "format('%%.3g %%.3g %%.3g', dir_x, dir_y, dir_z)), 0), id";

struct side {
    sqlite3_stmt *rays, *gaps;
    bool has_ray, is_whole;
    double ray[COLUMNS]; /* NaN for NULL */
};

static void
advance(struct side *side)
{
    side->has_ray = sql_next(side->rays);
    for (int i = 0; side->has_ray && i < COLUMNS; i++) {
        sqlite3_value *value = sqlite3_column_value(side->rays, i);

        side->ray[i] = sqlite3_value_type(value) == SQLITE_NULL ? NAN : sqlite3_value_double(value);
    }
}

/* The segments and the sites in which rays may be missing.  Sampling also hides a ray's order. */
static const char gaps_sql[] =
    "INSERT INTO gaps SELECT rank, NULL, 0 FROM segment_rank WHERE may_lack_queries UNION "
    "SELECT NULL, key, sample_rate > 1 FROM site_key JOIN sites ON id = site_id "
    "WHERE sample_rate > 1 OR roi IS NOT NULL";

enum gap { GAP_NONE, GAP_MISSING, GAP_SAMPLED };

static bool
open_side(struct side *side, const struct trace *trace, error_report *error)
{
    sqlite3 *db = trace->db;
    int64_t gap_count = 0;
    bool ok = sql_run(db, error, "PRAGMA cache_size = -65536") &&
              sql_run(db, error,
                      "CREATE TEMP TABLE shared_sites AS SELECT id FROM sites WHERE stage NOT IN "
                      "('cs', 'ms', 'as', 'raygeneration')") &&
              sql_run(db, error,
                      "CREATE TEMP TABLE gaps (rank, key, sampled, UNIQUE (rank), UNIQUE (key))") &&
              sql_run(db, error, gaps_sql) &&
              sql_integer(db, &gap_count, error, "SELECT count(*) FROM gaps") &&
              (side->gaps = sql_prepare(
                   db, error, "SELECT 1 + max(sampled) FROM gaps WHERE rank = ?1 OR key = ?2")) &&
              (side->rays = sql_prepare(db, error, rays_sql, trace->where));

    side->is_whole = !gap_count;
    if (ok)
        advance(side);
    return ok;
}

static enum gap
gap_at(const struct side *side, const double *ray)
{
    if (side->is_whole)
        return GAP_NONE;
    sqlite3_reset(side->gaps);
    sqlite3_bind_double(side->gaps, 1, ray[KEY_SEGMENT]);
    sqlite3_bind_double(side->gaps, 2, ray[KEY_SITE]);
    return sql_next(side->gaps) ? (enum gap)sqlite3_column_int(side->gaps, 0) : GAP_NONE;
}

static int
compare_keys(const struct side *a, const struct side *b)
{
    if (!a->has_ray || !b->has_ray)
        return b->has_ray - a->has_ray;
    for (size_t i = 0; i < KEY_COLUMNS; i++) {
        if (a->ray[i] != b->ray[i])
            return a->ray[i] < b->ray[i] ? -1 : 1;
    }
    return 0;
}

static bool
differ(const double *a, const double *b, size_t first, size_t end, double tolerance)
{
    for (size_t i = first; i < end; i++) {
        double allowed = tolerance * fmax(1, fmin(fabs(a[i]), fabs(b[i])));

        if (!(a[i] == b[i] || (isnan(a[i]) && isnan(b[i])) ||
              (isfinite(a[i] - b[i]) && fabs(a[i] - b[i]) <= allowed)))
            return true;
    }
    return false;
}

static enum change
classify(const struct comparison *comparison, const double *a, const double *b)
{
    bool either_hit = !isnan(a[RESULT_INTEGERS + 1]) || !isnan(b[RESULT_INTEGERS + 1]);

    if (differ(a, b, RAY_FLOATS, RAY_INTEGERS, comparison->tolerance) ||
        differ(a, b, RAY_INTEGERS, T_MAX, 0) ||
        (!either_hit && differ(a, b, T_MAX, T_HIT, comparison->tolerance)))
        return CHANGE_RAY;
    if (differ(a, b, T_HIT, RESULT_INTEGERS, comparison->tolerance) ||
        differ(a, b, RESULT_INTEGERS, CANDIDATES, 0))
        return CHANGE_RESULT;
    return !comparison->ignores_candidates && fabs(a[CANDIDATES] - b[CANDIDATES]) > 0
               ? CHANGE_CANDIDATES
               : CHANGE_NONE;
}

static bool
count_change(const struct comparison *comparison, const double *ray, enum change change,
             error_report *error)
{
    struct site_changes *site = &comparison->sites[(size_t)ray[KEY_SITE]];
    struct grid_cell cell = {{(uint32_t)ray[0], (uint32_t)ray[1], (uint32_t)ray[2]}, 0, {change}};

    site->counts[change]++;
    if (change > CHANGE_UNKNOWN && site->example_count < COMPARE_EXAMPLES &&
        (!site->example_count ||
         memcmp(site->examples[site->example_count - 1], cell.at, sizeof cell.at) != 0))
        memcpy(site->examples[site->example_count++], cell.at, sizeof cell.at);
    return !comparison->grid || grid_add(comparison->grid, &cell, error);
}

static bool
merge(const struct comparison *comparison, struct side *a, struct side *b, error_report *error)
{
    for (uint64_t count = 1; a->has_ray || b->has_ray; count++) {
        int order = compare_keys(a, b);
        const double *ray = order <= 0 ? a->ray : b->ray;
        enum change change = order == 0 ? classify(comparison, a->ray, b->ray)
                             : gap_at(order < 0 ? b : a, ray) ? CHANGE_UNKNOWN
                             : order < 0 ? CHANGE_ONLY_A
                                         : CHANGE_ONLY_B;

        if (change == CHANGE_RAY &&
            (gap_at(a, ray) == GAP_SAMPLED || gap_at(b, ray) == GAP_SAMPLED))
            change = CHANGE_UNKNOWN;
        if ((ray[CHOSEN] != 0 || (order == 0 && b->ray[CHOSEN] != 0)) &&
            !count_change(comparison, ray, change, error))
            return false;
        if (order <= 0)
            advance(a);
        if (order >= 0)
            advance(b);
        if (count % 65536 == 0)
            console_count(count, "rays");
    }
    return true;
}

bool
compare_traces(const struct comparison *comparison, error_report *error)
{
    struct side sides[2] = {{0}};
    bool ok = open_side(&sides[0], comparison->traces[0], error) &&
              open_side(&sides[1], comparison->traces[1], error) &&
              merge(comparison, &sides[0], &sides[1], error);

    console_end_progress();
    for (size_t i = 0; i < 2; i++) {
        sqlite3_finalize(sides[i].gaps);
        ok = sql_finish(sides[i].rays, error) && ok;
    }
    return ok;
}
