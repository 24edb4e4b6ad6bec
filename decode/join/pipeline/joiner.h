/* What the parts of pipeline_join() share. */
#ifndef PIXLOG_JOIN_PIPELINE_JOINER_H
#define PIXLOG_JOIN_PIPELINE_JOINER_H

#include "decode/base/keyed.h"
#include "decode/input/pipeline_rays.h"

enum { MOST_OPEN = 64 }; /* spans that are looked at for one record: twice the deepest recursion */

struct launch_thread {
    uint32_t key[3];
    uint32_t innermost, latest; /* spans */
    uint32_t first, count;      /* of its spans, in `by_thread` */
    uint8_t traces;             /* the counter after its ray generation shader's latest call */
};

/* An inline ray of a shader that a span may have run. */
struct guest {
    uint32_t id, span;
    bool in_traversal;
};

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

struct joiner {
    struct pipeline_rays *rays;
    struct record_reader reader;

    /* Of one segment */
    struct launch_evidence launch;
    size_t first_span;
    const struct site *ray_generation;
    bool has_malformed;
    struct keyed threads;
    ARRAY(uint32_t) by_thread;
    ARRAY(struct guest) guests;
};

static inline struct span *
span_at(const struct joiner *joiner, uint32_t place)
{
    return &joiner->rays->spans.items[place];
}

static inline uint32_t
slot_of(const struct record *query)
{
    return query->id - 1 - query->segment->log->buffers[QUERIES].base;
}

static inline const struct site *
site_of(const struct joiner *joiner, const struct record *record)
{
    return &joiner->launch.capture->tables.sites[record_field(record, FIELD_SITE)];
}

static inline uint32_t
innermost_at(const struct joiner *joiner, struct launch_thread *thread, uint32_t slot)
{
    while (thread->innermost && span_at(joiner, thread->innermost)->end <= slot)
        thread->innermost = span_at(joiner, thread->innermost)->outer;
    return thread->innermost;
}

static inline bool
is_same_distance(uint32_t a, uint32_t b)
{
    return fingerprint_add(0, a) == fingerprint_add(0, b);
}

/* Whether a hit can be at `t` if none can be past `reach`.  Rounding may put it a little farther.
 */
static inline bool
is_within(float t, float reach)
{
    return !(t > reach + 1e-5F * fabsf(reach));
}

/* calls.c.  Here and below, false means that memory ran out. */

/* What calls, invokes and lone results have in common.  It is to take the next place. */
struct span span_create(struct joiner *joiner, struct launch_thread *thread,
                        const struct record *record);
bool span_add(struct joiner *joiner, struct launch_thread *thread, const struct span *span);
bool span_open(struct joiner *joiner, struct launch_thread *thread, const struct record *record);

/* shaders.c */

bool result_link(struct joiner *joiner, struct launch_thread *thread, const struct record *result);

/* Once the segment's spans are sorted by thread. */
struct offer_link offer_find_link(struct joiner *joiner, const struct launch_thread *thread,
                                  const struct record *offer);

/* Whether every record of the query log up to that time was kept.  The pool may lose one thread's
 * record just before it gives another's its slot. */
bool thread_is_whole_until(const struct joiner *joiner, const struct launch_thread *thread,
                           uint32_t time);

/* outcomes.c */

/* Of an offer whose link is exact. */
void span_take_offer(struct span *span, const struct record *offer);

/* Sets the outcomes of all the segment's spans, once they have their results and offers. */
void spans_settle(struct span *spans, size_t count, struct launch_evidence *launch);

#endif
