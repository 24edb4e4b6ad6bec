/* What one launch of a ray tracing pipeline may not exceed. */
#ifndef PIXLOG_CAPTURE_LAUNCH_LIMITS_H
#define PIXLOG_CAPTURE_LAUNCH_LIMITS_H

#include <stdbool.h>
#include <stdint.h>

#include "instr/format/dump.h"

/* Zeros for any other launch, and for several. */
struct launch_limits {
    bool are_given;
    uint32_t words[LIMIT_WORDS];
};

/* Any of the three may be LIMIT_UNKNOWN. */
static inline struct launch_limits
launch_limits_of(uint32_t recursion, uint32_t miss_records, uint32_t hit_group_records)
{
    struct launch_limits limits;

    limits.are_given = true;
    limits.words[LIMIT_RECURSION] = recursion;
    limits.words[LIMIT_MISS_RECORDS] = miss_records;
    limits.words[LIMIT_HIT_GROUP_RECORDS] = hit_group_records;
    return limits;
}

static inline uint32_t
shader_table_records(uint64_t size, uint64_t stride)
{
    if (!size)
        return 0;
    return stride && (size - 1) / stride < LIMIT_UNKNOWN ? (uint32_t)((size - 1) / stride + 1)
                                                         : LIMIT_UNKNOWN;
}

#endif
