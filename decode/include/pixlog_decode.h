/* libpixlog-decode: turns ray query logs into a SQLite trace.
 *
 *     const char *input = "dump.bin";
 *     struct pixlog_decode_options options = {
 *         .size = sizeof options, .inputs = {&input, 1}, .output = "dump.db"};
 *     struct pixlog_decode_error error;
 *
 *     if (!pixlog_decode(&options, &error))
 *         fprintf(stderr, "%s\n", error.message);
 *
 * The library never prints or exits and keeps no state between calls.
 */
#ifndef PIXLOG_DECODE_H
#define PIXLOG_DECODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__) && !defined(_WIN32)
#define PIXLOG_DECODE_API __attribute__((visibility("default")))
#else
#define PIXLOG_DECODE_API
#endif

struct sqlite3;

enum pixlog_decode_cause {
    PIXLOG_DECODE_BAD_OPTION = 1,
    PIXLOG_DECODE_MALFORMED,   /* an input is not what it should be */
    PIXLOG_DECODE_UNSUPPORTED, /* a newer version, or past a limit */
    PIXLOG_DECODE_EXISTS,      /* the output is there already, and `replace` is not set */
    PIXLOG_DECODE_SYSTEM,      /* a file operation failed, or memory ran out */
    PIXLOG_DECODE_CANCELLED,
};

struct pixlog_decode_error {
    enum pixlog_decode_cause cause;
    char message[2048]; /* names the file; may quote its text, control characters included */
};

struct pixlog_paths {
    const char *const *items;
    size_t count;
};

/* The end of one launch: the first word of each counter buffer at that moment. */
struct pixlog_segment {
    uint32_t queries, candidates;
    const char *label; /* may be NULL */
};

#define PIXLOG_WHOLE_INSTANCE UINT32_MAX

/* What the engine calls an instance, or one geometry of it. */
struct pixlog_name {
    uint32_t instance, geometry;
    const char *name;
};

/* More about one of those. */
struct pixlog_name_detail {
    bool is_instance_id;      /* its `instance` is an InstanceID, not an index */
    uint32_t frame;           /* in which it applies; 0 for any */
    const char *const *cells; /* one for each of `name_headings`, or NULL; each may be NULL */
};

/* Zero is the default for every field but `size`, `inputs` and `output`. */
struct pixlog_decode_options {
    size_t size; /* sizeof this struct */

    struct pixlog_paths inputs;      /* dumps and raw buffers, in any order */
    struct pixlog_paths side_tables; /* beyond those inside the dumps */
    struct pixlog_paths query_counters, candidate_counters; /* of the raw buffers */
    const struct pixlog_segment *segments;                  /* of the one raw log */
    size_t segment_count;
    const char *stage; /* "cs", "ps", ...: for sites that no side table describes */

    const char *output; /* appears whole or not at all */
    bool replace;       /* an existing output, but never an input */
    unsigned threads;   /* 0: one for each core.  The output does not depend on it. */

    /* Callbacks come one at a time, from any thread. */
    void (*warn)(void *user, const char *message);
    bool (*progress)(void *user, double fraction); /* false cancels */
    void *user;

    const struct pixlog_name *names; /* for a trace; a dump holds none */
    size_t name_count;
    const struct pixlog_name_detail *name_details; /* one for each name; may be NULL */
    struct pixlog_paths name_headings;
};

/* Joins the inputs into a trace. */
PIXLOG_DECODE_API bool pixlog_decode(const struct pixlog_decode_options *options,
                                     struct pixlog_decode_error *error);

/* Gathers the inputs into one dump. */
PIXLOG_DECODE_API bool pixlog_pack(const struct pixlog_decode_options *options,
                                   struct pixlog_decode_error *error);

/* Opens a trace read-only, for one thread at a time; close it with sqlite3_close().  A trace from
 * an older pixlog has this one's views and rules.  Returns NULL for any other file, and for a trace
 * from a newer pixlog. */
PIXLOG_DECODE_API struct sqlite3 *pixlog_trace_open(const char *path,
                                                    struct pixlog_decode_error *error);

/* A trace without rays, in memory, for a look at the views and rules. */
PIXLOG_DECODE_API struct sqlite3 *pixlog_trace_blank(struct pixlog_decode_error *error);

#ifdef __cplusplus
}
#endif

#endif
