/* Runs schema/summary.sql on the chosen rays. */
#ifndef PIXLOG_ANALYSIS_SUMMARY_H
#define PIXLOG_ANALYSIS_SUMMARY_H

#include "src/analysis/trace.h"
#include "src/output/rows.h"

enum summary_style {
    SUMMARY_SHORT, /* the busiest sites, and the losses */
    SUMMARY_TEXT,
    SUMMARY_FULL_TEXT,
    SUMMARY_JSON,
    SUMMARY_HTML,
};

/* Once for each open trace. */
bool summary_write(const struct trace *trace, enum summary_style style, struct sink *sink,
                   error_report *error);

#endif
