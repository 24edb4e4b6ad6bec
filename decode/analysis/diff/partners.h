/* Pairs the sites, or the segments, of two traces.  Each fills A's temporary table pixlog_pairs:
 * in_a and in_b. */
#ifndef PIXLOG_DIFF_PARTNERS_H
#define PIXLOG_DIFF_PARTNERS_H

#include "decode/analysis/diff/pairing.h"

/* pixlog_things then has each site's side, id, location, site_name, family and is_ambiguous. */
bool partner_sites(struct pixlog_analysis *const traces[SIDES],
                   const struct pixlog_diff_options *options, error_report *error);

/* pixlog_lone_segments gets the side, id, label and rays of those that are left over. */
bool partner_segments(struct pixlog_analysis *const traces[SIDES], bool in_order,
                      error_report *error);

#endif
