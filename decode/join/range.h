/* The records of a range of threads, sorted by thread. */
#ifndef PIXLOG_JOIN_RANGE_H
#define PIXLOG_JOIN_RANGE_H

#include "decode/base/sort.h"
#include "decode/join/threads.h"

struct thread_range {
    /* By thread; within one, its queries and then its candidates, each in log order. */
    struct entry *entries;
    size_t count, query_count;

    /* By a query's `place` */
    struct listed_query *queries;
    uint8_t *records; /* without detail */

    struct entry *unsorted;
    void *memory; /* of those four, in one piece so that it can have large pages */
    size_t memory_size;
    ARRAY(uint32_t) cells;
    ARRAY(struct sort_item) order;
};

/* Any thread may call this.  `range` starts zeroed and can be used again. */
bool range_load(struct thread_range *range, const struct capture *capture,
                const struct threads *threads, size_t index, error_report *error);
void range_release(struct thread_range *range);

static inline struct record
range_record(const struct thread_range *range, const struct entry *query)
{
    return (struct record){.bytes = range->records + (size_t)query->place * QUERY_BYTES,
                           .kind = QUERIES};
}

/* Those of one thread. */
struct thread_entries {
    const struct entry *items;
    size_t count, query_count;
};

/* `thread` starts zeroed.  False after the last. */
static inline bool
range_next_thread(const struct thread_range *range, struct thread_entries *thread)
{
    const struct entry *first = thread->items ? thread->items + thread->count : range->entries;
    const struct entry *end = range->entries + range->count, *entry = first;

    *thread = (struct thread_entries){first, 0, 0};
    for (; entry < end && entry_same_thread(entry, first); entry++)
        thread->query_count += entry->kind == ENTRY_QUERY;
    thread->count = (size_t)(entry - first);
    return thread->count;
}

#endif
