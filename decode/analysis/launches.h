/* Thread 10,10 of a half-resolution pass is not pixel 10,10, so such launches are kept apart. */
#ifndef PIXLOG_ANALYSIS_LAUNCHES_H
#define PIXLOG_ANALYSIS_LAUNCHES_H

#include "decode/analysis/analysis.h"

/* The condition that leaves them out of the chosen sites and segments, if the filter asks for that.
 * The temporary table pixlog_apart then lists them for launches_left_out.sql.  NULL on failure. */
char *launches_keep_apart(const struct pixlog_analysis *analysis, const struct conditions *chosen,
                          const struct pixlog_filter *filter, error_report *error);

#endif
