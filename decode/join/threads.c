#include "decode/join/threads.h"

#include <stdlib.h>

#include "decode/base/sort.h"
#include "decode/join/pipeline.h"

enum {
    CHUNK_RECORDS = 1 << 17,
    RANGE_RECORDS = 1 << 15, /* so that a range sorts in the cache */
    MAX_RANGES = 1 << 11,    /* so that a chunk's share of a range is worth a read */
    SAMPLES_PER_RANGE = 16,
    GROUP_COLUMNS = 8,      /* of the usual thread group, whose records lie together */
    MOST_ALIGNED = 1 << 18, /* records in a range that has grown to hold whole groups */
    FEWEST_ALIGNED = 8,     /* such ranges, to share among the cores */
};

struct threads {
    struct capture *capture;
    struct os_file *scratch;
    bool saw_pipeline;
    size_t query_chunks, chunks, ranges;
    struct sort_item last_majors[MAX_RANGES]; /* of each range */
    uint32_t *starts; /* for each chunk, where each range starts in it, and where the last ends */
};

union chunk_items {
    struct listed_query queries[CHUNK_RECORDS];
    struct entry candidates[CHUNK_RECORDS];
};

struct partition_worker {
    struct record_reader reader;
    union chunk_items items, grouped;
    uint16_t ranges[CHUNK_RECORDS];
    bool saw_pipeline;
    size_t malformed_count;
    uint32_t malformed_segments[CHUNK_RECORDS];
};

/* A range ends with a column of thread groups, unless that would make it too large.  It may then
 * have as little as half the usual size. */
static void
divide_samples(struct threads *threads, const struct sort_item *samples, size_t count,
               uint64_t total)
{
    size_t most =
        min_size((size_t)(count * (uint64_t)MOST_ALIGNED / total), count / FEWEST_ALIGNED);

    for (size_t start = 0; start + SAMPLES_PER_RANGE < count;) {
        uint64_t last = samples[start + SAMPLES_PER_RANGE - 1].key;
        uint64_t aligned = samples[start + SAMPLES_PER_RANGE / 2 - 1].key |
                           (((uint64_t)GROUP_COLUMNS << ENTRY_Y_BITS) - 1);

        if (sort_lower_bound(samples, count, aligned + 1) - start <= most)
            last = aligned;
        threads->last_majors[threads->ranges++].key = last;
        start = sort_lower_bound(samples, count, last + 1);
    }
}

static bool
choose_ranges(struct threads *threads, error_report *error)
{
    const struct capture *capture = threads->capture;
    uint64_t total = (uint64_t)capture->length[QUERIES] + capture->length[CANDIDATES];
    size_t wanted = min_size((size_t)(total / RANGE_RECORDS) + 1, MAX_RANGES / 2);
    size_t count = wanted > 1 ? wanted * SAMPLES_PER_RANGE : 0;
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
            sample->items[i] = (struct sort_item){entry_of(capture, &record, 0).major, 0};
    }
    if (ok && count) {
        sort_by_key(sample->items, sample->items + count, count);
        divide_samples(threads, sample->items, count, total);
    }
    threads->last_majors[threads->ranges++].key = UINT64_MAX;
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

static size_t
item_size(enum record_kind kind)
{
    return kind == QUERIES ? sizeof(struct listed_query) : sizeof(struct entry);
}

static uint64_t
scratch_offset(const struct threads *threads, size_t chunk)
{
    uint64_t of_queries = min_size(chunk, threads->query_chunks);

    return (of_queries * item_size(QUERIES) + (chunk - of_queries) * item_size(CANDIDATES)) *
           CHUNK_RECORDS;
}

/* Makes the items, and counts those of each range in `sizes`.  Returns how many there are. */
static inline size_t
list_records(const struct threads *threads, struct partition_worker *worker, enum record_kind kind,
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
                worker->malformed_segments[worker->malformed_count++] = record.segment->id - 1;
            continue;
        }
        range = find_range(threads, entry_of(capture, &record, 0).major, range);
        if (kind == QUERIES)
            worker->items.queries[count] = (struct listed_query){record.id, query_outcome(&record)};
        else
            worker->items.candidates[count] = entry_of(capture, &record, 0);
        worker->ranges[count++] = (uint16_t)range;
        sizes[range]++;
    }
    return count;
}

static inline bool
partition_records(const struct threads *threads, struct partition_worker *worker, size_t chunk,
                  enum record_kind kind, bool resolves, error_report *error)
{
    uint32_t *starts = chunk_starts(threads, chunk), next[MAX_RANGES] = {0};
    size_t size = item_size(kind);

    worker->malformed_count = 0;
    reader_start(&worker->reader, threads->capture, kind,
                 kind == QUERIES ? chunk : chunk - threads->query_chunks, CHUNK_RECORDS, error);

    size_t count = list_records(threads, worker, kind, resolves, starts + 1);

    for (size_t range = 0; range < threads->ranges; range++) {
        next[range] = starts[range];
        starts[range + 1] += starts[range];
    }
    for (size_t i = 0; i < count; i++)
        memcpy((char *)&worker->grouped + next[worker->ranges[i]]++ * size,
               (char *)&worker->items + i * size, size);
    return !worker->reader.failed && os_write(threads->scratch, scratch_offset(threads, chunk),
                                              &worker->grouped, count * size, error);
}

static inline bool
partition_chunk(const struct threads *threads, struct partition_worker *worker, size_t chunk,
                bool resolves, error_report *error)
{
    return chunk < threads->query_chunks
               ? partition_records(threads, worker, chunk, QUERIES, resolves, error)
               : partition_records(threads, worker, chunk, CANDIDATES, resolves, error);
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

    threads->query_chunks = reader_chunk_count(capture, QUERIES, CHUNK_RECORDS);
    threads->chunks =
        threads->query_chunks + reader_chunk_count(capture, CANDIDATES, CHUNK_RECORDS);
    if (!choose_ranges(threads, error))
        return false;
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

    return threads->scratch && parallel_run(&job, plan, error);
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

static size_t
first_chunk(const struct threads *threads, enum record_kind kind)
{
    return kind == QUERIES ? 0 : kind == CANDIDATES ? threads->query_chunks : threads->chunks;
}

size_t
threads_range_size(const struct threads *threads, size_t range, enum record_kind kind)
{
    size_t size = 0;

    for (size_t chunk = first_chunk(threads, kind); chunk < first_chunk(threads, kind + 1); chunk++)
        size += chunk_starts(threads, chunk)[range + 1] - chunk_starts(threads, chunk)[range];
    return size;
}

bool
threads_read(const struct threads *threads, size_t range, enum record_kind kind, void *items,
             error_report *error)
{
    for (size_t chunk = first_chunk(threads, kind); chunk < first_chunk(threads, kind + 1);
         chunk++) {
        const uint32_t *start = chunk_starts(threads, chunk) + range;
        size_t size = (start[1] - start[0]) * item_size(kind);

        if (!os_read(threads->scratch, scratch_offset(threads, chunk) + start[0] * item_size(kind),
                     items, size, error))
            return false;
        items = (char *)items + size;
    }
    return true;
}
