/* Decides which slots of each buffer belong to the run, and says what is missing. */
#include <stdlib.h>
#include <string.h>

#include "decode/input/invocations.h"

enum { SCAN_SLOTS = 1024 };

/* Reads back from the end: to the last used slot, and with counters on to the last stored one. */
static bool
scan_tail(struct buffer *buffer, enum record_kind kind, error_report *error)
{
    static const uint8_t zeros[QUERY_BYTES];
    uint8_t block[SCAN_SLOTS * QUERY_BYTES];
    uint32_t floor = buffer->counted ? buffer->length : 0;
    size_t size = record_size(kind);

    buffer->used = floor;
    for (uint32_t end = buffer->slots; end > floor && (buffer->counted || !buffer->used);) {
        uint32_t count = (uint32_t)min_size(end - floor, SCAN_SLOTS);

        end -= count;
        if (!os_read(buffer->file, buffer->offset + (uint64_t)end * size, block, count * size,
                     error))
            return false;
        for (uint32_t i = 0; i < count; i++) {
            if (memcmp(block + i * size, zeros, size) != 0) {
                buffer->used = (uint32_t)max_size(buffer->used, end + i + 1);
                buffer->stale += buffer->counted;
            }
        }
    }
    return true;
}

static bool
settle_buffer(struct capture *capture, struct ray_log *log, enum record_kind kind,
              error_report *error)
{
    struct buffer *buffer = &log->buffers[kind];

    buffer->length = (uint32_t)min_size(buffer->stored, buffer->slots);
    if (kind != USER_VALUES && !log->invocations.file && !scan_tail(buffer, kind, error))
        return false;
    if (!buffer->counted)
        buffer->length = buffer->used;
    if (buffer->length > CAPTURE_MAX_RECORDS - capture->length[kind])
        return fail(error, UNSUPPORTED, "%s: takes the trace past its limit of %d %s records",
                    log->name, CAPTURE_MAX_RECORDS, record_noun(kind));
    buffer->base = capture->length[kind];
    capture->length[kind] += buffer->length;
    return true;
}

static uint32_t
records_written(const struct buffer *buffer)
{
    return buffer->counted ? buffer->wanted : buffer->length;
}

static bool
check_mark(const struct ray_log *log, const struct mark *start, const struct mark *mark,
           enum record_kind kind, error_report *error)
{
    const struct buffer *buffer = &log->buffers[kind];
    size_t number = (size_t)(mark - log->marks.items) + 1;

    if (mark->end[kind] < start->end[kind])
        return fail(error, MALFORMED,
                    "%s: segment %zu ends at %s %u, before the previous one's %u; ends count from "
                    "the start of the log",
                    log->name, number, record_noun(kind), mark->end[kind], start->end[kind]);
    if (buffer->counted && mark->end[kind] > buffer->wanted)
        return fail(error, MALFORMED, "%s: segment %zu ends at %s %u, but the counter reached %u",
                    log->name, number, record_noun(kind), mark->end[kind], buffer->wanted);
    return true;
}

static bool
add_segment(struct capture *capture, const struct ray_log *log, const struct mark *start,
            const struct mark *mark, error_report *error)
{
    const struct buffer *values = &log->buffers[USER_VALUES];
    struct segment segment = {
        .log = log, .label = mark->label, .places_values = mark->has_launch || !log->marks.count};
    uint32_t values_end = mark->has_launch ? mark->end[USER_VALUES] : values->length;

    memcpy(segment.launch, mark->launch, sizeof segment.launch);
    segment.limits = mark->limits;
    segment.end[USER_VALUES] = values->base + (uint32_t)min_size(values_end, values->length);
    if (capture->segments.count) /* so that they never go back */
        segment.end[USER_VALUES] = (uint32_t)max_size(
            segment.end[USER_VALUES],
            capture->segments.items[capture->segments.count - 1].end[USER_VALUES]);
    for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++) {
        const struct buffer *buffer = &log->buffers[kind];
        uint32_t end = mark->end[kind];
        bool open_ended = !buffer->counted && buffer->length == buffer->slots &&
                          end >= buffer->length && buffer->file;

        segment.end[kind] = buffer->base + (uint32_t)min_size(end, buffer->length);
        if (end > buffer->length)
            segment.lost[kind] = end - (uint32_t)max_size(start->end[kind], buffer->length);
        segment.cut[kind] =
            segment.lost[kind] || end == UINT32_MAX || (open_ended && buffer->truncated);
        segment.maybe_cut[kind] = open_ended;
    }
    if (capture->segments.count == DUMP_MAX_SEGMENTS)
        return fail(error, UNSUPPORTED, "%s: takes the trace past its limit of %d segments",
                    log->name, DUMP_MAX_SEGMENTS);
    segment.id = (uint32_t)capture->segments.count + 1;
    return array_push(&capture->segments, segment) || fail_memory(error);
}

static bool
add_segments(struct capture *capture, const struct ray_log *log, error_report *error)
{
    struct mark start = {0}, rest = {0};

    array_for (const struct mark, mark, &log->marks) {
        if (!check_mark(log, &start, mark, QUERIES, error) ||
            !check_mark(log, &start, mark, CANDIDATES, error) ||
            !add_segment(capture, log, &start, mark, error))
            return false;
        start = *mark;
    }
    for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++)
        rest.end[kind] = (uint32_t)max_size(start.end[kind], records_written(&log->buffers[kind]));
    if (log->marks.count && memcmp(rest.end, start.end, RECORD_KINDS * sizeof rest.end[0]) == 0 &&
        (!start.has_launch || start.end[USER_VALUES] >= log->buffers[USER_VALUES].length))
        return true;
    return add_segment(capture, log, &start, &rest, error);
}

/* A dump may have a log for each launch, so `lacking` keeps the name that was last said to lack it.
 */
static void
warn_of_buffer(const struct observer *observer, const struct ray_log *log, enum record_kind kind,
               const char **lacking)
{
    const struct buffer *buffer = &log->buffers[kind];
    const char *name = buffer->file ? os_name(buffer->file) : log->name, *noun = record_noun(kind);

    if (log->invocations.file || (!buffer->file && buffer_is_given(buffer)))
        return;
    if (!buffer->file) {
        if (*lacking == name)
            return;
        *lacking = name;
        observer_warn(observer, "%s: no %s records, so %s", name, noun,
                      kind == QUERIES ? "every candidate is an orphan"
                                      : "candidate_count is NULL and `candidates` is empty");
        return;
    }
    if (!buffer->counted)
        observer_warn(observer,
                      "%s: no %s counters, so dropped records cannot be counted, nor stale ones "
                      "told from this run's%s",
                      name, noun,
                      buffer->length && buffer->length == buffer->slots
                          ? "; every slot is used, so the log may have overflowed"
                          : "");
    if (buffer->stored > buffer->slots)
        observer_warn(observer, "%s: truncated: it holds %u of the %u %s records that were stored",
                      name, buffer->slots, buffer->stored, noun);
    if (buffer->stale)
        observer_warn(observer, "%s: ignored %u stale %s records past the %u that were counted",
                      name, buffer->stale, noun, buffer->stored);
}

/* Once for all the logs of a file, which may be thousands. */
static void
warn_of_overflow(const struct capture *capture, const struct ray_log *first,
                 const struct ray_log *log)
{
    const struct observer *observer = &capture->observer;
    uint32_t needed = 0;
    bool overflowed = false;

    for (enum record_kind kind = 0; kind < LOG_KINDS; kind++) {
        unsigned long long wanted = 0, stored = 0;
        bool saturated = false;

        for (const struct ray_log *each = first; each <= log; each++) {
            const struct buffer *buffer = &each->buffers[kind];

            saturated |= buffer->wanted == UINT32_MAX;
            wanted += buffer->wanted;
            stored += buffer->stored;
        }
        overflowed |= wanted > stored;
        if (wanted > stored)
            observer_warn(observer,
                          "%s: the %s log overflowed: %llu of %s%llu records were dropped",
                          log->name, record_noun(kind), wanted - stored,
                          saturated ? "at least " : "", wanted);
    }
    if (!overflowed || capture->tables.share_a_pool)
        return;
    for (const struct ray_log *each = first; each <= log; each++)
        needed = (uint32_t)max_size(needed, capture_capacity_needed(capture, each));
    if (needed <= LOG_MAX_CAPACITY)
        observer_warn(observer, "%s: a capacity of %u would have been enough", log->name, needed);
    else
        observer_warn(observer,
                      "%s: it needed a capacity of %u, and the largest is %u; log fewer rays, with "
                      "a region or a sample rate",
                      log->name, needed, LOG_MAX_CAPACITY);
}

bool
capture_settle(struct capture *capture, error_report *error)
{
    const struct ray_log *first_of_file = capture->logs.items;
    const char *lacking[RECORD_KINDS] = {0};

    array_for (struct ray_log, log, &capture->logs) {
        if ((log->invocations.file && !invocations_settle(capture, log, error)) ||
            !settle_buffer(capture, log, QUERIES, error) ||
            !settle_buffer(capture, log, CANDIDATES, error) ||
            !settle_buffer(capture, log, USER_VALUES, error) || !add_segments(capture, log, error))
            return false;
        warn_of_buffer(&capture->observer, log, QUERIES, &lacking[QUERIES]);
        warn_of_buffer(&capture->observer, log, CANDIDATES, &lacking[CANDIDATES]);
        if (log + 1 == capture->logs.items + capture->logs.count || log[1].name != log->name) {
            warn_of_overflow(capture, first_of_file, log);
            first_of_file = log + 1;
        }
    }
    return true;
}
