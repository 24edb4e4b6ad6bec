/* Makes a trace's tables and views from the SQL of schema/. */
#ifndef PIXLOG_TRACE_VIEWS_H
#define PIXLOG_TRACE_VIEWS_H

#include "decode/trace/rules.h"

/* SQL on sqlite_schema.  Ours are the views that start with a comment. */
#define VIEW_COMMENT "char(10) || '  -- '"
#define USERS_OWN_OBJECT "(type = 'table' OR type = 'view' AND NOT instr(sql, " VIEW_COMMENT "))"

/* The build makes it from all the files that decide what the views say. */
extern const uint32_t view_sources_checksum;

/* Once schema/tables.sql has run: all but those that hold the rules, and then those. */
bool schema_create_plain_views(sqlite3 *db, struct traits traits, error_report *error);
bool schema_create_rule_views(sqlite3 *db, const rule_list *rules, struct traits traits,
                              error_report *error);

/* Whether a table or view of the user's own has this name. */
bool schema_is_users(sqlite3 *db, struct text name, bool *is_users, error_report *error);

/* Runs a file of schema/, such as "migrations/1". */
bool schema_run(sqlite3 *db, const char *name, error_report *error);

/* Likewise, without what needs a feature that the trace lacks. */
bool schema_run_for(sqlite3 *db, struct traits traits, const char *name, error_report *error);

/* Puts this program's views, and so its rules, in front of stored ones, if any differ.  With
 * `yields_to_user`, none hides a table or view that the user has added to the trace.  Reads
 * `traits`. */
bool schema_overlay(sqlite3 *db, bool yields_to_user, struct traits *traits, error_report *error);

#endif
