/* Small parts go first and records last, so that a truncated dump loses the least. */
#include <stdlib.h>

#include "decode/input/dump.h"

enum { COPY_BYTES = 1 << 20 };

struct writer {
    const struct capture *capture;
    struct output *output;
    error_report *error;
    uint64_t copied;
    uint8_t block[COPY_BYTES];
};

static bool
write_header(struct writer *writer, uint32_t tag, uint64_t size)
{
    uint8_t header[DUMP_HEADER_BYTES] = {0};

    store_le32(header, tag);
    store_le64(header + 8, size);
    return output_append(writer->output, header, sizeof header, writer->error);
}

static bool
write_text(struct writer *writer, uint32_t tag, struct text text)
{
    return write_header(writer, tag, text.length) &&
           output_append(writer->output, text.start, text.length, writer->error);
}

static bool
write_pair(struct writer *writer, uint32_t tag, uint32_t first, uint32_t second, struct text rest)
{
    uint8_t pair[8];

    store_le32(pair, first);
    store_le32(pair + 4, second);
    return write_header(writer, tag, sizeof pair + rest.length) &&
           output_append(writer->output, pair, sizeof pair, writer->error) &&
           output_append(writer->output, rest.start, rest.length, writer->error);
}

static bool
write_counters(struct writer *writer, uint32_t tag, const struct buffer *buffer)
{
    return !buffer->counted ||
           write_pair(writer, tag, buffer->wanted, buffer->stored, (struct text){0});
}

static bool
write_copy(struct writer *writer, uint32_t tag, const struct os_file *file, uint64_t offset,
           uint64_t size)
{
    const struct capture *capture = writer->capture;
    double total = 1.0 * capture->length[QUERIES] * QUERY_BYTES +
                   1.0 * capture->length[CANDIDATES] * CANDIDATE_BYTES;

    if (!write_header(writer, tag, size))
        return false;
    for (uint64_t done = 0; done < size; done += COPY_BYTES) {
        size_t count = size - done < COPY_BYTES ? (size_t)(size - done) : COPY_BYTES;

        writer->copied += count;
        if (!os_read(file, offset + done, writer->block, count, writer->error) ||
            !output_append(writer->output, writer->block, count, writer->error) ||
            !observer_progress(&capture->observer,
                               (double)writer->copied < total ? (double)writer->copied / total : 1,
                               writer->error))
            return false;
    }
    return true;
}

/* Unused slots are left out, but for one where no counters could show that there was room. */
static bool
write_records(struct writer *writer, uint32_t tag, const struct buffer *buffer, size_t record)
{
    return !buffer->file ||
           write_copy(writer, tag, buffer->file, buffer->offset,
                      (uint64_t)min_size(buffer->used + !buffer->counted, buffer->slots) * record);
}

static bool
write_log(struct writer *writer, const struct ray_log *log)
{
    if (log->stage && !write_text(writer, TAG_STAGE, text_of(log->stage->name)))
        return false;
    array_for (const struct mark, mark, &log->marks) {
        if (!write_pair(writer, TAG_SEGMENT, mark->end[QUERIES], mark->end[CANDIDATES],
                        text_of(mark->label)))
            return false;
    }
    return write_counters(writer, TAG_QUERY_COUNTERS, &log->buffers[QUERIES]) &&
           write_counters(writer, TAG_CANDIDATE_COUNTERS, &log->buffers[CANDIDATES]) &&
           write_records(writer, TAG_QUERIES, &log->buffers[QUERIES], QUERY_BYTES) &&
           write_records(writer, TAG_CANDIDATES, &log->buffers[CANDIDATES], CANDIDATE_BYTES);
}

static bool
write_parts(struct writer *writer)
{
    const struct capture *capture = writer->capture;

    array_for (const struct text, file, &capture->tables.files) {
        if (!write_text(writer, TAG_SIDE_TABLE, *file))
            return false;
    }
    array_for (const struct step_stream, stream, &capture->streams) {
        if (!write_copy(writer, TAG_STEPS, stream->file, stream->offset, stream->size))
            return false;
    }
    array_for (const struct ray_log, log, &capture->logs) {
        if ((log != capture->logs.items && !write_header(writer, TAG_NEXT_LOG, 0)) ||
            !write_log(writer, log))
            return false;
    }
    return write_header(writer, TAG_END, 0);
}

bool
dump_write(const struct capture *capture, struct output *output, error_report *error)
{
    uint8_t header[DUMP_HEADER_BYTES] = DUMP_MAGIC;
    struct writer *writer = calloc(1, sizeof *writer);

    if (!writer)
        return fail_memory(error);
    writer->capture = capture;
    writer->output = output;
    writer->error = error;
    store_le32(header + DUMP_MAGIC_BYTES, DUMP_VERSION);

    bool ok = output_append(output, header, sizeof header, error) && write_parts(writer);

    free(writer);
    return ok;
}
