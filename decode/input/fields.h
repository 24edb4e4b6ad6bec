/* The key=value fields of a side table's line. */
#ifndef PIXLOG_INPUT_FIELDS_H
#define PIXLOG_INPUT_FIELDS_H

#include "decode/base/text.h"

/* Cuts the next field off `rest`.  A word without "=" is a key with no value. */
bool fields_next(struct text *rest, struct text *key, struct text *value);

/* No text if the key is missing, or its value is empty or "unknown". */
struct text fields_get(struct text fields, const char *key);

bool fields_equal(struct text a, struct text b);

struct location {
    struct text file;
    uint64_t line, column; /* 0: unknown */
};

/* Splits "file:line:column", where the file may have colons of its own. */
struct location location_parse(struct text text);

#endif
