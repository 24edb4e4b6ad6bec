/* An open trace, and the rays in it that the command line chose. */
#ifndef PIXLOG_ANALYSIS_TRACE_H
#define PIXLOG_ANALYSIS_TRACE_H

#include "src/arguments.h"
#include "src/sql.h"

/* clang-format off */
#define FILTER_OPTIONS                                                                             \
    {"site", "N[,N]...", "only these sites", 0, true},                                             \
    {"segment", "N|LABEL", "only this segment", 0, true},                                          \
    {"where", "SQL", "only rays that meet this condition on the columns of `queries`", 0, false}
/* clang-format on */

/* Each condition is SQL, and "1" if its option was not given. */
struct trace {
    sqlite3 *db;
    const char *path;
    char *sites, *segments, *where;
    char *filter;       /* all three */
    char *owner_filter; /* the same, for views with a query_id */
};

/* Close it even if this fails. */
bool trace_open(struct trace *trace, const char *path, const struct arguments *arguments,
                error_report *error);

/* Leaves `sites` and `segments` to these lists, and does not check `where` against `queries`. */
bool trace_open_with(struct trace *trace, const char *path, struct pixlog_paths sites,
                     struct pixlog_paths segments, const char *where, error_report *error);

void trace_close(struct trace *trace);

/* Says what the chosen sites and segments may lack, so that "no ray" is not taken for a fact. */
bool trace_warn_of_gaps(const struct trace *trace, error_report *error);

static inline bool
is_condition(const char *sql)
{
    return sql[0] != '1' || sql[1];
}

/* "X,Y" or "X,Y,Z" from three columns, as --thread takes it; "unknown" if x is NULL. */
enum { THREAD_TEXT_SIZE = 40 };
const char *thread_text(char text[THREAD_TEXT_SIZE], sqlite3_stmt *row, int x_column);

/* A path or other word as a shell needs it.  Free it with sqlite3_free(). */
char *shell_word(const char *word);

#endif
