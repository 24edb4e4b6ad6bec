/* Opening SQLite files.  These return SQLite's result codes. */
#ifndef PIXLOG_STORE_DATABASE_H
#define PIXLOG_STORE_DATABASE_H

#include <sqlite3.h>
#include <stdint.h>

/* Takes `path` as a file's name even if it looks like a URI or ":memory:". */
int database_open(const char *path, int flags, sqlite3 **db);

/* The first value of a query, whose one parameter, if it has one, is `argument`. */
int database_integer(sqlite3 *db, const char *sql, const char *argument, int64_t *value);

/* Removes the journals that an earlier database of this name left; SQLite would play them into
 * the new one. */
void database_forget_journals(const char *path);

#endif
