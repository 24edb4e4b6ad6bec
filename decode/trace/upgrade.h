/* Shows a trace of an older schema as one of today's, without writing to it. */
#ifndef PIXLOG_TRACE_UPGRADE_H
#define PIXLOG_TRACE_UPGRADE_H

#include "decode/base/sql.h"

/* Runs schema/migrations/VERSION.sql, with the functions that it needs. */
bool trace_upgrade(sqlite3 *db, int version, error_report *error);

#endif
