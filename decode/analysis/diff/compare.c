#include "decode/analysis/diff/compare.h"

#include <float.h>

/* What two correct compilers or GPUs may differ by.  An origin's is small, because a step of a
 * float is already a large distance far from the world's origin.  That of barycentrics is large,
 * because it grows as the triangle shrinks. */
#define ROUNDING (16 * FLT_EPSILON)
#define POSITION_ROUNDING (2 * FLT_EPSILON)
#define FRACTION_ROUNDING 1e-3

static inline enum field_role
role_of(enum field_id id)
{
    return field_has_slot(id) ? record_fields[id].role : ROLE_RAW;
}

static inline bool
is_compared(enum field_id id)
{
    return role_of(id) >= ROLE_INPUT;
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

static double
distance(const struct stored_ray *a, const struct stored_ray *b, unsigned slot)
{
    double sum = 0;

    for (unsigned i = slot; i < slot + 3; i++) {
        double step = value_at(a, i) - value_at(b, i);

        sum += isfinite(step) ? step * step : 0;
    }
    return sqrt(sum);
}

static uint64_t
place_in_thread(const struct stored_ray *ray, uint32_t id)
{
    return ((uint64_t)ray->word[SLOT_Z] + ray_has(ray, SLOT_Z)) << 32 | id;
}

static const struct stored_ray *
find_parent(struct ray_span thread, const struct stored_ray *ray)
{
    uint64_t wanted = place_in_thread(ray, ray->word[SLOT_PARENT]);

    for (size_t low = 0, high = ray->word[SLOT_PARENT] ? thread.count : 0; low < high;) {
        size_t middle = (low + high) / 2;
        uint64_t place = place_in_thread(&thread.rays[middle], thread.rays[middle].word[SLOT_ID]);

        if (place == wanted)
            return &thread.rays[middle];
        if (place < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

/* An origin that is computed from its parent's hit has the rounding of that sum, and moves as far
 * as rounding moved the hit. */
static double
inherited_rounding(const struct stored_ray *const rays[2], unsigned axis,
                   const struct tolerance *tolerance)
{
    double terms = INFINITY, length = INFINITY, ends[2];

    for (size_t side = 0; side < 2; side++) {
        const struct stored_ray *parent = find_parent(tolerance->threads[side], rays[side]);

        if (!parent)
            return 0;

        double start = value_at(parent, SLOT_ORIGIN_X + axis), t = value_at(parent, SLOT_T_HIT);
        double step = t * value_at(parent, SLOT_DIR_X + axis);

        ends[side] = start + step;
        terms = fmin(terms, fabs(start) + fabs(step));
        length = fmin(length, fabs(t) * magnitude(parent, SLOT_DIR_X, 3));
    }

    double drift = fabs(ends[0] - ends[1]);

    if (!isfinite(drift))
        return 0;
    return POSITION_ROUNDING * terms +
           (drift <= POSITION_ROUNDING * terms + 2 * ROUNDING * length ? drift : 0);
}

static bool
is_forgiven(const struct stored_ray *a, const struct stored_ray *b, enum field_id id, unsigned axis,
            const struct tolerance *tolerance)
{
    unsigned slot = field_slots[id];
    double in_a = value_at(a, slot + axis), in_b = value_at(b, slot + axis);
    double gap = fabs(in_a - in_b), size = fmin(fabs(in_a), fabs(in_b));
    enum field_type type = record_fields[id].type;

    if (!isfinite(gap))
        return false;
    /* However little a ray moves, it may cross a small triangle. */
    if (type == AS_FRACTION && (gap <= FRACTION_ROUNDING || distance(a, b, SLOT_ORIGIN_X) > 0 ||
                                distance(a, b, SLOT_DIR_X) > 0))
        return !tolerance->is_given || tolerance->given > 0;
    if (tolerance->is_given)
        return gap <= tolerance->given * fmax(1, size);
    if (type == AS_POSITION)
        return gap <= POSITION_ROUNDING * size ||
               gap <= inherited_rounding((const struct stored_ray *[]){a, b}, axis, tolerance);
    if (type == AS_DIRECTION)
        return gap <= ROUNDING * fmin(magnitude(a, slot, 3), magnitude(b, slot, 3));
    /* A hit is nearer or farther by as much as the origin moved. */
    if (role_of(id) == ROLE_RESULT && magnitude(a, SLOT_DIR_X, 3) > 0)
        gap -= distance(a, b, SLOT_ORIGIN_X) / magnitude(a, SLOT_DIR_X, 3);
    return gap <= ROUNDING * size;
}

static bool
floats_differ(const struct stored_ray *a, const struct stored_ray *b, enum field_id id,
              const struct tolerance *tolerance, bool *forgave)
{
    for (unsigned axis = 0; axis < field_length(id); axis++) {
        double in_a = value_at(a, field_slots[id] + axis),
               in_b = value_at(b, field_slots[id] + axis);

        if (in_a == in_b || (isnan(in_a) && isnan(in_b)))
            continue;
        if (!is_forgiven(a, b, id, axis, tolerance))
            return true;
        *forgave = true;
    }
    return false;
}

static bool
outcomes_differ(uint32_t a, uint32_t b)
{
    if (a == OUTCOME_HIT || b == OUTCOME_HIT)
        return !outcome_is_hit(a) || !outcome_is_hit(b);
    return a != b;
}

uint64_t
rays_differ(const struct stored_ray *a, const struct stored_ray *b, enum field_role role,
            const struct tolerance *tolerance, bool *forgave)
{
    uint64_t slots =
        role == ROLE_RESULT && outcomes_differ(a->word[SLOT_OUTCOME], b->word[SLOT_OUTCOME])
            ? 1 << SLOT_OUTCOME
            : 0;

    for (enum field_id id = 0; id < FIELD_COUNT; id += field_length(id)) {
        enum ray_slot slot = field_slots[id];
        bool differs;

        if (role_of(id) != role)
            continue;
        /* What only one of them recorded, such as the tMax of a hit, is not known to differ. */
        if (!ray_has(a, slot) || !ray_has(b, slot))
            differs = record_fields[id].when == IF_INDEXED && ray_has(a, slot) != ray_has(b, slot);
        else
            differs = field_is_float(id) ? floats_differ(a, b, id, tolerance, forgave)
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
