/* Every call that capturing makes to the operating system.  Paths are UTF-8. */
#ifndef PIXLOG_CAPTURE_FILE_H
#define PIXLOG_CAPTURE_FILE_H

#include <stdbool.h>
#include <stddef.h>

#include "instr/capture/outcome.h"

enum { FILE_PATH_BYTES = 4096 };

/* NULL if it cannot be made, or exists already. */
void *file_create(const char *path);

/* Less than 4 GiB at a time, as every buffer is. */
bool file_append(void *file, const void *bytes, size_t size);
bool file_close(void *file);

void file_remove(const char *path);
enum failure file_rename(const char *from, const char *to, bool replace);

#endif
