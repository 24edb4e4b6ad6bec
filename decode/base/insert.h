/* Fills a small table through SQL.  The first failure sticks, so callers check once, at the end. */
#ifndef PIXLOG_BASE_INSERT_H
#define PIXLOG_BASE_INSERT_H

#include <sqlite3.h>

#include "decode/base/text.h"

struct insert {
    sqlite3 *db;
    sqlite3_stmt *statement;
    int column, columns, result;
};

/* Rows go to `table` from now on.  One that repeats a primary key is ignored. */
void insert_into(struct insert *insert, const char *table);

/* Each gives the next column its value; the last column's adds the row. */
void insert_integer(struct insert *insert, int64_t value);
void insert_integer_if(struct insert *insert, bool known, int64_t value);
void insert_real_if(struct insert *insert, bool known, double value);
void insert_string(struct insert *insert, const char *string);
void insert_value(struct insert *insert, const sqlite3_value *value);

/* One of the program's own, or NULL. */
void insert_word(struct insert *insert, const char *word);

/* The bytes must stay until the row has been added. */
void insert_blob(struct insert *insert, const void *bytes, size_t size);

/* Bytes that are not UTF-8, and NUL, become "\xNN": other programs refuse such text. */
void insert_text(struct insert *insert, struct text text);

/* Returns SQLite's result code. */
int insert_finish(struct insert *insert);

#endif
