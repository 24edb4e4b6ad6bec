/* Findings and changes that the user accepts. */
#ifndef PIXLOG_ANALYSIS_ALLOW_H
#define PIXLOG_ANALYSIS_ALLOW_H

#include "decode/analysis/analysis.h"

/* Fills the temporary table `pixlog_allowances`: rule, and site_id, which is NULL for every site.
 * `known` is a SELECT of the names that may be allowed, or NULL if any may. */
bool allowances_read(const struct pixlog_analysis *analysis, struct pixlog_paths given,
                     const char *known, error_report *error);

#endif
