#include "decode/join/range.h"

#include <stdlib.h>

enum {
    WORTH_SKIPPING = 48, /* records, rather than reading through them */
    MOST_CELLS = 4,      /* for each entry, of a grid that is worth counting in */
    AXES = 3,
};

/* How many of the queries, from the first on, one read of this segment should fetch. */
static size_t
count_neighbours(const struct listed_query *queries, size_t count, const struct segment *segment)
{
    size_t limit = min_size(segment->end[QUERIES], queries->id + (size_t)READER_BLOCK_RECORDS - 1);
    size_t taken = 1;

    while (taken < count && queries[taken].id <= limit &&
           queries[taken].id - queries[taken - 1].id <= WORTH_SKIPPING)
        taken++;
    return taken;
}

/* Neighbours on the screen are mostly neighbours in the log, so few reads are needed. */
static bool
read_queries(struct thread_range *range, const struct capture *capture, error_report *error)
{
    const struct listed_query *queries = range->queries;

    for (size_t place = 0; place < range->query_count;) {
        uint32_t first_id = queries[place].id;
        const struct segment *segment =
            &capture->segments.items[capture_segment_index(capture, QUERIES, first_id)];
        size_t end = place + count_neighbours(queries + place, range->query_count - place, segment);
        uint8_t *fetched = range->records + place * QUERY_BYTES, *kept = fetched;

        if (!records_fetch(segment->log, QUERIES, first_id, queries[end - 1].id - first_id + 1,
                           fetched, error))
            return false;
        for (; place < end; place++, kept += QUERY_BYTES) {
            size_t offset = (size_t)(queries[place].id - first_id) * QUERY_BYTES;
            const struct record query = {.bytes = fetched + offset,
                                         .kind = QUERIES,
                                         .id = queries[place].id,
                                         .segment = segment};

            range->unsorted[place] = entry_of(capture, &query, (uint32_t)place);
            if (query.bytes != kept)
                memcpy(kept, query.bytes, QUERY_BYTES);
        }
    }
    return true;
}

/* The box that holds the range's threads. */
struct grid {
    uint64_t least[AXES], size[AXES];
};

static inline uint64_t
along(const struct entry *entry, size_t axis)
{
    return axis == 0   ? entry->major >> ENTRY_Y_BITS
           : axis == 1 ? entry->major & ENTRY_Y_MASK
                       : entry->minor;
}

static struct grid
find_grid(const struct entry *entries, size_t count)
{
    struct grid grid = {.least = {UINT64_MAX, UINT64_MAX, UINT64_MAX}};
    uint64_t greatest[AXES] = {0};

    for (const struct entry *entry = entries; entry < entries + count; entry++) {
        UNROLLED
        for (size_t axis = 0; axis < AXES; axis++) {
            uint64_t at = along(entry, axis);

            grid.least[axis] = at < grid.least[axis] ? at : grid.least[axis];
            greatest[axis] = at > greatest[axis] ? at : greatest[axis];
        }
    }
    for (size_t axis = 0; axis < AXES; axis++)
        grid.size[axis] = greatest[axis] - grid.least[axis] + 1;
    return grid;
}

static inline size_t
cell_of(const struct entry *entry, struct grid grid)
{
    uint64_t cell = 0;

    UNROLLED
    for (size_t axis = 0; axis < AXES; axis++)
        cell = cell * grid.size[axis] + along(entry, axis) - grid.least[axis];
    return (size_t)cell;
}

static bool
sort_by_counting(struct thread_range *range, struct grid grid)
{
    size_t count = range->count;
    size_t cells = (size_t)(grid.size[0] * grid.size[1] * grid.size[2]);
    const struct entry *unsorted = range->unsorted;

    if (!array_reserve(&range->cells, cells + 1))
        return false;

    uint32_t *next = memset(range->cells.items, 0, (cells + 1) * sizeof *next);

    for (size_t i = 0; i < count; i++)
        next[cell_of(&unsorted[i], grid) + 1]++;
    for (size_t cell = 1; cell < cells; cell++)
        next[cell] += next[cell - 1];
    for (size_t i = 0; i < count; i++)
        range->entries[next[cell_of(&unsorted[i], grid)]++] = unsorted[i];
    return true;
}

static bool
sort_by_keys(struct thread_range *range)
{
    size_t count = range->count;
    const struct entry *unsorted = range->unsorted;

    if (!array_reserve(&range->order, 2 * count))
        return false;

    struct sort_item *order = range->order.items;

    for (size_t i = 0; i < count; i++)
        order[i] = (struct sort_item){unsorted[i].minor, (uint32_t)i};
    sort_by_key(order, order + count, count);
    for (size_t i = 0; i < count; i++)
        order[i].key = unsorted[order[i].index].major;
    sort_by_key(order, order + count, count);
    for (size_t i = 0; i < count; i++)
        range->entries[i] = unsorted[order[i].index];
    return true;
}

/* Most launches fill their grid, and then one pass of counting sorts them. */
static bool
sort_entries(struct thread_range *range)
{
    const struct grid grid = find_grid(range->unsorted, range->count);
    double cells = (double)grid.size[0] * (double)grid.size[1] * (double)grid.size[2];

    return cells <= (double)range->count * MOST_CELLS ? sort_by_counting(range, grid)
                                                      : sort_by_keys(range);
}

static bool
make_room(struct thread_range *range)
{
    uint64_t size = 2 * (uint64_t)range->count * sizeof(struct entry) +
                    (uint64_t)range->query_count * (sizeof(struct listed_query) + QUERY_BYTES) +
                    (uint64_t)READER_BLOCK_RECORDS * QUERY_BYTES;

    if (size > range->memory_size) {
        size += size / 4;
        free(range->memory);
        range->memory = size == (size_t)size ? os_allocate_large((size_t)size, 1) : NULL;
        range->memory_size = range->memory ? (size_t)size : 0;
    }
    if (!range->memory)
        return false;
    range->entries = range->memory;
    range->unsorted = range->entries + range->count;
    range->queries = (struct listed_query *)(range->unsorted + range->count);
    range->records = (uint8_t *)(range->queries + range->query_count);
    return true;
}

FLATTEN bool
range_load(struct thread_range *range, const struct capture *capture, const struct threads *threads,
           size_t index, error_report *error)
{
    range->query_count = threads_range_size(threads, index, QUERIES);
    range->count = range->query_count + threads_range_size(threads, index, CANDIDATES);
    return (make_room(range) || fail_memory(error)) &&
           threads_read(threads, index, QUERIES, range->queries, error) &&
           threads_read(threads, index, CANDIDATES, range->unsorted + range->query_count, error) &&
           read_queries(range, capture, error) && (sort_entries(range) || fail_memory(error));
}

void
range_release(struct thread_range *range)
{
    free(range->memory);
    free(range->cells.items);
    free(range->order.items);
}
