/* Everything that was given to decode or pack.  Records stay in their files. */
#ifndef PIXLOG_INPUT_CAPTURE_H
#define PIXLOG_INPUT_CAPTURE_H

#include "decode/base/os.h"
#include "decode/input/scene.h"
#include "decode/input/side_table.h"
#include "decode/steps/stream.h"
#include "instr/format/dump.h"

enum { CAPTURE_MAX_RECORDS = 1 << 30 /* of each kind */ };

static inline const char *
record_noun(enum record_kind kind)
{
    return log_kinds[kind].noun;
}

static inline uint32_t
further_stride(enum record_kind kind)
{
    return kind == USER_VALUES ? log_kinds[kind].stride : log_kinds[kind].detail_stride;
}

/* One GPU buffer of records, with its counters. */
struct buffer {
    const struct os_file *file; /* NULL: not given */
    uint64_t offset;
    uint32_t slots; /* whole records in the file */
    bool truncated;

    bool counted;
    uint32_t wanted, stored;

    /* The detail of the first so many slots, in the same file. */
    uint64_t detail_offset;
    uint32_t detail_slots;

    /* Set by capture_settle() */
    uint32_t used;   /* slots up to the last that is not zero */
    uint32_t length; /* slots that this run filled */
    uint32_t stale;  /* records past those */
    uint32_t base;   /* records of this kind in earlier logs */
};

/* Counters that say 0 tell all there is. */
static inline bool
buffer_is_given(const struct buffer *buffer)
{
    return buffer->file || (buffer->counted && !buffer->wanted);
}

/* A log of a kind that this version does not know: decode skips it, and pack copies it. */
struct foreign_log {
    char tag[DUMP_TAG_BYTES + 1];
    uint32_t stride;
    struct buffer buffer;
};

/* Of a ray tracing pipeline and its shader tables. */
struct limits {
    bool are_given;
    uint32_t words[LIMIT_WORDS];
};

struct mark {
    uint32_t end[LOG_KINDS];         /* counts dropped records too */
    uint32_t launch[SEGMENT_VALUES]; /* by enum segment_word */
    bool has_launch;
    struct limits limits;
    char *label;
};

typedef ARRAY(uint32_t) slot_list;

/* See invocations.h. */
struct invocation_log {
    const struct os_file *file; /* NULL unless the log is one of these */
    uint64_t offset;
    uint32_t slots; /* whole records in the file */
    bool counted;
    uint32_t wanted;

    /* Set by capture_settle() */
    uint32_t used; /* slots up to the last that this run wrote */
    slot_list slots_of[RECORD_KINDS];
};

struct pipeline_rays;

/* The buffers of one run. */
struct ray_log {
    const char *name;
    uint32_t first_of_run; /* the place of the first log that this run of the program wrote */
    struct buffer buffers[LOG_KINDS];
    struct invocation_log invocations;
    ARRAY(struct foreign_log) foreign;
    ARRAY(struct mark) marks;
    const struct stage *stage;            /* of sites that no table has; NULL: unknown */
    size_t scene;                         /* a place in the capture's, from 1; 0 if it has none */
    const struct pipeline_rays *pipeline; /* the capture's */
    bool borrows_scene;                   /* from another file */
    tie_list ties;
};

struct segment {
    uint32_t id; /* its place among the capture's, from 1 */
    const struct ray_log *log;
    const char *label;
    uint32_t launch[SEGMENT_VALUES];
    struct limits limits;
    bool places_values;               /* its end of those is known */
    uint32_t end[LOG_KINDS];          /* the ID of its last record, or of the one before it */
    uint32_t lost[RECORD_KINDS];      /* records that it wrote past the end of what was kept */
    uint32_t malformed[RECORD_KINDS]; /* set when records are first read */
    bool cut[RECORD_KINDS];           /* it is known to have lost its last records */
    bool maybe_cut[RECORD_KINDS];     /* its buffer is full, and there are no counters to ask */
};

/* What ran without logging.  Both texts are in one allocation. */
struct unlogged {
    char *what;
    const char *reason;
};

struct capture {
    struct observer observer;
    ARRAY(struct os_file *) files;
    ARRAY(struct ray_log) logs;
    ARRAY(struct segment) segments;
    ARRAY(struct step_stream) streams;
    ARRAY(struct unlogged) unlogged;
    ARRAY(struct recorded_scene) scenes;
    uint32_t length[LOG_KINDS]; /* IDs run from 1 to this */
    size_t truncated_dumps;
    const struct pixlog_name *names;
    const struct pixlog_name_detail *name_details; /* may be NULL */
    struct pixlog_paths name_headings;
    size_t name_count;
    struct pipeline_rays *pipeline; /* NULL until they are joined, and if there are none */
    struct side_tables tables;
};

/* Opens and checks the inputs, and warns of what they lack.  NULL on failure. */
struct capture *capture_open(const struct pixlog_decode_options *options, error_report *error);
void capture_free(struct capture *capture);

/* For the readers of dumps and raw buffers */

struct ray_log *capture_add_log(struct capture *capture, const char *name, error_report *error);
bool capture_add_stream(struct capture *capture, const struct os_file *file, uint64_t offset,
                        uint64_t size, error_report *error);
bool log_add_mark(struct ray_log *log, const uint32_t end[RECORD_KINDS], struct text label,
                  error_report *error);
bool buffer_set_counters(struct buffer *buffer, const uint8_t bytes[COUNTER_BYTES],
                         const char *name, uint64_t offset, error_report *error);

/* How much of a raw counter buffer may be other than zero. */
size_t counters_size(const uint8_t *bytes, size_t size);

/* As buffer_set_counters(), but from a raw counter buffer, which may say where detail is. */
bool log_set_raw_counters(struct ray_log *log, enum record_kind kind, const uint8_t *bytes,
                          size_t size, const char *name, error_report *error);

/* Finds how much of each buffer is this run's, and lays out segments and IDs. */
bool capture_settle(struct capture *capture, error_report *error);

/* Lookups */

/* The least at which this log would have dropped nothing. */
uint32_t capture_capacity_needed(const struct capture *capture, const struct ray_log *log);

size_t capture_segment_index(const struct capture *capture, enum record_kind kind, uint32_t id);

/* The same, which it keeps in `last` to try first next time. */
static inline size_t
capture_segment_near(const struct capture *capture, enum record_kind kind, uint32_t id,
                     size_t *last)
{
    const struct segment *segment = &capture->segments.items[*last];

    if (id > segment->end[kind] || (*last && id <= segment[-1].end[kind]))
        *last = capture_segment_index(capture, kind, id);
    return *last;
}

static inline const struct stage *
capture_stage(const struct capture *capture, const struct ray_log *log, uint32_t site)
{
    const struct site *known = &capture->tables.sites[site];

    return known->stage ? known->stage : log->stage;
}

#endif
