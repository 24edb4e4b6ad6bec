#include "decode/input/capture.h"

#include <stdlib.h>
#include <string.h>

#include "decode/input/pipeline_rays.h"
#include "instr/format/bytes.h"

struct ray_log *
capture_add_log(struct capture *capture, const char *name, error_report *error)
{
    if (capture->logs.count == DUMP_MAX_SEGMENTS)
        (void)fail(error, UNSUPPORTED, "%s: more logs than the limit of %d", name,
                   DUMP_MAX_SEGMENTS);
    else if (!array_push(
                 &capture->logs,
                 ((struct ray_log){.name = name, .first_of_run = (uint32_t)capture->logs.count})))
        (void)fail_memory(error);
    else
        return &capture->logs.items[capture->logs.count - 1];
    return NULL;
}

bool
capture_add_stream(struct capture *capture, const struct os_file *file, uint64_t offset,
                   uint64_t size, error_report *error)
{
    return array_push(&capture->streams,
                      (struct step_stream){.file = file, .offset = offset, .size = size}) ||
           fail_memory(error);
}

bool
log_add_mark(struct ray_log *log, const uint32_t end[RECORD_KINDS], struct text label,
             error_report *error)
{
    struct mark mark = {.end = {end[QUERIES], end[CANDIDATES]}};

    if (log->marks.count == DUMP_MAX_SEGMENTS)
        return fail(error, UNSUPPORTED, "%s: more segments than the limit of %d", log->name,
                    DUMP_MAX_SEGMENTS);
    if (label.length > LABEL_MAX_BYTES)
        return fail(error, UNSUPPORTED, "%s: a segment's label is longer than %d bytes", log->name,
                    LABEL_MAX_BYTES);
    if (!array_reserve(&log->marks, log->marks.count + 1))
        return fail_memory(error);
    if (label.length) {
        mark.label = calloc(1, label.length + 1);
        if (!mark.label)
            return fail_memory(error);
        memcpy(mark.label, label.start, label.length);
    }
    log->marks.items[log->marks.count++] = mark;
    return true;
}

bool
buffer_set_counters(struct buffer *buffer, const uint8_t bytes[COUNTER_BYTES], const char *name,
                    uint64_t offset, error_report *error)
{
    buffer->counted = true;
    buffer->wanted = load_le32(bytes);
    buffer->stored = load_le32(bytes + 4);
    if (buffer->stored > buffer->wanted || buffer->stored > LOG_MAX_CAPACITY)
        return fail(error, MALFORMED,
                    "%s: offset %llu: impossible counters: %u records stored of %u wanted, where a "
                    "log holds at most %u",
                    name, (unsigned long long)offset, buffer->stored, buffer->wanted,
                    LOG_MAX_CAPACITY);
    return true;
}

static uint32_t
counter_at(const uint8_t *bytes, size_t size, enum counter_word word)
{
    return size / 4 > word ? load_le32(bytes + (size_t)4 * word) : 0;
}

size_t
counters_size(const uint8_t *bytes, size_t size)
{
    bool offered = counter_at(bytes, size, COUNTER_WANTED) & DETAIL_OFFERED &&
                   counter_at(bytes, size, COUNTER_DETAIL_OFFSET);

    return offered ? 4 * COUNTER_WORDS : COUNTER_BYTES;
}

static uint32_t
slots_from(const struct os_file *file, uint32_t offset, uint32_t stride)
{
    uint64_t slots = file && os_size(file) > offset ? (os_size(file) - offset) / stride : 0;

    return slots < LOG_MAX_CAPACITY ? (uint32_t)slots : LOG_MAX_CAPACITY;
}

bool
log_set_raw_counters(struct ray_log *log, enum record_kind kind, const uint8_t *bytes, size_t size,
                     const char *name, error_report *error)
{
    struct buffer *buffer = &log->buffers[kind], *values = &log->buffers[USER_VALUES];
    uint32_t wanted = counter_at(bytes, size, COUNTER_WANTED),
             detail = counter_at(bytes, size, COUNTER_DETAIL_OFFSET);
    uint8_t pair[COUNTER_BYTES];

    if (counters_size(bytes, size) == COUNTER_BYTES)
        return buffer_set_counters(buffer, bytes, name, 0, error);
    store_le32(pair, wanted == UINT32_MAX ? wanted : wanted - DETAIL_OFFERED);
    store_le32(pair + 4, counter_at(bytes, size, COUNTER_STORED));
    if (buffer->slots >= detail / record_size(kind)) {
        buffer->slots = detail / (uint32_t)record_size(kind);
        buffer->truncated = false;
    }
    buffer->detail_offset = detail;
    buffer->detail_slots = (uint32_t)min_size(
        buffer->slots, slots_from(buffer->file, detail, log_kinds[kind].detail_stride));
    if (!buffer_set_counters(buffer, pair, name, 0, error))
        return false;
    if (kind != QUERIES || !counter_at(bytes, size, COUNTER_VALUES_WANTED))
        return true;
    values->file = buffer->file;
    values->offset = counter_at(bytes, size, COUNTER_VALUES_OFFSET);
    values->slots = slots_from(buffer->file, (uint32_t)values->offset, VALUE_BYTES);
    store_le32(pair, counter_at(bytes, size, COUNTER_VALUES_WANTED));
    store_le32(pair + 4, counter_at(bytes, size, COUNTER_VALUES_STORED));
    return buffer_set_counters(values, pair, name, 4 * COUNTER_VALUES_WANTED, error);
}

uint32_t
capture_capacity_needed(const struct capture *capture, const struct ray_log *log)
{
    uint32_t needed = log->buffers[QUERIES].wanted;

    /* A query log that is just full would stop the values. */
    needed += capture->tables.value_capacity && needed < UINT32_MAX;
    for (enum record_kind kind = 0; kind < LOG_KINDS; kind++)
        needed = (uint32_t)max_size(needed, log->buffers[kind].wanted);
    return needed;
}

size_t
capture_segment_index(const struct capture *capture, enum record_kind kind, uint32_t id)
{
    size_t low = 0, high = capture->segments.count - 1;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (capture->segments.items[middle].end[kind] < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void
capture_free(struct capture *capture)
{
    if (!capture)
        return;
    array_for (struct ray_log, log, &capture->logs) {
        array_for (struct mark, mark, &log->marks)
            free(mark->label);
        free(log->marks.items);
        free(log->foreign.items);
        free(log->invocations.slots_of[QUERIES].items);
        free(log->invocations.slots_of[CANDIDATES].items);
        free(log->ties.items);
    }
    array_for (struct recorded_scene, scene, &capture->scenes)
        scene_release(scene);
    free(capture->scenes.items);
    array_for (struct os_file *, file, &capture->files)
        os_close(*file);
    array_for (struct step_stream, stream, &capture->streams)
        stream_release(stream);
    array_for (struct unlogged, unlogged, &capture->unlogged)
        free(unlogged->what);
    free(capture->unlogged.items);
    free(capture->streams.items);
    pipeline_rays_free(capture->pipeline);
    side_tables_release(&capture->tables);
    free(capture->files.items);
    free(capture->logs.items);
    free(capture->segments.items);
    free(capture);
}
