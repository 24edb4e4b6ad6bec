/* Expands each @name(arguments) in the SQL of schema/, so that it respells neither the fields nor
 * the rules. */
#ifndef PIXLOG_TRACE_MACROS_H
#define PIXLOG_TRACE_MACROS_H

#include "decode/trace/rules.h"

/* The tables and views that `sql` uses must be in `db`.  Free the result with sqlite3_free(). */
char *macros_expand(sqlite3 *db, const rule_list *rules, struct traits traits, struct text sql,
                    error_report *error);

#endif
