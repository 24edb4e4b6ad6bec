/* Works on numbered items with all cores, and finishes them in order, so that the result does not
 * depend on the number of threads. */
#ifndef PIXLOG_BASE_PARALLEL_H
#define PIXLOG_BASE_PARALLEL_H

#include "decode/base/error.h"

typedef bool parallel_step(void *shared, void *worker, size_t item, error_report *error);

struct parallel_job {
    size_t items;
    void *shared;
    bool (*fetch)(void *shared, void *worker); /* optional; one at a time; false ends the items */
    parallel_step *work;                       /* several at once */
    parallel_step *finish;                     /* optional; one at a time, in item order */

    /* An item has this much memory through its steps: zeroed, or as an earlier item left it. */
    size_t worker_size;
    void (*release)(void *worker);
    bool spares_memory; /* by letting work run less far ahead of finishing */
};

/* How a job runs, and the span of the progress bar that it covers. */
struct parallel_plan {
    unsigned threads;                /* 0: one for each core */
    const struct observer *observer; /* may be NULL */
    double from, to;
};

bool parallel_run(const struct parallel_job *job, struct parallel_plan plan, error_report *error);

/* The part of `plan` between two fractions of its span. */
struct parallel_plan parallel_part(struct parallel_plan plan, double from, double to);

#endif
