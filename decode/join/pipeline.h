/* Gives each pipeline ray its shaders, its result and its parent.  doc/pipelines.md has the
 * reasoning.
 */
#ifndef PIXLOG_JOIN_PIPELINE_H
#define PIXLOG_JOIN_PIPELINE_H

#include "decode/input/pipeline_rays.h"

/* Reads both logs once, and sets the capture's `pipeline`. */
bool pipeline_join(struct capture *capture, error_report *error);

/* pipeline_results.c */

struct miss_shader {
    uint32_t segment; /* its ID; what is noted for another is stale */
    uint16_t id;
};

/* What one segment's records show of its launch. */
struct launch_evidence {
    const struct capture *capture;
    const struct segment *segment;
    bool are_several;                         /* launches, which may have different shader tables */
    struct miss_shader miss_shaders[1 << 16]; /* by miss index */
};

/* Whether a hit can be at `t` if none can be past `reach`.  Rounding may put it a little farther.
 */
static inline bool
is_within(float t, float reach)
{
    return !(t > reach + 1e-5F * fabsf(reach));
}

/* Of an offer whose link is exact. */
void span_take_offer(struct span *span, const struct record *offer);

/* Sets the outcomes of all the segment's spans, once they have their results and offers. */
void spans_settle(struct span *spans, size_t count, struct launch_evidence *launch);

#endif
