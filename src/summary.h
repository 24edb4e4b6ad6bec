/* Prints the answers of pixlog_summarize(), after the losses. */
#ifndef PIXLOG_SRC_SUMMARY_H
#define PIXLOG_SRC_SUMMARY_H

#include "src/trace.h"

enum summary_style {
    SUMMARY_SHORT, /* the busiest sites, and the notes */
    SUMMARY_TEXT,
    SUMMARY_FULL_TEXT,
    SUMMARY_JSON,
};

/* For people, the line of totals starts with `lead`. */
bool summary_write(struct pixlog_analysis *trace, enum summary_style style, const char *lead,
                   struct sink *sink, error_report *error);

#endif
