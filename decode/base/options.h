/* The option structs of the public headers, which start with their size. */
#ifndef PIXLOG_BASE_OPTIONS_H
#define PIXLOG_BASE_OPTIONS_H

#include <string.h>

#include "decode/base/array.h"
#include "decode/base/error.h"

/* A caller built against another header has a shorter or longer struct.  `given` may be NULL. */
static inline bool
options_copy(void *options, size_t size, const void *given, error_report *error)
{
    size_t given_size = given ? *(const size_t *)given : 0;

    memset(options, 0, size);
    if (given)
        memcpy(options, given, min_size(given_size, size));
    for (size_t i = size; i < given_size; i++) {
        if (((const char *)given)[i])
            return fail(error, UNSUPPORTED, "an option is newer than this library");
    }
    return true;
}

#endif
