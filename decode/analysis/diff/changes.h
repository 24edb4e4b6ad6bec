/* Adds up the matches: how many rays of each site changed, which inputs, and which results. */
#ifndef PIXLOG_DIFF_CHANGES_H
#define PIXLOG_DIFF_CHANGES_H

#include "decode/analysis/diff/rates.h"
#include "decode/analysis/grid.h"

/* A zeroed one is empty. */
struct changes {
    struct keyed sites, inputs, results, objects;
    struct grid *grid;   /* may be NULL */
    struct rates *rates; /* likewise; it takes the rays that were not matched but counted */
    const struct instance_maps *instances; /* while rays are added; may be NULL */
    bool has_maps;                         /* of instances */
};

extern const char *const change_names[CHANGE_KINDS];

bool changes_add(struct changes *changes, const struct match *match, error_report *error);

/* Fills A's temporary tables pixlog_counts, pixlog_inputs and pixlog_results, for
 * schema/analysis/diff.sql, and answer_changes. */
bool changes_store(const struct changes *changes, struct pixlog_analysis *const traces[SIDES],
                   error_report *error);

void changes_release(struct changes *changes);

#endif
