#include "decode/analysis/allow.h"
#include "decode/analysis/breaches.h"
#include "decode/trace/rule_form.h"
#include "decode/trace/views.h"

void
pixlog_add_rules(struct pixlog_analysis *analysis, struct pixlog_paths files)
{
    analysis->rule_files = files;
}

/* A clean result must not pass for more than it is. */
static bool
demand_a_ray(const struct pixlog_analysis *analysis, error_report *error)
{
    return !is_condition(analysis->chosen.rays) ||
           sql_run(analysis->db, error,
                   "INSERT INTO pixlog_breaches (rule, severity, count, advice) "
                   "SELECT 'no_rays', 'error', 1, 'No ray passes the filter, so none was checked.' "
                   "WHERE NOT EXISTS (SELECT 1 FROM pixlog_breaches WHERE severity = 'error') "
                   "AND NOT EXISTS (SELECT 1 FROM queries WHERE %s)",
                   analysis->chosen.rays);
}

/* A view that is newer than the trace hides a table of the user's that has its name. */
static bool
refuse_hidden_tables(const struct pixlog_analysis *analysis, const rule_list *rules,
                     error_report *error)
{
    sqlite3_stmt *hidden = sql_prepare(
        analysis->db, error,
        "SELECT name FROM main.sqlite_schema WHERE " USERS_OWN_OBJECT " AND name COLLATE NOCASE IN "
        "(SELECT name FROM temp.sqlite_schema WHERE type = 'view' AND instr(sql, " VIEW_COMMENT
        "))");
    bool ok = true;

    while (ok && sql_next(hidden)) {
        array_for (const struct rule, rule, rules) {
            if (ok && !rule->is_builtin && rule_names_table(rule, sql_text(hidden, 0)))
                ok = fail(error, MALFORMED,
                          "%s: %s is both a table of yours and a view of pixlog's; write main.%s "
                          "or temp.%s",
                          rule->origin, sql_text(hidden, 0), sql_text(hidden, 0),
                          sql_text(hidden, 0));
        }
    }
    return sql_finish(hidden, error) && ok;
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
        breaches_read_rules(&rules, analysis, options.rules, error) &&
        refuse_hidden_tables(analysis, &rules, error) &&
        allowances_read(analysis, options.allow,
                        options.rules.count ? NULL : "SELECT rule FROM rules", error) &&
        breaches_find(analysis, &(struct breach_search){.rules = &rules, .totals = true}, error) &&
        demand_a_ray(analysis, error) && analysis_forget(analysis, "answer_findings", error) &&
        schema_run(analysis->db, "analysis/check", error);

    rules_release(&rules);
    return ok;
}
