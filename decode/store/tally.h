/* Running totals of groups of like records. */
#ifndef PIXLOG_STORE_TALLY_H
#define PIXLOG_STORE_TALLY_H

#include "decode/base/keyed.h"

struct tally_key {
    uint32_t segment; /* or the instance, in the totals of instances */
    uint16_t site, flags;
    uint8_t mask, has_nan;
    uint8_t what, how; /* a query's outcome and reason; a candidate's kind and link */
};

enum tally_sum {
    SUM_COUNTED, /* of queries */
    SUM_CANDIDATES,
    SUM_IS_HIT = 0, /* of candidates; these only tell none from some */
    SUM_PASSED_OVER,
    SUM_COUNT,
};

enum tally_measure {
    MEASURE_T_HIT,
    MEASURE_LENGTH, /* kept squared */
    MEASURE_ORIGIN,
    MEASURE_COUNT = MEASURE_ORIGIN + 3,
};

struct tally {
    struct tally_key key;
    uint32_t records, sums[SUM_COUNT];
    double least[MEASURE_COUNT], greatest[MEASURE_COUNT]; /* least > greatest: no value yet */
};

/* Counts a record into its group.  NULL if memory runs out. */
struct tally *tallies_count(struct keyed *tallies, struct tally_key key);

static inline void
tally_widen(struct tally *tally, const double *least, const double *greatest)
{
    for (size_t i = 0; i < MEASURE_COUNT; i++) {
        tally->least[i] = least[i] < tally->least[i] ? least[i] : tally->least[i];
        tally->greatest[i] = greatest[i] > tally->greatest[i] ? greatest[i] : tally->greatest[i];
    }
}

/* Moves the totals of `later` into `tallies`, and leaves it empty. */
bool tallies_merge(struct keyed *tallies, struct keyed *later);

#endif
