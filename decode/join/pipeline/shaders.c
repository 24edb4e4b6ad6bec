/* Finds the span that a result or an offer belongs to. */
#include "decode/join/pipeline/joiner.h"

/* The open spans that a record may belong to. */
struct owners {
    uint32_t places[MOST_OPEN];
    size_t count;
    bool may_be_more;
};

/* `time` is the count of the query log when the record was made. */
static void
find_owners(const struct joiner *joiner, uint32_t place, uint32_t time, uint32_t fingerprint,
            struct owners *owners)
{
    owners->count = 0;
    for (int i = 0; place && i < MOST_OPEN; i++, place = span_at(joiner, place)->outer) {
        const struct span *span = span_at(joiner, place);

        if (span->end >= time && span->result_at >= time && span->fingerprint == fingerprint)
            owners->places[owners->count++] = place;
    }
    owners->may_be_more = place;
}

static bool
result_fits(const struct span *span, const struct record *result)
{
    bool is_given = span->is_invoke || record_field(result, FIELD_STATUS) == STATUS_NOTHING;

    if (span->of_hit_object != record_field(result, FIELD_OF_HIT_OBJECT))
        return false;
    return is_given ? is_same_distance(span->t_max, record_field(result, FIELD_T_HIT))
                    : span->of_hit_object || is_within(record_float(result, FIELD_T_HIT),
                                                       float_from_bits(span->t_max));
}

static void
take_result(struct joiner *joiner, uint32_t place, const struct record *result)
{
    struct span *span = span_at(joiner, place), *call = span_at(joiner, span->call);

    joiner->rays->span_of[result->id] = place;
    /* A ray's own shader runs before any that it leads to. */
    span->is_disputed |= (span->has_inner || span->has_stray) && !span->is_tangled;
    span->result_at = slot_of(result);
    span->hit = hit_of(result);
    if (span->of_hit_object) {
        span->table_index = record_field(result, FIELD_GIVEN_TABLE_INDEX);
    } else if (span->call && !call->has_shader) {
        call->has_shader = true;
        call->shader = (uint16_t)record_field(result, FIELD_SITE);
    }
}

/* A second result for one ray shows that a shader without logging traced that ray again, and then
 * the first may be of such a call too. */
static bool
take_stray(struct joiner *joiner, struct launch_thread *thread, const struct record *result)
{
    struct span lone = span_create(joiner, thread, result), *outer = span_at(joiner, lone.outer);

    if (lone.outer) {
        outer->has_stray = true;
        outer->is_disputed |= outer->fingerprint == lone.fingerprint && result_fits(outer, result);
    }
    lone.end = lone.result_at = lone.start;
    lone.hit = hit_of(result);
    lone.shader = lone.site;
    lone.is_lone = true;
    lone.has_shader = !record_field(result, FIELD_OF_HIT_OBJECT);
    return span_add(joiner, thread, &lone);
}

bool
result_link(struct joiner *joiner, struct launch_thread *thread, const struct record *result)
{
    uint32_t slot = slot_of(result), fingerprint = fingerprint_of(result);
    struct owners owners;
    size_t count = 0;

    joiner->rays->span_of[result->id] = NOT_KNOWN;
    find_owners(joiner, innermost_at(joiner, thread, slot), slot + 1, fingerprint, &owners);
    for (size_t i = 0; i < owners.count; i++) {
        if (result_fits(span_at(joiner, owners.places[i]), result))
            owners.places[count++] = owners.places[i];
    }
    if (count == 1 && !owners.may_be_more) {
        take_result(joiner, owners.places[0], result);
        return true;
    }
    for (size_t i = 0; i < count; i++)
        span_at(joiner, owners.places[i])->is_disputed = true;
    return count || take_stray(joiner, thread, result);
}

/* How many of the thread's spans started before then. */
static uint32_t
count_before(const struct joiner *joiner, const struct launch_thread *thread, uint32_t time)
{
    const uint32_t *places = joiner->by_thread.items + thread->first;
    uint32_t low = 0, high = thread->count;

    while (low < high) {
        uint32_t middle = low + (high - low) / 2;

        if (span_at(joiner, places[middle])->start < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void
mark_stray_offer(const struct joiner *joiner, uint32_t place, uint32_t time)
{
    for (int i = 0; place && i < MOST_OPEN; i++, place = span_at(joiner, place)->outer) {
        if (span_at(joiner, place)->end >= time) {
            span_at(joiner, place)->has_stray = true;
            return;
        }
    }
}

static bool
offer_fits(const struct span *span, const struct record *offer)
{
    bool was_refused = record_field(offer, FIELD_IN_INTERSECTION) &&
                       record_field(offer, FIELD_GIVEN_DECISION) < DECISION_ACCEPTED;

    return !span->is_invoke &&
           (was_refused || is_within(record_float(offer, FIELD_T), float_from_bits(span->t_max)));
}

bool
thread_is_whole_until(const struct joiner *joiner, const struct launch_thread *thread,
                      uint32_t time)
{
    const struct segment *segment = joiner->launch.segment;

    if (joiner->has_malformed || (!segment->cut[QUERIES] && !segment->maybe_cut[QUERIES]))
        return !joiner->has_malformed;
    return joiner->launch.capture->tables.share_a_pool
               ? span_at(joiner, thread->latest)->start >= time
               : time < segment->log->buffers[QUERIES].length;
}

struct offer_link
offer_find_link(struct joiner *joiner, const struct launch_thread *thread,
                const struct record *offer)
{
    uint32_t time = record_field(offer, FIELD_OFFERED_AT);
    uint32_t fingerprint = record_field(offer, FIELD_FINGERPRINT);
    uint32_t before = count_before(joiner, thread, time);
    const uint32_t *places = joiner->by_thread.items + thread->first;
    /* All that were open then are the latest, or outside it. */
    uint32_t latest = before ? places[before - 1] : 0,
             next = before < thread->count ? places[before] : 0;
    struct owners owners;
    size_t count = 0;

    find_owners(joiner, latest, time, fingerprint, &owners);
    for (size_t i = 0; i < owners.count; i++) {
        if (offer_fits(span_at(joiner, owners.places[i]), offer))
            owners.places[count++] = owners.places[i];
    }
    if (!count) {
        mark_stray_offer(joiner, latest, time);
        return span_at(joiner, next)->is_lone && span_at(joiner, next)->fingerprint == fingerprint
                   ? (struct offer_link){next, next, LINK_INFERRED}
                   : (struct offer_link){.link = LINK_ORPHAN};
    }

    struct offer_link link = {owners.places[count - 1], owners.places[0], LINK_AMBIGUOUS};
    struct span *span = span_at(joiner, link.first);

    if (count == 1)
        link.link = !thread_is_whole_until(joiner, thread, time) || owners.may_be_more ||
                            span->is_disputed || span->has_stray
                        ? LINK_INFERRED
                        : LINK_EXACT;
    if (link.link == LINK_EXACT)
        span_take_offer(span, offer);
    for (size_t i = 0; count > 1 && i < count; i++)
        span_at(joiner, owners.places[i])->may_have_more_offers = true;
    return link;
}
