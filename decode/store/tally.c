#include "decode/store/tally.h"

#include <math.h>

_Static_assert(sizeof(struct tally_key) == KEY_BYTES, "a tally starts with its key");

void
extent_clear(struct extent *extent)
{
    *extent = (struct extent){
        .least_length = INFINITY, .greatest_length = -INFINITY, .greatest_origin = -1};
    for (size_t i = 0; i < MEASURE_COUNT; i++) {
        extent->least[i] = INFINITY;
        extent->greatest[i] = -INFINITY;
    }
}

static void
extent_merge(struct extent *whole, const struct extent *part)
{
    for (enum tally_measure i = 0; i < MEASURE_COUNT; i++) {
        if (part->least[i] <= part->greatest[i]) {
            extent_take(whole, i, part->least[i]);
            extent_take(whole, i, part->greatest[i]);
        }
    }
    if (part->least_length <= part->greatest_length) {
        extent_take_length(whole, part->least_length);
        extent_take_length(whole, part->greatest_length);
    }
    extent_take_origin(whole, part->greatest_origin);
    extent_take_thread(whole, part->greatest_x, part->greatest_y);
}

bool
tallies_merge(struct keyed *tallies, struct keyed *later)
{
    keyed_for (const struct tally, part, later) {
        if (!part->records)
            continue;

        struct tally *whole = tallies_get(tallies, part->key);

        if (!whole)
            return false;
        whole->records += part->records;
        for (size_t i = 0; i < SUM_COUNT; i++)
            whole->sums[i] += part->sums[i];
        extent_merge(&whole->extent, &part->extent);
    }
    keyed_clear(later);
    return true;
}
