/* Buffered output to a stream or a file.  The first failure sticks, and sink_finish() reports it.
 */
#ifndef PIXLOG_OUTPUT_SINK_H
#define PIXLOG_OUTPUT_SINK_H

#include <stdio.h>
#include <string.h>

#include "decode/base/array.h"
#include "decode/base/output.h"
#include "decode/base/text.h"

/* Zero all but `stream`, or use sink_create().  With neither, it only gathers bytes. */
struct sink {
    FILE *stream;
    struct output output;
    ARRAY(char) bytes;
    bool coloured, failed;
    error_report error;
};

/* Coloured if it is a terminal, and NO_COLOR is not set. */
struct sink sink_of_stdout(void);

/* Writes a file that is none of `inputs`, and which appears when the sink finishes. */
bool sink_create(struct sink *sink, const char *path, bool replace, struct pixlog_paths inputs,
                 error_report *error);

/* The same, but "-" is standard output.  Then `stream` is set too. */
bool sink_create_or_stdout(struct sink *sink, const char *path, bool replace,
                           enum output_content content, struct pixlog_paths inputs,
                           error_report *error);

/* Flushes and frees.  Unless `ok`, a file is discarded and `error` is left alone. */
bool sink_finish(struct sink *sink, bool ok, error_report *error);

/* False, with the cause, once something has failed. */
bool sink_is_well(const struct sink *sink, error_report *error);

void sink_flush(struct sink *sink);
bool sink_make_room(struct sink *sink, size_t size);

/* Room for `size` bytes, or NULL; add those that were used to bytes.count. */
static inline char *
sink_reserve(struct sink *sink, size_t size)
{
    if (sink->bytes.capacity - sink->bytes.count <= size && !sink_make_room(sink, size))
        return NULL;
    return sink->bytes.items + sink->bytes.count;
}

static inline void
sink_write(struct sink *sink, const void *bytes, size_t size)
{
    char *room = sink_reserve(sink, size);

    if (room && size) {
        memcpy(room, bytes, size);
        sink->bytes.count += size;
    }
}

static inline void
sink_string(struct sink *sink, const char *string)
{
    sink_write(sink, string, strlen(string));
}

void sink_repeat(struct sink *sink, char c, size_t count);

/* Writes text so that a terminal shows it and does not act on it: control characters and bytes
 * that are not UTF-8 become "\xNN".  Returns its width. */
size_t sink_printable(struct sink *sink, struct text text);

enum style { STYLE_HEADING = 1, STYLE_ERROR = 31, STYLE_GOOD = 32, STYLE_WARNING = 35 };

void sink_styled(struct sink *sink, enum style style, const char *string);

/* printf() one printable line.  `format` may start and end with newlines. */
void sink_format(struct sink *sink, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
