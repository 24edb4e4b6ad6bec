/* Counts and fails allocations: those of our code, which is linked with --wrap, and SQLite's. */
#ifndef PIXLOG_TESTS_FAULTS_H
#define PIXLOG_TESTS_FAULTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct fault_plan {
    size_t first;  /* the allocation that fails, from 1; 0 for none */
    bool persists; /* all later ones fail too */

    /* Optional.  Hears of each allocation, one at a time. */
    void (*observe)(size_t number, bool is_sqlites);
};

struct fault_tally {
    size_t allocations;
    int64_t unfreed;
};

/* Before SQLite is first used. */
void faults_install(void);

void faults_begin(struct fault_plan plan);
struct fault_tally faults_end(void);

#endif
