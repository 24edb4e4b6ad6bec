/* Running totals of groups of like records. */
#ifndef PIXLOG_STORE_TALLY_H
#define PIXLOG_STORE_TALLY_H

#include "decode/base/keyed.h"
#include "instr/format/compiler.h"

/* Whole words, since a read that spans several fresh writes stalls. */
struct tally_key {
    uint32_t segment;               /* or the instance, in the totals of instances */
    uint32_t site : 16, flags : 16; /* or the shader, in the totals of shaders */
    uint32_t mask : 8, has_nan : 1, lacks_mask : 1;
    uint32_t what : 11, how : 11; /* a query's outcome and reason; a candidate's kind and link */
};

enum tally_sum {
    /* Of queries */
    SUM_COUNTED,
    SUM_CANDIDATES,
    SUM_IN_WAVES,
    SUM_LANES,      /* of those waves */
    SUM_CONTINUING, /* a ray of an earlier segment */
    SUM_COUNT,

    /* Of candidates; the first two only tell none from some */
    SUM_IS_HIT = 0,
    SUM_PASSED_OVER,
    SUM_DETAILED,
    SUM_COMMITTED,
    SUM_OF_PIPELINE,
    CANDIDATE_SUM_COUNT,
};

enum tally_measure {
    MEASURE_T_HIT,
    MEASURE_T_MIN,
    MEASURE_T_MAX,
    MEASURE_DEPTH,
    MEASURE_ORIGIN,
    MEASURE_THREAD = MEASURE_ORIGIN + 3,
    MEASURE_COUNT = MEASURE_THREAD + 2,
};

/* Where least > greatest, there is no value yet. */
struct extent {
    float least[MEASURE_COUNT], greatest[MEASURE_COUNT];
    double least_length, greatest_length; /* squared */
};

struct tally {
    struct tally_key key;
    uint32_t records, sums[SUM_COUNT];
    struct extent extent;
};

void extent_clear(struct extent *extent);

/* Counts a record into its group.  NULL if memory runs out. */
static inline struct tally *
tallies_count(struct keyed *tallies, struct tally_key key)
{
    bool is_new;
    struct tally *tally = keyed_get(tallies, sizeof *tally, &key, &is_new);

    if (!tally)
        return NULL;
    if (is_new)
        extent_clear(&tally->extent);
    tally->records++;
    return tally;
}

/* It seldom has to, and tests that fail cost less than stores. */
static inline void
extent_widen(struct extent *extent, const float *least, const float *greatest, double least_length,
             double greatest_length)
{
    UNROLLED
    for (size_t i = 0; i < MEASURE_COUNT; i++) {
        if (least[i] < extent->least[i])
            extent->least[i] = least[i];
        if (greatest[i] > extent->greatest[i])
            extent->greatest[i] = greatest[i];
    }
    if (least_length < extent->least_length)
        extent->least_length = least_length;
    if (greatest_length > extent->greatest_length)
        extent->greatest_length = greatest_length;
}

/* Moves the totals of `later` into `tallies`, and leaves it empty. */
bool tallies_merge(struct keyed *tallies, struct keyed *later);

#endif
