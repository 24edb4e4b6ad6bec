/* Gives schema/analysis/losses.sql and summary.sql what passes the filter. */
#include "decode/analysis/analysis.h"
#include "decode/trace/views.h"

static bool
choose_sites_and_segments(const struct pixlog_analysis *analysis, error_report *error)
{
    return analysis_forget(analysis, "chosen_sites chosen_segments", error) &&
           sql_run(analysis->db, error,
                   "CREATE TEMP VIEW chosen_sites AS SELECT *, id AS site_id FROM sites WHERE %s",
                   analysis->chosen.sites) &&
           sql_run(analysis->db, error,
                   "CREATE TEMP VIEW chosen_segments AS SELECT *, id AS segment_id FROM segments "
                   "WHERE %s",
                   analysis->chosen.segments);
}

bool
pixlog_losses(struct pixlog_analysis *analysis, error_report *error)
{
    return analysis_forget(analysis, "answer_losses", error) &&
           choose_sites_and_segments(analysis, error) &&
           schema_run(analysis->db, "analysis/losses", error);
}

static bool
picks_rays(const struct conditions *chosen)
{
    return is_condition(chosen->where) || is_condition(chosen->thread);
}

static bool
choose_rays(const struct pixlog_analysis *analysis, error_report *error)
{
    if (!picks_rays(&analysis->chosen))
        return sql_run(analysis->db, error,
                       "CREATE TEMP VIEW chosen_rays AS SELECT * FROM ray_totals WHERE %s",
                       analysis->chosen.rays);
    return sql_run(analysis->db, error,
                   "CREATE TEMP TABLE chosen_rays AS SELECT segment_id, site_id, count(*) AS rays, "
                   "count(instance) AS hits, sum(outcome = 'unknown') AS unfinished, "
                   "count(candidate_count) AS counted, sum(candidate_count) AS candidates, "
                   "min(t_hit) AS min_t_hit, max(t_hit) AS max_t_hit, "
                   "sqrt(min(dir_x * dir_x + dir_y * dir_y + dir_z * dir_z)) AS min_dir_length, "
                   "sqrt(max(dir_x * dir_x + dir_y * dir_y + dir_z * dir_z)) AS max_dir_length "
                   "FROM queries WHERE %s GROUP BY 1, 2",
                   analysis->chosen.rays);
}

static bool
choose_candidates(const struct pixlog_analysis *analysis, error_report *error)
{
    const struct conditions *chosen = &analysis->chosen;

    if (!picks_rays(chosen) && !is_condition(chosen->segments))
        return sql_run(analysis->db, error,
                       "CREATE TEMP VIEW chosen_candidates AS "
                       "SELECT *, 0 AS linked_only FROM instance_candidates WHERE %s",
                       chosen->sites);
    return sql_run(analysis->db, error,
                   "CREATE TEMP TABLE chosen_candidates AS "
                   "SELECT site_id, instance, count(*) AS candidates, %d AS linked_only "
                   "FROM candidates WHERE %s GROUP BY 1, 2",
                   picks_rays(chosen), chosen->owners);
}

bool
pixlog_summarize(struct pixlog_analysis *analysis, error_report *error)
{
    return analysis_forget(analysis,
                           "answer_totals answer_sites answer_instances answer_segments "
                           "chosen_rays chosen_candidates",
                           error) &&
           choose_sites_and_segments(analysis, error) && choose_rays(analysis, error) &&
           choose_candidates(analysis, error) &&
           schema_run(analysis->db, "analysis/summary", error);
}
