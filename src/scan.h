/* Runs one SELECT on all cores, a range of record IDs at a time. */
#ifndef PIXLOG_SRC_SCAN_H
#define PIXLOG_SRC_SCAN_H

#include "src/sql.h"

/* The condition that the statement must have. */
#define SCAN_RANGE "id BETWEEN ?1 AND ?2"

struct scan {
    sqlite3_stmt *statement; /* only copied, onto other connections to its file */
    uint32_t last_id;

    void *shared;
    size_t part_size; /* a range's results: zeroed at first, then as merge() leaves it */
    void (*add_row)(const void *shared, void *part, sqlite3_stmt *row);
    bool (*merge)(void *shared, void *part, error_report *error); /* in ID order */
    void (*release)(void *part);
};

bool scan_run(const struct scan *scan, const struct observer *observer, error_report *error);

/* The last ID of "queries" or "candidates"; 0 for any other view, and if it is empty. */
uint32_t scan_last_id(sqlite3 *db, const char *view);

#endif
