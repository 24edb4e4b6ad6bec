/* What became of a pipeline ray, as far as the shaders that ran show it. */
#include "decode/join/pipeline/joiner.h"

static bool
is_same_hit(const struct hit *a, const struct hit *b)
{
    return a->t == b->t && a->instance == b->instance && a->primitive == b->primitive;
}

/* An any-hit shader follows the intersection shader that reported its hit, and knows more of it. */
void
span_take_offer(struct span *span, const struct record *offer)
{
    uint32_t decision = record_field(offer, FIELD_GIVEN_DECISION);
    const struct hit hit = hit_of(offer);

    span->has_offer = true;
    /* Without a return, an intersection shader may have stopped in ReportHit for another reason. */
    if (decision < DECISION_ACCEPTED || span->end == NOT_KNOWN)
        return;
    span->accepted_offer = true;
    span->reach = fminf(span->reach, float_from_bits(hit.t));
    if (span->result_at != NOT_KNOWN) {
        span->is_disputed |= decision == DECISION_ENDED && !span->of_hit_object &&
                             !is_within(float_from_bits(hit.t), float_from_bits(span->hit.t));
        return;
    }
    if (span->ended_by_offer && !is_same_hit(&span->hit, &hit))
        span->went_on = true;
    else if (span->ended_by_offer || decision == DECISION_ENDED ||
             span->flags & RAY_ACCEPT_FIRST_HIT) {
        span->ended_by_offer = true;
        span->hit = hit;
    }
}

static bool
ran_miss_shader(const struct span *span)
{
    return span->has_shader && !span->is_invoke && !span->is_lone && !span->of_hit_object &&
           !span->is_disputed && span->hit.status == STATUS_NOTHING;
}

static void
note_miss_shader(struct launch_evidence *launch, const struct span *span)
{
    struct miss_shader *known = &launch->miss_shaders[span->miss_index];
    uint32_t segment = launch->segment->id;

    launch->are_several |= known->segment == segment && known->id != span->shader;
    *known = (struct miss_shader){segment, span->shader};
}

/* Whether its miss shader would have left a record: that of another ray with its miss index did. */
static bool
miss_would_show(const struct launch_evidence *launch, const struct span *span)
{
    const struct miss_shader *miss = &launch->miss_shaders[span->miss_index];
    const struct limits *limits = &launch->segment->limits;
    const struct site *sites = launch->capture->tables.sites;

    if (!span->is_whole || launch->are_several || miss->segment != launch->segment->id)
        return false;
    /* A call that is undefined may run no shader at all. */
    if (!span->has_valid_ray ||
        (limits->are_given && span->recursion > limits->words[LIMIT_RECURSION]))
        return false;
    return span->end != NOT_KNOWN && !span->has_stray && !span->is_tangled &&
           sites[miss->id].thread_filter &&
           sites[miss->id].thread_filter == sites[span->site].thread_filter;
}

static enum outcome
outcome_of(const struct launch_evidence *launch, const struct span *span)
{
    if (span->is_disputed)
        return OUTCOME_UNKNOWN;
    if (span->result_at != NOT_KNOWN || (span->ended_by_offer && !span->went_on))
        return span->hit.status;
    return span->accepted_offer || miss_would_show(launch, span) ? OUTCOME_HIT : OUTCOME_UNKNOWN;
}

static bool
contradicts_offers(const struct span *span)
{
    bool has_result = span->result_at != NOT_KNOWN || (span->ended_by_offer && !span->went_on);

    return span->accepted_offer && has_result && !span->of_hit_object &&
           (span->hit.status == STATUS_NOTHING ||
            !is_within(float_from_bits(span->hit.t), span->reach));
}

void
spans_settle(struct span *spans, size_t count, struct launch_evidence *launch)
{
    for (struct span *span = spans; span < spans + count; span++) {
        span->is_disputed |= contradicts_offers(span);
        if (ran_miss_shader(span))
            note_miss_shader(launch, span);
    }
    for (struct span *span = spans; span < spans + count; span++)
        span->outcome = (uint8_t)outcome_of(launch, span);
}
