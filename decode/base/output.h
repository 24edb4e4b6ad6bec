/* A file that appears whole or not at all, and replaces another only on request. */
#ifndef PIXLOG_BASE_OUTPUT_H
#define PIXLOG_BASE_OUTPUT_H

#include "decode/base/os.h"

struct output {
    struct os_file *file;
    uint64_t size; /* appended so far */
    bool replace;
};

/* Fails if `path` is one of `inputs`, under any name. */
bool output_spares(const char *path, struct pixlog_paths inputs, error_report *error);

bool output_open(struct output *output, const char *path, bool replace, error_report *error);
bool output_append(struct output *output, const void *bytes, size_t size, error_report *error);
bool output_publish(struct output *output, error_report *error);

/* Discards the file unless it was published. */
void output_close(struct output *output);

#endif
