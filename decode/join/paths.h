/* Which earlier ray of its thread each ray starts from.  doc/join.md has the reasoning. */
#ifndef PIXLOG_JOIN_PATHS_H
#define PIXLOG_JOIN_PATHS_H

#include "decode/join/ordinal.h"
#include "decode/join/range.h"

enum { DEPTH_UNKNOWN = 127, LATEST_HITS = 256, LATEST_RAYS = 16 };

/* Of one query; one is kept for each, so it is small. */
struct lineage {
    uint64_t ordinal : 26, parent : 30; /* an ID, or 0 */
    uint64_t depth : 7, hits_parent : 1;
};

/* A ring, by columns so that a block of it can be tested at once. */
struct path_hits {
    float origin[3][LATEST_HITS], end[3][LATEST_HITS], t_min[LATEST_HITS];
    float reach2[LATEST_HITS]; /* the square of how far from the end a ray may start */
    float doubt2[LATEST_HITS]; /* and of how far it cannot be ruled out */
    uint8_t depth[LATEST_HITS];
    const struct entry *query[LATEST_HITS];
    const struct segment *segment[LATEST_HITS];
};

struct start {
    const struct entry *parent;
    uint32_t depth;
};

struct followed {
    const struct entry *query; /* NULL if no ray can be its sibling */
    struct start start;
};

/* It starts zeroed. */
struct path_worker {
    struct ordinal_worker order;
    ARRAY(bool) is_followed;
    size_t last_segment;
    struct path_hits hits;
    struct followed rays[LATEST_RAYS]; /* of the segment, in a ring by their ordinals */
};

/* Fills lineages[id] for the thread's queries.  False if memory runs out. */
bool paths_trace(const struct capture *capture, struct path_worker *worker,
                 const struct thread_range *range, const struct thread_entries *thread,
                 struct lineage *lineages);

void path_worker_release(struct path_worker *worker);

#endif
