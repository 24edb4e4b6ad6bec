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
    uint64_t offset = buffer->offset + (uint64_t)(reader->id - buffer->base) * record_size(kind);

    reader->block_end = reader->id + (uint32_t)count;
    reader->next = reader->block;
    reader->failed =
        !os_read(buffer->file, offset, reader->block, count * record_size(kind), reader->error);
    return !reader->failed;
}
