/* A query that is logged when it ends leaves a hole in the counters while it is open.  When its
 * record comes, it goes back into that hole: just before the record that skipped its counter. */
#include "decode/join/ordinal.h"

#include <stdlib.h>
#include <string.h>

enum { COUNTER_BITS = 8, COUNTERS = 1 << COUNTER_BITS, MOST_OPEN = 32 };

static bool
is_in_order(const struct traced *queries, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        bool follows = queries[i].counter == (uint8_t)(queries[i - 1].counter + 1) &&
                       queries[i].counter_owner == queries[i - 1].counter_owner;

        if (queries[i].logged_at_end && !follows)
            return false;
    }
    return true;
}

/* A site's queries end in the order that they began, so a hole from before its last is not this
 * one's: sampling left it. */
static bool
can_fill(const struct traced *queries, const struct sort_item *stream, size_t late, size_t hole)
{
    for (size_t i = late; i-- > hole;) {
        if (queries[stream[i].index].site == queries[stream[late].index].site)
            return false;
    }
    return true;
}

/* Sets the keys to places in the log, with the low bits for the queries that go before one. */
static void
place_stream(const struct traced *queries, struct sort_item *stream, size_t count)
{
    uint32_t holes[COUNTERS] = {0}; /* the place in the stream that skipped the counter, plus one */
    size_t unfilled = 0;
    uint8_t next = 0;

    for (size_t i = 0; i < count; i++) {
        const struct traced *query = &queries[stream[i].index];
        uint32_t hole = holes[query->counter], place = stream[i].index;
        /* So many holes are from sampling, and then a step forward is likelier than a long wait. */
        bool steps_on =
            (uint8_t)(query->counter - next) < (unfilled > MOST_OPEN ? COUNTERS / 2 : 1);

        if (query->logged_at_end && !steps_on && hole && can_fill(queries, stream, i, hole - 1)) {
            place = stream[hole - 1].index;
            holes[query->counter] = 0;
            unfilled--;
        } else {
            if (query->counter < next && next - query->counter < COUNTERS / 2) { /* a new launch */
                memset(holes, 0, sizeof holes);
                unfilled = next = 0;
            }
            for (; next != query->counter; next++, unfilled++)
                holes[next] = (uint32_t)i + 1;
            next++;
        }
        stream[i].key = (uint64_t)place << COUNTER_BITS |
                        (uint8_t)(query->counter - queries[place].counter - 1);
    }
}

static void
sort_as_traced(const struct traced *queries, struct sort_item *items, size_t count)
{
    for (size_t i = 0; i < count; i++)
        items[i] = (struct sort_item){queries[i].counter_owner, (uint32_t)i};
    sort_by_key(items, items + count, count);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && items[end].key == items[start].key)
            end++;
        place_stream(queries, items + start, end - start);
    }
    sort_by_key(items, items + count, count);
}

bool
ordinals_sort(struct ordinal_worker *worker)
{
    size_t count = worker->queries.count;

    if (is_in_order(worker->queries.items, count))
        return true;
    if (!array_reserve(&worker->items, 2 * count) || !array_reserve(&worker->queries, 2 * count))
        return false;

    struct traced *sorted = worker->queries.items,
                  *logged = memcpy(sorted + count, sorted, count * sizeof *sorted);

    sort_as_traced(logged, worker->items.items, count);
    for (size_t i = 0; i < count; i++)
        sorted[i] = logged[worker->items.items[i].index];
    return true;
}

void
ordinal_worker_release(struct ordinal_worker *worker)
{
    free(worker->queries.items);
    free(worker->items.items);
}
