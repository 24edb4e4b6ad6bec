/* The latest hits of one thread and frame, and which of them a ray starts from.  All of it is
 * inline, since it runs for each ray. */
#ifndef PIXLOG_JOIN_HITS_H
#define PIXLOG_JOIN_HITS_H

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "decode/join/range.h"

/* A ray starts within this share of its parent's length from the parent's hit.  After a short
 * parent, it may instead be within the second share of the length of the thread's first hit. */
#define OFFSET_SHARE 0.015F
#define FIRST_HIT_SHARE 0.005F
#define DOUBT_FACTOR 20.0F /* up to so many times as far, it still may */
#define LENS_SHARE 0.1F    /* of the length of the first hit */
#define ROUNDING (16 * FLT_EPSILON)

/* A place rivals the nearest if the square of its distance is at most so many times as great. */
#define RIVAL2 4.0F

enum { DEPTH_UNKNOWN = 127, LATEST_HITS = 256, BLOCK_HITS = 16 };

struct start {
    const struct entry *parent;
    uint32_t depth;
};

struct point {
    float x, y, z;
};

struct ray {
    const struct entry *query;
    struct point origin;
    float t_min;
};

/* A ring, by columns so that a block of it can be tested at once. */
struct hits {
    const struct thread_range *range;
    const struct segment *current;
    size_t count, earlier; /* in all, and before the current segment */
    float first_length;

    float origin[3][LATEST_HITS], end[3][LATEST_HITS], t_min[LATEST_HITS];
    float reach2[LATEST_HITS]; /* the square of how far from the end a ray may start */
    float doubt2[LATEST_HITS]; /* and of how far it cannot be ruled out */
    uint8_t depth[LATEST_HITS];
    const struct entry *query[LATEST_HITS];
    const struct segment *segment[LATEST_HITS];
};

static inline float
float_of(const struct thread_range *range, const struct entry *query, enum field_id id)
{
    const struct record record = range_record(range, query);

    return record_float(&record, id);
}

static inline struct point
point_of(const struct thread_range *range, const struct entry *query, enum field_id x)
{
    return (struct point){float_of(range, query, x), float_of(range, query, x + 1),
                          float_of(range, query, x + 2)};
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

static inline float
rounding_of(struct point point)
{
    return ROUNDING * (fabsf(point.x) + fabsf(point.y) + fabsf(point.z));
}

/* Whether the latest hit is where its ray started, as without a bias. */
static inline bool
hits_went_nowhere(const struct hits *hits)
{
    size_t slot = (hits->count - 1) % LATEST_HITS;
    struct point end = point_at(hits->end, slot);

    return squared_distance(point_at(hits->origin, slot), end) <=
           rounding_of(end) * rounding_of(end);
}

/* False if it is at no known place. */
static inline bool
hits_add(struct hits *hits, struct ray ray, uint32_t depth)
{
    const struct entry *query = ray.query;
    struct point origin = ray.origin;
    struct point direction = point_of(hits->range, query, FIELD_DIR_X);
    float t = float_of(hits->range, query, FIELD_T_HIT);
    struct point end = {origin.x + t * direction.x, origin.y + t * direction.y,
                        origin.z + t * direction.z};
    float length = sqrtf(squared_distance(origin, end));

    if (!isfinite(length))
        return false;
    hits->first_length = hits->count ? hits->first_length : length;

    float own = OFFSET_SHARE * length, first = FIRST_HIT_SHARE * hits->first_length;
    float offset = own > first ? own : first, reach = offset + rounding_of(end);
    size_t slot = hits->count++ % LATEST_HITS;

    put_point(hits->origin, slot, origin);
    put_point(hits->end, slot, end);
    hits->t_min[slot] = ray.t_min;
    hits->reach2[slot] = reach * reach;
    hits->doubt2[slot] = DOUBT_FACTOR * DOUBT_FACTOR * offset * offset;
    hits->depth[slot] = (uint8_t)depth;
    hits->query[slot] = query;
    hits->segment[slot] = hits->current;
    return true;
}

/* Rays from one origin are siblings, unless one goes on where the other stopped. */
static inline bool
goes_on(const struct hits *hits, const struct entry *ray, const struct entry *hit)
{
    float t_min = float_of(hits->range, ray, FIELD_T_MIN),
          t_hit = float_of(hits->range, hit, FIELD_T_HIT);

    return t_min > float_of(hits->range, hit, FIELD_T_MIN) &&
           are_equal(point_of(hits->range, hit, FIELD_DIR_X),
                     point_of(hits->range, ray, FIELD_DIR_X)) &&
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

/* A bit for each hit of a block that ends within `limit2` and any limit of its own, or that the ray
 * may go on from.  Compilers test several at a time, which a thread of many samples needs. */
static inline uint32_t
sift_block(const struct hits *hits, size_t block, struct ray ray, const float *limits2,
           float limit2)
{
    static const uint32_t bits[BLOCK_HITS] = {1 << 0,  1 << 1,  1 << 2,  1 << 3, 1 << 4,  1 << 5,
                                              1 << 6,  1 << 7,  1 << 8,  1 << 9, 1 << 10, 1 << 11,
                                              1 << 12, 1 << 13, 1 << 14, 1 << 15};
    uint32_t passed = 0;

    for (size_t i = 0; i < BLOCK_HITS; i++) {
        size_t slot = block + i;
        float gap = squared_distance(point_at(hits->end, slot), ray.origin);
        int passes = (gap <= (limits2 && limits2[slot] < limit2 ? limits2[slot] : limit2)) |
                     ((hits->origin[0][slot] == ray.origin.x) & (hits->t_min[slot] < ray.t_min));

        passed |= (uint32_t)-passes & bits[i];
    }
    return passed;
}

/* Goes through the hits from `end` back to `oldest`, by their numbers from the first. */
struct sifter {
    size_t oldest, end;
    const float *limits2;
    uint32_t passed; /* of the block that starts at `end`, once it is read */
};

static inline bool
sift_next(struct sifter *sifter, const struct hits *hits, struct ray ray, float limit2,
          size_t *slot)
{
    while (!sifter->passed) {
        if (sifter->end <= sifter->oldest)
            return false;

        size_t start = (sifter->end - 1) / BLOCK_HITS * BLOCK_HITS;
        size_t too_old = sifter->oldest - min_size(sifter->oldest, start);

        sifter->passed = (1U << (sifter->end - start)) - (1U << too_old);
        if (sifter->passed & (sifter->passed - 1)) /* one hit is sooner tried alone */
            sifter->passed &= sift_block(hits, start % LATEST_HITS, ray, sifter->limits2, limit2);
        sifter->end = start;
    }

    unsigned last = 31 - (unsigned)__builtin_clz(sifter->passed);

    sifter->passed ^= 1U << last;
    *slot = (sifter->end + last) % LATEST_HITS;
    return true;
}

/* The square of the ray's distance from the hit, or of its rounding if that is more.  Infinite if
 * it cannot start there. */
static inline float
gap_to(const struct hits *hits, size_t slot, struct ray ray)
{
    if (hits->segment[slot] != hits->current && sizes_differ(hits->segment[slot], hits->current))
        return INFINITY;
    if (are_equal(point_at(hits->origin, slot), ray.origin))
        return goes_on(hits, ray.query, hits->query[slot]) ? 0 : INFINITY;

    float gap = squared_distance(point_at(hits->end, slot), ray.origin);
    float least = rounding_of(ray.origin) / 4;

    return gap < least * least ? least * least : gap;
}

/* The gap to the latest of these hits that the ray is within reach of; infinite if there is none.
 */
static inline float
first_gap_in_reach(const struct hits *hits, struct ray ray, size_t oldest, size_t end, size_t *slot)
{
    struct sifter sifter = {oldest, end, hits->reach2, 0};

    while (sift_next(&sifter, hits, ray, INFINITY, slot)) {
        float gap = gap_to(hits, *slot, ray);

        if (gap <= hits->reach2[*slot])
            return gap;
    }
    return INFINITY;
}

static inline bool
all_have_depth(const struct hits *hits, struct ray ray, struct sifter sifter, float limit2,
               uint32_t depth)
{
    for (size_t slot; sift_next(&sifter, hits, ray, limit2, &slot);) {
        if (hits->depth[slot] != depth && gap_to(hits, slot, ray) <= limit2)
            return false;
    }
    return true;
}

/* The nearest of these hits, unless others are at most twice as far.  Whichever it is of those, the
 * depth is known if theirs agree.  False if none is within reach.  Once one is, all count: a short
 * bounce has little reach of its own, and its child must not pass for its sibling. */
static inline bool
find_nearest(const struct hits *hits, struct ray ray, size_t oldest, size_t end,
             struct start *start)
{
    const struct sifter all = {oldest, end, NULL, 0};
    struct sifter sifter = all;
    size_t nearest = 0;
    float least = first_gap_in_reach(hits, ray, oldest, end, &nearest), second = INFINITY;
    const size_t found = nearest;

    if (least == INFINITY)
        return false;
    for (size_t slot; end - oldest > 1 && sift_next(&sifter, hits, ray, RIVAL2 * least, &slot);) {
        float gap = slot == found ? INFINITY : gap_to(hits, slot, ray);

        second = gap < least ? least : gap < second ? gap : second;
        nearest = gap < least ? slot : nearest;
        least = gap < least ? gap : least;
    }

    uint32_t depth = hits->depth[nearest];

    if (second > RIVAL2 * least)
        *start = (struct start){hits->query[nearest], depth_after(depth)};
    else if (all_have_depth(hits, ray, all, RIVAL2 * least, depth))
        *start = (struct start){NULL, depth_after(depth)};
    else
        *start = (struct start){NULL, DEPTH_UNKNOWN};
    return true;
}

/* Too far from one of these to be sure that it starts there, and too near to be sure that it does
 * not.  For a sample that comes through the lens, the hit must also rival the camera. */
static inline bool
is_in_doubt(const struct hits *hits, struct ray ray, size_t oldest, const struct point *camera)
{
    struct sifter sifter = {oldest, hits->count, hits->doubt2, 0};
    float aside = camera ? squared_distance(*camera, ray.origin) : INFINITY;
    float lens = LENS_SHARE * hits->first_length;
    float limit2 = aside <= lens * lens ? RIVAL2 * aside : INFINITY;

    for (size_t slot; sift_next(&sifter, hits, ray, limit2, &slot);) {
        float gap = squared_distance(point_at(hits->end, slot), ray.origin);

        if (gap <= hits->doubt2[slot] && gap <= limit2 &&
            !are_equal(point_at(hits->origin, slot), ray.origin))
            return true;
    }
    return false;
}

/* The ray's own segment comes first.  `camera` is where that segment's paths began, or NULL. */
static inline struct start
hits_find_start(const struct hits *hits, struct ray ray, bool may_be_root,
                const struct point *camera)
{
    size_t oldest = hits->count - min_size(hits->count, LATEST_HITS);
    size_t own = max_size(oldest, hits->earlier);
    struct start start;

    if (!hits->count)
        return (struct start){NULL, may_be_root ? 0 : DEPTH_UNKNOWN};
    if (find_nearest(hits, ray, own, hits->count, &start) ||
        (oldest < own && find_nearest(hits, ray, oldest, own, &start)))
        return start;
    return (struct start){NULL,
                          may_be_root && !is_in_doubt(hits, ray, own, camera) ? 0 : DEPTH_UNKNOWN};
}

#endif
