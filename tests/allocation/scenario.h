/* Something to do with the library while its allocations fail.  Add one to scenarios.c. */
#ifndef PIXLOG_TESTS_SCENARIO_H
#define PIXLOG_TESTS_SCENARIO_H

#include "decode/base/error.h"

struct scenario {
    const char *name;

    /* Optional, and free of faults.  Puts files in the current folder; ../data leads to data/. */
    bool (*prepare)(error_report *error);

    /* On success, the folder and what it said must be as they are without faults.  On failure, the
     * folder must be as it was, and the error must be that memory ran out.  It frees all it got. */
    bool (*run)(error_report *error);
};

extern const struct scenario scenarios[]; /* the last has no name */

/* Adds to what a run has said: its warnings, rows or totals. */
void say(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
