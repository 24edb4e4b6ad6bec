/* What the commands that read a trace share: the filter options, and saying what was lost. */
#ifndef PIXLOG_SRC_TRACE_H
#define PIXLOG_SRC_TRACE_H

#include "decode/base/sql.h"
#include "decode/base/terms.h"
#include "decode/include/pixlog_analysis.h"
#include "src/arguments.h"
#include "src/output/sink.h"

/* clang-format off */
#define FILTER_OPTIONS                                                                             \
    {"site", "N[,N]...", "only these sites", 0, true},                                             \
    {"segment", "N|LABEL[,...]", "only these segments", 0, true},                                  \
    {"frame", "N[,N]...", "only the segments of these frames", 0, true},                           \
    {"thread", "X,Y[,Z]", "only this thread or pixel", 0, false},                                  \
    {"where", "SQL", "only rays that meet this condition on the columns of `queries`", 0, false}

/* A command that has this option goes by pixels, and keeps to one launch size without it. */
#define OPTION_MIX_SIZES {"mix-sizes", NULL, "take launches of other sizes too, such as a half-resolution pass", 0, false}

#define RULE_OPTIONS                                                                               \
    {"allow", "RULE[:SITE]", "accept this finding; SITE is an ID or FILE:LINE", 0, true},          \
    {"rules", "FILE", "a rule of your own, written like the built-in ones", 0, true}
/* clang-format on */

/* Its warnings and progress go to the console.  NULL on failure. */
struct pixlog_analysis *trace_open_whole(const char *path, bool for_users_sql, error_report *error);
struct pixlog_analysis *trace_open_filtered(const char *path, const struct pixlog_filter *filter,
                                            bool for_users_sql, error_report *error);

bool trace_filter(const struct arguments *arguments, struct pixlog_filter *filter,
                  error_report *error);

/* For diff.  The second has no sites, and --segment-b and --frame-b if they are given. */
bool trace_filter_pair(const struct arguments *arguments, struct pixlog_filter *a,
                       struct pixlog_filter *b, error_report *error);

/* The filter's options again, each after a space: with these sites, and without the thread. */
void trace_write_filter(struct sink *out, const struct arguments *arguments,
                        struct pixlog_paths sites);

/* Where a dump's trace goes: FOLDER.db for a folder, but "." and ".." say nothing, and a root has
 * nothing beside it.  Free it with sqlite3_free(). */
char *trace_default_path(const char *input);

struct pixlog_check_options trace_rule_options(const struct arguments *arguments);

/* The first operand, with the rays that the options choose. */
struct pixlog_analysis *trace_open_chosen(const struct arguments *arguments, bool for_users_sql,
                                          error_report *error);

bool trace_has_scene(struct pixlog_analysis *trace, bool *has_scene, error_report *error);
bool trace_api(struct pixlog_analysis *trace, enum api *api, error_report *error);

/* Each of these fills answer_losses, and gives its rows. */

/* Sentences, which start with `prefix`, and an empty line after them. */
bool losses_print(struct pixlog_analysis *trace, const char *prefix, struct sink *out,
                  error_report *error);

/* On standard error, for output that has no place for them. */
bool losses_warn(struct pixlog_analysis *trace, error_report *error);

#define STALE_WARNING "The log has no counters, so these rays may be stale, from an earlier run."

/* The same rows, for a caller's own format. */
#define SELECT_LOSSES "SELECT * FROM answer_losses"

/* `before`, and then the rows of a SELECT as JSON. */
bool answer_json(struct pixlog_analysis *trace, const char *before, const char *select,
                 struct sink *out, error_report *error);

#endif
