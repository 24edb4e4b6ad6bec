#ifndef PIXLOG_CAPTURE_COPY_H
#define PIXLOG_CAPTURE_COPY_H

#include <stdlib.h>
#include <string.h>

/* strdup(), which C11 lacks. */
static inline char *
copy_string(const char *string)
{
    size_t size = strlen(string) + 1;
    char *copy = (char *)malloc(size);

    return copy ? (char *)memcpy(copy, string, size) : NULL;
}

#endif
