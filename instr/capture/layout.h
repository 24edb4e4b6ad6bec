/* The GPU buffers that instrumented shaders write. */
#ifndef PIXLOG_CAPTURE_LAYOUT_H
#define PIXLOG_CAPTURE_LAYOUT_H

#include "instr/format/logs.h"

/* The options that the shaders were instrumented with. */
struct layout {
    uint32_t capacity; /* 0 without the ray query pass */
    bool candidates;
    uint32_t step_bytes; /* 0 without the debug pass */
    uint32_t space;
};

/* Buffers are numbered in the order that shaders bind them: the counters and the records of each
 * kind, and then the steps. */
enum { STEP_BUFFER = 2 * RECORD_KINDS, BUFFER_COUNT };

static inline unsigned
counter_buffer(unsigned kind)
{
    return 2 * kind;
}

static inline unsigned
record_buffer(unsigned kind)
{
    return 2 * kind + 1;
}

struct buffer_plan {
    uint64_t size; /* 0: the layout does without it */
    uint32_t shader_register;
    bool starts_zeroed; /* old records can stay: only those that the counters cover are saved */
};

bool layout_is_valid(const struct layout *layout);
struct buffer_plan layout_buffer(const struct layout *layout, unsigned buffer);

/* How many of the buffers before `end` the layout has. */
unsigned layout_count_buffers(const struct layout *layout, unsigned end);

#endif
