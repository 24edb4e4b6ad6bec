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

static bool
read_records(const struct buffer *buffer, enum record_kind kind, uint32_t first_id, size_t count,
             uint8_t *bytes, error_report *error)
{
    uint64_t offset = buffer->offset + (uint64_t)(first_id - 1 - buffer->base) * record_size(kind);

    return os_read(buffer->file, offset, bytes, count * record_size(kind), error);
}

bool
record_fetch(const struct ray_log *log, enum record_kind kind, uint32_t id, uint8_t *bytes,
             error_report *error)
{
    return read_records(&log->buffers[kind], kind, id, 1, bytes, error);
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

    const struct buffer *buffer = &reader->segment->log->buffers[kind];
    size_t last = min_size(reader->end, reader->segment->end[kind]);
    size_t count = min_size(last - reader->id, READER_BLOCK_RECORDS);

    reader->block_end = reader->id + (uint32_t)count;
    reader->next = reader->block;
    reader->failed =
        !read_records(buffer, kind, reader->id + 1, count, reader->block, reader->error);
    return !reader->failed;
}
