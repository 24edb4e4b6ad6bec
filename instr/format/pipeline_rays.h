/* The records of rays that a ray tracing pipeline traces; doc/formats.md is the specification.
 *
 * No shader that a ray invokes is told which call traced it, and a payload cannot grow, since other
 * libraries know its size.  But all shaders of one launch index run in turn, so the count of the
 * query log is a clock for them.  A call's record spans the time until it returned, and any other
 * record belongs to the call that is open in its thread and has its ray.
 */
#ifndef PIXLOG_FORMAT_PIPELINE_RAYS_H
#define PIXLOG_FORMAT_PIPELINE_RAYS_H

#include "instr/format/records.h"

/* In FIELD_TYPE, after those of log_kinds.  All but the last are in the query log. */
enum pipeline_record {
    RECORD_CALL = 4, /* TraceRay, or HitObject::TraceRay */
    RECORD_RESULT,   /* a closest-hit or miss shader starts, or a hit object is returned */
    RECORD_INVOKE,   /* HitObject::Invoke */
    RECORD_OFFER,    /* an any-hit or intersection shader starts */
};

enum { PIPELINE_RECORD_VERSION = 1 };

/* Traces store these numbers. */
enum decision {
    DECISION_UNKNOWN,
    DECISION_UNREPORTED, /* an intersection shader reported no hit */
    DECISION_IGNORED,    /* or all that it reported was refused */
    DECISION_ACCEPTED,
    DECISION_ENDED, /* accepted, and so the search ended */
};

/* The stage that makes a call or an invoke.  It is unknown if another library has its entry point.
 */
enum caller { CALLER_UNKNOWN, CALLER_RAY_GENERATION, CALLER_HIT_OR_MISS };

/* Below these, a kind of hit is an intersection shader's own. */
enum { HIT_KIND_FRONT_FACE = 254, HIT_KIND_BACK_FACE };

/* In a value's FIELD_OWNER: the slot is an offer's, in the candidate log. */
#define OWNER_IS_OFFER UINT32_C(0x80000000)

/* In FIELD_TRACED_AT */
#define TRACED_SOMEWHERE UINT32_MAX
#define TRACED_NOWHERE (UINT32_MAX - 1) /* it was, or may have been, made without a call */

/* A ray's fingerprint is of what a call and its shaders both see.  It starts as these of its flags,
 * to which no pipeline adds, and takes in each of the fields below. */
enum { FINGERPRINT_FLAGS = 0xFF, FINGERPRINT_SHIFT = 15 };

#define FINGERPRINT_FACTOR UINT32_C(0x9E3779B1)
#define FLOAT_EXPONENT_BITS UINT32_C(0x7F800000)

static const enum field_id fingerprint_fields[] = {FIELD_ORIGIN_X, FIELD_ORIGIN_Y, FIELD_ORIGIN_Z,
                                                   FIELD_T_MIN,    FIELD_DIR_X,    FIELD_DIR_Y,
                                                   FIELD_DIR_Z};

/* A driver may flush a denormal, or lose the sign of a zero. */
static inline uint32_t
fingerprint_add(uint32_t fingerprint, uint32_t float_bits)
{
    fingerprint ^= float_bits & FLOAT_EXPONENT_BITS ? float_bits : 0;
    fingerprint *= FINGERPRINT_FACTOR;
    return fingerprint ^ fingerprint >> FINGERPRINT_SHIFT;
}

#endif
