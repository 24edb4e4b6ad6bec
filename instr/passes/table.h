/* Text for side tables. */
#ifndef PIXLOG_PASSES_TABLE_H
#define PIXLOG_PASSES_TABLE_H

#include "instr/util/context.h"

/* A name as one word with no quotes.  DXC's mark on a mangled name, byte 1, is left out. */
static inline const char *
table_word(struct context *cx, const char *name)
{
    char *word = cx_format(cx, "%s", *name ? name + (*name == '\1') : "unknown");

    for (char *c = word; *c; c++) {
        if (*c == '"' || (*c > 0 && *c <= ' '))
            *c = '_';
    }
    return word;
}

#endif
