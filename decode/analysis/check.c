#include <stdlib.h>

#include "decode/analysis/allow.h"
#include "decode/analysis/breaches.h"
#include "decode/trace/views.h"

static bool
read_rules(rule_list *rules, struct pixlog_paths files, error_report *error)
{
    bool ok = rules_add_builtin(rules, error);

    for (size_t i = 0; ok && i < files.count; i++) {
        char *text = sql_read_script(files.items[i], error);

        ok = text && rules_add(rules, files.items[i], text, error);
        free(text);
    }
    return ok;
}

bool
pixlog_check(struct pixlog_analysis *analysis, const struct pixlog_check_options *given,
             error_report *error)
{
    struct pixlog_check_options options;
    rule_list rules = {0};
    /* A user's file may name its rules only as it runs. */
    bool ok =
        options_copy(&options, sizeof options, given, error) &&
        read_rules(&rules, options.rules, error) &&
        allowances_read(analysis, options.allow,
                        options.rules.count ? NULL : "SELECT rule FROM rules", error) &&
        breaches_find(analysis, &(struct breach_search){.rules = &rules, .totals = true}, error) &&
        analysis_forget(analysis, "answer_findings", error) &&
        schema_run(analysis->db, "analysis/check", error);

    rules_release(&rules);
    return ok;
}

static bool
choose_thread(const struct pixlog_analysis *analysis, error_report *error)
{
    const struct conditions *chosen = &analysis->chosen;
    int64_t found, threadless = 0;

    if (!is_condition(chosen->thread))
        return fail(error, BAD_OPTION, "name the thread, with --thread X,Y[,Z]");
    return analysis_forget(analysis,
                           "answer_queries answer_candidates answer_breaches answer_unlinked",
                           error) &&
           sql_run(analysis->db, error,
                   "CREATE TEMP TABLE answer_queries AS SELECT * FROM queries WHERE %s ORDER BY "
                   "segment_id, z, ordinal",
                   chosen->rays) &&
           sql_run(analysis->db, error,
                   "CREATE TEMP TABLE answer_unlinked AS SELECT * FROM candidates "
                   "WHERE query_id IS NULL AND %s AND %s AND %s ORDER BY id",
                   chosen->thread, chosen->sites, chosen->segments) &&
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
    bool ok = choose_thread(analysis, error) && rules_add_builtin(&rules, error) &&
              breaches_find(analysis, &(struct breach_search){.rules = &rules}, error) &&
              schema_run(analysis->db, "analysis/thread", error);

    rules_release(&rules);
    return ok;
}
