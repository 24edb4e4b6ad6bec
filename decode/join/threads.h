/* Brings each thread's records together, in bounded memory.
 *
 * A sample of the logs divides the threads into ranges.  One pass writes a short entry for each
 * record to a scratch file, grouped by range; each range can then be loaded and sorted by itself.
 */
#ifndef PIXLOG_JOIN_THREADS_H
#define PIXLOG_JOIN_THREADS_H

#include "decode/base/parallel.h"
#include "decode/base/sort.h"
#include "decode/input/thread.h"

enum entry_kind { ENTRY_QUERY, ENTRY_KEYED_CANDIDATE, ENTRY_OWNED_CANDIDATE, ENTRY_OFFER };

struct entry {
    /* Threads sort by (major, minor) as SQLite sorts their columns. */
    uint64_t major;
    unsigned minor : 22, kind : 2, invocation : 8;

    uint32_t id;
    union {
        uint32_t owner_slot; /* of an owned candidate */
        uint32_t outcome;    /* of a query */
    };
    uint16_t site, subcall;
};

/* Known threads sort after raw identities, and those as signed numbers. */
#define ENTRY_KNOWN (UINT64_C(1) << 52)
#define ENTRY_RAW_BIAS (UINT64_C(1) << 63)
enum { ENTRY_Y_BITS = 20, ENTRY_RAW_MINOR_BITS = 12 };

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
        .y = (uint32_t)entry->major & ((1U << ENTRY_Y_BITS) - 1),
        .z = (int32_t)entry->minor + THREAD_NO_Z,
        .raw = (entry->major << ENTRY_RAW_MINOR_BITS | entry->minor) ^ ENTRY_RAW_BIAS,
    };
}

struct threads;

/* Also counts each segment's malformed records, and joins a pipeline's.  The scratch file goes
 * beside `path`. */
struct threads *threads_partition(struct capture *capture, const char *path,
                                  struct parallel_plan plan, error_report *error);
void threads_free(struct threads *threads);

size_t threads_range_count(const struct threads *threads);

struct thread_range {
    /* By thread; within one, its queries and then its candidates, each in log order. */
    ARRAY(struct entry) entries;

    /* Places in `entries`: those of the queries by ID, and then those of the candidates. */
    ARRAY(uint32_t) in_log_order;

    ARRAY(struct entry) unsorted;
    ARRAY(struct sort_item) order;
};

/* Any thread may call this.  `range` starts zeroed and can be used again. */
bool threads_load(const struct threads *threads, size_t index, struct thread_range *range,
                  error_report *error);
void thread_range_release(struct thread_range *range);

#endif
