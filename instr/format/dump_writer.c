#include "instr/format/dump_writer.h"

#include "instr/format/bytes.h"
#include "instr/format/dump.h"
#include "instr/format/logs.h"

void
dump_put(struct dump_writer *writer, const void *bytes, size_t size)
{
    if (size && !writer->failed)
        writer->failed = !writer->sink(writer->user, bytes, size);
}

static void
put_word(struct dump_writer *writer, uint32_t word)
{
    uint8_t bytes[sizeof word];

    store_le32(bytes, word);
    dump_put(writer, bytes, sizeof bytes);
}

void
dump_put_words(struct dump_writer *writer, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        put_word(writer, words[i]);
}

uint64_t
dump_open_part(struct dump_writer *writer, const char *tag, uint64_t size)
{
    uint8_t header[DUMP_HEADER_BYTES] = {0};

    memcpy(header, tag, DUMP_TAG_BYTES);
    store_le64(header + sizeof header - sizeof size, size);
    dump_put(writer, header, sizeof header);
    return size;
}

struct dump_writer
dump_writer_start(dump_sink *sink, void *user)
{
    struct dump_writer writer = {sink, user, false};
    uint8_t header[DUMP_HEADER_BYTES] = DUMP_MAGIC;

    store_le32(header + DUMP_MAGIC_BYTES, DUMP_VERSION);
    dump_put(&writer, header, sizeof header);
    return writer;
}

bool
dump_writer_finish(struct dump_writer *writer)
{
    dump_open_part(writer, TAG_END, 0);
    return !writer->failed;
}

void
dump_put_side_table(struct dump_writer *writer, const char *text, size_t length)
{
    dump_open_part(writer, TAG_SIDE_TABLE, length);
    dump_put(writer, text, length);
}

void
dump_put_stage(struct dump_writer *writer, const char *name)
{
    dump_open_part(writer, TAG_STAGE, strlen(name));
    dump_put(writer, name, strlen(name));
}

void
dump_put_segment(struct dump_writer *writer, const uint32_t *ends, const char *label)
{
    size_t length = label ? strlen(label) : 0;

    dump_open_part(writer, TAG_SEGMENT, SEGMENT_END_BYTES + length);
    dump_put_words(writer, ends, RECORD_KINDS);
    dump_put(writer, label, length);
}

void
dump_put_segment_extra(struct dump_writer *writer, const uint32_t *words)
{
    dump_open_part(writer, TAG_SEGMENT_EXTRA, SEGMENT_WORDS * sizeof *words);
    dump_put_words(writer, words, SEGMENT_WORDS);
}

void
dump_put_segment_limits(struct dump_writer *writer, const uint32_t *words)
{
    dump_open_part(writer, TAG_SEGMENT_LIMITS, LIMIT_WORDS * sizeof *words);
    dump_put_words(writer, words, LIMIT_WORDS);
}

void
dump_put_counters(struct dump_writer *writer, unsigned kind, uint32_t wanted, uint32_t stored)
{
    dump_open_part(writer, log_kinds[kind].counter_tag, COUNTER_BYTES);
    put_word(writer, wanted);
    put_word(writer, stored);
}

void
dump_put_next_run(struct dump_writer *writer)
{
    dump_open_part(writer, TAG_NEXT_RUN, 0);
}

size_t
dump_label_length(const char *text)
{
    size_t length = strlen(text);

    return length < LABEL_MAX_BYTES ? length : (size_t)LABEL_MAX_BYTES;
}

void
dump_put_unlogged(struct dump_writer *writer, const char *what, const char *reason)
{
    dump_open_part(writer, TAG_UNLOGGED, dump_label_length(what) + 1 + dump_label_length(reason));
    dump_put(writer, what, dump_label_length(what));
    dump_put(writer, "", 1);
    dump_put(writer, reason, dump_label_length(reason));
}

uint64_t
dump_open_records(struct dump_writer *writer, unsigned kind, uint32_t count)
{
    return dump_open_part(writer, log_kinds[kind].record_tag,
                          (uint64_t)count * log_kinds[kind].stride);
}

uint64_t
dump_open_steps(struct dump_writer *writer, uint64_t size)
{
    return dump_open_part(writer, TAG_STEPS, size);
}

uint64_t
dump_open_further_log(struct dump_writer *writer, const struct further_log *log)
{
    uint64_t size = (uint64_t)log->stored * log->stride;

    dump_open_part(writer, TAG_FURTHER_LOG, FURTHER_LOG_HEADER_BYTES + size);
    dump_put(writer, log->tag, DUMP_TAG_BYTES);
    put_word(writer, log->stride);
    put_word(writer, log->wanted);
    put_word(writer, log->stored);
    return size;
}
