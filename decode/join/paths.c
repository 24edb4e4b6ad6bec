#include "decode/join/paths.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "decode/input/pipeline_rays.h"
#include "decode/trace/columns.h"

/* A ray starts within this share of its parent's length from the parent's hit.  After a short
 * parent, it may instead be within the second share of the length of the thread's first hit. */
#define OFFSET_SHARE 0.015F
#define FIRST_HIT_SHARE 0.005F
#define DOUBT_SHARE 0.3F
#define ROUNDING (16 * FLT_EPSILON)

enum { LATEST_HITS = 256, WORTH_SKIPPING = 48 /* records, rather than reading through them */ };

struct path_ray {
    float origin[3], direction[3], t_min, t_hit;
    uint32_t object[3];
    uint32_t id, depth;
    bool is_hit;

    /* Of a hit */
    float end[3], length;
    const struct segment *segment;
};

static size_t
count_queries(const struct entry *thread, size_t count, size_t *end)
{
    size_t queries = 0;

    for (*end = 0; *end < count && entry_same_thread(&thread[*end], thread); ++*end)
        queries += thread[*end].kind == ENTRY_QUERY;
    return entry_is_known(thread) ? queries : 0;
}

static bool
is_hit(const struct entry *query)
{
    return query->outcome == OUTCOME_TRIANGLE || query->outcome == OUTCOME_PROCEDURAL;
}

static bool
has_hit(const struct entry *queries, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (is_hit(&queries[i]))
            return true;
    }
    return false;
}

static inline void
take_ray(struct path_ray *ray, const uint8_t *bytes)
{
    const struct record record = {.bytes = bytes, .kind = QUERIES};

    UNROLLED
    for (unsigned i = 0; i < 3; i++) {
        ray->origin[i] = record_float(&record, FIELD_ORIGIN_X + i);
        ray->direction[i] = record_float(&record, FIELD_DIR_X + i);
        ray->object[i] = record_field(&record, FIELD_INSTANCE + i);
    }
    ray->t_min = record_float(&record, FIELD_T_MIN);
    ray->t_hit = record_float(&record, FIELD_T_HIT);
}

/* Neighbours on the screen are mostly neighbours in the log, so few reads are needed. */
static bool
read_wanted(const struct capture *capture, struct path_worker *worker, error_report *error)
{
    const struct sort_item *item = worker->wanted.items, *end = item + worker->wanted.count;

    while (item < end) {
        uint32_t first = (uint32_t)item->key;
        const struct segment *segment =
            &capture->segments.items[capture_segment_index(capture, QUERIES, first)];
        const struct sort_item *last = item;

        while (last + 1 < end && last[1].key - last->key <= WORTH_SKIPPING &&
               last[1].key - first < READER_BLOCK_RECORDS && last[1].key <= segment->end[QUERIES])
            last++;
        if (!records_fetch(segment->log, QUERIES, first, (size_t)(last->key - first) + 1,
                           worker->block, error))
            return false;
        for (; item <= last; item++)
            take_ray(&worker->rays.items[item->index],
                     worker->block + (item->key - first) * QUERY_BYTES);
    }
    return true;
}

static bool
load_rays(const struct capture *capture, struct path_worker *worker,
          const struct thread_range *range, error_report *error)
{
    const struct entry *entries = range->entries.items;
    size_t count = range->entries.count, wanted = 0;

    if (!array_reserve(&worker->rays, count) || !array_reserve(&worker->is_wanted, count) ||
        !array_reserve(&worker->wanted, count) || !array_reserve(&worker->hits, count))
        return fail_memory(error);

    bool *is_wanted = memset(worker->is_wanted.items, false, count * sizeof *is_wanted);

    for (size_t start = 0, size; start < count; start += size) {
        size_t queries = count_queries(entries + start, count - start, &size);

        if (queries > 1 && has_hit(entries + start, queries))
            memset(is_wanted + start, true, queries * sizeof *is_wanted);
    }
    array_for (const uint32_t, place, &range->in_log_order) {
        if (is_wanted[*place])
            worker->wanted.items[wanted++] = (struct sort_item){entries[*place].id, *place};
    }
    worker->wanted.count = wanted;
    return read_wanted(capture, worker, error);
}

static inline float
squared_distance(const float *a, const float *b)
{
    return (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) +
           (a[2] - b[2]) * (a[2] - b[2]);
}

static inline bool
are_equal(const float *a, const float *b)
{
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

static inline void
add_hit(struct path_worker *worker, struct path_ray *ray)
{
    for (size_t i = 0; i < 3; i++)
        ray->end[i] = ray->origin[i] + ray->t_hit * ray->direction[i];
    ray->length = sqrtf(squared_distance(ray->origin, ray->end));
    worker->hits.items[worker->hits.count++] = ray;
}

/* The square of the gap between the hit and the ray's start, or infinity if the ray does not start
 * there.  Rays from one origin are siblings, unless one goes on where the other stopped. */
static inline float
gap_to(const struct path_ray *hit, const struct path_ray *ray, float first_length)
{
    if (are_equal(hit->origin, ray->origin))
        return are_equal(hit->direction, ray->direction) && ray->t_min > hit->t_min &&
                       fabsf(ray->t_min - hit->t_hit) <= OFFSET_SHARE * hit->t_hit
                   ? 0
                   : INFINITY;

    float own = OFFSET_SHARE * hit->length, first = FIRST_HIT_SHARE * first_length;
    float reach = (own > first ? own : first) +
                  ROUNDING * (fabsf(hit->end[0]) + fabsf(hit->end[1]) + fabsf(hit->end[2]));
    float gap = squared_distance(hit->end, ray->origin);

    return gap <= reach * reach ? gap : INFINITY;
}

static inline bool
sides_differ(int64_t a, int64_t b)
{
    return a && b && llabs(a - b) > LAUNCH_SLACK + (a > b ? a : b) / LAUNCH_SLACK_DIVISOR;
}

/* The same thread of a launch of another size is another pixel. */
static inline bool
sizes_differ(const struct segment *a, const struct segment *b)
{
    return sides_differ(a->launch[SEGMENT_WIDTH], b->launch[SEGMENT_WIDTH]) ||
           sides_differ(a->launch[SEGMENT_HEIGHT], b->launch[SEGMENT_HEIGHT]);
}

/* Too far to be sure that it starts there, and too near to be sure that it does not. */
static inline bool
is_near_miss(const struct path_ray *hit, const struct path_ray *ray)
{
    return hit->segment == ray->segment && !are_equal(hit->origin, ray->origin) &&
           squared_distance(hit->end, ray->origin) <=
               DOUBT_SHARE * DOUBT_SHARE * hit->length * hit->length;
}

struct start {
    const struct path_ray *parent;
    uint32_t depth;
};

/* The nearest hit, unless another is less than twice as far.  The ray's own segment comes first.
 * Whichever it is of several, the depth is known if theirs agree. */
static struct start
find_start(const struct path_worker *worker, const struct path_ray *ray, uint32_t root_depth)
{
    const struct path_ray *const *hits = worker->hits.items, *nearest = NULL;
    float least = INFINITY, second = INFINITY;
    bool depths_agree = true;

    for (size_t i = worker->hits.count;
         i-- > worker->hits.count - min_size(worker->hits.count, LATEST_HITS);) {
        if (nearest && nearest->segment == ray->segment && hits[i]->segment != ray->segment)
            break;
        if (hits[i]->segment != ray->segment && sizes_differ(hits[i]->segment, ray->segment))
            continue;

        float gap = gap_to(hits[i], ray, hits[0]->length);

        if (gap == INFINITY) {
            root_depth = !nearest && is_near_miss(hits[i], ray) ? DEPTH_UNKNOWN : root_depth;
            continue;
        }
        depths_agree &= !nearest || nearest->depth == hits[i]->depth;
        second = gap < least ? least : gap < second ? gap : second;
        nearest = gap < least ? hits[i] : nearest;
        least = gap < least ? gap : least;
    }
    if (!nearest)
        return (struct start){NULL, root_depth};

    uint32_t depth = (uint32_t)min_size(nearest->depth + 1, DEPTH_UNKNOWN);

    if (second <= 4 * least)
        return (struct start){NULL, depths_agree ? depth : DEPTH_UNKNOWN};
    return (struct start){nearest, depth};
}

struct walk {
    struct path_worker *worker;
    const struct pipeline_rays *pipeline;
    bool has_rays, has_unknown;

    const struct path_ray *previous;
    struct start start; /* of that */
};

/* The ray of the shader that traced this one.  The arrays are of its thread and segment. */
static const struct path_ray *
find_caller(const struct entry *queries, const struct path_ray *rays, size_t earlier, uint32_t id)
{
    for (size_t low = 0, high = earlier; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (queries[middle].id == id)
            return rays[middle].id == id ? &rays[middle] : NULL;
        *(queries[middle].id < id ? &low : &high) = middle + (queries[middle].id < id);
    }
    return NULL;
}

/* `caller` is NULL unless the calls of a pipeline show the parent. */
static inline void
follow(struct walk *walk, const struct entry *query, struct path_ray *ray,
       const struct path_ray *caller, bool is_root_in_doubt, struct lineage *lineage)
{
    /* However many rays leave one point, and whatever they hit. */
    bool is_sibling = walk->previous && walk->previous->segment == ray->segment && walk->has_rays &&
                      are_equal(walk->previous->origin, ray->origin) &&
                      walk->previous->t_min == ray->t_min;
    uint32_t root_depth = walk->has_unknown || is_root_in_doubt ? DEPTH_UNKNOWN : 0;

    if (caller)
        walk->start = (struct start){caller, (uint32_t)min_size(caller->depth + 1, DEPTH_UNKNOWN)};
    else if (!is_sibling || is_root_in_doubt)
        walk->start = walk->has_rays ? find_start(walk->worker, ray, root_depth)
                                     : (struct start){NULL, root_depth};
    lineage->depth = walk->start.depth & DEPTH_UNKNOWN;
    if (walk->start.parent) {
        lineage->parent = walk->start.parent->id & 0x3FFFFFFF;
        lineage->hits_parent =
            is_hit(query) && walk->start.parent->is_hit &&
            memcmp(ray->object, walk->start.parent->object, sizeof ray->object) == 0;
    }
    if (walk->has_rays && is_hit(query))
        add_hit(walk->worker, ray);
    walk->has_unknown |=
        query->outcome == OUTCOME_UNKNOWN ||
        (query->outcome == OUTCOME_HIT && !pipeline_hides_hit(walk->pipeline, query->id));
    walk->previous = caller ? NULL : ray;
    ray->is_hit = is_hit(query);
    ray->depth = lineage->depth;
}

/* Puts the queries of one segment in the order traced, and returns how many there are; 0 if memory
 * runs out. */
static size_t
order_segment(const struct capture *capture, struct ordinal_worker *order,
              const struct entry *queries, size_t count, uint32_t last_id)
{
    if (!array_reserve(&order->queries, count))
        return 0;
    for (order->queries.count = 0;
         order->queries.count < count && queries[order->queries.count].id <= last_id;
         order->queries.count++) {
        const struct entry *query = &queries[order->queries.count];
        const struct site *site = &capture->tables.sites[query->site];

        order->queries.items[order->queries.count] = (struct traced){
            (uint32_t)order->queries.count, (uint32_t)query->subcall << 16 | site->shader,
            query->site, query->invocation, !site->writes_at_trace};
    }
    return ordinals_sort(order) ? order->queries.count : 0;
}

/* A dump may have a frame in several logs, one for each time that the GPU's was drained. */
static bool
are_of_one_frame(const struct segment *a, const struct segment *b)
{
    uint32_t frame = a->launch[SEGMENT_FRAME];

    return frame == b->launch[SEGMENT_FRAME] &&
           (a->log == b->log || (frame && a->log->first_of_run == b->log->first_of_run));
}

static bool
trace_thread(const struct capture *capture, struct path_worker *worker, const struct entry *queries,
             struct path_ray *rays, size_t count, struct lineage *lineages)
{
    const struct walk start = {.worker = worker,
                               .pipeline = capture->pipeline,
                               .has_rays = count > 1 && has_hit(queries, count)};
    const struct segment *before = NULL;
    struct walk walk = start;

    for (size_t size; count; queries += size, rays += size, count -= size) {
        const struct segment *segment =
            &capture->segments.items[capture_segment_index(capture, QUERIES, queries->id)];

        if (!before || !are_of_one_frame(before, segment)) {
            walk = start;
            worker->hits.count = 0;
        }
        before = segment;
        if (!(size = order_segment(capture, &worker->order, queries, count, segment->end[QUERIES])))
            return false;
        for (size_t ordinal = 0; ordinal < size; ordinal++) {
            uint32_t place = worker->order.queries.items[ordinal].id;
            struct lineage lineage = {.ordinal = ordinal & 0x3FFFFFF};
            uint32_t parent =
                capture->pipeline ? capture->pipeline->parent_of[queries[place].id] : 0;

            rays[place].id = queries[place].id;
            rays[place].segment = segment;
            follow(&walk, &queries[place], &rays[place],
                   parent ? find_caller(queries, rays, place, parent) : NULL, parent, &lineage);
            lineages[queries[place].id] = lineage;
        }
    }
    return true;
}

FLATTEN bool
paths_trace(const struct capture *capture, struct path_worker *worker,
            const struct thread_range *range, struct lineage *lineages, error_report *error)
{
    const struct entry *entries = range->entries.items;
    size_t count = range->entries.count;

    if (!load_rays(capture, worker, range, error))
        return false;
    for (size_t start = 0, size; start < count; start += size) {
        size_t queries = count_queries(entries + start, count - start, &size);

        if ((queries > 1 || (queries && capture->pipeline)) &&
            !trace_thread(capture, worker, entries + start, worker->rays.items + start, queries,
                          lineages))
            return fail_memory(error);
    }
    return true;
}

void
path_worker_release(struct path_worker *worker)
{
    ordinal_worker_release(&worker->order);
    free(worker->is_wanted.items);
    free(worker->wanted.items);
    free(worker->rays.items);
    free(worker->hits.items);
}
