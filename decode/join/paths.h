/* Which earlier ray of its thread each ray starts from.  doc/join.md has the reasoning. */
#ifndef PIXLOG_JOIN_PATHS_H
#define PIXLOG_JOIN_PATHS_H

#include "decode/join/hits.h"
#include "decode/join/ordinal.h"

/* Of one query; one is kept for each, so it is small. */
struct lineage {
    uint64_t ordinal : 26, parent : 30; /* an ID, or 0 */
    uint64_t depth : 7, hits_parent : 1;
};

/* It starts zeroed. */
struct path_worker {
    struct ordinal_worker order;
    ARRAY(bool) is_followed;
    size_t last_segment;
    struct hits hits;
};

/* Fills lineages[id] for the thread's queries.  False if memory runs out. */
bool paths_trace(const struct capture *capture, struct path_worker *worker,
                 const struct thread_range *range, const struct thread_entries *thread,
                 struct lineage *lineages);

void path_worker_release(struct path_worker *worker);

#endif
