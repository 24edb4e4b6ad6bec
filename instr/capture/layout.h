/* The GPU buffers that instrumented shaders write.  With detail, each buffer of records has
 * several arrays, all of `capacity` slots:
 *
 *   queries      records   the user's values   the records' detail
 *   candidates   records   their detail
 */
#ifndef PIXLOG_CAPTURE_LAYOUT_H
#define PIXLOG_CAPTURE_LAYOUT_H

#include "instr/format/logs.h"

/* All but the last are the options that the shaders were instrumented with. */
struct layout {
    uint32_t capacity; /* 0 without the ray query pass */
    bool candidates;
    uint32_t step_bytes; /* 0 without the debug pass */
    uint32_t space;
    bool declines_detail;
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
    bool is_reset; /* old records can stay: only those that the counters cover are saved */
};

/* Where one kind of log lies.  Offsets are in bytes. */
struct log_plan {
    bool present;
    unsigned counters, records; /* the buffers */
    uint32_t wanted_at, stored_at;
    uint32_t first_wanted; /* what that counter starts from */
    uint64_t records_at, detail_at;
};

bool layout_is_valid(const struct layout *layout);

/* Whether there is room for detail and the user's values. */
bool layout_offers_detail(const struct layout *layout);

struct buffer_plan layout_buffer(const struct layout *layout, unsigned buffer);
struct log_plan layout_log(const struct layout *layout, unsigned kind);

/* Fills `bytes` with all that a buffer which `is_reset` must hold when a capture begins. */
void layout_reset_buffer(const struct layout *layout, unsigned buffer, uint8_t *bytes);

/* How many of the buffers before `end` the layout has. */
unsigned layout_count_buffers(const struct layout *layout, unsigned end);

#endif
