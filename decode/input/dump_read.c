#include <stdlib.h>

#include "decode/input/dump.h"
#include "decode/input/probe.h"

struct dump {
    struct capture *capture;
    const struct os_file *file;
    const char *name;
    struct ray_log *log; /* NULL until a part needs one */
    error_report *error;
};

struct part {
    uint32_t tag;
    char name[5];
    uint64_t start, offset; /* of its header, and of its bytes */
    uint64_t size, present; /* as declared, and within the file */
};

#define fail_part(dump, part, cause)                                                               \
    fail((dump)->error, MALFORMED, "%s: offset %llu: the %s part of %llu bytes %s", (dump)->name,  \
         (unsigned long long)(part)->start, (part)->name, (unsigned long long)(part)->size, cause)

static enum record_kind
part_kind(const struct part *part)
{
    return part->tag == TAG_QUERIES || part->tag == TAG_QUERY_COUNTERS ? QUERIES : CANDIDATES;
}

/* A size that no writer could have meant is damage; one that only passes the file's end is a
 * truncation. */
static bool
has_possible_size(const struct part *part)
{
    size_t record = record_size(part_kind(part));

    switch (part->tag) {
    case TAG_QUERIES:
    case TAG_CANDIDATES: return part->size % record == 0 && part->size / record <= LOG_MAX_CAPACITY;
    case TAG_QUERY_COUNTERS:
    case TAG_CANDIDATE_COUNTERS: return part->size == COUNTER_BYTES;
    case TAG_SEGMENT:
        return part->size >= SEGMENT_END_BYTES && part->size <= SEGMENT_END_BYTES + LABEL_MAX_BYTES;
    case TAG_SIDE_TABLE: return part->size <= SIDE_TABLE_MAX_BYTES;
    case TAG_STAGE: return part->size <= LABEL_MAX_BYTES;
    case TAG_NEXT_LOG:
    case TAG_END: return part->size == 0;
    default: return part->size <= UINT64_C(1) << 40;
    }
}

static bool
read_side_table(struct dump *dump, const struct part *part)
{
    struct text text = {NULL, (size_t)part->present};
    char *bytes = malloc(text.length + 1);

    if (!bytes)
        return fail_memory(dump->error);
    text.start = bytes;

    bool ok = os_read(dump->file, part->offset, bytes, text.length, dump->error);
    bool cut_too_early = ok && part->present < part->size &&
                         (!text_find(text, SIDE_TABLE_BEGIN) || text_find(text, STEP_TABLE_BEGIN));

    if (!ok || cut_too_early || !text.length) {
        free(bytes);
        return ok;
    }
    return side_tables_add(&dump->capture->tables, bytes, text.length, dump->name,
                           &dump->capture->observer, dump->error);
}

static bool
read_records(struct dump *dump, const struct part *part)
{
    struct buffer *buffer = &dump->log->buffers[part_kind(part)];

    if (buffer->file)
        return fail_part(dump, part, "is the second in its log; put a NEXT part between logs");
    buffer->file = dump->file;
    buffer->offset = part->offset;
    buffer->slots = (uint32_t)(part->present / record_size(part_kind(part)));
    buffer->truncated = part->present < part->size;
    return true;
}

static bool
read_small_part(struct dump *dump, const struct part *part)
{
    uint8_t bytes[SEGMENT_END_BYTES + LABEL_MAX_BYTES];
    struct text text = {(const char *)bytes, (size_t)part->size};
    struct buffer *buffer = &dump->log->buffers[part_kind(part)];

    if (part->present < part->size)
        return true;
    if (!os_read(dump->file, part->offset, bytes, text.length, dump->error))
        return false;
    if (part->tag == TAG_SEGMENT) {
        const uint32_t end[] = {load_le32(bytes), load_le32(bytes + 4)};

        return log_add_mark(dump->log, end, text_after(text, SEGMENT_END_BYTES), dump->error);
    }
    if (part->tag == TAG_STAGE) {
        dump->log->stage = stage_find(text);
        return dump->log->stage || fail_part(dump, part, "names none of " STAGE_NAMES);
    }
    if (buffer->counted)
        return fail_part(dump, part, "is the second in its log; put a NEXT part between logs");
    return buffer_set_counters(buffer, bytes, dump->name, part->offset, dump->error);
}

static bool
need_log(struct dump *dump)
{
    if (!dump->log)
        dump->log = capture_add_log(dump->capture, dump->name, dump->error);
    return dump->log;
}

static bool
end_log(struct dump *dump)
{
    for (enum record_kind kind = 0; dump->log && kind < RECORD_KINDS; kind++) {
        const struct buffer *buffer = &dump->log->buffers[kind];

        if (buffer->file && !probe_buffer(buffer, kind, dump->error))
            return false;
    }
    dump->log = NULL;
    return true;
}

static bool
read_part(struct dump *dump, const struct part *part)
{
    for (size_t i = 0; i < 4; i++) {
        if (part->name[i] < ' ' || part->name[i] > '~')
            return fail(dump->error, MALFORMED,
                        "%s: offset %llu: no part starts here; the size of the one before may be "
                        "wrong",
                        dump->name, (unsigned long long)part->start);
    }
    if (!has_possible_size(part))
        return fail_part(dump, part, "has an impossible size");

    switch (part->tag) {
    case TAG_SIDE_TABLE: return read_side_table(dump, part);
    case TAG_QUERIES:
    case TAG_CANDIDATES: return need_log(dump) && read_records(dump, part);
    case TAG_QUERY_COUNTERS:
    case TAG_CANDIDATE_COUNTERS:
    case TAG_SEGMENT:
    case TAG_STAGE: return need_log(dump) && read_small_part(dump, part);
    case TAG_STEPS:
        return part->present < part->size ||
               capture_add_stream(dump->capture, dump->file, part->offset, part->size, dump->error);
    case TAG_NEXT_LOG:
    case TAG_END: return end_log(dump);
    default: return true;
    }
}

static bool
read_parts(struct dump *dump)
{
    uint64_t size = os_size(dump->file), at = DUMP_HEADER_BYTES;

    while (size - at >= DUMP_HEADER_BYTES) {
        uint8_t header[DUMP_HEADER_BYTES];

        if (!os_read(dump->file, at, header, sizeof header, dump->error))
            return false;

        struct part part = {.tag = load_le32(header), .start = at, .offset = at + sizeof header};

        if (!part.tag && !load_le64(header + 8))
            break; /* A crash can leave the file's end as zeros. */
        memcpy(part.name, header, 4);
        part.size = load_le64(header + 8);
        part.present = part.size < size - part.offset ? part.size : size - part.offset;
        if (!read_part(dump, &part))
            return false;
        at = part.offset + part.present;
        if (part.tag == TAG_END)
            return at == size ||
                   fail(dump->error, MALFORMED,
                        "%s: offset %llu: more bytes follow the END part; give each dump as a "
                        "file of its own",
                        dump->name, (unsigned long long)at);
    }
    observer_warn(&dump->capture->observer,
                  "%s: truncated at offset %llu; every whole record before that is kept",
                  dump->name, (unsigned long long)at);
    return end_log(dump);
}

bool
dump_read(struct capture *capture, const struct os_file *file, error_report *error)
{
    struct dump dump = {capture, file, os_name(file), NULL, error};
    uint8_t header[DUMP_HEADER_BYTES];

    if (os_size(file) < sizeof header)
        return fail(error, MALFORMED, "%s: offset %llu: the dump ends inside its header", dump.name,
                    (unsigned long long)os_size(file));
    if (!os_read(file, 0, header, sizeof header, error))
        return false;

    uint32_t version = load_le32(header + DUMP_MAGIC_BYTES);

    if (version != DUMP_VERSION)
        return fail(error, UNSUPPORTED,
                    "%s: offset %d: dump version %u is unknown; this pixlog reads version %d",
                    dump.name, DUMP_MAGIC_BYTES, version, DUMP_VERSION);
    return read_parts(&dump);
}
