#include "decode/join/pipeline.h"

#include <stdlib.h>

#include "decode/base/keyed.h"

/* Spans that are looked at for one record: twice the deepest recursion, and a loop's hit objects.
 */
enum { MOST_OPEN = 64, LATEST_CALLS = 256 };

struct launch_thread {
    uint32_t key[3];
    uint32_t innermost, latest; /* spans */
    uint32_t first, count;      /* of its spans, in `by_thread` */
    uint8_t traces;             /* the counter after its ray generation shader's latest call */
};

/* An inline ray of a shader that a span may have run. */
struct guest {
    uint32_t id, span;
    bool in_traversal;
};

struct joiner {
    struct pipeline_rays *rays;
    struct record_reader reader;

    /* Of one segment */
    struct launch_evidence launch;
    size_t first_span;
    const struct site *ray_generation;
    bool has_malformed;
    struct keyed threads;
    ARRAY(uint32_t) by_thread;
    ARRAY(struct guest) guests;
};

static struct span *
span_at(const struct joiner *joiner, uint32_t place)
{
    return &joiner->rays->spans.items[place];
}

static uint32_t
slot_of(const struct record *query)
{
    return query->id - 1 - query->segment->log->buffers[QUERIES].base;
}

static const struct site *
site_of(const struct joiner *joiner, const struct record *record)
{
    return &joiner->launch.capture->tables.sites[record_field(record, FIELD_SITE)];
}

static struct launch_thread *
thread_of(struct joiner *joiner, const struct record *record)
{
    const uint32_t key[3] = {record_field(record, FIELD_IDENTITY_LOW),
                             record_field(record, FIELD_IDENTITY_HIGH),
                             record_field(record, FIELD_IDENTITY_OVERFLOWED)};

    return keyed_get(&joiner->threads, sizeof(struct launch_thread), key, &(bool){false});
}

static uint32_t
innermost_at(const struct joiner *joiner, struct launch_thread *thread, uint32_t slot)
{
    while (thread->innermost && span_at(joiner, thread->innermost)->end <= slot)
        thread->innermost = span_at(joiner, thread->innermost)->outer;
    return thread->innermost;
}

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
is_same_distance(uint32_t a, uint32_t b)
{
    return fingerprint_add(0, a) == fingerprint_add(0, b);
}

/* Calls and invokes */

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

/* What calls, invokes and lone results have in common.  It is to take the next place. */
static struct span
new_span(struct joiner *joiner, struct launch_thread *thread, const struct record *record)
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

static bool
add_span(struct joiner *joiner, struct launch_thread *thread, const struct span *span)
{
    joiner->rays->span_of[span->id] = thread->latest = (uint32_t)joiner->rays->spans.count;
    thread->count++;
    return array_push(&joiner->rays->spans, *span);
}

static bool
open_span(struct joiner *joiner, struct launch_thread *thread, const struct record *record)
{
    struct span span = new_span(joiner, thread, record);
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
    return add_span(joiner, thread, &span);
}

/* Results and offers */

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
    struct span lone = new_span(joiner, thread, result), *outer = span_at(joiner, lone.outer);

    if (lone.outer) {
        outer->has_stray = true;
        outer->is_disputed |= outer->fingerprint == lone.fingerprint && result_fits(outer, result);
    }
    lone.end = lone.result_at = lone.start;
    lone.hit = hit_of(result);
    lone.shader = lone.site;
    lone.is_lone = true;
    lone.has_shader = !record_field(result, FIELD_OF_HIT_OBJECT);
    return add_span(joiner, thread, &lone);
}

static bool
link_result(struct joiner *joiner, struct launch_thread *thread, const struct record *result)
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

/* Whether every record of the query log up to that time was kept.  The pool may lose one thread's
 * record just before it gives another's its slot. */
static bool
is_whole_until(const struct joiner *joiner, const struct launch_thread *thread, uint32_t time)
{
    const struct segment *segment = joiner->launch.segment;

    if (joiner->has_malformed || (!segment->cut[QUERIES] && !segment->maybe_cut[QUERIES]))
        return !joiner->has_malformed;
    return joiner->launch.capture->tables.share_a_pool
               ? span_at(joiner, thread->latest)->start >= time
               : time < segment->log->buffers[QUERIES].length;
}

static struct offer_link
link_offer(struct joiner *joiner, const struct launch_thread *thread, const struct record *offer)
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
        link.link = !is_whole_until(joiner, thread, time) || owners.may_be_more ||
                            span->is_disputed || span->has_stray
                        ? LINK_INFERRED
                        : LINK_EXACT;
    if (link.link == LINK_EXACT)
        span_take_offer(span, offer);
    for (size_t i = 0; count > 1 && i < count; i++)
        span_at(joiner, owners.places[i])->may_have_more_offers = true;
    return link;
}

/* A segment */

static bool
note_guest(struct joiner *joiner, const struct record *query)
{
    const struct stage *stage = site_of(joiner, query)->stage;

    if (!stage || stage->role == RUNS_ALONE || record_field(query, FIELD_IDENTITY_INVALID))
        return true;

    struct launch_thread *thread = thread_of(joiner, query);

    if (stage->role != RUNS_ON_CALL)
        joiner->rays->parent_of[query->id] = PARENT_UNLOGGED;
    return thread &&
           (!innermost_at(joiner, thread, slot_of(query)) ||
            array_push(&joiner->guests, (struct guest){query->id, thread->innermost,
                                                       stage->role == RUNS_IN_TRAVERSAL}));
}

static bool
read_query(struct joiner *joiner, const struct record *record)
{
    if (!record_is_of_pipeline(record)) {
        joiner->has_malformed |= !record_is_valid(record);
        return !record_is_valid(record) || note_guest(joiner, record);
    }

    struct launch_thread *thread = thread_of(joiner, record);

    return thread && (record_field(record, FIELD_TYPE) == RECORD_RESULT ? link_result : open_span)(
                         joiner, thread, record);
}

static bool
read_candidate(struct joiner *joiner, const struct record *record)
{
    if (!record_is_of_pipeline(record))
        return true;

    const struct launch_thread *thread = thread_of(joiner, record);

    if (thread)
        joiner->rays->links[record->id] = link_offer(joiner, thread, record);
    return thread;
}

static bool
read_log(struct joiner *joiner, enum record_kind kind,
         bool (*read)(struct joiner *joiner, const struct record *record), error_report *error)
{
    reader_start_segment(&joiner->reader, joiner->launch.capture, joiner->launch.segment, kind,
                         error);
    for (struct record record; reader_next(&joiner->reader, &record);) {
        if (!read(joiner, &record))
            return fail_memory(error);
    }
    return !joiner->reader.failed;
}

/* A counting sort. */
static bool
sort_by_thread(struct joiner *joiner, error_report *error)
{
    struct launch_thread *threads = joiner->threads.items;
    uint32_t total = 0;

    if (!array_reserve(&joiner->by_thread, joiner->rays->spans.count - joiner->first_span))
        return fail_memory(error);
    keyed_for (struct launch_thread, thread, &joiner->threads)
        thread->first = total += thread->count;
    for (size_t place = joiner->rays->spans.count; place-- > joiner->first_span;)
        joiner->by_thread.items[--threads[span_at(joiner, (uint32_t)place)->thread].first] =
            (uint32_t)place;
    return true;
}

/* Whether every shader that ran directly in the span was its own. */
static bool
is_alone(const struct span *span)
{
    return !span->has_stray && !span->is_tangled && !span->is_disputed;
}

/* Its outer span has been placed. */
static void
place_span(const struct joiner *joiner, struct span *span)
{
    const struct launch_thread *threads = joiner->threads.items;
    const struct span *outer = span_at(joiner, span->outer);
    /* Without its stage, it could be the first call of another launch. */
    bool is_inside =
        span->outer && !span->is_tangled && !outer->is_tangled &&
        (span->caller == CALLER_HIT_OR_MISS || joiner->launch.segment->limits.are_given);
    bool is_child = is_inside && is_alone(outer) && outer->result_at < span->start && outer->call;

    span->is_whole = is_whole_until(joiner, &threads[span->thread], span->end);
    span->recursion = span->caller == CALLER_HIT_OR_MISS ? 2 : 1;
    if (is_inside)
        span->recursion = (uint8_t)min_size(outer->recursion + 1U, UINT8_MAX);
    if (span->caller != CALLER_RAY_GENERATION)
        joiner->rays->parent_of[span->id] =
            is_child && !span->is_lone ? span_at(joiner, outer->call)->id : PARENT_UNLOGGED;
    if (span->is_invoke && span->is_disputed)
        span_at(joiner, span->call)->has_shader = false;
}

static void
find_parents(const struct joiner *joiner)
{
    uint32_t *parent_of = joiner->rays->parent_of;

    for (size_t place = joiner->first_span; place < joiner->rays->spans.count; place++)
        place_span(joiner, span_at(joiner, (uint32_t)place));
    array_for (const struct guest, guest, &joiner->guests) {
        const struct span *span = span_at(joiner, guest->span);
        bool follows_result = span->result_at < span->start + (guest->id - span->id);

        /* Only its offer shows which ray a shader of the traversal ran for. */
        if (is_alone(span) && span->call &&
            (guest->in_traversal ? !follows_result && span->has_offer : follows_result))
            parent_of[guest->id] = span_at(joiner, span->call)->id;
    }
}

static bool
join_segment(struct joiner *joiner, const struct segment *segment, error_report *error)
{
    struct launch_evidence *launch = &joiner->launch;

    launch->segment = segment;
    joiner->has_malformed = false;
    launch->are_several = launch->capture->tables.share_a_pool && !segment->limits.are_given;
    joiner->first_span = joiner->rays->spans.count;
    joiner->ray_generation = NULL;
    joiner->guests.count = 0;
    keyed_release(&joiner->threads);
    if (!read_log(joiner, QUERIES, read_query, error) || !sort_by_thread(joiner, error) ||
        !read_log(joiner, CANDIDATES, read_candidate, error))
        return false;
    find_parents(joiner);
    spans_settle(joiner->rays->spans.items + joiner->first_span,
                 joiner->rays->spans.count - joiner->first_span, launch);
    return true;
}

static struct pipeline_rays *
create_rays(const struct capture *capture)
{
    struct pipeline_rays *rays = calloc(1, sizeof *rays);
    size_t queries = (size_t)capture->length[QUERIES] + 1;

    if (rays && (rays->span_of = calloc(queries, sizeof *rays->span_of)) &&
        (rays->parent_of = calloc(queries, sizeof *rays->parent_of)) &&
        (rays->links = calloc((size_t)capture->length[CANDIDATES] + 1, sizeof *rays->links)) &&
        array_push(&rays->spans, (struct span){0}))
        return rays;
    pipeline_rays_free(rays);
    return NULL;
}

bool
pipeline_join(struct capture *capture, error_report *error)
{
    struct joiner *joiner = calloc(1, sizeof *joiner);

    if (!joiner)
        return fail_memory(error);
    joiner->launch.capture = capture;

    bool ok = (joiner->rays = create_rays(capture)) || fail_memory(error);

    array_for (const struct segment, segment, &capture->segments)
        ok = ok && join_segment(joiner, segment, error);
    capture->pipeline = joiner->rays;
    array_for (struct ray_log, log, &capture->logs)
        log->pipeline = joiner->rays;
    keyed_release(&joiner->threads);
    free(joiner->by_thread.items);
    free(joiner->guests.items);
    free(joiner);
    return ok;
}
