/* What `decode` rules out once, so that no reader of the trace has to parse or run its SQL. */
#ifndef PIXLOG_TRACE_CLEARANCE_H
#define PIXLOG_TRACE_CLEARANCE_H

#include "decode/base/sql.h"
#include "decode/trace/traits.h"

/* Fills `cleared` and `lacks_nothing`, once the tables are full and the plain views made. */
bool clearance_find(sqlite3 *db, struct traits *traits, error_report *error);

#endif
