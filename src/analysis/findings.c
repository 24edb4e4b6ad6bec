#include "src/analysis/findings.h"

#include <stdlib.h>

#include "decode/base/os.h"

bool
findings_collect(const struct trace *trace, error_report *error)
{
    if (!is_condition(trace->filter))
        return sql_run(trace->db, error, "CREATE TEMP TABLE found AS SELECT * FROM findings");
    return sql_run(trace->db, error,
                   "CREATE TEMP TABLE found AS SELECT rule, severity, site_id, count, "
                   "example_query_id, x, y, z, location, advice FROM (SELECT rule, site_id, "
                   "count(*) AS count, min(query_id) AS example_query_id, x, y, z "
                   "FROM query_findings WHERE %s GROUP BY 1, 2) "
                   "JOIN rules USING (rule) LEFT JOIN site_totals USING (site_id)",
                   trace->owner_filter);
}

static bool
add_own(const struct trace *trace, const char *select, error_report *error)
{
    int64_t strange;

    return sql_run(trace->db, error, "CREATE TEMP VIEW own_rules AS %s", select) &&
           sql_run(
               trace->db, error,
               "INSERT INTO found SELECT rule, lower(severity), site_id, count, example, x, y, "
               "z, location, advice FROM (SELECT rule, severity, site_id, count(*) AS count, "
               "min(id) AS example, x, y, z, advice FROM (SELECT rule, severity, query_id, "
               "advice FROM own_rules) JOIN queries ON id = query_id WHERE %s GROUP BY 1, 2, 3) "
               "LEFT JOIN site_totals USING (site_id)",
               trace->filter) &&
           sql_run(trace->db, error, "DROP VIEW own_rules") &&
           sql_integer(trace->db, &strange, error,
                       "SELECT count(*) FROM found WHERE rule IS NULL OR advice IS NULL OR "
                       "coalesce(severity, '') NOT IN ('error', 'warning')") &&
           (!strange || fail(error, BAD_OPTION,
                             "a severity is neither 'error' nor 'warning', or a value is NULL"));
}

bool
findings_extend(const struct trace *trace, const char *path, error_report *error)
{
    char *select = sql_read_script(path, error);
    error_report cause;
    bool ok =
        select && (add_own(trace, select, &cause) ||
                   fail(error, BAD_OPTION,
                        "%s: must be one SELECT of rule, severity, query_id and advice: %.1500s",
                        path, cause.message));

    free(select);
    return ok;
}
