/* Reads a range of a capture's records, a block at a time. */
#ifndef PIXLOG_INPUT_RECORD_READER_H
#define PIXLOG_INPUT_RECORD_READER_H

#include "decode/input/capture.h"
#include "decode/trace/columns.h"
#include "instr/format/bytes.h"
#include "instr/format/compiler.h"

/* A pipeline's call or offer, as a query or a candidate; see pipeline_rays.h. */
struct resolved {
    uint64_t known; /* a bit for each stored field that has a value */
    enum outcome outcome;
    uint8_t bytes[QUERY_BYTES], detail[QUERY_DETAIL_BYTES], words[4 * RESOLVED_WORDS];
};

_Static_assert(FIELD_IDENTITY_LOW <= 64, "the stored fields come first, and each has a bit");

struct record {
    const uint8_t *bytes;
    enum record_kind kind;
    uint32_t id;
    const struct segment *segment;
    const uint8_t *detail;           /* NULL if it has none */
    const struct resolved *resolved; /* NULL unless it is of a pipeline */
};

static inline uint32_t
record_field(const struct record *record, enum field_id id)
{
    const uint8_t *words = field_is_resolved(id) ? record->resolved->words
                           : field_is_detail(id) ? record->detail
                                                 : record->bytes;

    ASSUME(words);
    return load_le32(words + (size_t)4 * field_word(id, record->kind)) >> record_fields[id].shift &
           field_max(id);
}

/* In the words that hold the field, where it must be 0 so far. */
static inline void
words_set_field(uint8_t *words, enum record_kind kind, enum field_id id, uint32_t value)
{
    uint8_t *word = words + (size_t)4 * field_word(id, kind);

    store_le32(word, load_le32(word) | (value & field_max(id)) << record_fields[id].shift);
}

static inline float
record_float(const struct record *record, enum field_id id)
{
    return float_from_bits(record_field(record, id));
}

static inline bool
records_share_primitive(const struct record *a, const struct record *b)
{
    return record_field(a, FIELD_PRIMITIVE) == record_field(b, FIELD_PRIMITIVE) &&
           record_field(a, FIELD_INSTANCE) == record_field(b, FIELD_INSTANCE) &&
           record_field(a, FIELD_GEOMETRY) == record_field(b, FIELD_GEOMETRY);
}

static inline bool
record_has_type(const struct record *record)
{
    return record_field(record, FIELD_TYPE) == log_kinds[record->kind].type;
}

static inline bool
record_has_known_version(const struct record *record)
{
    uint32_t version = record_field(record, FIELD_VERSION);

    return version >= 1 && version <= log_kinds[record->kind].newest_version;
}

static inline bool
record_names_owner(const struct record *record)
{
    return record->kind == CANDIDATES &&
           record_field(record, FIELD_VERSION) == CANDIDATE_VERSION_OWNED;
}

static inline enum outcome
query_outcome(const struct record *query)
{
    if (query->resolved)
        return query->resolved->outcome;

    bool is_read = record_field(query, FIELD_REASON) <= REASON_ABORTED ||
                   (query->detail && record_field(query, FIELD_RESULT_READ));

    return is_read ? record_field(query, FIELD_STATUS) : OUTCOME_UNKNOWN;
}

static inline bool
record_is_valid(const struct record *record)
{
    if (record->resolved)
        return true;
    if (!record_has_type(record) || !record_has_known_version(record))
        return false;
    if (record->kind == QUERIES)
        return record_field(record, FIELD_STATUS) <= STATUS_PROCEDURAL;

    uint32_t kind = record_field(record, FIELD_KIND);

    return (kind == STATUS_TRIANGLE || kind == STATUS_PROCEDURAL) &&
           !record_field(record, FIELD_KIND_UNUSED);
}

/* Reads records of one log, without their detail, from the one that has this ID. */
bool records_fetch(const struct ray_log *log, enum record_kind kind, uint32_t first_id,
                   size_t count, uint8_t *bytes, error_report *error);

enum { READER_BLOCK_RECORDS = 2048 };

struct record_reader {
    const struct capture *capture;
    enum record_kind kind;
    uint32_t id, block_end, end; /* the last read, the last in the block, the last wanted */
    const struct segment *segment;
    const uint8_t *next, *next_detail, *detail_end;
    bool failed;
    struct resolved resolved; /* of the last record */
    error_report *error;
    uint8_t block[READER_BLOCK_RECORDS * QUERY_BYTES];
    uint8_t details[READER_BLOCK_RECORDS * QUERY_DETAIL_BYTES];
};

/* Will read the `chunk`th run of `size` records. */
void reader_start(struct record_reader *reader, const struct capture *capture,
                  enum record_kind kind, size_t chunk, size_t size, error_report *error);

/* Will read all of a segment's. */
void reader_start_segment(struct record_reader *reader, const struct capture *capture,
                          const struct segment *segment, enum record_kind kind,
                          error_report *error);

size_t reader_chunk_count(const struct capture *capture, enum record_kind kind, size_t size);

bool reader_refill(struct record_reader *reader);

/* Only once a pipeline's records are joined: shows one as a query or a candidate, until the next
 * call.  It is by value, so that a caller's record can stay in registers. */
struct record reader_resolve(struct record_reader *reader, struct record record);

/* Gives malformed records too.  False at the end, and on an error, which sets `failed`. */
static inline bool
reader_next(struct record_reader *reader, struct record *record)
{
    if (reader->id == reader->block_end && !reader_refill(reader))
        return false;
    *record =
        (struct record){reader->next, reader->kind, ++reader->id, reader->segment, NULL, NULL};
    if (reader->next_detail < reader->detail_end) {
        /* Another shader in the same log leaves its slots as they were. */
        if (reader->capture->tables.sites[record_field(record, FIELD_SITE)].has_detail)
            record->detail = reader->next_detail;
        reader->next_detail += log_kinds[reader->kind].detail_stride;
    }
    reader->next += record_size(reader->kind);
    return true;
}

#endif
