#include "decode/store/tally.h"

#include <math.h>

_Static_assert(sizeof(struct tally_key) == KEY_BYTES, "a tally starts with its key");

void
extent_clear(struct extent *extent)
{
    for (size_t i = 0; i < MEASURE_COUNT; i++) {
        extent->least_length = extent->least[i] = INFINITY;
        extent->greatest_length = extent->greatest[i] = -INFINITY;
    }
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
