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
    SUM_LANES, /* of those waves */
    SUM_HITS_PARENT,
    SUM_CONTINUING, /* a ray of an earlier segment; stored only for a whole site */
    SUM_COUNT,

    /* Of candidates; the first two only tell none from some */
    SUM_IS_HIT = 0,
    SUM_PASSED_OVER,
    SUM_DETAILED,
    SUM_COMMITTED,
    SUM_OF_PIPELINE,
    CANDIDATE_SUM_COUNT,
};

enum tally_measure { MEASURE_T_HIT, MEASURE_T_MIN, MEASURE_T_MAX, MEASURE_DEPTH, MEASURE_COUNT };

/* Where least > greatest, there is no value yet.  NaN changes nothing. */
struct extent {
    float least[MEASURE_COUNT], greatest[MEASURE_COUNT];
    double least_length, greatest_length; /* squared */
    float greatest_origin;                /* in size, along any axis; below 0 for none */
    uint32_t greatest_x, greatest_y;
};

struct tally {
    struct tally_key key;
    uint32_t records, sums[SUM_COUNT];
    struct extent extent;
};

void extent_clear(struct extent *extent);

/* The record's group.  NULL if memory runs out. */
static inline struct tally *
tallies_get(struct keyed *tallies, struct tally_key key)
{
    bool is_new;
    struct tally *tally = keyed_get(tallies, sizeof *tally, &key, &is_new);

    if (tally && is_new)
        extent_clear(&tally->extent);
    return tally;
}

/* Counts a record into its group.  False if memory runs out. */
static inline bool
tallies_count(struct keyed *tallies, struct tally_key key)
{
    struct tally *tally = tallies_get(tallies, key);

    if (tally)
        tally->records++;
    return tally;
}

/* These seldom have to widen it, and tests that fail cost less than stores. */

static inline void
extent_take(struct extent *extent, enum tally_measure measure, float value)
{
    if (value < extent->least[measure])
        extent->least[measure] = value;
    if (value > extent->greatest[measure])
        extent->greatest[measure] = value;
}

static inline void
extent_take_length(struct extent *extent, double length)
{
    if (length < extent->least_length)
        extent->least_length = length;
    if (length > extent->greatest_length)
        extent->greatest_length = length;
}

static inline void
extent_take_origin(struct extent *extent, float size)
{
    if (size > extent->greatest_origin)
        extent->greatest_origin = size;
}

static inline void
extent_take_thread(struct extent *extent, uint32_t x, uint32_t y)
{
    if (x > extent->greatest_x)
        extent->greatest_x = x;
    if (y > extent->greatest_y)
        extent->greatest_y = y;
}

/* Moves the totals of `later` into `tallies`, and leaves it empty. */
bool tallies_merge(struct keyed *tallies, struct keyed *later);

#endif
