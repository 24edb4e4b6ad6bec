/* One question from the page, and its answer.  It knows nothing of HTTP.
 *
 * A question is a name with options, as a command is.  Each has connections of its own to the
 * traces, so that none waits for another.
 */
#ifndef PIXLOG_VIEWER_REQUEST_H
#define PIXLOG_VIEWER_REQUEST_H

#include <stdatomic.h>

#include "src/trace.h"

enum { MOST_TRACES = 2 };

/* What the command line gave. */
struct viewed {
    struct viewed_trace {
        const char *path;
        const char *typed; /* as the user named it, which may be a dump */

    } traces[MOST_TRACES];
    size_t trace_count;
    struct pixlog_paths source_folders;
    struct pixlog_check_options rules;
};

struct request {
    const struct viewed *viewed;
    struct arguments arguments;
    size_t trace; /* the one that it is about */
    intptr_t socket;
    atomic_uint progress; /* in thousandths; 0 if it is not known */

    /* The answer: arrays, if it has any, and then the members of a JSON object.  Each member
     * follows a comma. */
    struct sink data, json;
    struct sink warnings;
    int mistake; /* of a failure: where it is in the user's SQL, or -1 */

    /* A download has `rows` instead, and request_continue() turns them into `data`. */
    sqlite3_stmt *rows;
    bool has_ended;

    struct pixlog_analysis *opened[MOST_TRACES];
    size_t opened_count;
};

typedef bool answerer(struct request *request, error_report *error);

struct route {
    answerer *answer;
    struct command form; /* only its name and options */
};

/* NULL if there is none. */
const struct route *route_find(const char *name);

/* Leaves the whole answer in `data`: `array_bytes` of arrays, and then JSON. */
bool request_answer(struct request *request, const struct route *route, size_t *array_bytes,
                    error_report *error);

/* Replaces `data` with more of a download.  At the end it stays empty. */
bool request_continue(struct request *request, error_report *error);

void request_release(struct request *request);

/* For the answerers */

/* The request closes these.  They stop working when the page stops waiting.  NULL on failure. */
struct pixlog_analysis *request_open(struct request *request, size_t trace,
                                     const struct pixlog_filter *filter, bool for_users_sql,
                                     error_report *error);
struct pixlog_analysis *request_open_chosen(struct request *request, error_report *error);

struct observer request_observer(struct request *request);

/* Starts a member. */
struct sink *request_member(struct request *request, const char *name);

/* A member with the rows of a statement, which this finishes. */
bool request_rows(struct request *request, const char *name, sqlite3_stmt *rows,
                  error_report *error);

/* An option that must be given. */
bool request_number(const struct request *request, const char *name, uint32_t *value,
                    error_report *error);

/* overview.c */
answerer answer_about, answer_views, answer_losses, answer_summary, answer_check, answer_values,
    answer_picture, answer_diff;

/* thread.c and source.c */
answerer answer_thread, answer_ray, answer_why, answer_steps, answer_source;

/* sql.c */
answerer answer_sql, answer_csv;

/* scene.c and sample.c */
answerer answer_structures, answer_structure, answer_meshes, answer_instances, answer_instance,
    answer_sample;

#endif
