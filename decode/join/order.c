#include "decode/join/order.h"

enum { COUNTERS = 256 };

static uint32_t
earlier(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static uint32_t
later(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static uint32_t
with_slack(uint32_t time)
{
    return time > ORDER_SLACK ? time - ORDER_SLACK : 0;
}

static bool
same_key(const struct order_query *a, const struct order_query *b)
{
    return a->site == b->site && a->counter == b->counter;
}

static void
clear_site_marks(const struct order_thread *thread)
{
    for (size_t i = 0; i < thread->query_count; i++)
        thread->site_marks[thread->queries[i].site] = 0;
}

/* A site traces one query at a time, give or take the slack.  So a query opened after the site's
 * previous record, and closed before its next one. */
static void
bound_by_site(const struct order_thread *thread)
{
    for (uint32_t place = 0; place < thread->query_count; place++) {
        struct order_query *query = &thread->queries[place];
        uint32_t *seen = &thread->site_marks[query->site];

        query->opens = *seen;
        query->closes = query->may_stay_open ? ORDER_NONE : place;
        if (*seen && query->may_stay_open)
            thread->queries[*seen - 1].closes = place + ORDER_SLACK;
        *seen = place + 1;
    }
    clear_site_marks(thread);
}

/* Two queries with one key are a whole wrap apart, which is more than any slack. */
static void
add_slack(const struct order_thread *thread)
{
    for (size_t i = 0; i < thread->query_count; i++) {
        uint32_t place = thread->by_key[i], twin = i ? thread->by_key[i - 1] : place;
        struct order_query *query = &thread->queries[place];
        bool wrapped = same_key(query, &thread->queries[twin]) && place - twin > 2 * ORDER_SLACK;
        bool after_twin = wrapped && query->opens > twin;

        query->opens = later(with_slack(query->opens), after_twin ? twin + 1 : 0);
    }
}

/* Any query since `time` with this counter (and site, if given) may be the one that was open. */
static void
open_since(const struct order_thread *thread, uint32_t place, uint32_t time,
           const struct order_query *like)
{
    for (; place != ORDER_NONE && place >= time; place = thread->queries[place].same_counter) {
        struct order_query *query = &thread->queries[place];

        if (!like || like->site == query->site)
            query->opens = earlier(query->opens, with_slack(time));
    }
}

/* A counter that the log skips belongs to a query that is still open.  That can show a site to
 * have had two queries open for long, against the rule of bound_by_site(). */
static void
widen_by_counters(const struct order_thread *thread)
{
    uint32_t skipped_at[COUNTERS], latest[COUNTERS];
    uint8_t expected = 0;

    for (size_t counter = 0; counter < COUNTERS; counter++)
        skipped_at[counter] = latest[counter] = ORDER_NONE;
    for (uint32_t place = 0; place < thread->query_count; place++) {
        struct order_query *query = &thread->queries[place];
        uint32_t *skipped = &skipped_at[query->counter];
        bool in_step = (uint8_t)(query->counter - expected) < ORDER_SLACK;

        query->same_counter = latest[query->counter];
        latest[query->counter] = place;
        if (*skipped != ORDER_NONE && (!in_step || query->opens <= *skipped)) {
            open_since(thread, place, *skipped, query);
            *skipped = ORDER_NONE;
            continue;
        }
        for (; in_step && expected != query->counter; expected++)
            skipped_at[expected] = earlier(skipped_at[expected], place);
        if (!in_step) /* A new launch, or a gap left by sampling. */
            query->opens = 0;
        expected = (uint8_t)(query->counter + 1);
    }
    for (size_t counter = 0; counter < COUNTERS; counter++)
        open_since(thread, latest[counter], skipped_at[counter], NULL);
}

/* Makes both ends rise along each key's queries, so that those open at a time are one run. */
static void
make_monotonic(const struct order_thread *thread)
{
    for (size_t i = thread->query_count; i-- > 1;) {
        struct order_query *query = &thread->queries[thread->by_key[i]];
        struct order_query *before = &thread->queries[thread->by_key[i - 1]];

        if (same_key(before, query))
            before->opens = earlier(before->opens, query->opens);
    }
    for (size_t i = 1; i < thread->query_count; i++) {
        struct order_query *query = &thread->queries[thread->by_key[i]];
        struct order_query *before = &thread->queries[thread->by_key[i - 1]];

        if (same_key(before, query))
            query->closes = later(before->closes, query->closes);
    }
}

enum boundary { STILL_OPEN, NOT_YET_OPEN };

/* The first of a candidate's owners that is so at `time`. */
static uint32_t
find_first(const struct order_thread *thread, const struct order_candidate *candidate,
           enum boundary boundary, uint32_t time)
{
    uint32_t low = candidate->first, high = candidate->end;

    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        const struct order_query *query = &thread->queries[thread->by_key[middle]];

        if (boundary == STILL_OPEN ? query->closes >= time : query->opens > time)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static bool
find_earliest_times(const struct order_thread *thread)
{
    uint32_t time = 0;

    for (size_t i = 0; i < thread->candidate_count; i++) {
        struct order_candidate *candidate = &thread->candidates[i];
        uint32_t owner = find_first(thread, candidate, STILL_OPEN, time);

        if (owner < candidate->end)
            time = later(time, thread->queries[thread->by_key[owner]].opens);
        else if (!thread->cut)
            return false;
        candidate->earliest = time;
    }
    return true;
}

bool
order_narrow(const struct order_thread *thread)
{
    uint32_t latest = ORDER_NONE;

    bound_by_site(thread);
    add_slack(thread);
    widen_by_counters(thread);
    make_monotonic(thread);
    if (!find_earliest_times(thread))
        return false;

    for (size_t i = thread->candidate_count; i-- > 0;) {
        struct order_candidate *candidate = &thread->candidates[i];

        candidate->first = find_first(thread, candidate, STILL_OPEN, candidate->earliest);
        candidate->end = find_first(thread, candidate, NOT_YET_OPEN, latest);
        /* In a cut log the owner may be a dropped query, which bounds nothing. */
        if (!thread->cut)
            latest = earlier(latest, thread->queries[thread->by_key[candidate->end - 1]].closes);
    }
    return true;
}
