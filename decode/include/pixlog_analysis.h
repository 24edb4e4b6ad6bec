/* The questions that pixlog's commands ask of a trace: filters in, rows out.
 *
 *     struct pixlog_analysis *analysis = pixlog_analysis_open("dump.db", NULL, &error);
 *
 *     if (analysis && pixlog_check(analysis, NULL, &error))
 *         sqlite3_exec(pixlog_analysis_db(analysis), "SELECT * FROM answer_findings", ...);
 *     pixlog_analysis_close(analysis);
 *
 * A question replaces the temporary tables that are named beside it.  Their rows are in rowid
 * order, and no statement may be running on them meanwhile.  Calls that fail fill `error`.  Options
 * may be NULL; otherwise zero is the default for every field but `size`.
 *
 * It is part of libpixlog-decode.  Use an analysis from one thread at a time.
 */
#ifndef PIXLOG_ANALYSIS_H
#define PIXLOG_ANALYSIS_H

#include "pixlog_decode.h"

#ifdef __cplusplus
extern "C" {
#endif

struct pixlog_analysis;
struct sqlite3_stmt;
struct sqlite3_value;

struct pixlog_analysis_options {
    size_t size; /* sizeof this struct */

    /* For running a user's SQL: where one of their tables has the name of a view that is newer than
     * the trace, theirs is seen.  Only pixlog_losses(), pixlog_select() and pixlog_scan() work. */
    bool for_users_sql;

    /* Callbacks come from any thread; only `is_cancelled` from several at once. */
    void (*warn)(void *user, const char *message);
    bool (*progress)(void *user, double fraction); /* false cancels */
    bool (*is_cancelled)(void *user);
    void *user;

    /* For SQL from elsewhere than the command line: none reaches another file or a setting, or
     * makes a value of over 16 MiB. */
    bool is_confined;
};

PIXLOG_DECODE_API struct pixlog_analysis *
pixlog_analysis_open(const char *path, const struct pixlog_analysis_options *options,
                     struct pixlog_decode_error *error);
PIXLOG_DECODE_API void pixlog_analysis_close(struct pixlog_analysis *analysis);

/* The trace's views, and the answers. */
PIXLOG_DECODE_API struct sqlite3 *pixlog_analysis_db(const struct pixlog_analysis *analysis);
PIXLOG_DECODE_API const char *pixlog_analysis_path(const struct pixlog_analysis *analysis);

/* Choosing rays */

struct pixlog_filter {
    size_t size;
    struct pixlog_paths sites;    /* each is an ID, or several with commas between */
    struct pixlog_paths segments; /* likewise, or labels */
    struct pixlog_paths frames;   /* likewise, numbers */
    uint32_t thread[3];
    size_t thread_axes; /* 0: any thread.  Below 3: any z. */
    const char *where;  /* SQL on the columns of `queries` */

    /* Leaves out launches of other sizes than the largest, as pixlog_losses() then says.  With a
     * subject's `value`, only the segments that have it count. */
    bool one_launch_size;
    const char *value;

    uint32_t query; /* the ID of one ray; 0 for any */
};

/* Later questions are about these rays; at first, about all. */
PIXLOG_DECODE_API bool pixlog_choose(struct pixlog_analysis *analysis,
                                     const struct pixlog_filter *filter,
                                     struct pixlog_decode_error *error);

/* The filter as SQL; NULL if it passes every ray. */
PIXLOG_DECODE_API const char *pixlog_chosen(const struct pixlog_analysis *analysis);

/* Questions */

/* answer_losses: name, kind (lost, doubtful or chosen), value, meaning, remedy.  Show them before
 * any other answer, so that "no ray" is not taken for a fact. */
PIXLOG_DECODE_API bool pixlog_losses(struct pixlog_analysis *analysis,
                                     struct pixlog_decode_error *error);

/* answer_notes: name, value, meaning.  What else is in doubt, such as links that were inferred. */
PIXLOG_DECODE_API bool pixlog_notes(struct pixlog_analysis *analysis,
                                    struct pixlog_decode_error *error);

/* Those; and answer_totals, answer_sites and answer_unlogged, as in schema/analysis/summary.sql. */
PIXLOG_DECODE_API bool pixlog_summarize_briefly(struct pixlog_analysis *analysis,
                                                struct pixlog_decode_error *error);

/* Those, and answer_setups, answer_shaders, answer_instances and answer_segments. */
PIXLOG_DECODE_API bool pixlog_summarize(struct pixlog_analysis *analysis,
                                        struct pixlog_decode_error *error);

struct pixlog_check_options {
    size_t size;
    struct pixlog_paths rules; /* files; one with the name of a built-in rule replaces that */
    struct pixlog_paths allow; /* each is RULE or RULE:SITE, with the site's ID, line or name */
};

/* answer_findings: the columns of the view `findings`, and `allowed`.  Loss comes first, and then
 * the errors. */
PIXLOG_DECODE_API bool pixlog_check(struct pixlog_analysis *analysis,
                                    const struct pixlog_check_options *options,
                                    struct pixlog_decode_error *error);

/* From now on, pixlog_follow_thread() and a grid of findings apply the rules in these files too.
 * The paths must outlive the analysis. */
PIXLOG_DECODE_API void pixlog_add_rules(struct pixlog_analysis *analysis,
                                        struct pixlog_paths files);

/* For a filter with a thread or a query: answer_queries in the order traced, and answer_tree,
 * answer_candidates, answer_values and answer_breaches, as in schema/analysis/thread.sql; and
 * answer_unlinked. */
PIXLOG_DECODE_API bool pixlog_follow_thread(struct pixlog_analysis *analysis,
                                            struct pixlog_decode_error *error);

/* Replaying rays against the scene.  The view structure_spans is empty in a trace without one. */

struct pixlog_explain_options {
    size_t size;
    bool only_its_way; /* from TMin to its end, and whatever else its log names */
};

/* All that lies on the line of each chosen ray: answer_explained and answer_crossings, as in
 * schema/analysis/why.sql.  A few rays need no hierarchy, and read only the meshes that they pass.
 */
PIXLOG_DECODE_API bool pixlog_explain(struct pixlog_analysis *analysis,
                                      const struct pixlog_explain_options *options,
                                      struct pixlog_decode_error *error);

/* The totals of each site: answer_passages and answer_replayed, as in schema/analysis/passages.sql.
 */
PIXLOG_DECODE_API bool pixlog_explain_sites(struct pixlog_analysis *analysis,
                                            struct pixlog_decode_error *error);

/* The active triangles of a row of the view `meshes`, in object space.  A box gives twelve. */
PIXLOG_DECODE_API bool pixlog_mesh_triangles(struct pixlog_analysis *analysis, uint32_t mesh_id,
                                             void (*take)(void *user, const float corners[9],
                                                          bool is_of_box),
                                             void *user, struct pixlog_decode_error *error);

/* Any rows */

/* `columns` of the chosen rows of `source`, which is a view's name or a SELECT.  The filter applies
 * to its columns.  Finalize the statement before the next call. */
PIXLOG_DECODE_API struct sqlite3_stmt *pixlog_select(struct pixlog_analysis *analysis,
                                                     const char *source, const char *columns,
                                                     struct pixlog_decode_error *error);

/* Takes rows on all cores, a part at a time. */
struct pixlog_scanner {
    void *shared;
    size_t part_size; /* a part's results: zeroed at first, then as merge() leaves it */
    void (*add_row)(const void *shared, void *part, struct sqlite3_value **row);
    bool (*merge)(void *shared, void *part, struct pixlog_decode_error *error); /* in ID order */
    void (*release)(void *part);                                                /* may be NULL */
};

/* Whether `source` is "queries" or "candidates", which pixlog_scan() takes. */
PIXLOG_DECODE_API bool pixlog_can_scan(const char *source);

/* The rows of pixlog_select(). */
PIXLOG_DECODE_API bool pixlog_scan(struct pixlog_analysis *analysis, const char *source,
                                   const char *columns, const struct pixlog_scanner *scanner,
                                   struct pixlog_decode_error *error);

/* Whether a result column is a recorded 32-bit float, whose last digits as a double mean nothing.
 */
PIXLOG_DECODE_API bool pixlog_column_is_float(struct sqlite3_stmt *statement, int column);

/* Grids: a few numbers for each thread, combined over its rays */

/* A NULL makes a sum unknown, and takes no part in a mean, minimum or maximum. */
enum pixlog_combine {
    PIXLOG_FIRST,
    PIXLOG_LAST,
    PIXLOG_SUM,
    PIXLOG_MEAN,
    PIXLOG_MIN,
    PIXLOG_MAX,
};

enum pixlog_scale {
    PIXLOG_SCALE_AMOUNT,    /* or words, if the grid has them */
    PIXLOG_SCALE_INDEX,     /* numbers that are only names */
    PIXLOG_SCALE_INSTANCE,  /* likewise, and the view `names` has those */
    PIXLOG_SCALE_SWATCHES,  /* places in a fixed list */
    PIXLOG_SCALE_DIRECTION, /* three channels */
    PIXLOG_SCALE_POSITION,  /* likewise */
};

struct pixlog_swatch {
    const char *label;
    uint32_t colour; /* 0xRRGGBB */
};

/* What a picture shows. */
struct pixlog_subject {
    const char *name, *meaning;
    const char *columns; /* SQL on `queries`, for each channel; NULL for the worst finding */
    enum pixlog_scale scale;
    enum pixlog_combine combine;
    const char *null_label;
    const struct pixlog_swatch *swatches; /* ends with a NULL label */
    const char *value; /* instead of `columns`: a name in ray_values, or one like "albedo.x" */
    const char *
        unknown_in; /* SQL on `segments`, for those where one channel counts as NULL; may be NULL */
};

/* The built-in ones.  Ends with a NULL name. */
PIXLOG_DECODE_API const struct pixlog_subject *pixlog_subjects(void);

/* "value:NAME" is one of the user's own values.  Any other text that names none of them is taken as
 * an SQL expression, which may be an aggregate. */
PIXLOG_DECODE_API struct pixlog_subject pixlog_subject_find(const char *what);

enum { PIXLOG_CHANNELS = 4 };

struct pixlog_cell {
    uint32_t at[3];
    uint32_t known;                /* values of the first channel that were not NULL */
    double value[PIXLOG_CHANNELS]; /* NaN for NULL */
    uint64_t order; /* of the ray that it has as its first or last, where the log's is another */
};

/* Memory follows the threads that there are, not their coordinates. */
struct pixlog_grid {
    struct pixlog_cell *cells;
    size_t cell_count;
    char **words; /* if the first channel is text, it holds places in this */
    size_t word_count;
    uint64_t threadless; /* rays without x, y and z */
    uint32_t reach[2];   /* the width and height of launches that lost rays, if given; else 0 */
};

/* One scan fills the channels of these subjects, one after another.  A mean and text can only be
 * in the first, and findings or a value only alone.  Release the grid even after a failure. */
PIXLOG_DECODE_API bool pixlog_grid_gather(struct pixlog_analysis *analysis,
                                          const struct pixlog_subject *subjects, size_t count,
                                          struct pixlog_grid *grid,
                                          struct pixlog_decode_error *error);
PIXLOG_DECODE_API void pixlog_grid_release(struct pixlog_grid *grid);

/* Comparing two traces */

enum pixlog_pairing {
    PIXLOG_PAIR_BY_CALLERS, /* and by ID where there are no source lines */
    PIXLOG_PAIR_BY_LINE,    /* likewise, but never by ID */
    PIXLOG_PAIR_BY_ID,
};

struct pixlog_diff_options {
    size_t size;
    enum pixlog_pairing pairing;
    struct pixlog_paths maps; /* each like "3=5,4=6"; these sites pair first */
    bool segments_in_order;   /* rather than by label */
    const double *tolerance; /* absolute below 1, and relative above; NULL forgives only rounding */
    bool ignores_candidates;
    struct pixlog_paths allow; /* as for pixlog_check(), or a kind of change for the rule */
    struct pixlog_grid *grid;  /* gets each thread's greatest change, for pixlog_diff_subject() */
    bool is_statistical; /* compares hit rates and matches no rays; it takes no tolerance or grid */
};

/* Compares the chosen rays of two analyses, which may be two of one trace.  The sites that `a` has
 * chosen count for both.  The answers are in `a`, and as in schema/analysis/diff.sql:
 * answer_verdict, answer_doubts, answer_changes, answer_inputs, answer_results,
 * answer_lone_segments, answer_instance_changes, answer_rates and answer_both_losses.  Each
 * analysis gets its answer_losses.
 */
PIXLOG_DECODE_API bool pixlog_diff(struct pixlog_analysis *a, struct pixlog_analysis *b,
                                   const struct pixlog_diff_options *options,
                                   struct pixlog_decode_error *error);

PIXLOG_DECODE_API const struct pixlog_subject *pixlog_diff_subject(void);

#ifdef __cplusplus
}
#endif

#endif
