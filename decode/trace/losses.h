/* What some sites and segments of a trace lack.  Each is given as a condition in SQL. */
#ifndef PIXLOG_TRACE_LOSSES_H
#define PIXLOG_TRACE_LOSSES_H

#include "decode/base/sql.h"
#include "decode/trace/traits.h"

/* Makes the temporary views chosen_sites and chosen_segments. */
bool losses_choose(sqlite3 *db, const char *sites, const char *segments, error_report *error);

/* Makes the temporary table answer_losses. */
bool losses_find(sqlite3 *db, struct traits traits, const char *sites, const char *segments,
                 error_report *error);

#endif
