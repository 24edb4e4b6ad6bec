/* SQL sees one trace at a time, so what is needed of both is gathered in A's connection. */
#ifndef PIXLOG_DIFF_GATHER_H
#define PIXLOG_DIFF_GATHER_H

#include "decode/base/sql.h"

/* Inserts the rows into `table`, which may name its columns, and frees the statement. */
bool gather_rows(sqlite3_stmt *rows, sqlite3 *db, const char *table, error_report *error);

#endif
