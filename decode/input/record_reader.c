#include "decode/input/record_reader.h"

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

bool
records_fetch(const struct ray_log *log, enum record_kind kind, uint32_t first_id, size_t count,
              uint8_t *bytes, error_report *error)
{
    const struct buffer *buffer = &log->buffers[kind];
    uint64_t offset = buffer->offset + (uint64_t)(first_id - 1 - buffer->base) * record_size(kind);

    return os_read(buffer->file, offset, bytes, count * record_size(kind), error);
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
    reader->failed = !records_fetch(reader->segment->log, kind, reader->id + 1, count,
                                    reader->block, reader->error) ||
                     !read_details(reader, count);
    return !reader->failed;
}
