/* Reads a range of a capture's records, a block at a time. */
#ifndef PIXLOG_INPUT_RECORD_READER_H
#define PIXLOG_INPUT_RECORD_READER_H

#include "decode/input/capture.h"
#include "instr/format/bytes.h"

struct record {
    const uint8_t *head, *tail;
    uint32_t id;
    const struct segment *segment;
};

static inline struct record
record_at(const uint8_t *bytes, enum record_kind kind)
{
    return (struct record){.head = bytes,
                           .tail = bytes + record_size(kind) - 4 * (size_t)TAIL_WORDS};
}

static inline uint32_t
record_head(const struct record *record, size_t word)
{
    return load_le32(record->head + 4 * word);
}

static inline uint32_t
record_tail(const struct record *record, size_t word)
{
    return load_le32(record->tail + 4 * word);
}

static inline uint32_t
record_field(const struct record *record, struct field field)
{
    return record_tail(record, field.word) >> field.shift & field_max(field);
}

static inline bool
record_has_type(const struct record *record, enum record_kind kind)
{
    return record_field(record, FIELD_TYPE) == (kind == QUERIES ? RECORD_QUERY : RECORD_CANDIDATE);
}

static inline bool
record_has_known_version(const struct record *record, enum record_kind kind)
{
    uint32_t version = record_field(record, FIELD_VERSION);

    return version >= 1 && version <= (kind == QUERIES ? QUERY_VERSION : CANDIDATE_VERSION_OWNED);
}

static inline bool
record_is_valid(const struct record *record, enum record_kind kind)
{
    if (!record_has_type(record, kind) || !record_has_known_version(record, kind))
        return false;
    if (kind == QUERIES)
        return record_field(record, FIELD_STATUS) <= STATUS_PROCEDURAL;

    uint32_t status = record_head(record, CANDIDATE_KIND) & ~(uint32_t)CANDIDATE_NON_OPAQUE;

    return status == STATUS_TRIANGLE || status == STATUS_PROCEDURAL;
}

enum { READER_BLOCK_RECORDS = 2048 };

struct record_reader {
    const struct capture *capture;
    enum record_kind kind;
    uint32_t id, block_end, end; /* the last read, the last in the block, the last wanted */
    const struct segment *segment;
    const uint8_t *next;
    bool failed;
    error_report *error;
    uint8_t block[READER_BLOCK_RECORDS * QUERY_BYTES];
};

/* Will read the `chunk`th run of `size` records. */
void reader_start(struct record_reader *reader, const struct capture *capture,
                  enum record_kind kind, size_t chunk, size_t size, error_report *error);

size_t reader_chunk_count(const struct capture *capture, enum record_kind kind, size_t size);

bool reader_refill(struct record_reader *reader);

/* Gives malformed records too.  False at the end, and on an error, which sets `failed`. */
static inline bool
reader_next(struct record_reader *reader, struct record *record)
{
    if (reader->id == reader->block_end && !reader_refill(reader))
        return false;
    *record = record_at(reader->next, reader->kind);
    record->id = ++reader->id;
    record->segment = reader->segment;
    reader->next += record_size(reader->kind);
    return true;
}

#endif
