#include "decode/analysis/diff/compare.h"

#include <float.h>

/* What two correct compilers or GPUs may differ by.  An origin's is small, because a step of a
 * float is already a large distance far from the world's origin. */
#define ROUNDING (16 * FLT_EPSILON)
#define POSITION_ROUNDING (4 * FLT_EPSILON)

static inline bool
is_compared(enum field_id id)
{
    return field_has_slot(id) && record_fields[id].role >= ROLE_INPUT;
}

static inline double
value_at(const struct stored_ray *ray, unsigned slot)
{
    return float_from_bits(ray->word[slot]);
}

/* Of the finite components. */
static double
magnitude(const struct stored_ray *ray, unsigned slot, unsigned length)
{
    double greatest = 0;

    for (unsigned i = slot; i < slot + length; i++) {
        double size = fabs(value_at(ray, i));

        greatest = size > greatest && size < INFINITY ? size : greatest;
    }
    return greatest;
}

double
ray_reach(const struct stored_ray *ray)
{
    return ray_has(ray, SLOT_T_HIT)
               ? magnitude(ray, SLOT_ORIGIN_X, 3) +
                     magnitude(ray, SLOT_T_HIT, 1) * magnitude(ray, SLOT_DIR_X, 3)
               : 0;
}

static double
rounding_of(const struct stored_ray *a, const struct stored_ray *b, enum field_id id,
            const struct tolerance *tolerance)
{
    unsigned slot = field_slots[id], length = field_length(id);
    double size = fmin(magnitude(a, slot, length), magnitude(b, slot, length));

    if (record_fields[id].type == AS_POSITION)
        return POSITION_ROUNDING * fmax(size, tolerance->reach);
    if (record_fields[id].type == AS_FRACTION)
        return ROUNDING;
    /* A hit is found among the world's coordinates, and is no finer than they are. */
    if (record_fields[id].type == AS_DISTANCE && record_fields[id].role == ROLE_RESULT &&
        magnitude(a, SLOT_DIR_X, 3) > 0)
        return ROUNDING * size +
               POSITION_ROUNDING * magnitude(a, SLOT_ORIGIN_X, 3) / magnitude(a, SLOT_DIR_X, 3);
    return ROUNDING * size;
}

static bool
floats_differ(const struct stored_ray *a, const struct stored_ray *b, enum field_id id,
              const struct tolerance *tolerance)
{
    for (unsigned slot = field_slots[id]; slot < field_slots[id] + field_length(id); slot++) {
        double in_a = value_at(a, slot), in_b = value_at(b, slot);

        if (in_a == in_b || (isnan(in_a) && isnan(in_b)))
            continue;
        if (!isfinite(in_a - in_b) ||
            fabs(in_a - in_b) > (tolerance->is_given
                                     ? tolerance->given * fmax(1, fmin(fabs(in_a), fabs(in_b)))
                                     : rounding_of(a, b, id, tolerance)))
            return true;
    }
    return false;
}

uint64_t
rays_differ(const struct stored_ray *a, const struct stored_ray *b, enum field_role role,
            const struct tolerance *tolerance)
{
    uint64_t slots = role == ROLE_RESULT && a->word[SLOT_OUTCOME] != b->word[SLOT_OUTCOME]
                         ? 1 << SLOT_OUTCOME
                         : 0;

    for (enum field_id id = 0; id < FIELD_COUNT; id += field_length(id)) {
        enum ray_slot slot = field_slots[id];
        bool differs;

        if (!field_has_slot(id) || record_fields[id].role != role)
            continue;
        /* What only one of them recorded, such as the tMax of a hit, is not known to differ. */
        if (!ray_has(a, slot) || !ray_has(b, slot))
            differs = record_fields[id].when == IF_INDEXED && ray_has(a, slot) != ray_has(b, slot);
        else
            differs = field_is_float(id) ? floats_differ(a, b, id, tolerance)
                                         : a->word[slot] != b->word[slot];
        slots |= (uint64_t)differs << slot;
    }
    return slots;
}

bool
rays_are_identical(const struct stored_ray *a, const struct stored_ray *b)
{
    uint64_t difference = a->word[SLOT_OUTCOME] ^ b->word[SLOT_OUTCOME];

    UNROLLED
    for (enum field_id id = 0; id < FIELD_COUNT; id++) {
        if (is_compared(id))
            difference |= (a->word[field_slots[id]] ^ b->word[field_slots[id]]) |
                          ((a->known ^ b->known) >> field_slots[id] & 1);
    }
    return !difference;
}

uint64_t
ray_hash(const struct stored_ray *ray)
{
    uint64_t hash = ray->word[SLOT_OUTCOME];

    UNROLLED
    for (enum field_id id = 0; id < FIELD_COUNT; id++) {
        if (is_compared(id))
            hash = ((hash << 23 | hash >> 41) ^ ray->word[field_slots[id]]) *
                   UINT64_C(0x9E3779B97F4A7C15);
    }
    return hash;
}
