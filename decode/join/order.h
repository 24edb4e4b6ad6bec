/* Narrows a repeated key by the order of one thread's records.  doc/join.md has the reasoning.
 *
 * Time is counted in query records: at time t the thread has written t of them.  Each query is
 * open during some span of time, and the thread's candidates come at times that never go back.
 */
#ifndef PIXLOG_JOIN_ORDER_H
#define PIXLOG_JOIN_ORDER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* How far records may stray from the order in which their traces began, without that showing. */
enum { ORDER_SLACK = 16 };

#define ORDER_NONE UINT32_MAX

/* In log order. */
struct order_query {
    uint16_t site;
    uint8_t counter;
    bool may_stay_open; /* its record may have been written before it ended */

    /* For order_narrow() */
    uint32_t opens, closes, same_counter;
};

/* In log order.  Its possible owners are a run of `by_key`. */
struct order_candidate {
    uint32_t first, end;
    uint32_t earliest; /* for order_narrow() */
};

struct order_thread {
    struct order_query *queries;
    const uint32_t *by_key; /* places in `queries`, sorted by site, counter and place */
    size_t query_count;
    struct order_candidate *candidates;
    size_t candidate_count;
    bool cut; /* later queries may have been dropped */

    uint32_t *site_marks; /* a zero for each site ID; they are zeros again on return */
};

/* Shrinks each candidate's run to the queries that can have been open at its time.  If no history
 * explains the records, it changes nothing and returns false. */
bool order_narrow(const struct order_thread *thread);

#endif
