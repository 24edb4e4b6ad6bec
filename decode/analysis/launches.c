#include "decode/analysis/launches.h"

#include "decode/trace/views.h"

/* Of different sizes.  An old trace is scanned for those, which one shader in one segment does not
 * need. */
static bool
has_several(const struct pixlog_analysis *analysis, const struct conditions *chosen,
            int64_t *several, error_report *error)
{
    return sql_integer(analysis->db, several, error,
                       "SELECT min(segment_id) < max(segment_id) OR min(shader) < max(shader) "
                       "FROM ray_totals LEFT JOIN pixlog_shader USING (site_id) WHERE %s AND %s",
                       chosen->sites, chosen->segments) &&
           (!*several ||
            sql_integer(analysis->db, several, error,
                        "SELECT min(w) < max(w) OR min(h) < max(h) FROM (SELECT "
                        "coalesce(segment.width, s.width) AS w, "
                        "coalesce(segment.height, s.height) AS h FROM pixlog_site_segment AS s "
                        "CROSS JOIN segment ON segment.id = segment_id)"));
}

char *
launches_keep_apart(const struct pixlog_analysis *analysis, const struct conditions *chosen,
                    const struct pixlog_filter *filter, error_report *error)
{
    sqlite3 *db = analysis->db;
    int64_t several = 0;

    if (filter->one_launch_size && !has_several(analysis, chosen, &several, error))
        return NULL;
    if (!several) {
        char *all = sqlite3_mprintf("1");

        if (!all)
            (void)fail_memory(error);
        return all;
    }
    if (!analysis_forget(analysis, "chosen_launches pixlog_apart", error) ||
        !sql_run(db, error,
                 "CREATE TEMP TABLE chosen_launches AS SELECT * FROM launches "
                 "WHERE %s AND %s AND width > %u AND height > %u AND (%d OR segment_id IN (SELECT "
                 "segment_id FROM ray_values WHERE " IS_NAMED_VALUE "))",
                 chosen->sites, chosen->segments, filter->thread_axes ? filter->thread[0] : 0,
                 filter->thread_axes ? filter->thread[1] : 0, !filter->value, filter->value) ||
        !schema_run(db, "analysis/launches", error))
        return NULL;

    sqlite3_stmt *row =
        sql_prepare(db, error,
                    "SELECT coalesce('(segment_id << 16 | site_id) NOT IN (' || "
                    "group_concat(segment_id << 16 | site_id) || ')', '1') FROM pixlog_apart");
    char *condition = sql_next(row) ? sqlite3_mprintf("%s", sql_text(row, 0)) : NULL;

    if (sql_finish(row, error) && (condition || fail_memory(error)))
        return condition;
    sqlite3_free(condition);
    return NULL;
}
