/* instr/format/table_fields.h on the decoder's text, and the places that fields name. */
#ifndef PIXLOG_INPUT_FIELDS_H
#define PIXLOG_INPUT_FIELDS_H

#include "decode/base/text.h"

bool fields_next(struct text *rest, struct text *key, struct text *value);
struct text fields_get(struct text fields, const char *key);
bool fields_equal(struct text a, struct text b);

struct location {
    struct text file;
    uint64_t line, column; /* 0: unknown */
};

/* Splits "file:line:column", where the file may have colons of its own. */
struct location location_parse(struct text text);

#endif
