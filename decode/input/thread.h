/* The thread that wrote a record. */
#ifndef PIXLOG_INPUT_THREAD_H
#define PIXLOG_INPUT_THREAD_H

#include "decode/input/record_reader.h"

enum { THREAD_NO_Z = -1, THREAD_MAX_Z = 0xFFFF };

struct thread {
    enum packing packing; /* unknown too if the identity is invalid or was cut */
    uint32_t x, y;
    int32_t z;
    uint64_t raw;
};

static inline struct thread
record_thread(const struct capture *capture, const struct record *record)
{
    const struct stage *stage =
        capture_stage(capture, record->segment->log, record_field(record, FIELD_SITE));
    uint32_t low = record_tail(record, TAIL_IDENTITY_LOW);
    uint32_t high = record_tail(record, TAIL_IDENTITY_HIGH);
    bool whole = !record_field(record, FIELD_IDENTITY_INVALID) &&
                 !record_field(record, FIELD_IDENTITY_OVERFLOWED);
    enum packing packing = stage && whole ? stage->packing : PACKING_UNKNOWN;

    if (packing == PACKING_DISPATCH)
        return (struct thread){packing, low, high & ((1U << IDENTITY_Y_BITS) - 1),
                               (int32_t)(high >> IDENTITY_Y_BITS), 0};
    if (packing == PACKING_DOMAIN)
        return (struct thread){packing, low, high & 0xFFFF, (int32_t)(high >> 16), 0};
    /* A pixel's high word is its sample index plus one, or 0 if that was not recorded. */
    if (packing == PACKING_PIXEL && high <= THREAD_MAX_Z)
        return (struct thread){packing, low & 0xFFFF, low >> 16, (int32_t)high - 1, 0};
    return (struct thread){PACKING_UNKNOWN, 0, 0, THREAD_NO_Z, (uint64_t)high << 32 | low};
}

#endif
