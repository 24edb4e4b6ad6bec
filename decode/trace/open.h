/* Opens traces of any released version, wherever they are, and never changes their content. */
#ifndef PIXLOG_TRACE_OPEN_H
#define PIXLOG_TRACE_OPEN_H

#include "decode/base/sql.h"
#include "decode/trace/traits.h"

/* As pixlog_trace_open(); schema_overlay() explains `yields_to_user`. */
sqlite3 *trace_open(const char *path, bool yields_to_user, struct traits *traits,
                    error_report *error);

/* Removes the journals that an earlier database of this name left; SQLite would play them into
 * the new one. */
void trace_forget_journals(const char *path);

/* As pixlog_trace_blank(), with the views of a trace that has these traits. */
sqlite3 *trace_blank(struct traits traits, error_report *error);

#endif
