/* Gives each candidate its query, or the reason why it has none.  See doc/join.md. */
#ifndef PIXLOG_JOIN_JOIN_H
#define PIXLOG_JOIN_JOIN_H

#include "decode/join/order.h"
#include "decode/join/paths.h"
#include "decode/trace/columns.h"

enum evidence {
    EVIDENCE_NONE,   /* no stored query fits */
    EVIDENCE_NAMED,  /* the record names its query */
    EVIDENCE_BROKEN, /* it names one that is not its own */
    EVIDENCE_ONLY,   /* one query has its key */
    EVIDENCE_ORDER,  /* of several, record order leaves one */
    EVIDENCE_MANY,
};

#define ORDINAL_UNKNOWN UINT32_MAX

struct ownership {
    uint32_t query; /* its ID; of many, the first */
    union {
        uint32_t ordinal;
        uint32_t last_query; /* of many */
    };
};

/* In a query's count: an ambiguous candidate may be this query's too. */
#define COUNT_DOUBTFUL (UINT32_C(1) << 31)

/* The arrays are indexed by record ID. */
struct join {
    const struct capture *capture;
    unsigned cores; /* that it may use; 0 for all */
    uint32_t *candidate_counts;
    struct lineage *lineages;
    struct ownership *owners;
    uint8_t *evidence;

    /* Where the records show that a query is missing, although no counter says so. */
    bool *leaky_segments;
    bool leaky_sites[SITE_ID_COUNT];
};

struct join *join_create(const struct capture *capture, unsigned cores, error_report *error);
void join_free(struct join *join);

/* Once a pipeline's records are joined: marks the rays that may own an ambiguous offer. */
void join_doubt_pipeline(struct join *join);

struct leak {
    uint32_t segment;
    uint16_t site;
};

/* Working memory; it starts zeroed. */
struct join_worker {
    ARRAY(struct leak) leaks;
    ARRAY(struct sort_item) streams, keys;
    ARRAY(uint32_t) by_key, doubted_until;
    ARRAY(struct order_query) queries;
    ARRAY(struct order_candidate) candidates;
    struct path_worker paths;
    size_t last_segment;
    uint32_t site_marks[SITE_ID_COUNT];
};

void join_worker_release(struct join_worker *worker);

/* Joins and orders a thread of the range.  Workers may run this at once
 * on different threads.  Each must then call join_merge(), one at a time. */
bool join_thread(struct join *join, struct join_worker *worker, const struct thread_range *range,
                 const struct thread_entries *thread, error_report *error);
void join_merge(struct join *join, struct join_worker *worker);

static inline bool
join_is_linked(const struct join *join, uint32_t candidate)
{
    enum evidence evidence = join->evidence[candidate];

    return evidence == EVIDENCE_NAMED || evidence == EVIDENCE_ONLY || evidence == EVIDENCE_ORDER;
}

/* Valid once every thread is joined and merged. */
enum link join_link(const struct join *join, const struct record *candidate);

#endif
