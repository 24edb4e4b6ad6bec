/* The * and ? in paths, for shells that leave them to the program. */
#ifndef PIXLOG_SRC_WILDCARDS_H
#define PIXLOG_SRC_WILDCARDS_H

#include "decode/base/array.h"
#include "decode/base/error.h"

typedef ARRAY(char *) path_list;

bool has_wildcard(const char *path);

/* Of one part of a path. */
bool wildcard_matches(const char *pattern, const char *name);

/* Adds the paths that match, each folder's in the order of strcmp(), and fails if none does.  Free
 * each of them. */
bool wildcards_expand(const char *pattern, path_list *paths, error_report *error);

#endif
