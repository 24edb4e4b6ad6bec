/* Running totals of groups of records, in the order in which the groups first appeared. */
#ifndef PIXLOG_STORE_TALLY_H
#define PIXLOG_STORE_TALLY_H

#include <stdint.h>

#include "decode/base/array.h"

struct tally_key {
    uint32_t segment, site_and_flags, detail;
};

enum tally_sum { SUM_COUNTED, SUM_CANDIDATES, SUM_COUNT };

enum tally_measure { MEASURE_T, MEASURE_LENGTH /* kept squared */, MEASURE_COUNT };

struct tally {
    struct tally_key key;
    uint32_t records, first_id, last_id;
    uint32_t sums[SUM_COUNT];
    double least[MEASURE_COUNT], greatest[MEASURE_COUNT]; /* least > greatest: no value yet */
};

/* A zeroed one is empty. */
struct tallies {
    ARRAY(struct tally) groups;
    uint32_t *slots; /* a hash table of places in `groups`, plus one */
    size_t slot_count;
};

/* Counts a record into its group; IDs must ascend.  NULL if memory runs out. */
struct tally *tallies_count(struct tallies *tallies, struct tally_key key, uint32_t id);

static inline void
tally_widen(struct tally *tally, const double *least, const double *greatest)
{
    for (size_t i = 0; i < MEASURE_COUNT; i++) {
        tally->least[i] = least[i] < tally->least[i] ? least[i] : tally->least[i];
        tally->greatest[i] = greatest[i] > tally->greatest[i] ? greatest[i] : tally->greatest[i];
    }
}

/* Moves the totals of later records into `tallies`, and leaves `later` empty. */
bool tallies_merge(struct tallies *tallies, struct tallies *later);

void tallies_release(struct tallies *tallies);

#endif
