/* Reads the key=value fields of a side table's line. */
#ifndef PIXLOG_FORMAT_TABLE_FIELDS_H
#define PIXLOG_FORMAT_TABLE_FIELDS_H

#include <stdbool.h>
#include <stddef.h>

struct table_text {
    const char *start; /* NULL: no text at all */
    size_t length;
};

/* Ignores the case of ASCII letters, as keys and the kinds of line do. */
bool table_text_is(struct table_text text, const char *word);

/* Cuts the next field off `rest`.  A word without "=" is a key with no value. */
bool table_next_field(struct table_text *rest, struct table_text *key, struct table_text *value);

/* No text if the key is missing, or its value is empty or "unknown". */
struct table_text table_field(struct table_text fields, const char *key);

bool table_fields_equal(struct table_text a, struct table_text b);

#endif
