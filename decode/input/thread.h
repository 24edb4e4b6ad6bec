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

static inline struct thread
record_thread(const struct capture *capture, const struct record *record)
{
    const struct stage *stage =
        capture_stage(capture, record->segment->log, record_field(record, FIELD_SITE));
    uint64_t identity = (uint64_t)record_field(record, FIELD_IDENTITY_HIGH) << 32 |
                        record_field(record, FIELD_IDENTITY_LOW);

    if (!stage || record_field(record, FIELD_IDENTITY_INVALID) ||
        record_field(record, FIELD_IDENTITY_OVERFLOWED))
        return unpack_thread(identity, PACKING_UNKNOWN);
    /* The commonest gets shifts that are constants. */
    return stage->packing == PACKING_DISPATCH ? unpack_thread(identity, PACKING_DISPATCH)
                                              : unpack_thread(identity, stage->packing);
}

#endif
