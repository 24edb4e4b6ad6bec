/* The order in which one thread traced its rays.  doc/join.md has the reasoning. */
#ifndef PIXLOG_JOIN_ORDINAL_H
#define PIXLOG_JOIN_ORDINAL_H

#include "decode/base/array.h"
#include "decode/base/sort.h"

struct traced {
    uint32_t id;            /* the caller's */
    uint32_t counter_owner; /* the same for queries that share an invocation counter */
    uint16_t site;
    uint8_t counter;
    bool logged_at_end; /* as Microsoft's pass does, so that a nested query comes first */
};

/* It starts zeroed. */
struct ordinal_worker {
    ARRAY(struct traced) queries; /* the caller's: those of one thread and segment, in log order */
    ARRAY(struct sort_item) items;
};

/* Puts the queries in the order traced.  False if memory runs out. */
bool ordinals_sort(struct ordinal_worker *worker);

void ordinal_worker_release(struct ordinal_worker *worker);

#endif
