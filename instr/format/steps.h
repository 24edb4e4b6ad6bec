/* The debug pass's buffer, which is that of DXC's pass; doc/formats.md is the specification.
 *
 * Records start in the first quarter and may run on into the second, whose last word counts their
 * bytes.  DXC's pass gives the second half to the threads that were not selected; ours puts two
 * words there that say which shader wrote.
 */
#ifndef PIXLOG_FORMAT_STEPS_H
#define PIXLOG_FORMAT_STEPS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    STEP_REGISTER = 0, /* u0 */
    STEP_BUFFER_MIN_BYTES = 256,

    STEP_START_BYTES = 8,   /* 0, ID */
    STEP_HEADER_BYTES = 12, /* tag and count of values, ID, first instruction */
    STEP_BLOCK_TAG = 0xF900,
    STEP_COUNT_SHIFT = 16,
};

enum step_mode {
    STEP_ASSIGN = 'a',
    STEP_STORE = 's',
    STEP_STORE_DYNAMIC = 'd',
    STEP_VOID = 'v',
    STEP_RETURN = 'r',
};

enum step_type { STEP_FLOAT = 'f', STEP_DOUBLE = 'd', STEP_INT_32 = '3', STEP_INT_64 = '6' };

static inline uint32_t
step_value_bytes(char type)
{
    return type == STEP_DOUBLE || type == STEP_INT_64 ? 8 : 4;
}

static inline bool
step_size_is_valid(uint32_t size)
{
    return size >= STEP_BUFFER_MIN_BYTES && !(size & (size - 1));
}

/* The smallest buffer that holds so many bytes of records. */
static inline uint64_t
step_size_for(uint64_t record_bytes)
{
    uint64_t size = STEP_BUFFER_MIN_BYTES;

    while (size / 4 <= record_bytes)
        size *= 2;
    return size;
}

static inline uint32_t
step_counter_offset(uint32_t size)
{
    return size / 2 - 4;
}

/* The greatest shader ID that wrote, then the greatest complement of one. */
static inline uint32_t
step_signature_offset(uint32_t size)
{
    return size / 2;
}

#define STEP_TABLE_BEGIN "PIXLOG_STEPS_V1"
#define STEP_TABLE_END "END_" STEP_TABLE_BEGIN
#define STEP_TABLE_CERTAIN                                                                         \
    "! " /* before an instruction's text; schema/views/steps.sql reads it                          \
          */
#define STEP_TABLE_COUNTER "InterestingCounterOffset:"

#endif
