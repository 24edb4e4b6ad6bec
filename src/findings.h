/* Prints the answer of pixlog_check(). */
#ifndef PIXLOG_SRC_FINDINGS_H
#define PIXLOG_SRC_FINDINGS_H

#include "src/trace.h"

struct finding_counts {
    int64_t errors, warnings, allowed;
};

bool findings_count(sqlite3 *db, struct finding_counts *counts, error_report *error);

/* After the losses.  Its commands call the trace `path`. */
bool findings_print(struct pixlog_analysis *trace, const char *path, struct sink *out,
                    error_report *error);

/* Loss that is a finding comes first.  What was left out on purpose is a note, and fails nothing;
 * it stays in answer_findings. */
bool findings_json(struct pixlog_analysis *trace, struct sink *out, error_report *error);

#endif
