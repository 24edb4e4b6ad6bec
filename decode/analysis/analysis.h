/* An open trace, and the rays in it that the caller chose. */
#ifndef PIXLOG_ANALYSIS_ANALYSIS_H
#define PIXLOG_ANALYSIS_ANALYSIS_H

#include "decode/base/insert.h"
#include "decode/base/options.h"
#include "decode/base/sql.h"
#include "decode/include/pixlog_analysis.h"
#include "decode/trace/traits.h"

/* Each condition is SQL, and "1" if it passes everything. */
struct conditions {
    char *sites, *segments, *thread, *where;
    char *launches; /* leaves out those of other sizes */
    char *rays;     /* all five */
    char *checked;  /* the same, for checked_queries */
    char *owners;   /* the same, for views with a query_id */
    char *values;   /* and for ray_values, whose rows belong to the site of their ray */
};

struct pixlog_analysis {
    sqlite3 *db;
    struct pixlog_analysis_options options;
    struct observer observer;
    struct conditions chosen;
    struct traits traits;
    struct pixlog_paths rule_files;
    bool has_chosen_query;
    uint32_t thread[2]; /* x and y, if one is chosen */
    char path[];
};

static inline bool
is_condition(const char *sql)
{
    return sql[0] != '1' || sql[1];
}

/* A condition on ray_values, with a %Q for a name such as "albedo" or "albedo.x". */
#define IS_NAMED_VALUE                                                                             \
    "%Q IN (name, name || '.' || substr('xyzw', component + 1, 1), name || '.' || substr('rgba', " \
    "component + 1, 1))"

void conditions_release(struct conditions *conditions);

/* Another connection to the trace, for another thread. */
sqlite3 *analysis_connect(const struct pixlog_analysis *analysis, error_report *error);

/* Drops the temporary tables and views that have these names, with spaces between them. */
bool analysis_forget(const struct pixlog_analysis *analysis, const char *names,
                     error_report *error);

/* Of a temporary table.  Finishing passes `ok` on, unless the insert has failed. */
bool analysis_check_insert(const struct insert *insert, error_report *error);
bool analysis_finish_insert(struct insert *insert, bool ok, error_report *error);

/* The rays of the chosen sites and segments that have no x, y and z. */
bool analysis_count_threadless(const struct pixlog_analysis *analysis, int64_t *count,
                               error_report *error);

#endif
