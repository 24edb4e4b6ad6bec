/* Gives each ray of a thread its partner in the other trace, or the reason why it has none. */
#ifndef PIXLOG_DIFF_MATCH_H
#define PIXLOG_DIFF_MATCH_H

#include "decode/analysis/diff/compare.h"
#include "decode/analysis/diff/pairing.h"
#include "decode/base/sort.h"

/* A ray counts once, under the last that applies. */
enum change {
    CHANGE_NONE,
    CHANGE_SKIPPED, /* it has no partner, but the other trace may have chosen not to log that */
    CHANGE_LOST,    /* or may have lost it */
    CHANGE_CANDIDATES,
    CHANGE_RESULT,
    CHANGE_RAY,
    CHANGE_ONLY_A,
    CHANGE_ONLY_B,
    CHANGE_KINDS,
};

struct match {
    const struct stored_ray *rays[SIDES]; /* one may be NULL */
    uint64_t inputs, results;             /* the slots that differ */
    uint32_t site_key;
    enum change change;
};

/* Zero all but the first three. */
struct matcher {
    const struct pairing *pairing;
    struct tolerance tolerance;
    bool ignores_candidates;

    ARRAY(struct match) matches;
    ARRAY(struct sort_item) order[SIDES];
};

struct ray_span {
    const struct stored_ray *rays;
    size_t count;
};

/* Adds to `matches`, for rays that all have one x and y.  False if memory runs out. */
bool match_thread(struct matcher *matcher, const struct ray_span spans[SIDES]);
void matcher_release(struct matcher *matcher);

#endif
