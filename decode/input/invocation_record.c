#include "decode/input/invocation_record.h"

#include "decode/input/pipeline_rays.h"

enum invocation_word {
    WORD_STAGE,
    WORD_THREAD,
    WORD_ORIGIN = WORD_THREAD + 3,
    WORD_DIRECTION = WORD_ORIGIN + 3,
    WORD_T_MIN = WORD_DIRECTION + 3,
    WORD_T_CURRENT,
    WORD_FLAGS,
};

/* As DXIL numbers them. */
enum { INTERSECTION = 8, ANY_HIT, CLOSEST_HIT, MISS };

static uint32_t
word_of(const uint8_t *invocation, unsigned word)
{
    return load_le32(invocation + (size_t)4 * word);
}

bool
invocation_is_valid(const uint8_t *invocation)
{
    uint32_t stage = word_of(invocation, WORD_STAGE);

    return stage >= INTERSECTION && stage <= MISS &&
           word_of(invocation, WORD_FLAGS) <= field_max(FIELD_FLAGS);
}

enum record_kind
invocation_kind(const uint8_t *invocation)
{
    return invocation_is_valid(invocation) && word_of(invocation, WORD_STAGE) <= ANY_HIT
               ? CANDIDATES
               : QUERIES;
}

struct conversion {
    const uint8_t *invocation;
    uint8_t *record;
    enum record_kind kind;
};

static void
set(struct conversion c, enum field_id id, uint32_t value)
{
    words_set_field(c.record, c.kind, id, value);
}

static void
set_thread(struct conversion c)
{
    uint64_t identity = 0;

    for (unsigned i = 0; i < 3; i++) {
        struct packed_axis axis = packed_axes[PACKING_DISPATCH][i];
        uint64_t index = word_of(c.invocation, WORD_THREAD + i),
                 most = (UINT64_C(1) << axis.width) - 1;

        identity |= (index & most) << axis.shift;
        set(c, FIELD_IDENTITY_OVERFLOWED, index > most);
    }
    set(c, FIELD_IDENTITY_LOW, (uint32_t)identity);
    set(c, FIELD_IDENTITY_HIGH, (uint32_t)(identity >> 32));
}

static void
set_ray(struct conversion c)
{
    for (unsigned axis = 0; axis < 3; axis++) {
        set(c, FIELD_ORIGIN_X + axis, word_of(c.invocation, WORD_ORIGIN + axis));
        set(c, FIELD_DIR_X + axis, word_of(c.invocation, WORD_DIRECTION + axis));
    }
    set(c, FIELD_T_MIN, word_of(c.invocation, WORD_T_MIN));
    set(c, FIELD_FLAGS, word_of(c.invocation, WORD_FLAGS));
}

static void
make_result(struct conversion c)
{
    set(c, FIELD_TYPE, RECORD_RESULT);
    set(c, FIELD_STATUS,
        word_of(c.invocation, WORD_STAGE) == MISS ? STATUS_NOTHING : STATUS_TRIANGLE);
    set(c, FIELD_T_HIT, word_of(c.invocation, WORD_T_CURRENT));
    set_ray(c);
}

static void
make_offer(struct conversion c, uint32_t clock)
{
    bool in_intersection = word_of(c.invocation, WORD_STAGE) == INTERSECTION;
    uint32_t t = word_of(c.invocation, WORD_T_CURRENT);
    uint8_t ray[QUERY_BYTES] = {0};

    set_ray((struct conversion){c.invocation, ray, QUERIES});
    set(c, FIELD_TYPE, RECORD_OFFER);
    set(c, FIELD_STATUS, in_intersection ? STATUS_PROCEDURAL : STATUS_TRIANGLE);
    set(c, FIELD_IN_INTERSECTION, in_intersection);
    set(c, FIELD_T, in_intersection ? PROCEDURAL_T : t);
    set(c, FIELD_T_BEFORE, in_intersection ? t : 0);
    set(c, FIELD_OFFERED_AT, clock);
    set(c, FIELD_FINGERPRINT, fingerprint_of(&(struct record){.bytes = ray, .kind = QUERIES}));
}

void
invocation_convert(const uint8_t *invocation, uint32_t others_before, uint8_t *record)
{
    const struct conversion c = {invocation, record, invocation_kind(invocation)};

    memset(record, 0, record_size(c.kind));
    if (!invocation_is_valid(c.invocation))
        return;
    set(c, FIELD_VERSION, PIPELINE_RECORD_VERSION);
    set(c, FIELD_BARE, true);
    set(c, FIELD_SITE, FIRST_INVOCATION_SHADER + word_of(c.invocation, WORD_STAGE) - INTERSECTION);
    set(c, FIELD_FLAGS, word_of(c.invocation, WORD_FLAGS));
    set_thread(c);
    if (c.kind == QUERIES)
        make_result(c);
    else
        make_offer(c, others_before);
}
