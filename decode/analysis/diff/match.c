#include "decode/analysis/diff/match.h"

#include <stdlib.h>

enum { SEGMENT_SHIFT = 17, Z_SHIFT = SEGMENT_SHIFT + 22, NEIGHBOURS = 64 };

/* The rays of one z, segment and site, in the order traced.  Those that have been matched leave it.
 */
struct run {
    struct matcher *matcher;
    uint32_t site_key, segment_key;
    struct {
        const struct stored_ray *rays;
        struct sort_item *items, *spare;
        size_t count;
        const struct paired_site *site;       /* NULL if this side has none */
        const struct paired_segment *segment; /* all zero if it has none */
        bool had_rays;
    } sides[SIDES];
};

#define TAKEN UINT32_MAX

static const struct stored_ray *
ray_at(const struct run *run, enum side side, size_t place)
{
    return &run->sides[side].rays[run->sides[side].items[place].index];
}

static bool
is_hidden(const struct stored_ray *ray)
{
    return ray->word[SLOT_OUTCOME] == OUTCOME_UNKNOWN && ray_has(ray, SLOT_MISS_INDEX);
}

static void
add_pair(struct run *run, size_t in_a, size_t in_b)
{
    struct matcher *matcher = run->matcher;
    const struct stored_ray *a = ray_at(run, SIDE_A, in_a), *b = ray_at(run, SIDE_B, in_b);
    struct match match = {{a, b}, 0, 0, run->site_key, CHANGE_NONE, false};

    if (!rays_are_identical(a, b)) {
        match.inputs = rays_differ(a, b, ROLE_INPUT, &matcher->tolerance, &match.is_rounded);
        match.results = rays_differ(a, b, ROLE_RESULT, &matcher->tolerance, &match.is_rounded);
    }
    if (is_hidden(a) || is_hidden(b))
        match.results = 0;
    if (match.inputs || match.results)
        match.change = match.inputs ? CHANGE_RAY : CHANGE_RESULT;
    else if (is_hidden(a) || is_hidden(b) || ray_has(a, SLOT_SHADER) != ray_has(b, SLOT_SHADER))
        match.change = CHANGE_HIDDEN;
    else if (a->word[SLOT_CANDIDATES] != b->word[SLOT_CANDIDATES] && !matcher->ignores_candidates &&
             ray_has(a, SLOT_CANDIDATES) && ray_has(b, SLOT_CANDIDATES) &&
             !run->sides[SIDE_A].segment->may_lack_candidates &&
             !run->sides[SIDE_B].segment->may_lack_candidates)
        match.change = CHANGE_CANDIDATES;
    matcher->matches.items[matcher->matches.count++] = match;
    run->sides[SIDE_A].items[in_a].index = run->sides[SIDE_B].items[in_b].index = TAKEN;
}

/* Whether both sides still have rays. */
static bool
drop_taken(struct run *run)
{
    for (enum side side = 0; side < SIDES; side++) {
        size_t kept = 0;

        for (size_t i = 0; i < run->sides[side].count; i++) {
            if (run->sides[side].items[i].index != TAKEN)
                run->sides[side].items[kept++] = run->sides[side].items[i];
        }
        run->sides[side].count = kept;
    }
    return run->sides[SIDE_A].count && run->sides[SIDE_B].count;
}

static void
sort_run(struct run *run, uint64_t (*key_of)(const struct stored_ray *))
{
    for (enum side side = 0; side < SIDES; side++) {
        for (size_t i = 0; i < run->sides[side].count; i++)
            run->sides[side].items[i].key = key_of(ray_at(run, side, i));
        sort_by_key(run->sides[side].items, run->sides[side].spare, run->sides[side].count);
    }
}

static bool
is_alone(const struct run *run, enum side side, size_t place)
{
    return sort_is_alone(run->sides[side].items, run->sides[side].count, place);
}

static void
pair_equal_keys(struct run *run, uint64_t (*key_of)(const struct stored_ray *), bool only_unique)
{
    sort_run(run, key_of);
    for (size_t a = 0, b = 0; a < run->sides[SIDE_A].count && b < run->sides[SIDE_B].count;) {
        uint64_t key_a = run->sides[SIDE_A].items[a].key, key_b = run->sides[SIDE_B].items[b].key;

        if (key_a == key_b &&
            (!only_unique || (is_alone(run, SIDE_A, a) && is_alone(run, SIDE_B, b))))
            add_pair(run, a, b);
        a += key_a <= key_b;
        b += key_b <= key_a;
    }
}

static uint64_t
counter_of(const struct stored_ray *ray)
{
    return ray->word[SLOT_INVOCATION];
}

static uint64_t
hash_with_candidates(const struct stored_ray *ray)
{
    return ray_hash(ray) + ray->word[SLOT_CANDIDATES];
}

/* Like rays get near keys, and the counter comes first. */
static uint64_t
rough_place(const struct stored_ray *ray)
{
    float sum = 0;

    for (unsigned i = 0; i < 3; i++)
        sum += (float_from_bits(ray->word[SLOT_ORIGIN_X + i]) +
                float_from_bits(ray->word[SLOT_DIR_X + i]) * 0.7F) *
               (1 + 0.37F * (float)i);

    uint32_t bits = float_to_bits(sum);

    return counter_of(ray) << 32 | (bits >> 31 ? ~bits : bits | 1U << 31);
}

static void
pair_like_inputs(struct run *run)
{
    const struct sort_item *of_b = run->sides[SIDE_B].items;
    size_t count = run->sides[SIDE_B].count;

    sort_run(run, rough_place);
    for (size_t a = 0; a < run->sides[SIDE_A].count; a++) {
        size_t middle = sort_lower_bound(of_b, count, run->sides[SIDE_A].items[a].key);

        for (size_t b = middle - min_size(middle, NEIGHBOURS);
             b < min_size(count, middle + NEIGHBOURS); b++) {
            if (of_b[b].index != TAKEN &&
                !rays_differ(ray_at(run, SIDE_A, a), ray_at(run, SIDE_B, b), ROLE_INPUT,
                             &run->matcher->tolerance, &(bool){false})) {
                add_pair(run, a, b);
                break;
            }
        }
    }
}

static void
pair_in_order(struct run *run)
{
    for (size_t i = 0; i < min_size(run->sides[SIDE_A].count, run->sides[SIDE_B].count); i++)
        add_pair(run, i, i);
}

static bool
is_in_region(const struct paired_site *site, const struct stored_ray *ray)
{
    for (unsigned i = 0; site->has_region && i < 3; i++) {
        uint32_t at = i && site->region_is_flat ? 0 : ray->word[SLOT_X + i];

        if (at < site->region[i] || at > site->region[3 + i])
            return false;
    }
    return true;
}

/* Why the other side has no partner for a ray. */
static enum change
absence(const struct run *run, enum side side, const struct stored_ray *ray)
{
    const struct paired_site *own = run->sides[side].site, *other = run->sides[!side].site;

    if (own->is_ambiguous || (other && !is_in_region(other, ray)))
        return CHANGE_SKIPPED;
    if (own->samples_rays && run->sides[!side].count) /* one of those may be its partner */
        return CHANGE_SKIPPED;
    /* A rate's threads include those of its multiples. */
    if (other && other->sample_rate &&
        (other->samples_rays ||
         !(run->sides[!side].had_rays ||
           (own->sample_rate && !own->samples_rays && own->sample_rate % other->sample_rate == 0))))
        return CHANGE_SKIPPED;
    /* With loss on its own side, it may be left over because it could not be paired safely. */
    if (run->sides[!side].segment->may_lack_queries ||
        (run->sides[side].segment->may_lack_queries && run->sides[!side].count))
        return CHANGE_LOST;
    return side == SIDE_A ? CHANGE_ONLY_A : CHANGE_ONLY_B;
}

/* Rates can be compared only over what both traces could log.  Sampling leaves them as they are,
 * but a full log keeps the threads that ran first. */
static enum change
countability(const struct run *run, enum side side, const struct stored_ray *ray)
{
    const struct paired_site *other = run->sides[!side].site;

    if (run->sides[side].site->is_ambiguous || (other && !is_in_region(other, ray)))
        return CHANGE_SKIPPED;
    if (!other || run->sides[!side].segment->key == NOT_CHOSEN)
        return side == SIDE_A ? CHANGE_ONLY_A : CHANGE_ONLY_B;
    if (other->hides_results || run->sides[side].site->hides_results)
        return CHANGE_HIDDEN;
    return run->sides[SIDE_A].segment->may_lack_queries ||
                   run->sides[SIDE_B].segment->may_lack_queries
               ? CHANGE_LOST
               : CHANGE_NONE;
}

/* Where several invocations share a thread, or sampling took single rays, the order says nothing.
 * Then like rays pair first. */
static void
pair_rays(struct run *run)
{
    const struct paired_site *a = run->sides[SIDE_A].site, *b = run->sides[SIDE_B].site;
    bool by_ray = a->samples_rays || b->samples_rays;
    bool may_lack = run->sides[SIDE_A].segment->may_lack_queries ||
                    run->sides[SIDE_B].segment->may_lack_queries;
    bool single = run->sides[SIDE_A].count == 1 && run->sides[SIDE_B].count == 1 && !may_lack;

    if (!by_ray && ((a->sequential && b->sequential) || single)) {
        pair_in_order(run);
        return;
    }
    pair_equal_keys(run, hash_with_candidates, false);
    if (!drop_taken(run))
        return;
    pair_like_inputs(run);
    if (!drop_taken(run))
        return;
    if (by_ray)
        pair_equal_keys(run, counter_of, true);
    else if (!may_lack)
        pair_in_order(run);
}

static void
match_run(struct run *run)
{
    struct matcher *matcher = run->matcher;

    if (run->sides[SIDE_A].count && run->sides[SIDE_B].count && !matcher->is_statistical)
        pair_rays(run);
    drop_taken(run);
    for (enum side side = 0; side < SIDES; side++) {
        for (size_t i = 0; i < run->sides[side].count; i++) {
            const struct stored_ray *ray = ray_at(run, side, i);
            struct match match = {.site_key = run->site_key,
                                  .change = matcher->is_statistical ? countability(run, side, ray)
                                                                    : absence(run, side, ray)};

            match.rays[side] = ray;
            matcher->matches.items[matcher->matches.count++] = match;
        }
    }
}

/* The chosen rays, by z, segment, site and ordinal. */
static bool
sort_side(struct matcher *matcher, enum side side, struct ray_span span)
{
    const struct paired_site *sites = matcher->pairing->sides[side].sites;
    const struct paired_segment *segments = matcher->pairing->sides[side].segments.items;
    size_t count = 0;

    if (!array_reserve(&matcher->order[side], 2 * span.count))
        return false;

    struct sort_item *items = matcher->order[side].items;

    for (uint32_t i = 0; i < span.count; i++) {
        const uint32_t *word = span.rays[i].word;

        if (word[SLOT_SEGMENT] < matcher->pairing->sides[side].segments.count &&
            segments[word[SLOT_SEGMENT]].key != NOT_CHOSEN &&
            sites[(uint16_t)word[SLOT_SITE]].key != NOT_CHOSEN)
            items[count++] = (struct sort_item){word[SLOT_ORDINAL], i};
    }
    sort_by_key(items, items + count, count);
    for (size_t i = 0; i < count; i++) {
        const uint32_t *word = span.rays[items[i].index].word;

        items[i].key = (uint64_t)word[SLOT_Z] << Z_SHIFT |
                       (uint64_t)segments[word[SLOT_SEGMENT]].key << SEGMENT_SHIFT |
                       sites[(uint16_t)word[SLOT_SITE]].key;
    }
    sort_by_key(items, items + count, count);
    matcher->order[side].count = count;
    return true;
}

bool
match_thread(struct matcher *matcher, const struct ray_span spans[SIDES])
{
    size_t next[SIDES] = {0};

    if (!sort_side(matcher, SIDE_A, spans[SIDE_A]) || !sort_side(matcher, SIDE_B, spans[SIDE_B]) ||
        !array_reserve(&matcher->matches,
                       matcher->matches.count + spans[SIDE_A].count + spans[SIDE_B].count))
        return false;
    memcpy(matcher->tolerance.threads, spans, sizeof matcher->tolerance.threads);
    while (next[SIDE_A] < matcher->order[SIDE_A].count ||
           next[SIDE_B] < matcher->order[SIDE_B].count) {
        uint64_t key = UINT64_MAX;

        for (enum side side = 0; side < SIDES; side++) {
            if (next[side] < matcher->order[side].count &&
                matcher->order[side].items[next[side]].key < key)
                key = matcher->order[side].items[next[side]].key;
        }

        struct run run = {matcher,
                          key % SITE_KEYS,
                          (uint32_t)(key % (UINT64_C(1) << Z_SHIFT) >> SEGMENT_SHIFT),
                          {{0}}};

        for (enum side side = 0; side < SIDES; side++) {
            struct sort_item *items = matcher->order[side].items;
            size_t start = next[side], count = matcher->order[side].count;

            while (next[side] < count && items[next[side]].key == key)
                next[side]++;
            run.sides[side].rays = spans[side].rays;
            run.sides[side].items = items + start;
            run.sides[side].spare = items + count;
            run.sides[side].count = next[side] - start;
            run.sides[side].had_rays = next[side] > start;
            run.sides[side].site = matcher->pairing->sides[side].site_of_key[run.site_key];
            run.sides[side].segment =
                &matcher->pairing->sides[side]
                     .segments.items[matcher->pairing->sides[side].segment_of_key[run.segment_key]];
        }
        match_run(&run);
    }
    return true;
}

void
matcher_release(struct matcher *matcher)
{
    free(matcher->matches.items);
    free(matcher->order[SIDE_A].items);
    free(matcher->order[SIDE_B].items);
}
