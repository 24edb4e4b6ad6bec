/* How two rays differ, field by field, as instr/format/fields.def describes them. */
#ifndef PIXLOG_DIFF_COMPARE_H
#define PIXLOG_DIFF_COMPARE_H

#include "decode/trace/ray_reader.h"

struct ray_span {
    const struct stored_ray *rays;
    size_t count;
};

struct tolerance {
    bool is_given; /* otherwise it forgives only rounding */
    double given;
    struct ray_span threads[2]; /* where the two rays' parents are, by z and ID */
};

/* A vector is three rows of the table, and counts as its first. */
static inline unsigned
field_length(enum field_id id)
{
    return record_fields[id].type == AS_POSITION || record_fields[id].type == AS_DIRECTION ? 3 : 1;
}

/* A bit for each slot of this role whose values differ.  Sets `forgave` if any others are equal
 * only within the tolerance. */
uint64_t rays_differ(const struct stored_ray *a, const struct stored_ray *b, enum field_role role,
                     const struct tolerance *tolerance, bool *forgave);

/* Whether their inputs and results are the same bits. */
bool rays_are_identical(const struct stored_ray *a, const struct stored_ray *b);

/* Of those bits. */
uint64_t ray_hash(const struct stored_ray *ray);

#endif
