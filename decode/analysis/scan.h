/* Runs one SELECT of a log on all cores, a range of record IDs at a time. */
#ifndef PIXLOG_ANALYSIS_SCAN_H
#define PIXLOG_ANALYSIS_SCAN_H

#include "decode/analysis/analysis.h"

enum { SCAN_RANGE_IDS = 1 << 12 };

struct scan {
    const char *view, *columns, *filter;
    struct pixlog_scanner scanner;

    /* Optional: a condition that is tried only on rows that pass the filter.  It may call
     * pixlog_note(?3, ...), which is `note`, with scan_part() of its first argument.  Only a CASE
     * can guard that call, since SQLite may work out either side of an AND or an OR first. */
    const char *sieve;
    void (*note)(sqlite3_context *context, int count, sqlite3_value **values);
};

bool scan_run(const struct pixlog_analysis *analysis, const struct scan *scan, error_report *error);

static inline bool
scan_may_have_window(const char *columns)
{
    return text_find(text_of(columns), "over");
}

void *scan_part(sqlite3_value *value);

#endif
