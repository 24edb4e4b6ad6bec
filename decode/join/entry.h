/* What the join needs to know of a record. */
#ifndef PIXLOG_JOIN_ENTRY_H
#define PIXLOG_JOIN_ENTRY_H

#include "decode/input/thread.h"

enum entry_kind { ENTRY_QUERY, ENTRY_KEYED_CANDIDATE, ENTRY_OWNED_CANDIDATE, ENTRY_OFFER };

struct entry {
    /* Threads sort by (major, minor) as SQLite sorts their columns. */
    uint64_t major;
    uint32_t minor : 22, kind : 2, invocation : 8;

    uint32_t id;
    union {
        uint32_t owner_slot; /* of an owned candidate */
        uint32_t place;      /* of a query, among those of its range */
    };
    uint16_t site, subcall;
};

/* Known threads sort after raw identities, and those as signed numbers. */
#define ENTRY_KNOWN (UINT64_C(1) << 52)
#define ENTRY_RAW_BIAS (UINT64_C(1) << 63)
enum { ENTRY_Y_BITS = 20, ENTRY_Y_MASK = (1 << ENTRY_Y_BITS) - 1, ENTRY_RAW_MINOR_BITS = 12 };

static inline struct entry
entry_of(const struct capture *capture, const struct record *record, uint32_t place)
{
    struct thread thread = record_thread(capture, record);
    uint64_t major = ENTRY_KNOWN | (uint64_t)thread.x << ENTRY_Y_BITS | thread.y;
    uint32_t minor = (uint32_t)(thread.z - THREAD_NO_Z);
    unsigned kind = record->kind == QUERIES      ? ENTRY_QUERY
                    : record->resolved           ? ENTRY_OFFER
                    : record_names_owner(record) ? ENTRY_OWNED_CANDIDATE
                                                 : ENTRY_KEYED_CANDIDATE;

    if (thread.packing == PACKING_UNKNOWN) {
        major = (thread.raw ^ ENTRY_RAW_BIAS) >> ENTRY_RAW_MINOR_BITS;
        minor = (uint32_t)thread.raw & ((1U << ENTRY_RAW_MINOR_BITS) - 1);
    }
    return (struct entry){
        .major = major,
        .minor = minor & 0x3FFFFF,
        .kind = kind & 3,
        .invocation = (uint8_t)record_field(record, FIELD_INVOCATION),
        .id = record->id,
        .owner_slot = record->kind == QUERIES ? place : record_field(record, FIELD_OWNER),
        .site = (uint16_t)record_field(record, FIELD_SITE),
        .subcall = (uint16_t)record_field(record, FIELD_SUBCALL),
    };
}

static inline bool
entry_is_known(const struct entry *entry)
{
    return entry->major & ENTRY_KNOWN;
}

static inline bool
entry_same_thread(const struct entry *a, const struct entry *b)
{
    return a->major == b->major && a->minor == b->minor;
}

/* All but the packing. */
static inline struct thread
entry_thread(const struct entry *entry)
{
    return (struct thread){
        .x = (uint32_t)(entry->major >> ENTRY_Y_BITS),
        .y = (uint32_t)entry->major & ENTRY_Y_MASK,
        .z = (int32_t)entry->minor + THREAD_NO_Z,
        .raw = (entry->major << ENTRY_RAW_MINOR_BITS | entry->minor) ^ ENTRY_RAW_BIAS,
    };
}

#endif
