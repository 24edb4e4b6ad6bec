/* Which earlier ray of its thread each ray starts from.  doc/join.md has the reasoning. */
#ifndef PIXLOG_JOIN_PATHS_H
#define PIXLOG_JOIN_PATHS_H

#include "decode/join/ordinal.h"
#include "decode/join/threads.h"

enum { DEPTH_UNKNOWN = 127 };

/* Of one query; one is kept for each, so it is small. */
struct lineage {
    uint64_t ordinal : 26, parent : 30; /* an ID, or 0 */
    uint64_t depth : 7, hits_parent : 1;
};

struct path_ray;

/* It starts zeroed. */
struct path_worker {
    struct ordinal_worker order;
    ARRAY(bool) is_wanted;
    ARRAY(struct sort_item) wanted;
    ARRAY(struct path_ray) rays;
    ARRAY(const struct path_ray *) hits;
    uint8_t block[READER_BLOCK_RECORDS * QUERY_BYTES];
};

/* Fills lineages[id] for the range's queries. */
bool paths_trace(const struct capture *capture, struct path_worker *worker,
                 const struct thread_range *range, struct lineage *lineages, error_report *error);

void path_worker_release(struct path_worker *worker);

#endif
