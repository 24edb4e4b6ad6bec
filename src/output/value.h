/* One value of a result row. */
#ifndef PIXLOG_OUTPUT_VALUE_H
#define PIXLOG_OUTPUT_VALUE_H

#include <sqlite3.h>

#include "decode/include/pixlog_analysis.h"
#include "src/output/sink.h"

struct value {
    int type;      /* SQLITE_INTEGER, ... */
    bool is_float; /* a recorded one, if it is SQLITE_FLOAT */
    union {
        int64_t integer;
        double real;
        struct text text; /* or a blob */
    };
};

/* Text is valid until the statement steps. */
static inline void
value_copy(struct value *value, sqlite3_value *source, bool is_float)
{
    value->type = sqlite3_value_type(source);
    if (value->type == SQLITE_INTEGER) {
        value->integer = sqlite3_value_int64(source);
    } else if (value->type == SQLITE_FLOAT) {
        value->real = sqlite3_value_double(source);
        value->is_float = is_float;
    } else if (value->type != SQLITE_NULL) {
        const char *start = sqlite3_value_blob(source);

        value->text = (struct text){start ? start : "", (size_t)sqlite3_value_bytes(source)};
    }
}

static inline void
value_take(struct value *value, sqlite3_stmt *statement, int column, bool is_float)
{
    value_copy(value, sqlite3_column_value(statement, column), is_float);
}

/* Likewise, where there are too few rows to be worth asking about each column first. */
static inline void
value_read(struct value *value, sqlite3_stmt *statement, int column)
{
    value_take(value, statement, column,
               sqlite3_column_type(statement, column) == SQLITE_FLOAT &&
                   pixlog_column_is_float(statement, column));
}

/* A finite one, as number.h does. */
size_t value_write_real(char *text, const struct value *value);

/* Writes a number or a blob (in hexadecimal), with `infinity` for that value's size. */
void value_write_plain(struct sink *sink, const struct value *value, const char *infinity);

#endif
