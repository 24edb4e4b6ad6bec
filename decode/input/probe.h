/* Tells what a file holds from its first bytes. */
#ifndef PIXLOG_INPUT_PROBE_H
#define PIXLOG_INPUT_PROBE_H

#include "decode/input/capture.h"

enum content {
    CONTENT_QUERIES = QUERIES,
    CONTENT_CANDIDATES = CANDIDATES,
    CONTENT_ZEROS, /* a buffer of any kind that nothing wrote to */
    CONTENT_STEPS,
    CONTENT_INVOCATIONS,
    CONTENT_DUMP,
};

/* Fails, saying what the file is instead, if it is none of these. */
bool probe_file(const struct os_file *file, enum content *content, error_report *error);

/* Fails unless the buffer starts with records of this kind and a known version, or with zeros. */
bool probe_buffer(const struct buffer *buffer, enum record_kind kind, error_report *error);

#endif
