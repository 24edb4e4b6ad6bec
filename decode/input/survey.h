/* Finds out what each of the files and folders that a user named holds.
 *
 * Content tells dumps, records and side tables.  Only a name tells which counters are which, or
 * what a buffer of zeros was for.  A folder is a saved run if it is named, or if its counters are,
 * as by a wildcard; only there are files that pixlog cannot use passed over. */
#ifndef PIXLOG_INPUT_SURVEY_H
#define PIXLOG_INPUT_SURVEY_H

#include "decode/input/probe.h"

/* A dump or a raw buffer. */
struct input {
    const struct os_file *file;
    struct os_identity folder;
    enum content content; /* CONTENT_ZEROS only if its name does not say more */
    bool unwritten;       /* it starts with zeros */
    bool is_in_run;       /* its folder holds the raw buffers of a saved run */
};

typedef ARRAY(const char *) path_list;

/* The files and their names belong to the capture. */
struct survey {
    ARRAY(struct input) inputs;
    path_list side_tables, counters[RECORD_KINDS]; /* those that options name come first */
    path_list invocation_counters;
    size_t saved_runs;
};

/* Release the survey even if this fails. */
bool survey_take(struct survey *survey, struct capture *capture,
                 const struct pixlog_decode_options *options, error_report *error);
void survey_release(struct survey *survey);

#endif
