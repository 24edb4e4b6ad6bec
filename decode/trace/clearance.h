/* What `decode` rules out once, so that no reader of the trace has to parse or run its SQL. */
#ifndef PIXLOG_TRACE_CLEARANCE_H
#define PIXLOG_TRACE_CLEARANCE_H

#include "decode/trace/rules.h"

/* Once the tables are full and the plain views made: marks the built-in `rules`, and fills
 * `cleared` and `lacks_nothing`. */
bool clearance_find(sqlite3 *db, rule_list *rules, struct traits *traits, error_report *error);

#endif
