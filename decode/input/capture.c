#include "decode/input/capture.h"

#include <stdlib.h>
#include <string.h>

#include "instr/format/bytes.h"

struct ray_log *
capture_add_log(struct capture *capture, const char *name, error_report *error)
{
    if (capture->logs.count == DUMP_MAX_SEGMENTS)
        (void)fail(error, UNSUPPORTED, "%s: more logs than the limit of %d", name,
                   DUMP_MAX_SEGMENTS);
    else if (!array_push(&capture->logs, (struct ray_log){.name = name}))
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
    struct mark mark = {{end[QUERIES], end[CANDIDATES]}, NULL};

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
    }
    array_for (struct os_file *, file, &capture->files)
        os_close(*file);
    array_for (struct step_stream, stream, &capture->streams)
        stream_release(stream);
    free(capture->streams.items);
    side_tables_release(&capture->tables);
    free(capture->files.items);
    free(capture->logs.items);
    free(capture->segments.items);
    free(capture);
}
