/* Gives each ray of a thread its partner in the other trace, or the reason why it has none. */
#ifndef PIXLOG_DIFF_MATCH_H
#define PIXLOG_DIFF_MATCH_H

#include "decode/analysis/diff/compare.h"
#include "decode/analysis/diff/instances.h"
#include "decode/base/sort.h"

enum change {
#define CHANGE(id, ...) CHANGE_##id,
#include "decode/analysis/diff/kinds.def"
#undef CHANGE
    CHANGE_KINDS
};

static inline bool
is_difference(enum change change)
{
    return change > CHANGE_LOST;
}

struct match {
    const struct stored_ray *rays[SIDES]; /* one may be NULL */
    uint64_t inputs, results;             /* the slots that differ */
    uint32_t site_key;
    enum change change;
    bool is_rounded; /* some value is equal only within the tolerance */
};

/* Zero all but the first five. */
struct matcher {
    const struct pairing *pairing;
    const struct instance_maps *instances; /* for those who load B's rays; NULL if there are none */
    struct tolerance tolerance;
    bool ignores_candidates;
    bool is_statistical; /* no ray gets a partner; those that can be counted have CHANGE_NONE */

    ARRAY(struct match) matches;
    ARRAY(struct sort_item) order[SIDES];
};

/* Adds to `matches`, for rays that all have one x and y, in the order of z and ID.  False if
 * memory runs out. */
bool match_thread(struct matcher *matcher, const struct ray_span spans[SIDES]);
void matcher_release(struct matcher *matcher);

#endif
