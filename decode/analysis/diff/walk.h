/* Goes through two traces side by side, on all cores, a range of threads at a time.  Memory follows
 * the size of a range, or of the largest thread. */
#ifndef PIXLOG_DIFF_WALK_H
#define PIXLOG_DIFF_WALK_H

#include "decode/analysis/diff/changes.h"

/* `matcher` is a pattern for each core's own. */
bool walk_traces(struct pixlog_analysis *const traces[SIDES], const struct matcher *matcher,
                 struct changes *changes, error_report *error);

#endif
