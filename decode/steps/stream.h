/* A step buffer: checked as a whole against its table, and only then replayed. */
#ifndef PIXLOG_STEPS_STREAM_H
#define PIXLOG_STEPS_STREAM_H

#include "decode/base/os.h"
#include "decode/steps/step_table.h"

enum { STREAM_MAX_STEPS = 1 << 26 };

struct step_record {
    uint32_t invocation, offset;
};

struct step_stream {
    const struct os_file *file;
    uint64_t offset, size;

    /* Set by stream_load() */
    const struct step_table *table; /* NULL if there is nothing to replay */
    uint64_t bytes_needed;          /* a buffer size that would have been enough; 0 if unknown */
    bool overflowed, unreadable;
    uint32_t invocations;
    uint8_t *bytes;
    ARRAY(struct step_record) records; /* by invocation, then in order */
};

/* Fails, and sets `unreadable`, if any value could come out wrong. */
bool stream_load(struct step_stream *stream, const step_tables *tables,
                 const struct observer *observer, error_report *error);

struct step {
    uint32_t invocation, instruction;
    bool has_register, has_value;
    uint64_t reg, bits;
    char type;
};

/* False if memory runs out. */
bool stream_replay(const struct step_stream *stream,
                   void (*visit)(void *user, const struct step *step), void *user);

void stream_release(struct step_stream *stream);

#endif
