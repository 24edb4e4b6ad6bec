/* Runs one SELECT of a log on all cores, a range of record IDs at a time. */
#ifndef PIXLOG_ANALYSIS_SCAN_H
#define PIXLOG_ANALYSIS_SCAN_H

#include "decode/analysis/analysis.h"

enum { SCAN_RANGE_IDS = 1 << 12 };

struct scan {
    const char *view, *columns, *filter;
    struct pixlog_scanner scanner;

    /* Optional: columns to group by, and then `columns` may have aggregates.  A group may come in
     * several parts. */
    const char *groups;

    /* Optional: a condition that is tried only on rows that pass the filter.  It may call
     * pixlog_note(?3, ...), which is `note`, with scan_part() of its first argument.  Only a CASE
     * can guard that call, since SQLite may work out either side of an AND or an OR first. */
    const char *sieve;
    void (*note)(sqlite3_context *context, int count, sqlite3_value **values);
};

bool scan_run(const struct pixlog_analysis *analysis, const struct scan *scan, error_report *error);

/* Adds the rows to a table of the analysis, which has as many columns.  It needs no `scanner`. */
bool scan_into(const struct pixlog_analysis *analysis, const char *table, struct scan scan,
               error_report *error);

/* Gives the scanner the rows of any statement, on this thread, and finishes it. */
bool scan_rows(sqlite3_stmt *rows, const struct pixlog_scanner *scanner, error_report *error);

void *scan_part(sqlite3_value *value);

/* The connection that fills this part. */
sqlite3 *scan_connection(void *part);

#endif
