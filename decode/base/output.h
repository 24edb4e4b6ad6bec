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

/* The same for many outputs, which must also differ from each other, in linear time. */
bool outputs_are_distinct(struct pixlog_paths outputs, struct pixlog_paths inputs,
                          error_report *error);

/* Whether `path` is "-", which names standard output. */
bool output_is_stdout(const char *path);

/* Refuses "-". */
bool output_open(struct output *output, const char *path, bool replace, error_report *error);

enum output_content { OUTPUT_TEXT, OUTPUT_BINARY };

/* For a writer that only appends.  Standard output cannot take back what it was given, and a
 * terminal is given no binary. */
bool output_open_or_stdout(struct output *output, const char *path, bool replace,
                           enum output_content content, error_report *error);

bool output_append(struct output *output, const void *bytes, size_t size, error_report *error);
bool output_publish(struct output *output, error_report *error);

/* Discards the file unless it was published. */
void output_close(struct output *output);

#endif
