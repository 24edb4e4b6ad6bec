/* The views document themselves: each starts with comment lines that say what it is, and each
 * column has a comment beside it. */
#ifndef PIXLOG_SRC_VIEW_NOTES_H
#define PIXLOG_SRC_VIEW_NOTES_H

#include "decode/base/sql.h"
#include "decode/base/text.h"

struct view_note {
    struct text column; /* empty for a line about the whole view */
    struct text meaning;
};

/* Rows that start with a view's name: that of `name`, or all if it is NULL. */
sqlite3_stmt *views_select(sqlite3 *db, const char *name, error_report *error);

/* The notes of the current row, to be taken one by one. */
struct text view_notes_start(sqlite3_stmt *view);
bool view_notes_take(struct text *rest, struct view_note *note);

#endif
