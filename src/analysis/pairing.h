/* Which site and segment of one trace is which of another. */
#ifndef PIXLOG_ANALYSIS_PAIRING_H
#define PIXLOG_ANALYSIS_PAIRING_H

#include "src/analysis/compare.h"

/* Makes each trace's site_key table.  A key is the site's ID in A; a site of B without a partner
 * has its own ID plus SITE_ID_COUNT.  `maps` are texts like "3=5,4=6". */
bool pair_sites(const struct trace *a, const struct trace *b, struct pixlog_paths maps,
                bool by_line, error_report *error);

/* Makes each trace's segment_rank table.  Segments pair in order, or by label if both traces have
 * the same labels, each once. */
bool pair_segments(const struct trace *a, const struct trace *b, error_report *error);

#endif
