/* How a trace stores the fields of instr/format/fields.def, and the decoder's own values. */
#ifndef PIXLOG_TRACE_COLUMNS_H
#define PIXLOG_TRACE_COLUMNS_H

#include <float.h>
#include <math.h>

#include "decode/base/bytes.h"
#include "instr/format/records.h"

/* Traces store these numbers, and views show the words.  Each list ends with NULL. */
enum outcome {
    OUTCOME_MISS,
    OUTCOME_TRIANGLE,
    OUTCOME_PROCEDURAL,
    OUTCOME_UNKNOWN,
    OUTCOME_HIT, /* of something that no shader of a pipeline told */
};
enum link { LINK_EXACT, LINK_INFERRED, LINK_AMBIGUOUS, LINK_ORPHAN };

extern const char *const outcome_words[], *const link_words[], *const reason_words[],
                                                                   *const decision_words[];

static inline bool
outcome_is_hit(enum outcome outcome)
{
    return outcome != OUTCOME_MISS && outcome != OUTCOME_UNKNOWN;
}

static inline bool
outcome_has_primitive(enum outcome outcome)
{
    return outcome == OUTCOME_TRIANGLE || outcome == OUTCOME_PROCEDURAL;
}

static inline bool
field_is_stored(enum field_id id, enum record_kind kind)
{
    return field_is_in(id, kind) && record_fields[id].role != ROLE_RAW;
}

/* In the run of columns that follows the decoder's own.  The site comes before those, and the
 * columns of a pipeline's rays last of all. */
static inline bool
field_is_recorded(enum field_id id, enum record_kind kind)
{
    return field_is_stored(id, kind) && id != FIELD_SITE && !field_is_resolved(id);
}

/* Otherwise its column's default is NULL. */
static inline bool
field_defaults_to_zero(enum field_id id)
{
    return record_fields[id].when == ALWAYS && !field_is_detail(id) && !field_is_float(id);
}

/* The words for a field's numbers; NULL if it has none. */
static inline const char *const *
field_words(enum field_id id)
{
    switch (record_fields[id].type) {
    case AS_KIND: return outcome_words;
    case AS_REASON: return reason_words;
    case AS_DECISION: return decision_words;
    default: return NULL;
    }
}

/* A distance is stored as decimal_of_float() gives it, so that it equals its digits in SQL.  Other
 * floats are stored times this power of two, which is exact and makes most of them whole numbers,
 * of 4 bytes rather than 8. */
static inline double
field_scale(enum field_id id)
{
    enum field_type type = record_fields[id].type;

    return type == AS_POSITION ? 0x1p25 : type == AS_DIRECTION || type == AS_FRACTION ? 0x1p31 : 1;
}

static inline double
squared_length(const float direction[3])
{
    return (double)direction[0] * direction[0] + (double)direction[1] * direction[1] +
           (double)direction[2] * direction[2];
}

/* Most directions are normalized, and a 1 takes no room. */
static inline double
stored_length2(double squared)
{
    return fabs(squared - 1) <= 4 * FLT_EPSILON ? 1 : squared;
}

/* In the column `marks`, above the packing. */
enum { FIRST_NAN_BIT = 4 };

/* A float's bit there. */
static inline uint32_t
field_nan_bit(enum field_id id, enum record_kind kind)
{
    uint32_t bit = FIRST_NAN_BIT;

    for (enum field_id earlier = 0; earlier < id; earlier++)
        bit <<= field_is_in(earlier, kind) && field_is_float(earlier);
    return bit;
}

/* Whole groups may round a launch up, so its side may differ by this much and this share. */
enum { LAUNCH_SLACK = 7, LAUNCH_SLACK_DIVISOR = 20 };

/* The view query_samples holds the rays with the least hashes.  These do not depend on a ray's
 * place in the log, so two captures of one frame get the same sample. */
enum { SAMPLE_SIZE = 4096, SAMPLE_FLOATS = 6 };

static inline uint32_t
sample_hash(uint32_t x, uint32_t y, const float origin_and_direction[SAMPLE_FLOATS],
            bool may_have_nan)
{
    const uint64_t golden = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t hash = (uint64_t)x << 32 | y;

    UNROLLED
    for (size_t i = 0; i < SAMPLE_FLOATS; i++) {
        float value = origin_and_direction[i];

        hash = (hash << 27 | hash >> 37) +
               (may_have_nan && isnan(value) ? 0 : float_to_bits(value)) * golden;
    }
    hash = (hash ^ hash >> 32) * golden;
    return (uint32_t)((hash ^ hash >> 32) * golden >> 32);
}

#endif
