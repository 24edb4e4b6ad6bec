/* The records that an instrumented shader writes; doc/formats.md is the specification.
 *
 * A record is a head, which differs between the two kinds, and then a tail of eight words, which
 * does not.
 */
#ifndef PIXLOG_FORMAT_RECORD_H
#define PIXLOG_FORMAT_RECORD_H

#include <stdint.h>

enum query_word {
    QUERY_ORIGIN = 0,
    QUERY_T_MIN = 3,
    QUERY_DIRECTION = 4,
    QUERY_T = 7, /* the hit's distance, or else tMax */
    QUERY_TAIL = 8,
};

enum candidate_word {
    CANDIDATE_T,
    CANDIDATE_U,
    CANDIDATE_V,
    CANDIDATE_KIND,
    CANDIDATE_TAIL,
};

enum tail_word {
    TAIL_IDENTITY_LOW,
    TAIL_IDENTITY_HIGH,
    TAIL_INSTANCE,
    TAIL_PRIMITIVE,
    TAIL_STATE,
    TAIL_SITE,
    TAIL_STRUCTURE,
    TAIL_OWNER = TAIL_STRUCTURE, /* in a candidate of version 2: its query's slot */
    TAIL_HEADER,
    TAIL_WORDS,
};

enum {
    QUERY_BYTES = 4 * (QUERY_TAIL + TAIL_WORDS),
    CANDIDATE_BYTES = 4 * (CANDIDATE_TAIL + TAIL_WORDS),
    COUNTER_BYTES = 8, /* records wanted, then records stored */
};

/* Byte offsets into a log are 32 bits wide. */
#define LOG_MAX_CAPACITY (UINT32_MAX / QUERY_BYTES)

struct field {
    unsigned word, shift, width;
};

#define FIELD_INSTANCE ((struct field){TAIL_INSTANCE, 0, 24})
#define FIELD_MASK ((struct field){TAIL_INSTANCE, 24, 8})
#define FIELD_GEOMETRY ((struct field){TAIL_STATE, 0, 24})
#define FIELD_STATUS ((struct field){TAIL_STATE, 24, 2})
#define FIELD_REASON ((struct field){TAIL_STATE, 26, 2})
#define FIELD_HELPER ((struct field){TAIL_STATE, 28, 1})
#define FIELD_HELPER_UNKNOWN ((struct field){TAIL_STATE, 29, 1})
#define FIELD_IDENTITY_INVALID ((struct field){TAIL_STATE, 30, 1})
#define FIELD_IDENTITY_OVERFLOWED ((struct field){TAIL_STATE, 31, 1})
#define FIELD_SITE ((struct field){TAIL_SITE, 0, 16})
#define FIELD_FLAGS ((struct field){TAIL_SITE, 16, 16})
#define FIELD_TYPE ((struct field){TAIL_HEADER, 0, 4})
#define FIELD_VERSION ((struct field){TAIL_HEADER, 4, 4})
#define FIELD_SUBCALL ((struct field){TAIL_HEADER, 8, 16})
#define FIELD_INVOCATION ((struct field){TAIL_HEADER, 24, 8})

static inline uint32_t
field_max(struct field field)
{
    return UINT32_MAX >> (32 - field.width);
}

enum record_type { RECORD_QUERY = 1, RECORD_CANDIDATE = 2 };
enum hit_status { STATUS_NOTHING, STATUS_TRIANGLE, STATUS_PROCEDURAL };
enum end_reason { REASON_COMPLETED, REASON_ABORTED, REASON_RETRACED, REASON_EXITED };

enum {
    QUERY_VERSION = 1,
    CANDIDATE_VERSION_KEYED = 1, /* found by site, identity and counter */
    CANDIDATE_VERSION_OWNED = 2, /* names its query */
    CANDIDATE_NON_OPAQUE = 0x100,
    SITE_ID_COUNT = 1 << 16,
    IDENTITY_Y_BITS = 20, /* of the high word; z has the rest */
};

#define STRUCTURE_UNKNOWN UINT32_MAX
#define PROCEDURAL_T UINT32_MAX
#define PROCEDURAL_BARYCENTRIC UINT32_C(0x7FC00000)

#define SIDE_TABLE_FAMILY "PIX_RAYQUERY_LOG_V"
#define SIDE_TABLE_BEGIN SIDE_TABLE_FAMILY "1"
#define SIDE_TABLE_END "END_" SIDE_TABLE_BEGIN

#endif
