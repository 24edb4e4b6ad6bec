/* The file of `decode --names`, as a spreadsheet saves it. */
#ifndef PIXLOG_SRC_NAMES_H
#define PIXLOG_SRC_NAMES_H

#include "decode/base/array.h"
#include "decode/base/error.h"
#include "decode/base/text.h"

enum { NAMES_MAX_BYTES = 256 << 20 };

typedef ARRAY(struct pixlog_name) name_list;

/* Release the list even after a failure. */
bool names_parse(name_list *names, struct text text, const char *path, error_report *error);
bool names_read(name_list *names, const char *path, error_report *error);
void names_release(name_list *names);

#endif
