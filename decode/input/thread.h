/* The thread that wrote a record. */
#ifndef PIXLOG_INPUT_THREAD_H
#define PIXLOG_INPUT_THREAD_H

#include "decode/input/record_reader.h"

enum { THREAD_NO_Z = -1 };

struct thread {
    enum packing packing; /* unknown too if the identity is invalid or was cut */
    uint32_t x, y;
    int32_t z;
    uint64_t raw;
};

static inline int64_t
unpack_axis(uint64_t identity, struct packed_axis axis)
{
    return (int64_t)(identity >> axis.shift & ((UINT64_C(1) << axis.width) - 1)) - axis.bias;
}

static inline struct thread
unpack_thread(uint64_t identity, enum packing packing)
{
    const struct packed_axis *axes = packed_axes[packing];

    if (packing == PACKING_UNKNOWN || identity >> axes[2].shift >> axes[2].width)
        return (struct thread){PACKING_UNKNOWN, 0, 0, THREAD_NO_Z, identity};
    return (struct thread){packing, (uint32_t)unpack_axis(identity, axes[0]),
                           (uint32_t)unpack_axis(identity, axes[1]),
                           (int32_t)unpack_axis(identity, axes[2]), 0};
}

/* The commonest packing gets shifts that are constants. */
static inline struct thread
identity_thread(uint64_t identity, enum packing packing)
{
    return packing == PACKING_DISPATCH ? unpack_thread(identity, PACKING_DISPATCH)
                                       : unpack_thread(identity, packing);
}

static inline uint64_t
record_identity(const struct record *record)
{
    return (uint64_t)record_field(record, FIELD_IDENTITY_HIGH) << 32 |
           record_field(record, FIELD_IDENTITY_LOW);
}

static inline enum packing
record_packing(const struct capture *capture, const struct record *record)
{
    const struct stage *stage =
        capture_stage(capture, record->segment->log, record_field(record, FIELD_SITE));

    return !stage || record_field(record, FIELD_IDENTITY_INVALID) ||
                   record_field(record, FIELD_IDENTITY_OVERFLOWED)
               ? PACKING_UNKNOWN
               : stage->packing;
}

static inline struct thread
record_thread(const struct capture *capture, const struct record *record)
{
    return identity_thread(record_identity(record), record_packing(capture, record));
}

#endif
