/* The records that an instrumented shader writes: their kinds, and the terms of fields.def. */
#ifndef PIXLOG_FORMAT_RECORDS_H
#define PIXLOG_FORMAT_RECORDS_H

#include "instr/format/logs.h"

/* The records that have a field. */
enum {
    IN_QUERY = 1 << QUERIES,
    IN_CANDIDATE = 1 << CANDIDATES,
    IN_VALUE = 1 << USER_VALUES,
    IN_BOTH = IN_QUERY | IN_CANDIDATE,
    IN_ALL = IN_BOTH | IN_VALUE,
};

/* All records end in the same eight words. */
#define TAIL(word) (-8 + (word))

/* A word of the record's detail, which not every capture has. */
#define DETAIL(word) (64 + (word))

/* A word that no record has: the decoder works it out for a pipeline's rays. */
#define RESOLVED(word) (128 + (word))

enum { RESOLVED_WORDS = 3 };

enum field_type {
    AS_NUMBER,
    AS_MASK,
    AS_FLAGS,
    AS_POWER,    /* recorded as its logarithm to base 2 */
    AS_SLOT,     /* of a query; a trace has its ID */
    AS_KIND,     /* enum hit_status */
    AS_REASON,   /* enum end_reason */
    AS_DECISION, /* enum decision */

    AS_POSITION, /* floats from here on */
    AS_DIRECTION,
    AS_FRACTION,
    AS_DISTANCE,
};

/* When a field has a meaning.  Otherwise a trace has NULL. */
enum field_condition {
    ALWAYS,
    IF_PRIMITIVE, /* a candidate, or a query whose hit was read */
    IF_NO_HIT,    /* or its detail has the value */
    IF_TRIANGLE,  /* a candidate or a hit that is one */
    IF_COMMITTED_BOX,
    IF_IN_WAVE, /* its wave size is not 0, as it is in a stage without waves */
    IF_INDEXED, /* the word is neither STRUCTURE_UNKNOWN nor a candidate's owner */
    IF_PIPELINE,
};

enum field_role {
    ROLE_RAW,    /* only the decoder reads it */
    ROLE_HIDDEN, /* stored, for views that name it */
    ROLE_NOTE,   /* a column of the record's view */
    ROLE_INPUT,  /* likewise, and `diff` takes it as part of the ray */
    ROLE_RESULT, /* likewise, as part of its result */
};

struct field {
    const char *column;
    unsigned records;
    int word;
    unsigned shift, width;
    enum field_type type;
    enum field_condition when;
    enum field_role role;
    const char *meaning;
};

enum field_id {
#define FIELD(id, ...) FIELD_##id,
#include "instr/format/fields.def"
#undef FIELD
    FIELD_COUNT
};

/* In a header, so that a constant ID folds to one shift and mask. */
static const struct field record_fields[FIELD_COUNT] = {
#define FIELD(id, ...) {__VA_ARGS__},
#include "instr/format/fields.def"
#undef FIELD
};

static inline bool
field_is_in(enum field_id id, enum record_kind kind)
{
    return record_fields[id].records >> kind & 1;
}

static inline bool
field_is_float(enum field_id id)
{
    return record_fields[id].type >= AS_POSITION;
}

static inline bool
field_is_resolved(enum field_id id)
{
    return record_fields[id].word >= RESOLVED(0);
}

static inline bool
field_is_detail(enum field_id id)
{
    return record_fields[id].word >= DETAIL(0) && !field_is_resolved(id);
}

/* From the start of the record, or of its detail. */
static inline unsigned
field_word(enum field_id id, enum record_kind kind)
{
    int word = record_fields[id].word;

    return (unsigned)(word < 0 ? word + (int)record_size(kind) / 4 : word % DETAIL(0));
}

static inline uint32_t
field_max(enum field_id id)
{
    return UINT32_MAX >> (32 - record_fields[id].width);
}

enum hit_status { STATUS_NOTHING, STATUS_TRIANGLE, STATUS_PROCEDURAL };
enum end_reason { REASON_COMPLETED, REASON_ABORTED, REASON_RETRACED, REASON_EXITED };

enum ray_flag {
    RAY_FORCE_OPAQUE = 0x1,
    RAY_FORCE_NON_OPAQUE = 0x2,
    RAY_ACCEPT_FIRST_HIT = 0x4,
    RAY_SKIP_CLOSEST_HIT = 0x8,
    RAY_CULL_BACK = 0x10,
    RAY_CULL_FRONT = 0x20,
    RAY_CULL_OPAQUE = 0x40,
    RAY_CULL_NON_OPAQUE = 0x80,
    RAY_SKIP_TRIANGLES = 0x100,
    RAY_SKIP_BOXES = 0x200,
    RAY_KNOWN_FLAGS = 0x7FF,
};

static inline bool
has_several_bits(uint32_t bits)
{
    return bits & (bits - 1);
}

static inline bool
ray_flags_conflict(uint32_t flags)
{
    return has_several_bits(flags & (RAY_FORCE_OPAQUE | RAY_FORCE_NON_OPAQUE | RAY_CULL_OPAQUE |
                                     RAY_CULL_NON_OPAQUE)) ||
           has_several_bits(flags & (RAY_CULL_BACK | RAY_CULL_FRONT | RAY_SKIP_TRIANGLES)) ||
           has_several_bits(flags & (RAY_SKIP_TRIANGLES | RAY_SKIP_BOXES));
}

enum { SITE_ID_COUNT = 1 << 16 };

#define STRUCTURE_UNKNOWN UINT32_MAX
#define OWNER_NONE UINT32_MAX /* a value that follows no ray */
#define PROCEDURAL_T UINT32_MAX
#define PROCEDURAL_BARYCENTRIC UINT32_C(0x7FC00000)

#endif
