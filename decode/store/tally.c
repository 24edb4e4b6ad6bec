#include "decode/store/tally.h"

#include <math.h>

_Static_assert(sizeof(struct tally_key) == KEY_BYTES, "a tally starts with its key");

struct tally *
tallies_count(struct keyed *tallies, struct tally_key key)
{
    bool is_new;
    struct tally *tally = keyed_get(tallies, sizeof *tally, &key, &is_new);

    if (!tally)
        return NULL;
    for (size_t i = 0; is_new && i < MEASURE_ROOM; i++) {
        tally->extent.least_length = tally->extent.least[i] = INFINITY;
        tally->extent.greatest_length = tally->extent.greatest[i] = -INFINITY;
    }
    tally->records++;
    return tally;
}

bool
tallies_merge(struct keyed *tallies, struct keyed *later)
{
    keyed_for (const struct tally, part, later) {
        struct tally *whole = tallies_count(tallies, part->key);

        if (!whole)
            return false;
        whole->records += part->records - 1;
        for (size_t i = 0; i < SUM_COUNT; i++)
            whole->sums[i] += part->sums[i];
        extent_widen(&whole->extent, part->extent.least, part->extent.greatest,
                     part->extent.least_length, part->extent.greatest_length);
    }
    keyed_clear(later);
    return true;
}
