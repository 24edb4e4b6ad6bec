/* The `findings` of the chosen rays. */
#ifndef PIXLOG_ANALYSIS_FINDINGS_H
#define PIXLOG_ANALYSIS_FINDINGS_H

#include "src/analysis/trace.h"

/* The columns of that view. */
enum finding_column {
    FINDING_RULE,
    FINDING_SEVERITY,
    FINDING_SITE,
    FINDING_COUNT,
    FINDING_EXAMPLE,
    FINDING_X,
    FINDING_LOCATION = FINDING_X + 3,
    FINDING_ADVICE,
};

/* Fills the temporary table `found`, errors first, with those columns. */
bool findings_collect(const struct trace *trace, error_report *error);

/* Adds a user's rules: a SELECT of rule, severity, query_id and advice. */
bool findings_extend(const struct trace *trace, const char *path, error_report *error);

#define FINDINGS_IN_ORDER "SELECT * FROM found ORDER BY severity, site_id, rule"

#endif
