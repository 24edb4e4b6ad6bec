/* Goes through each segment's records, and then finds the parents. */
#include "decode/join/pipeline.h"

#include <stdlib.h>

#include "decode/join/pipeline/joiner.h"

static struct launch_thread *
thread_of(struct joiner *joiner, const struct record *record)
{
    const uint32_t key[3] = {record_field(record, FIELD_IDENTITY_LOW),
                             record_field(record, FIELD_IDENTITY_HIGH),
                             record_field(record, FIELD_IDENTITY_OVERFLOWED)};

    return keyed_get(&joiner->threads, sizeof(struct launch_thread), key, &(bool){false});
}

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

    return thread && (record_field(record, FIELD_TYPE) == RECORD_RESULT ? result_link : span_open)(
                         joiner, thread, record);
}

static bool
read_candidate(struct joiner *joiner, const struct record *record)
{
    if (!record_is_of_pipeline(record))
        return true;

    const struct launch_thread *thread = thread_of(joiner, record);

    if (thread)
        joiner->rays->links[record->id] = offer_find_link(joiner, thread, record);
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

    span->is_whole = thread_is_whole_until(joiner, &threads[span->thread], span->end);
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
