#include "decode/join/threads.h"

#include <stdlib.h>

#include "decode/join/pipeline.h"

enum {
    CHUNK_RECORDS = 1 << 17,
    RANGE_RECORDS = 1 << 15, /* so that a range sorts in the cache */
    MAX_RANGES = 1 << 10,    /* so that a chunk's share of a range is worth a read */
    SAMPLES_PER_RANGE = 16,
};

struct threads {
    struct capture *capture;
    struct os_file *scratch;
    bool saw_pipeline;
    size_t query_chunks, chunks, ranges;
    struct sort_item last_majors[MAX_RANGES]; /* of every range but the last */
    uint32_t *starts; /* for each chunk, where each range starts in it, and where the last ends */
};

struct partition_worker {
    struct record_reader reader;
    struct entry entries[CHUNK_RECORDS], grouped[CHUNK_RECORDS];
    uint16_t ranges[CHUNK_RECORDS];
    bool saw_pipeline;
    size_t malformed_count;
    uint32_t malformed_segments[CHUNK_RECORDS];
};

static inline struct entry
make_entry(const struct capture *capture, const struct record *record)
{
    struct thread thread = record_thread(capture, record);
    uint64_t major = ENTRY_KNOWN | (uint64_t)thread.x << ENTRY_Y_BITS | thread.y;
    uint32_t minor = (uint32_t)(thread.z - THREAD_NO_Z);
    unsigned candidate = record->resolved             ? ENTRY_OFFER
                         : record_names_owner(record) ? ENTRY_OWNED_CANDIDATE
                                                      : ENTRY_KEYED_CANDIDATE;

    if (thread.packing == PACKING_UNKNOWN) {
        major = (thread.raw ^ ENTRY_RAW_BIAS) >> ENTRY_RAW_MINOR_BITS;
        minor = (uint32_t)thread.raw & ((1U << ENTRY_RAW_MINOR_BITS) - 1);
    }
    return (struct entry){
        .major = major,
        .minor = minor & 0x3FFFFF,
        .kind = (record->kind == QUERIES ? ENTRY_QUERY : candidate) & 3,
        .invocation = (uint8_t)record_field(record, FIELD_INVOCATION),
        .id = record->id,
        .owner_slot =
            record->kind == QUERIES ? query_outcome(record) : record_field(record, FIELD_OWNER),
        .site = (uint16_t)record_field(record, FIELD_SITE),
        .subcall = (uint16_t)record_field(record, FIELD_SUBCALL),
    };
}

static bool
choose_ranges(struct threads *threads, error_report *error)
{
    const struct capture *capture = threads->capture;
    size_t count = threads->ranges > 1 ? threads->ranges * SAMPLES_PER_RANGE : 0;
    uint64_t total = (uint64_t)capture->length[QUERIES] + capture->length[CANDIDATES];
    struct {
        struct record_reader reader;
        struct sort_item items[];
    } *sample = malloc(sizeof *sample + 2 * count * sizeof sample->items[0]);
    bool ok = sample || fail_memory(error);

    for (size_t i = 0; ok && i < count; i++) {
        /* Steps of the golden ratio do not fall in with the period of a frame or a tile. */
        uint64_t place = (uint32_t)(i * 0x9E3779B9U) * total >> 32;
        enum record_kind kind = place < capture->length[QUERIES] ? QUERIES : CANDIDATES;
        struct record record;

        place -= kind == QUERIES ? 0 : capture->length[QUERIES];
        reader_start(&sample->reader, capture, kind, (size_t)place, 1, error);
        ok = reader_next(&sample->reader, &record);
        if (ok)
            sample->items[i] = (struct sort_item){make_entry(capture, &record).major, 0};
    }
    if (ok)
        sort_by_key(sample->items, sample->items + count, count);
    for (size_t range = 0; ok && range + 1 < threads->ranges; range++)
        threads->last_majors[range] = sample->items[(range + 1) * SAMPLES_PER_RANGE];
    free(sample);
    return ok;
}

/* Neighbours in a log are mostly neighbours on the screen, so try near the last answer first. */
static inline size_t
find_range(const struct threads *threads, uint64_t major, size_t guess)
{
    const struct sort_item *last = threads->last_majors;

    if (major > last[guess].key) {
        if (major <= last[guess + 1].key)
            return guess + 1;
    } else if (guess == 0 || major > last[guess - 1].key) {
        return guess;
    } else if (guess == 1 || major > last[guess - 2].key) {
        return guess - 1;
    }
    return sort_lower_bound(last, threads->ranges, major);
}

static uint32_t *
chunk_starts(const struct threads *threads, size_t chunk)
{
    return threads->starts + chunk * (threads->ranges + 1);
}

static uint64_t
scratch_offset(size_t chunk, size_t entry)
{
    return ((uint64_t)chunk * CHUNK_RECORDS + entry) * sizeof(struct entry);
}

/* Makes the entries, and counts those of each range in `sizes`.  Returns how many there are. */
static inline size_t
read_entries(const struct threads *threads, struct partition_worker *worker, enum record_kind kind,
             bool resolves, uint32_t *sizes)
{
    const struct capture *capture = threads->capture;
    size_t count = 0, range = 0;

    for (struct record record; reader_next(&worker->reader, &record);) {
        if (resolves)
            record = reader_resolve(&worker->reader, record);
        record.kind = kind; /* as a constant */
        if (!record_is_valid(&record)) {
            if (record_is_of_pipeline(&record))
                worker->saw_pipeline = true;
            else
                worker->malformed_segments[worker->malformed_count++] =
                    (uint32_t)(record.segment - capture->segments.items);
            continue;
        }
        worker->entries[count] = make_entry(capture, &record);
        range = find_range(threads, worker->entries[count].major, range);
        worker->ranges[count++] = (uint16_t)range;
        sizes[range]++;
    }
    return count;
}

static inline bool
partition_chunk(const struct threads *threads, struct partition_worker *worker, size_t chunk,
                bool resolves, error_report *error)
{
    enum record_kind kind = chunk < threads->query_chunks ? QUERIES : CANDIDATES;
    uint32_t *starts = chunk_starts(threads, chunk), next[MAX_RANGES] = {0};

    worker->malformed_count = 0;
    reader_start(&worker->reader, threads->capture, kind,
                 kind == QUERIES ? chunk : chunk - threads->query_chunks, CHUNK_RECORDS, error);

    size_t count = kind == QUERIES
                       ? read_entries(threads, worker, QUERIES, resolves, starts + 1)
                       : read_entries(threads, worker, CANDIDATES, resolves, starts + 1);

    for (size_t range = 0; range < threads->ranges; range++) {
        next[range] = starts[range];
        starts[range + 1] += starts[range];
    }
    for (size_t i = 0; i < count; i++)
        worker->grouped[next[worker->ranges[i]]++] = worker->entries[i];
    return !worker->reader.failed && os_write(threads->scratch, scratch_offset(chunk, 0),
                                              worker->grouped, count * sizeof(struct entry), error);
}

FLATTEN static bool
partition_inline_rays(void *shared, void *own, size_t chunk, error_report *error)
{
    return partition_chunk(shared, own, chunk, false, error);
}

FLATTEN static bool
partition_any_rays(void *shared, void *own, size_t chunk, error_report *error)
{
    return partition_chunk(shared, own, chunk, true, error);
}

static bool
count_malformed(void *shared, void *own, size_t chunk, error_report *error)
{
    struct threads *threads = shared;
    const struct partition_worker *worker = own;
    struct segment *segments = threads->capture->segments.items;

    (void)chunk, (void)error;
    threads->saw_pipeline |= worker->saw_pipeline;
    for (size_t i = 0; i < worker->malformed_count; i++)
        segments[worker->malformed_segments[i]].malformed[worker->reader.kind]++;
    return true;
}

static bool
partition(struct threads *threads, const char *path, struct parallel_plan plan, error_report *error)
{
    const struct capture *capture = threads->capture;
    size_t records = (size_t)capture->length[QUERIES] + capture->length[CANDIDATES];

    threads->query_chunks = reader_chunk_count(capture, QUERIES, CHUNK_RECORDS);
    threads->chunks =
        threads->query_chunks + reader_chunk_count(capture, CANDIDATES, CHUNK_RECORDS);
    threads->ranges = min_size(records / RANGE_RECORDS + 1, MAX_RANGES);
    threads->last_majors[threads->ranges - 1].key = UINT64_MAX;
    threads->starts = calloc((threads->chunks + 1) * (threads->ranges + 1), sizeof(uint32_t));
    if (!threads->starts)
        return fail_memory(error);
    threads->scratch = os_create_beside(path, error);

    const struct parallel_job job = {
        .items = threads->chunks,
        .shared = threads,
        .work = capture->pipeline ? partition_any_rays : partition_inline_rays,
        .finish = count_malformed,
        .worker_size = sizeof(struct partition_worker),
        .spares_memory = true,
    };

    return threads->scratch && choose_ranges(threads, error) && parallel_run(&job, plan, error);
}

static struct threads *
create_threads(struct capture *capture, const char *path, struct parallel_plan plan,
               error_report *error)
{
    struct threads *threads = calloc(1, sizeof *threads);

    if (!threads) {
        (void)fail_memory(error);
        return NULL;
    }
    threads->capture = capture;
    if (partition(threads, path, plan, error))
        return threads;
    threads_free(threads);
    return NULL;
}

/* Looking for a pipeline's records would slow every capture that has none.  So unless a side table
 * tells of them, they are found here, and the work is done again. */
struct threads *
threads_partition(struct capture *capture, const char *path, struct parallel_plan plan,
                  error_report *error)
{
    if (!capture->tables.have_pipeline) {
        struct threads *threads = create_threads(capture, path, plan, error);

        if (!threads || !threads->saw_pipeline)
            return threads;
        threads_free(threads);
        plan = parallel_part(plan, 1, 1);
        array_for (struct segment, segment, &capture->segments)
            memset(segment->malformed, 0, sizeof segment->malformed);
    }
    return pipeline_join(capture, error) ? create_threads(capture, path, plan, error) : NULL;
}

void
threads_free(struct threads *threads)
{
    if (!threads)
        return;
    os_close(threads->scratch);
    free(threads->starts);
    free(threads);
}

size_t
threads_range_count(const struct threads *threads)
{
    return threads->ranges;
}

static void
sort_range(struct thread_range *range, size_t count)
{
    const struct entry *unsorted = range->unsorted.items;
    struct sort_item *order = range->order.items;

    for (size_t i = 0; i < count; i++)
        order[i] = (struct sort_item){unsorted[i].minor, (uint32_t)i};
    sort_by_key(order, order + count, count);
    for (size_t i = 0; i < count; i++)
        order[i].key = unsorted[order[i].index].major;
    sort_by_key(order, order + count, count);
    for (size_t i = 0; i < count; i++) {
        range->entries.items[i] = unsorted[order[i].index];
        range->in_log_order.items[order[i].index] = (uint32_t)i;
    }
    range->entries.count = range->in_log_order.count = count;
}

bool
threads_load(const struct threads *threads, size_t index, struct thread_range *range,
             error_report *error)
{
    size_t count = 0;

    for (size_t chunk = 0; chunk < threads->chunks; chunk++) {
        const uint32_t *start = chunk_starts(threads, chunk) + index;
        size_t share = start[1] - start[0];

        if (!array_reserve(&range->unsorted, count + share))
            return fail_memory(error);
        if (!os_read(threads->scratch, scratch_offset(chunk, start[0]),
                     range->unsorted.items + count, share * sizeof(struct entry), error))
            return false;
        count += share;
    }
    if (!array_reserve(&range->entries, count) || !array_reserve(&range->in_log_order, count) ||
        !array_reserve(&range->order, 2 * count))
        return fail_memory(error);
    sort_range(range, count);
    return true;
}

void
thread_range_release(struct thread_range *range)
{
    free(range->entries.items);
    free(range->in_log_order.items);
    free(range->unsorted.items);
    free(range->order.items);
}
