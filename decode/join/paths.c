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
#define LENS_SHARE 0.1F
#define ROUNDING (16 * FLT_EPSILON)

/* A place rivals the nearest if the square of its distance is at most so many times as great. */
#define RIVAL2 4.0F

enum { BLOCK_HITS = 16 };

struct point {
    float x, y, z;
};

/* Along the rays of one thread and frame. */
struct walk {
    const struct capture *capture;
    const struct thread_range *range;
    struct path_worker *worker;
    struct lineage *lineages;

    const struct segment *segment;
    size_t hit_count;
    float first_length; /* of its first hit */
    bool has_unknown;

    struct followed first; /* in the segment */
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

static inline float
float_of(const struct walk *walk, const struct entry *query, enum field_id id)
{
    const struct record record = range_record(walk->range, query);

    return record_float(&record, id);
}

static inline struct point
point_of(const struct walk *walk, const struct entry *query, enum field_id x)
{
    return (struct point){float_of(walk, query, x), float_of(walk, query, x + 1),
                          float_of(walk, query, x + 2)};
}

static inline struct point
point_at(const float columns[3][LATEST_HITS], size_t slot)
{
    return (struct point){columns[0][slot], columns[1][slot], columns[2][slot]};
}

static inline void
put_point(float columns[3][LATEST_HITS], size_t slot, struct point point)
{
    columns[0][slot] = point.x;
    columns[1][slot] = point.y;
    columns[2][slot] = point.z;
}

static inline float
squared_distance(struct point a, struct point b)
{
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z);
}

static inline bool
are_equal(struct point a, struct point b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static inline bool
hit_one_primitive(const struct walk *walk, const struct entry *a, const struct entry *b)
{
    const struct record first = range_record(walk->range, a), second = range_record(walk->range, b);

    return records_share_primitive(&first, &second) && is_hit(walk, a) && is_hit(walk, b);
}

static inline void
add_hit(struct walk *walk, const struct entry *query, uint32_t depth)
{
    struct point origin = point_of(walk, query, FIELD_ORIGIN_X);
    struct point direction = point_of(walk, query, FIELD_DIR_X);
    float t = float_of(walk, query, FIELD_T_HIT);
    struct point end = {origin.x + t * direction.x, origin.y + t * direction.y,
                        origin.z + t * direction.z};
    float length = sqrtf(squared_distance(origin, end));

    walk->first_length = walk->hit_count ? walk->first_length : length;

    float own = OFFSET_SHARE * length, first = FIRST_HIT_SHARE * walk->first_length;
    float reach =
        (own > first ? own : first) + ROUNDING * (fabsf(end.x) + fabsf(end.y) + fabsf(end.z));
    struct path_hits *hits = &walk->worker->hits;
    size_t slot = walk->hit_count++ % LATEST_HITS;

    put_point(hits->origin, slot, origin);
    put_point(hits->end, slot, end);
    hits->t_min[slot] = float_of(walk, query, FIELD_T_MIN);
    hits->reach2[slot] = reach * reach;
    hits->doubt2[slot] = DOUBT_SHARE * DOUBT_SHARE * length * length;
    hits->depth[slot] = (uint8_t)depth;
    hits->query[slot] = query;
    hits->segment[slot] = walk->segment;
}

/* Rays from one origin are siblings, unless one goes on where the other stopped. */
static inline bool
goes_on(const struct walk *walk, const struct entry *ray, const struct entry *hit)
{
    float t_min = float_of(walk, ray, FIELD_T_MIN), t_hit = float_of(walk, hit, FIELD_T_HIT);

    return t_min > float_of(walk, hit, FIELD_T_MIN) &&
           are_equal(point_of(walk, hit, FIELD_DIR_X), point_of(walk, ray, FIELD_DIR_X)) &&
           fabsf(t_min - t_hit) <= OFFSET_SHARE * t_hit;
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

static inline uint32_t
depth_after(uint32_t depth)
{
    return (uint32_t)min_size(depth + 1, DEPTH_UNKNOWN);
}

/* False if find_start() would pass over the whole block.  Compilers test several hits at a time,
 * which a thread of many samples needs. */
static inline bool
may_matter(const struct path_hits *hits, size_t block, struct point origin, float t_min,
           bool minds_doubt)
{
    const float *doubt2 = minds_doubt ? hits->doubt2 : hits->reach2;
    int any = 0;

    for (size_t i = 0; i < BLOCK_HITS; i++) {
        size_t slot = block + i;
        float gap = squared_distance(point_at(hits->end, slot), origin);

        any |= (gap <= hits->reach2[slot]) | (gap <= doubt2[slot]) |
               ((hits->origin[0][slot] == origin.x) & (hits->t_min[slot] < t_min));
    }
    return any;
}

/* As each further sample through a lens does.  It must be clearly nearer there than to the hit. */
static inline bool
starts_at_camera(const struct walk *walk, struct point origin, float gap)
{
    const struct followed *first = &walk->first;

    if (!first->query || first->start.depth)
        return false;

    float aside = squared_distance(point_of(walk, first->query, FIELD_ORIGIN_X), origin);
    float lens = LENS_SHARE * walk->first_length;

    return aside <= lens * lens && RIVAL2 * aside < gap && gap < INFINITY;
}

/* The nearest hit, unless another is less than twice as far.  The ray's own segment comes first.
 * Whichever it is of several, the depth is known if theirs agree. */
static inline struct start
find_start(const struct walk *walk, const struct entry *ray, uint32_t root_depth)
{
    const struct path_hits *hits = &walk->worker->hits;
    const struct point origin = point_of(walk, ray, FIELD_ORIGIN_X);
    const float t_min = float_of(walk, ray, FIELD_T_MIN);
    size_t oldest = walk->hit_count - min_size(walk->hit_count, LATEST_HITS), nearest = 0;
    float least = INFINITY, second = INFINITY;
    bool depths_agree = true;

    for (size_t i = walk->hit_count; i-- > oldest;) {
        size_t slot = i % LATEST_HITS;
        bool has_nearest = least < INFINITY, is_own = hits->segment[slot] == walk->segment;

        if (!is_own && has_nearest && hits->segment[nearest] == walk->segment)
            break;
        if (slot % BLOCK_HITS == BLOCK_HITS - 1 &&
            !may_matter(hits, slot + 1 - BLOCK_HITS, origin, t_min,
                        !has_nearest && root_depth != DEPTH_UNKNOWN)) {
            i -= BLOCK_HITS - 1;
            continue;
        }

        bool is_sibling = are_equal(point_at(hits->origin, slot), origin);
        float gap = is_sibling ? 0 : squared_distance(point_at(hits->end, slot), origin);

        if (!(is_sibling ? goes_on(walk, ray, hits->query[slot])
                         : gap <= hits->reach2[slot] && gap < INFINITY)) {
            /* Too far to be sure that it starts there, and too near to be sure that it does not. */
            if (!is_sibling && is_own && gap <= hits->doubt2[slot] &&
                !starts_at_camera(walk, origin, gap))
                root_depth = DEPTH_UNKNOWN;
        } else if (is_own || !sizes_differ(hits->segment[slot], walk->segment)) {
            depths_agree &= !has_nearest || hits->depth[nearest] == hits->depth[slot];
            second = gap < least ? least : gap < second ? gap : second;
            nearest = gap < least ? slot : nearest;
            least = gap < least ? gap : least;
        }
    }
    if (least == INFINITY)
        return (struct start){NULL, root_depth};

    uint32_t depth = depth_after(hits->depth[nearest]);

    if (second <= RIVAL2 * least)
        return (struct start){NULL, depths_agree ? depth : DEPTH_UNKNOWN};
    return (struct start){hits->query[nearest], depth};
}

/* However many rays leave one point, and whatever they hit. */
static inline bool
are_siblings(const struct walk *walk, const struct entry *earlier, const struct entry *query)
{
    return earlier &&
           are_equal(point_of(walk, earlier, FIELD_ORIGIN_X),
                     point_of(walk, query, FIELD_ORIGIN_X)) &&
           float_of(walk, earlier, FIELD_T_MIN) == float_of(walk, query, FIELD_T_MIN);
}

/* The first ray's stays, since each sample from a camera starts there.  NULL if there is none. */
static inline const struct followed *
find_sibling(const struct walk *walk, const struct entry *query, uint32_t ordinal)
{
    for (size_t back = 1; back <= min_size(ordinal, LATEST_RAYS); back++) {
        const struct followed *earlier = &walk->worker->rays[(ordinal - back) % LATEST_RAYS];

        if (are_siblings(walk, earlier->query, query))
            return earlier;
    }
    return ordinal > LATEST_RAYS && are_siblings(walk, walk->first.query, query) ? &walk->first
                                                                                 : NULL;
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
    const struct followed *sibling = caller_id ? NULL : find_sibling(walk, query, ordinal);
    struct start start;

    if (caller)
        start = (struct start){caller, depth_after(walk->lineages[caller->id].depth)};
    else if (sibling)
        start = sibling->start;
    else
        start = find_start(walk, query, caller_id || walk->has_unknown ? DEPTH_UNKNOWN : 0);

    const struct entry *parent = start.parent;

    walk->lineages[query->id] = (struct lineage){
        .ordinal = ordinal & 0x3FFFFFF,
        .parent = (parent ? parent->id : 0) & 0x3FFFFFFF,
        .depth = start.depth & DEPTH_UNKNOWN,
        .hits_parent = parent && hit_one_primitive(walk, query, parent),
    };
    if (!is_last && is_hit(walk, query))
        add_hit(walk, query, start.depth);
    walk->has_unknown |=
        outcome_of(walk, query) == OUTCOME_UNKNOWN ||
        (outcome_of(walk, query) == OUTCOME_HIT && !pipeline_hides_hit(pipeline, query->id));
    walk->worker->rays[ordinal % LATEST_RAYS] = (struct followed){caller ? NULL : query, start};
    if (!ordinal)
        walk->first = walk->worker->rays[0];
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
    for (; size < count && queries[size].id <= walk->segment->end[QUERIES]; size++) {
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

    for (size_t left = thread->query_count, size; left; queries += size, left -= size) {
        const struct segment *segment =
            &capture->segments
                 .items[capture_segment_near(capture, QUERIES, queries->id, &worker->last_segment)];

        if (walk.segment && !are_of_one_frame(walk.segment, segment))
            walk.hit_count = walk.has_unknown = 0;
        walk.segment = segment;
        walk.first.query = NULL;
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
