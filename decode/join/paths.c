#include "decode/join/paths.h"

#include <stdlib.h>

#include "decode/input/pipeline_rays.h"
#include "decode/trace/columns.h"

struct followed {
    struct ray ray; /* without its query if no ray can be its sibling */
    struct start start;
};

/* Along the rays of one thread and frame. */
struct walk {
    const struct capture *capture;
    const struct thread_range *range;
    struct path_worker *worker;
    struct lineage *lineages;

    bool has_unknown; /* a ray whose end is not known */

    struct followed first, previous; /* in the segment */
};

static inline enum outcome
outcome_of(const struct walk *walk, const struct entry *query)
{
    return walk->range->queries[query->place].outcome;
}

static inline bool
is_hit(const struct walk *walk, const struct entry *query)
{
    return outcome_has_primitive(outcome_of(walk, query));
}

static inline bool
is_for_occlusion(const struct walk *walk, const struct entry *query)
{
    const struct record record = range_record(walk->range, query);

    return record_field(&record, FIELD_FLAGS) & RAY_ACCEPT_FIRST_HIT;
}

static inline bool
hit_one_primitive(const struct walk *walk, const struct entry *a, const struct entry *b)
{
    const struct record first = range_record(walk->range, a), second = range_record(walk->range, b);

    return records_share_primitive(&first, &second) && is_hit(walk, a) && is_hit(walk, b);
}

/* However many rays leave one point, and whatever they hit. */
static inline bool
are_siblings(const struct followed *earlier, struct ray ray)
{
    return earlier->ray.query && are_equal(earlier->ray.origin, ray.origin) &&
           earlier->ray.t_min == ray.t_min;
}

static inline const struct point *
camera_of(const struct walk *walk)
{
    return walk->first.ray.query && !walk->first.start.depth ? &walk->first.ray.origin : NULL;
}

/* The ray of the shader that traced this one, among the earlier ones of its thread and segment. */
static const struct entry *
find_caller(const struct walk *walk, const struct entry *queries, size_t earlier, uint32_t id)
{
    for (size_t low = 0, high = earlier; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (queries[middle].id == id)
            return walk->worker->is_followed.items[middle] ? &queries[middle] : NULL;
        *(queries[middle].id < id ? &low : &high) = middle + (queries[middle].id < id);
    }
    return NULL;
}

/* `queries` are those of the segment.  Only a pipeline's calls show a parent. */
static inline void
follow(struct walk *walk, const struct entry *queries, size_t place, uint32_t ordinal, bool is_last)
{
    const struct pipeline_rays *pipeline = walk->capture->pipeline;
    const struct entry *query = &queries[place];
    uint32_t caller_id = pipeline ? pipeline->parent_of[query->id] : 0;
    const struct entry *caller = caller_id ? find_caller(walk, queries, place, caller_id) : NULL;
    struct ray ray = {query, point_of(walk->range, query, FIELD_ORIGIN_X),
                      float_of(walk->range, query, FIELD_T_MIN)};
    struct start start;

    if (caller)
        start = (struct start){caller, depth_after(walk->lineages[caller->id].depth)};
    else if (!caller_id && are_siblings(&walk->previous, ray))
        start = walk->previous.start;
    else if (!caller_id && are_siblings(&walk->first, ray)) /* as each sample from a camera is */
        start = walk->first.start;
    else
        start = hits_find_start(&walk->worker->hits, ray, !caller_id && !walk->has_unknown,
                                camera_of(walk));

    const struct entry *parent = start.parent;

    walk->lineages[query->id] = (struct lineage){
        .ordinal = ordinal & 0x3FFFFFF,
        .parent = (parent ? parent->id : 0) & 0x3FFFFFFF,
        .depth = start.depth & DEPTH_UNKNOWN,
        .hits_parent = parent && hit_one_primitive(walk, query, parent),
    };
    if (!is_last && is_hit(walk, query)) {
        bool is_placed = hits_add(&walk->worker->hits, ray, start.depth);

        walk->has_unknown |= !is_placed;
        /* The next ray from this origin may then be its child or its sibling. */
        if (is_placed && hits_went_nowhere(&walk->worker->hits) && !is_for_occlusion(walk, query))
            start = (struct start){NULL, DEPTH_UNKNOWN};
    }
    walk->has_unknown |=
        outcome_of(walk, query) == OUTCOME_UNKNOWN ||
        (outcome_of(walk, query) == OUTCOME_HIT && !pipeline_hides_hit(pipeline, query->id));
    ray.query = caller ? NULL : query;
    walk->previous = (struct followed){ray, start};
    if (!ordinal)
        walk->first = walk->previous;
    if (pipeline)
        walk->worker->is_followed.items[place] = true;
}

/* Puts the first of the queries, which are of the walk's segment, in the order traced.  Returns how
 * many those are; 0 if memory runs out. */
static inline size_t
order_segment(const struct walk *walk, const struct entry *queries, size_t count)
{
    struct ordinal_worker *order = &walk->worker->order;
    size_t size = 0;

    if (!array_reserve(&order->queries, count))
        return 0;
    for (; size < count && queries[size].id <= walk->worker->hits.current->end[QUERIES]; size++) {
        const struct entry *query = &queries[size];
        const struct site *site = &walk->capture->tables.sites[query->site];

        order->queries.items[size] =
            (struct traced){(uint32_t)size, (uint32_t)query->subcall << 16 | site->shader,
                            query->site, query->invocation, !site->writes_at_trace};
    }
    order->queries.count = size;
    if (walk->capture->pipeline) {
        if (!array_reserve(&walk->worker->is_followed, size))
            return 0;
        memset(walk->worker->is_followed.items, false, size * sizeof(bool));
    }
    return ordinals_sort(order) ? size : 0;
}

/* A dump may have a frame in several logs, one for each time that the GPU's was drained. */
static inline bool
are_of_one_frame(const struct segment *a, const struct segment *b)
{
    uint32_t frame = a->launch[SEGMENT_FRAME];

    return frame == b->launch[SEGMENT_FRAME] &&
           (a->log == b->log || (frame && a->log->first_of_run == b->log->first_of_run));
}

FLATTEN bool
paths_trace(const struct capture *capture, struct path_worker *worker,
            const struct thread_range *range, const struct thread_entries *thread,
            struct lineage *lineages)
{
    struct walk walk = {.capture = capture, .range = range, .worker = worker, .lineages = lineages};
    const struct entry *queries = thread->items;
    struct hits *hits = &worker->hits;

    hits->range = range;
    for (size_t left = thread->query_count, size; left; queries += size, left -= size) {
        const struct segment *segment =
            &capture->segments
                 .items[capture_segment_near(capture, QUERIES, queries->id, &worker->last_segment)];

        if (queries == thread->items || !are_of_one_frame(hits->current, segment))
            hits->count = walk.has_unknown = 0;
        hits->earlier = hits->count;
        hits->current = segment;
        walk.first.ray.query = walk.previous.ray.query = NULL;
        if (!(size = order_segment(&walk, queries, left)))
            return false;
        for (uint32_t ordinal = 0; ordinal < size; ordinal++)
            follow(&walk, queries, worker->order.queries.items[ordinal].id, ordinal,
                   ordinal + 1 == left);
    }
    return true;
}

void
path_worker_release(struct path_worker *worker)
{
    ordinal_worker_release(&worker->order);
    free(worker->is_followed.items);
}
