/* Calls and invokes, as spans of a thread's time. */
#include "decode/join/pipeline/joiner.h"

enum { LATEST_CALLS = 256 }; /* that are searched for a hit object's */

static bool
has_valid_ray(const struct record *call)
{
    float t_min = record_float(call, FIELD_T_MIN);
    uint32_t flags = record_field(call, FIELD_FLAGS);
    bool valid = t_min >= 0 && t_min <= record_float(call, FIELD_T_MAX), moves = false;

    for (unsigned axis = 0; axis < 3; axis++) {
        valid &= isfinite(record_float(call, FIELD_ORIGIN_X + axis)) &&
                 isfinite(record_float(call, FIELD_DIR_X + axis));
        moves |= record_float(call, FIELD_DIR_X + axis) != 0;
    }
    return valid && moves && record_field(call, FIELD_MASK) && flags <= RAY_KNOWN_FLAGS &&
           !ray_flags_conflict(flags);
}

static bool
may_have_made(const struct span *call, const struct span *invoke)
{
    return call->of_hit_object && call->fingerprint == invoke->fingerprint &&
           call->result_at != NOT_KNOWN && is_same_distance(call->hit.t, invoke->t_max);
}

/* A hit object cannot leave the shader invocation that made it. */
static uint32_t
find_maker(const struct joiner *joiner, const struct record *record, const struct span *invoke)
{
    uint32_t slot = record_field(record, FIELD_TRACED_AT), found = 0, place = invoke->previous;

    if (slot < invoke->start) {
        found = joiner->rays->span_of[invoke->id - (invoke->start - slot)];
        return found != NOT_KNOWN && may_have_made(span_at(joiner, found), invoke) ? found : 0;
    }
    if (slot != TRACED_SOMEWHERE || invoke->is_tangled)
        return 0;
    for (int looked = 0; place != invoke->outer; place = span_at(joiner, place)->previous) {
        const struct span *call = span_at(joiner, place);

        if (!place || looked++ == LATEST_CALLS)
            return 0;
        if (call->outer != invoke->outer || !may_have_made(call, invoke))
            continue;
        if (found)
            return 0;
        found = place;
    }
    return found;
}

/* One invocation of one ray generation shader runs in each thread of a launch. */
static void
count_launches(struct joiner *joiner, struct launch_thread *thread, const struct record *call)
{
    const struct site *site = site_of(joiner, call);
    uint8_t traces = (uint8_t)record_field(call, FIELD_INVOCATION);

    joiner->launch.are_several |=
        (traces < thread->traces && thread->traces <= UINT8_MAX / 2) ||
        (joiner->ray_generation && joiner->ray_generation->shader != site->shader);
    joiner->ray_generation = site;
    thread->traces = (uint8_t)(traces + 1);
}

static void
nest(struct joiner *joiner, struct span *span)
{
    struct span *outer = span_at(joiner, span->outer);

    outer->has_inner = true;
    span->is_tangled |=
        outer->is_tangled || span->caller == CALLER_RAY_GENERATION || span->end > outer->end;
    for (int i = 0; span->is_tangled && outer->id && i < MOST_OPEN; i++) {
        outer->is_tangled = true;
        outer = span_at(joiner, outer->outer);
    }
}

struct span
span_create(struct joiner *joiner, struct launch_thread *thread, const struct record *record)
{
    return (struct span){
        .id = record->id,
        .start = slot_of(record),
        .result_at = NOT_KNOWN,
        .outer = innermost_at(joiner, thread, slot_of(record)),
        .previous = thread->latest,
        .call = (uint32_t)joiner->rays->spans.count,
        .thread = (uint32_t)(thread - (struct launch_thread *)joiner->threads.items),
        .fingerprint = fingerprint_of(record),
        .t_max = record_field(record, FIELD_T_MAX),
        .reach = record_float(record, FIELD_T_MAX),
        .table_index = NOT_KNOWN,
        .site = (uint16_t)record_field(record, FIELD_SITE),
        .flags = (uint16_t)record_field(record, FIELD_FLAGS),
        .subcall = (uint16_t)record_field(record, FIELD_SUBCALL),
        /* Several threads share such an identity. */
        .is_tangled = record_field(record, FIELD_IDENTITY_OVERFLOWED),
    };
}

bool
span_add(struct joiner *joiner, struct launch_thread *thread, const struct span *span)
{
    joiner->rays->span_of[span->id] = thread->latest = (uint32_t)joiner->rays->spans.count;
    thread->count++;
    return array_push(&joiner->rays->spans, *span);
}

bool
span_open(struct joiner *joiner, struct launch_thread *thread, const struct record *record)
{
    struct span span = span_create(joiner, thread, record);
    uint32_t end = record_field(record, FIELD_RETURNED_AT);
    bool is_invoke = record_field(record, FIELD_TYPE) == RECORD_INVOKE;

    span.end = end > span.start ? end : NOT_KNOWN;
    span.miss_index = (uint16_t)record_field(record, FIELD_GIVEN_MISS_INDEX);
    span.mask = (uint8_t)record_field(record, FIELD_MASK);
    span.invocation = (uint8_t)record_field(record, FIELD_INVOCATION);
    span.is_invoke = is_invoke;
    span.of_hit_object = !is_invoke && record_field(record, FIELD_OF_HIT_OBJECT);
    span.caller = (uint8_t)record_field(record, FIELD_CALLER);
    span.has_valid_ray = has_valid_ray(record);
    thread->innermost = span.call;
    if (span.outer)
        nest(joiner, &span);
    if (is_invoke && (span.call = find_maker(joiner, record, &span))) {
        span_at(joiner, span.call)->table_index = record_field(record, FIELD_GIVEN_TABLE_INDEX);
        span_at(joiner, span.call)->was_invoked = true;
    }
    if (!is_invoke && span.caller == CALLER_RAY_GENERATION)
        count_launches(joiner, thread, record);
    else if (!is_invoke && !span.outer && !record->segment->limits.are_given)
        joiner->launch.are_several = true; /* for all that its call shows */
    return span_add(joiner, thread, &span);
}
