#include "decode/join/join.h"

#include <stdlib.h>

#include "decode/input/pipeline_rays.h"

/* The records of one thread that share an invocation counter: one segment, sub-call and shader. */
struct stream {
    struct join *join;
    struct join_worker *worker;
    const struct segment *segment;
    const struct entry *entries;
    const struct sort_item *queries, *candidates; /* places in `entries`, in log order */
    size_t query_count, candidate_count;
};

enum { STREAM_SHADER_BITS = 17, STREAM_SEGMENT_SHIFT = STREAM_SHADER_BITS + 16 };

struct join *
join_create(const struct capture *capture, unsigned cores, error_report *error)
{
    struct join *join = calloc(1, sizeof *join);
    size_t queries = (size_t)capture->length[QUERIES] + 1;
    size_t candidates = (size_t)capture->length[CANDIDATES] + 1;

    if (join) {
        join->capture = capture;
        join->cores = cores;
        join->candidate_counts = os_allocate_large(queries, sizeof *join->candidate_counts);
        join->lineages = os_allocate_large(queries, sizeof *join->lineages);
        join->owners = os_allocate_large(candidates, sizeof *join->owners);
        join->evidence = calloc(candidates, sizeof *join->evidence);
        join->leaky_segments = calloc(capture->segments.count + 1, sizeof(bool));
        if (join->candidate_counts && join->lineages && join->owners && join->evidence &&
            join->leaky_segments)
            return join;
    }
    join_free(join);
    (void)fail_memory(error);
    return NULL;
}

void
join_free(struct join *join)
{
    if (!join)
        return;
    free(join->candidate_counts);
    free(join->lineages);
    free(join->owners);
    free(join->evidence);
    free(join->leaky_segments);
    free(join);
}

void
join_worker_release(struct join_worker *worker)
{
    free(worker->leaks.items);
    free(worker->streams.items);
    free(worker->keys.items);
    free(worker->by_key.items);
    free(worker->doubted_until.items);
    free(worker->queries.items);
    free(worker->candidates.items);
    path_worker_release(&worker->paths);
}

static const struct entry *
query_at(const struct stream *stream, size_t place)
{
    return &stream->entries[stream->queries[place].index];
}

static const struct entry *
candidate_at(const struct stream *stream, size_t place)
{
    return &stream->entries[stream->candidates[place].index];
}

static uint32_t
query_id_by_key(const struct stream *stream, size_t rank)
{
    return query_at(stream, stream->worker->by_key.items[rank])->id;
}

static uint64_t
key_of(const struct entry *entry)
{
    return (uint64_t)entry->site << 8 | entry->invocation;
}

static bool
has_lost_queries(const struct segment *segment)
{
    return segment->cut[QUERIES] || segment->malformed[QUERIES];
}

/* Gives each candidate the run of queries that have its key. */
static void
match_keys(const struct stream *stream)
{
    struct join_worker *worker = stream->worker;
    struct sort_item *keys = worker->keys.items;
    size_t count = stream->query_count;

    for (size_t i = 0; i < count; i++)
        keys[i] = (struct sort_item){key_of(query_at(stream, i)), (uint32_t)i};
    sort_by_key(keys, keys + count, count);
    for (size_t i = 0; i < count; i++) {
        worker->by_key.items[i] = keys[i].index;
        worker->doubted_until.items[i] = (uint32_t)i;
    }
    for (size_t i = 0; i < stream->candidate_count; i++) {
        uint64_t key = key_of(candidate_at(stream, i));

        worker->candidates.items[i] = (struct order_candidate){
            .first = (uint32_t)sort_lower_bound(keys, count, key),
            .end = (uint32_t)sort_lower_bound(keys, count, key + 1),
        };
    }
}

static bool
can_use_order(const struct stream *stream)
{
    const struct entry *first = candidate_at(stream, 0);
    const struct stage *stage =
        capture_stage(stream->join->capture, stream->segment->log, first->site);

    /* A malformed query may be missing from anywhere, not only from the end. */
    return stream->query_count > ORDER_SLACK && first->kind == ENTRY_KEYED_CANDIDATE &&
           entry_is_known(first) && stage->sequential && !stream->segment->malformed[QUERIES];
}

static bool
narrow_by_order(const struct stream *stream)
{
    struct join_worker *worker = stream->worker;
    struct order_thread thread = {
        .queries = worker->queries.items,
        .by_key = worker->by_key.items,
        .query_count = stream->query_count,
        .candidates = worker->candidates.items,
        .candidate_count = stream->candidate_count,
        .cut = stream->segment->cut[QUERIES],
        .site_marks = worker->site_marks,
    };

    for (size_t i = 0; i < stream->query_count; i++) {
        const struct entry *query = query_at(stream, i);
        const struct site *site = &stream->join->capture->tables.sites[query->site];

        thread.queries[i] = (struct order_query){
            .site = query->site,
            .counter = query->invocation,
            .may_stay_open = site->writes_at_trace || !site->fields.start,
        };
    }
    for (size_t i = 0; i < stream->candidate_count; i++)
        thread.cut |= thread.candidates[i].first == thread.candidates[i].end;
    return order_narrow(&thread);
}

static void
link_to(struct join *join, uint32_t candidate, uint32_t query, enum evidence evidence)
{
    uint32_t count = join->candidate_counts[query]++;

    join->evidence[candidate] = (uint8_t)evidence;
    join->owners[candidate].query = query;
    join->owners[candidate].ordinal = count & COUNT_DOUBTFUL ? ORDINAL_UNKNOWN : count;
}

/* The named query must have the candidate's key. */
static void
link_owned(const struct stream *stream, const struct entry *candidate, struct order_candidate run)
{
    const struct buffer *queries = &stream->segment->log->buffers[QUERIES];
    uint32_t id = queries->base + candidate->owner_slot + 1;

    if (candidate->owner_slot >= queries->length)
        return;
    while (run.first < run.end) {
        uint32_t middle = run.first + (run.end - run.first) / 2;
        uint32_t found = query_id_by_key(stream, middle);

        if (found == id) {
            link_to(stream->join, candidate->id, id, EVIDENCE_NAMED);
            return;
        }
        *(found < id ? &run.first : &run.end) = middle + (found < id);
    }
    stream->join->evidence[candidate->id] = EVIDENCE_BROKEN;
}

/* Runs overlap, so each marked query remembers how far the marks reach from it. */
static void
doubt_queries(const struct stream *stream, struct order_candidate run)
{
    uint32_t *until = stream->worker->doubted_until.items;

    for (uint32_t rank = run.first; rank < run.end;) {
        uint32_t next = until[rank] > rank ? until[rank] : rank + 1;

        stream->join->candidate_counts[query_id_by_key(stream, rank)] |= COUNT_DOUBTFUL;
        until[rank] = next > run.end ? next : run.end;
        rank = next;
    }
}

static void
link_keyed(const struct stream *stream, const struct entry *candidate, struct order_candidate run)
{
    const struct sort_item *keys = stream->worker->keys.items;
    struct join *join = stream->join;

    if (run.end - run.first == 1) {
        bool repeated = (run.first > 0 && keys[run.first - 1].key == keys[run.first].key) ||
                        (run.end < stream->query_count && keys[run.end].key == keys[run.first].key);

        link_to(join, candidate->id, query_id_by_key(stream, run.first),
                repeated ? EVIDENCE_ORDER : EVIDENCE_ONLY);
    } else if (run.first < run.end) {
        join->evidence[candidate->id] = EVIDENCE_MANY;
        join->owners[candidate->id].query = query_id_by_key(stream, run.first);
        join->owners[candidate->id].last_query = query_id_by_key(stream, run.end - 1);
        doubt_queries(stream, run);
    }
}

/* pipeline_join() has found its call already. */
static void
link_offer(struct join *join, uint32_t offer)
{
    const struct pipeline_rays *rays = join->capture->pipeline;
    const struct offer_link *link = &rays->links[offer];
    uint32_t first = rays->spans.items[link->first].id;

    if (link->link <= LINK_INFERRED) {
        link_to(join, offer, first, link->link == LINK_EXACT ? EVIDENCE_NAMED : EVIDENCE_ORDER);
    } else if (link->link == LINK_AMBIGUOUS) {
        join->evidence[offer] = EVIDENCE_MANY;
        join->owners[offer].query = first;
        join->owners[offer].last_query = rays->spans.items[link->last].id;
    }
}

void
join_doubt_pipeline(struct join *join)
{
    const struct pipeline_rays *rays = join->capture->pipeline;

    for (size_t i = 0; rays && i < rays->spans.count; i++) {
        if (rays->spans.items[i].may_have_more_offers)
            join->candidate_counts[rays->spans.items[i].id] |= COUNT_DOUBTFUL;
    }
}

static bool
note_leak(const struct stream *stream, uint16_t site)
{
    struct join_worker *worker = stream->worker;
    struct leak leak = {stream->segment->id - 1, site};

    return has_lost_queries(stream->segment) || array_push(&worker->leaks, leak);
}

static bool
join_stream(const struct stream *stream)
{
    struct join_worker *worker = stream->worker;
    size_t queries = stream->query_count;

    if (!array_reserve(&worker->keys, 2 * queries) || !array_reserve(&worker->by_key, queries) ||
        !array_reserve(&worker->doubted_until, queries) ||
        !array_reserve(&worker->queries, queries) ||
        !array_reserve(&worker->candidates, stream->candidate_count))
        return false;
    match_keys(stream);

    bool explained = !can_use_order(stream) || narrow_by_order(stream);

    for (size_t i = 0; i < stream->candidate_count; i++) {
        const struct entry *candidate = candidate_at(stream, i);
        struct order_candidate run = worker->candidates.items[i];

        if (candidate->kind == ENTRY_OWNED_CANDIDATE) {
            link_owned(stream, candidate, run);
            continue;
        }
        if (candidate->kind == ENTRY_OFFER) {
            link_offer(stream->join, candidate->id);
            continue;
        }
        link_keyed(stream, candidate, run);
        if ((!explained || run.first == run.end) && !note_leak(stream, candidate->site))
            return false;
    }
    return true;
}

static uint64_t
stream_key(const struct capture *capture, const struct entry *entry, size_t *last_segment)
{
    const struct site *site = &capture->tables.sites[entry->site];
    uint64_t shader = site->fields.start ? site->shader : SITE_ID_COUNT;
    uint64_t segment = capture_segment_near(
        capture, entry->kind == ENTRY_QUERY ? QUERIES : CANDIDATES, entry->id, last_segment);

    return segment << STREAM_SEGMENT_SHIFT | (uint64_t)entry->subcall << STREAM_SHADER_BITS |
           shader;
}

static bool
link_candidates(struct join *join, struct join_worker *worker, const struct entry *entries,
                size_t count)
{
    if (!array_reserve(&worker->streams, 2 * count))
        return false;

    struct sort_item *items = worker->streams.items;

    for (size_t i = 0; i < count; i++)
        items[i] = (struct sort_item){stream_key(join->capture, &entries[i], &worker->last_segment),
                                      (uint32_t)i};
    sort_by_key(items, items + count, count);
    for (size_t start = 0, end = 0; start < count; start = end) {
        uint64_t key = items[start].key;
        struct stream stream = {
            .join = join,
            .worker = worker,
            .segment = &join->capture->segments.items[key >> STREAM_SEGMENT_SHIFT],
            .entries = entries,
            .queries = items + start,
        };

        for (; end < count && items[end].key == key; end++)
            stream.query_count += entries[items[end].index].kind == ENTRY_QUERY;
        stream.candidates = stream.queries + stream.query_count;
        stream.candidate_count = end - start - stream.query_count;
        if (stream.candidate_count && !join_stream(&stream))
            return false;
    }
    return true;
}

/* Threads come by column, and so out of log order: each access would miss the cache. */
static void
prefetch_ahead(const struct join *join, const struct thread_range *range,
               const struct thread_entries *thread)
{
    enum { AHEAD = 24 };
    size_t first = (size_t)(thread->items - range->entries) + AHEAD;

    for (size_t i = first; i < min_size(first + thread->count, range->count); i++) {
        const struct entry *entry = &range->entries[i];

        if (entry->kind == ENTRY_QUERY) {
            PREFETCH(range_record(range, entry).bytes);
            PREFETCH(range_record(range, entry).bytes + QUERY_BYTES - 1);
            PREFETCH(&join->lineages[entry->id]);
            PREFETCH(&join->candidate_counts[entry->id]);
        } else {
            PREFETCH(&join->owners[entry->id]);
            PREFETCH(&join->evidence[entry->id]);
        }
    }
}

/* A thread's two jobs, which share nothing that they write. */
enum { JOB_LINKS, JOB_PATHS, JOB_COUNT };

struct thread_jobs {
    struct join *join;
    struct join_worker *worker;
    const struct thread_range *range;
    const struct thread_entries *thread;
};

static inline bool
do_job(const struct thread_jobs *jobs, size_t job)
{
    const struct thread_entries *thread = jobs->thread;
    struct join *join = jobs->join;

    if (job == JOB_LINKS)
        return thread->count == thread->query_count ||
               link_candidates(join, jobs->worker, thread->items, thread->count);
    /* The lineage of a lone ray is all zeros. */
    return !entry_is_known(thread->items) || thread->query_count <= !join->capture->pipeline ||
           paths_trace(join->capture, &jobs->worker->paths, jobs->range, thread, join->lineages);
}

static bool
do_job_apart(void *jobs, void *unused, size_t job, error_report *error)
{
    (void)unused;
    return do_job(jobs, job) || fail_memory(error);
}

FLATTEN bool
join_thread(struct join *join, struct join_worker *worker, const struct thread_range *range,
            const struct thread_entries *thread, error_report *error)
{
    enum { WORTH_TWO_CORES = 1 << 16 }; /* records, which no other core could share otherwise */
    const struct thread_jobs jobs = {join, worker, range, thread};

    if (thread->count >= WORTH_TWO_CORES)
        return parallel_run(&(struct parallel_job){.items = JOB_COUNT,
                                                   .shared = (void *)&jobs,
                                                   .work = do_job_apart,
                                                   .worker_size = 1},
                            (struct parallel_plan){.threads = join->cores}, error);
    prefetch_ahead(join, range, thread);
    return (do_job(&jobs, JOB_LINKS) && do_job(&jobs, JOB_PATHS)) || fail_memory(error);
}

/* A leak in a full log is an overflow.  Elsewhere it is one site's trouble, such as a geometry
 * shader that returns with a query open. */
void
join_merge(struct join *join, struct join_worker *worker)
{
    array_for (const struct leak, leak, &worker->leaks) {
        if (join->capture->segments.items[leak->segment].maybe_cut[QUERIES])
            join->leaky_segments[leak->segment] = true;
        else
            join->leaky_sites[leak->site] = true;
    }
    worker->leaks.count = 0;
}

enum link
join_link(const struct join *join, const struct record *candidate)
{
    const struct segment *segment = candidate->segment;

    switch (join->evidence[candidate->id]) {
    case EVIDENCE_NAMED: return LINK_EXACT;
    case EVIDENCE_ORDER: return LINK_INFERRED;
    case EVIDENCE_MANY: return LINK_AMBIGUOUS;
    case EVIDENCE_ONLY:
        return has_lost_queries(segment) || join->leaky_segments[segment->id - 1] ||
                       join->leaky_sites[record_field(candidate, FIELD_SITE)]
                   ? LINK_INFERRED
                   : LINK_EXACT;
    default: return LINK_ORPHAN;
    }
}
