/* Gives the summaries of schema/analysis what passes the filter. */
#include "decode/analysis/scan.h"
#include "decode/trace/losses.h"
#include "decode/trace/views.h"

bool
pixlog_losses(struct pixlog_analysis *analysis, error_report *error)
{
    const struct conditions *chosen = &analysis->chosen;

    return losses_find(analysis->db, analysis->traits, chosen->sites, chosen->segments, error) &&
           (!is_condition(chosen->launches) ||
            schema_run(analysis->db, "analysis/launches_left_out", error));
}

bool
pixlog_notes(struct pixlog_analysis *analysis, error_report *error)
{
    return analysis_forget(analysis, "answer_notes", error) &&
           losses_choose(analysis->db, analysis->chosen.sites, analysis->chosen.segments, error) &&
           schema_run_for(analysis->db, analysis->traits, "analysis/notes", error);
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

    const struct scan scan = {
        .view = "queries",
        .columns = "segment_id, site_id, flags, mask, count(*), "
                   "sum(outcome NOT IN ('miss', 'unknown')), sum(outcome = 'unknown'), "
                   "count(candidate_count), sum(candidate_count), min(t_hit), max(t_hit), "
                   "sqrt(min(dir_x * dir_x + dir_y * dir_y + dir_z * dir_z)), "
                   "sqrt(max(dir_x * dir_x + dir_y * dir_y + dir_z * dir_z)), min(t_min), "
                   "max(t_min), min(t_max), max(t_max), min(depth), max(depth), count(wave), NULL",
        .filter = analysis->chosen.rays,
        .groups = "segment_id, site_id, flags, mask",
    };

    return sql_script(
               analysis->db,
               "CREATE TEMP TABLE chosen_rays (segment_id INTEGER, site_id INTEGER, "
               "flags INTEGER, mask, rays, hits, unfinished, counted, candidates, min_t_hit, "
               "max_t_hit, min_dir_length, max_dir_length, min_t_min, max_t_min, min_t_max, "
               "max_t_max, min_depth, max_depth, in_waves, lanes)",
               error) &&
           scan_into(analysis, "chosen_rays", scan, error);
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

    const struct scan scan = {
        .view = "candidates",
        .columns = picks_rays(chosen) ? "site_id, instance, count(*), 1"
                                      : "site_id, instance, count(*), 0",
        .filter = chosen->owners,
        .groups = "site_id, instance",
    };

    return sql_script(analysis->db,
                      "CREATE TEMP TABLE chosen_candidates (site_id INTEGER, instance INTEGER, "
                      "candidates, linked_only)",
                      error) &&
           scan_into(analysis, "chosen_candidates", scan, error);
}

static bool
choose_shader_runs(const struct pixlog_analysis *analysis, error_report *error)
{
    const struct conditions *chosen = &analysis->chosen;
    int64_t any;

    if (!sql_integer(analysis->db, &any, error, "SELECT 1 FROM shader_runs"))
        return false;
    if (!any || !picks_rays(chosen))
        return sql_run(analysis->db, error,
                       "CREATE TEMP VIEW chosen_runs AS SELECT * FROM shader_runs WHERE %s",
                       any ? chosen->rays : "0");
    return sql_run(analysis->db, error,
                   "CREATE TEMP TABLE chosen_runs AS "
                   "SELECT shader_id, NULL AS decision, count(*) AS runs FROM queries "
                   "WHERE shader_id IS NOT NULL AND %s GROUP BY 1 UNION ALL "
                   "SELECT shader_id, decision, count(*) FROM candidates "
                   "WHERE shader_id IS NOT NULL AND %s GROUP BY 1, 2",
                   chosen->rays, chosen->owners);
}

/* Some rays of each site that has waves, and fewer from each segment the more there are. */
static bool
choose_samples(const struct pixlog_analysis *analysis, error_report *error)
{
    return sql_run(analysis->db, error,
                   "CREATE TEMP VIEW chosen_samples AS SELECT * FROM queries WHERE %s AND id IN ("
                   "SELECT query_id FROM (SELECT segment_id, site_id, 1 + 512 / count(*) OVER "
                   "(PARTITION BY site_id) AS share "
                   "FROM chosen_rays GROUP BY 1, 2 HAVING sum(in_waves)) "
                   "CROSS JOIN query_samples USING (segment_id, site_id) WHERE rank < share)",
                   is_condition(analysis->chosen.thread) ? "0" : analysis->chosen.where);
}

bool
pixlog_summarize_briefly(struct pixlog_analysis *analysis, error_report *error)
{
    return analysis_forget(
               analysis, "answer_totals answer_sites answer_unlogged chosen_rays chosen_candidates",
               error) &&
           pixlog_notes(analysis, error) && choose_rays(analysis, error) &&
           choose_candidates(analysis, error) &&
           schema_run(analysis->db, "analysis/summary", error);
}

bool
pixlog_summarize(struct pixlog_analysis *analysis, error_report *error)
{
    return analysis_forget(analysis,
                           "answer_setups answer_instances answer_segments answer_shaders "
                           "chosen_runs chosen_samples",
                           error) &&
           pixlog_summarize_briefly(analysis, error) && choose_shader_runs(analysis, error) &&
           choose_samples(analysis, error) &&
           schema_run(analysis->db, "analysis/summary_details", error);
}
