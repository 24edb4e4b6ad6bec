/* Matches two traces' rays by thread, segment, site and order, in one pass over each. */
#ifndef PIXLOG_ANALYSIS_COMPARE_H
#define PIXLOG_ANALYSIS_COMPARE_H

#include "instr/format/record.h"
#include "src/picture/grid.h"

/* A ray counts once, under the last that applies. */
enum change {
    CHANGE_NONE,
    CHANGE_UNKNOWN, /* it has no partner, but the other trace may have lost or skipped that */
    CHANGE_CANDIDATES,
    CHANGE_RESULT,
    CHANGE_RAY,
    CHANGE_ONLY_A,
    CHANGE_ONLY_B,
    CHANGE_KINDS,
};

enum { COMPARE_EXAMPLES = 3, SITE_KEYS = 2 * SITE_ID_COUNT };

struct site_changes {
    uint64_t counts[CHANGE_KINDS];
    uint32_t examples[COMPARE_EXAMPLES][3]; /* threads that differ */
    size_t example_count;
};

/* The traces' sites and segments must have been paired: see pairing.h. */
struct comparison {
    const struct trace *traces[2];
    double tolerance;
    bool ignores_candidates;
    struct grid *grid; /* NULL, or gets each thread's greatest change */

    struct site_changes *sites; /* SITE_KEYS of them */
};

bool compare_traces(const struct comparison *comparison, error_report *error);

#endif
