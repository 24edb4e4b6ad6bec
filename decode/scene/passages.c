#include "decode/scene/passages.h"

struct passage {
    struct passage_key {
        uint32_t instance, structure_id;
        uint16_t site;
        uint8_t cause;
        uint8_t detail; /* the ray's mask or its excuse, if the cause has that in its words */
    } key;
    uint32_t instance_mask, rays, first_query, last_query;
};

_Static_assert(sizeof(struct passage_key) == KEY_BYTES, "it is a key");

/* Beyond its way, only what the log names may have been found, and a count of that would mislead.
 */
bool
passage_counts(const struct replayed *replayed, const struct encounter *met)
{
    return met->cause != CAUSE_BEFORE_T_MIN && met->cause != CAUSE_BEHIND_HIT &&
           (met->cause != CAUSE_BEYOND_T_MAX || replayed->reach == REPLAY_LINE);
}

static uint8_t
detail_of(const struct replayed *replayed, const struct encounter *met)
{
    if (met->cause == CAUSE_MASK)
        return (uint8_t)replayed->ray.mask;
    return cause_verdict(met->cause) == VERDICT_UNEXPLAINED ? (uint8_t)replayed->excuse : 0;
}

/* A ray that leaves a procedural shape skips boxes on purpose, and starts inside that shape's. */
static bool
is_obstacle(const struct replayed *replayed, const struct encounter *met)
{
    return cause_verdict(met->cause) != VERDICT_HIT &&
           (met->cause != CAUSE_SKIPS_BOXES || met->t > replayed->ray.t_min);
}

bool
passages_add(struct keyed *passages, const struct replayed *replayed, bool with_hits,
             error_report *error)
{
    for (size_t i = 0; i < replayed->count; i++) {
        const struct encounter *met = &replayed->encounters[i];
        const struct passage_key key = {met->name.instance, replayed->tie->structure_id,
                                        (uint16_t)replayed->site, met->cause,
                                        detail_of(replayed, met)};
        bool is_new;

        if (!passage_counts(replayed, met) || (!with_hits && !is_obstacle(replayed, met)))
            continue;

        struct passage *passage = keyed_get(passages, sizeof *passage, &key, &is_new);

        if (!passage)
            return fail_memory(error);
        if (is_new) {
            passage->instance_mask = replayed_mask(replayed, met);
            passage->first_query = replayed->id;
        }
        passage->rays += passage->last_query != replayed->id;
        passage->last_query = replayed->id;
    }
    return true;
}

void
passages_flush(struct keyed *passages, uint32_t segment, enum api api, struct insert *insert)
{
    keyed_for (const struct passage, passage, passages) {
        char reason[CAUSE_TEXT_BYTES];

        cause_describe(reason, api, passage->key.cause, passage->instance_mask, passage->key.detail,
                       passage->key.detail);
        insert_integer_if(insert, segment, segment);
        insert_integer(insert, passage->key.site);
        insert_integer(insert, passage->key.structure_id);
        insert_integer(insert, passage->key.instance);
        insert_string(insert, verdict_words[cause_verdict(passage->key.cause)]);
        insert_string(insert, reason);
        insert_integer(insert, passage->rays);
        insert_integer(insert, passage->first_query);
    }
    keyed_clear(passages);
}
