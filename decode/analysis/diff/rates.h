/* Counts how often each site's rays hit each object, for traces whose rays cannot be matched. */
#ifndef PIXLOG_DIFF_RATES_H
#define PIXLOG_DIFF_RATES_H

#include "decode/analysis/diff/match.h"
#include "decode/analysis/diff/words.h"
#include "decode/base/keyed.h"

/* A zeroed one is empty. */
struct rates {
    struct keyed objects;

    /* The rays so far of one side, site, segment and thread. */
    struct rate_batch {
        uint32_t side, site_key, segment, thread[3];
    } batch;
    uint32_t batch_rays;
    ARRAY(size_t) batch_objects; /* places in `objects` */
};

/* Takes a match of one ray.  A thread's must come together.  False if memory runs out. */
bool rates_add(struct rates *rates, const struct match *match);

/* Fills A's temporary table pixlog_rates, for schema/analysis/diff.sql. */
bool rates_store(struct rates *rates, struct pixlog_analysis *const traces[SIDES], bool has_maps,
                 error_report *error);

void rates_release(struct rates *rates);

#endif
