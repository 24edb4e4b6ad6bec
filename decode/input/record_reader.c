#include "decode/input/record_reader.h"

#include "decode/input/invocations.h"
#include "decode/input/pipeline_rays.h"

size_t
reader_chunk_count(const struct capture *capture, enum record_kind kind, size_t size)
{
    return (capture->length[kind] + size - 1) / size;
}

void
reader_start(struct record_reader *reader, const struct capture *capture, enum record_kind kind,
             size_t chunk, size_t size, error_report *error)
{
    reader->capture = capture;
    reader->kind = kind;
    reader->id = reader->block_end = (uint32_t)(chunk * size);
    reader->end = (uint32_t)min_size((chunk + 1) * size, capture->length[kind]);
    reader->failed = false;
    reader->error = error;
}

void
reader_start_segment(struct record_reader *reader, const struct capture *capture,
                     const struct segment *segment, enum record_kind kind, error_report *error)
{
    reader_start(reader, capture, kind, 0, segment->end[kind], error);
    reader->id = reader->block_end = segment > capture->segments.items ? segment[-1].end[kind] : 0;
}

struct record
reader_resolve(struct record_reader *reader, struct record record)
{
    pipeline_resolve(reader->capture->pipeline, &record, &reader->resolved);
    return record;
}

static bool
read_records(const struct ray_log *log, enum record_kind kind, uint32_t first_id, size_t count,
             uint8_t *bytes, error_report *error)
{
    const struct buffer *buffer = &log->buffers[kind];
    uint64_t offset = buffer->offset + (uint64_t)(first_id - 1 - buffer->base) * record_size(kind);

    if (log->invocations.file)
        return invocations_read(&log->invocations, kind, first_id - 1 - buffer->base, count, bytes,
                                error);
    return os_read(buffer->file, offset, bytes, count * record_size(kind), error);
}

bool
records_fetch(const struct ray_log *log, enum record_kind kind, uint32_t first_id, size_t count,
              uint8_t *bytes, error_report *error)
{
    if (!read_records(log, kind, first_id, count, bytes, error))
        return false;
    for (size_t i = 0; log->pipeline && i < count; i++, bytes += record_size(kind)) {
        struct record record = {.bytes = bytes, .kind = kind, .id = first_id + (uint32_t)i};
        struct resolved resolved;

        pipeline_resolve(log->pipeline, &record, &resolved);
        memmove(bytes, record.bytes, record_size(kind));
    }
    return true;
}

static bool
read_details(struct record_reader *reader, size_t count)
{
    const struct buffer *buffer = &reader->segment->log->buffers[reader->kind];
    uint32_t slot = reader->id - buffer->base, stride = log_kinds[reader->kind].detail_stride;
    size_t size =
        min_size(count, buffer->detail_slots - min_size(slot, buffer->detail_slots)) * stride;

    reader->next_detail = reader->details;
    reader->detail_end = reader->details + size;
    return !size || os_read(buffer->file, buffer->detail_offset + (uint64_t)slot * stride,
                            reader->details, size, reader->error);
}

/* A block stays within one segment, and so within one file. */
bool
reader_refill(struct record_reader *reader)
{
    const struct capture *capture = reader->capture;
    enum record_kind kind = reader->kind;

    if (reader->id >= reader->end)
        return false;
    reader->segment =
        &capture->segments.items[capture_segment_index(capture, kind, reader->id + 1)];

    size_t last = min_size(reader->end, reader->segment->end[kind]);
    size_t count = min_size(last - reader->id, READER_BLOCK_RECORDS);

    reader->block_end = reader->id + (uint32_t)count;
    reader->next = reader->block;
    reader->failed = !read_records(reader->segment->log, kind, reader->id + 1, count, reader->block,
                                   reader->error) ||
                     !read_details(reader, count);
    return !reader->failed;
}
