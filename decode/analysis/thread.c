/* Gives schema/analysis/thread.sql the rows of one thread. */
#include "decode/analysis/breaches.h"
#include "decode/trace/views.h"

static bool
choose_thread(const struct pixlog_analysis *analysis, error_report *error)
{
    const struct conditions *chosen = &analysis->chosen;
    int64_t found, threadless = 0;

    if (!is_condition(chosen->thread) && !analysis->has_chosen_query)
        return fail(error, BAD_OPTION, "name the thread, with --thread X,Y[,Z]");
    return analysis_forget(analysis,
                           "answer_queries answer_tree answer_candidates answer_values "
                           "answer_breaches answer_unlinked",
                           error) &&
           sql_run(analysis->db, error,
                   "CREATE TEMP TABLE answer_queries AS SELECT * FROM queries WHERE %s ORDER BY "
                   "segment_id, z, ordinal",
                   chosen->rays) &&
           sql_run(analysis->db, error,
                   "CREATE TEMP TABLE answer_unlinked AS SELECT * FROM candidates "
                   "WHERE query_id IS NULL AND %s AND %s AND %s AND %s ORDER BY id",
                   analysis->has_chosen_query ? "0" : chosen->thread, chosen->sites,
                   chosen->segments, chosen->launches) &&
           sql_run(analysis->db, error,
                   "CREATE TEMP TABLE answer_values AS SELECT * FROM ray_values WHERE %s "
                   "ORDER BY id, component",
                   chosen->values) &&
           sql_integer(analysis->db, &found, error, "SELECT 1 FROM answer_queries") &&
           (found || analysis_count_threadless(analysis, &threadless, error)) &&
           (!threadless ||
            fail(error, BAD_OPTION,
                 "%s: no ray is known to be this thread's, but the threads of some are unknown; "
                 "decode with --sites or --stage, or see the `identities` view",
                 analysis->path));
}

bool
pixlog_follow_thread(struct pixlog_analysis *analysis, error_report *error)
{
    rule_list rules = {0};
    bool ok = choose_thread(analysis, error) &&
              breaches_read_rules(&rules, analysis, analysis->rule_files, error) &&
              breaches_find(analysis, &(struct breach_search){.rules = &rules}, error) &&
              schema_run(analysis->db, "analysis/thread", error);

    rules_release(&rules);
    return ok;
}
