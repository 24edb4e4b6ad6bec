/* The SQL in this folder, which the build turns into strings. */
#ifndef PIXLOG_SCHEMA_H
#define PIXLOG_SCHEMA_H

#include <string.h>

enum {
    SCHEMA_APPLICATION_ID = 0x50584C47, /* "PXLG" */
    SCHEMA_VERSION = 2,
};

struct schema_file {
    const char *name; /* such as "checks/self_hit" */
    const char *text;
};

/* Views come after those that they use.  Ends with a NULL name. */
extern const struct schema_file schema_files[];

/* NULL if there is no such file. */
static inline const char *
schema_text(const char *name)
{
    const struct schema_file *file = schema_files;

    while (file->name && strcmp(file->name, name) != 0)
        file++;
    return file->text;
}

#endif
