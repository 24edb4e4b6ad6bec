#include "decode/input/probe.h"

#include "decode/input/dump.h"
#include "decode/input/invocations.h"
#include "decode/input/pipeline_rays.h"

enum { SAMPLE_BYTES = 64 * QUERY_BYTES * 3 };

struct sample {
    const struct os_file *file;
    uint64_t offset;
    size_t size;
    uint8_t bytes[SAMPLE_BYTES];
};

/* One damaged record must not decide, so the first records vote. */
struct votes {
    size_t used, valid, newer;
    size_t newer_offset;
    uint32_t newer_version;
};

static bool
take_sample(struct sample *sample, const struct os_file *file, uint64_t offset, uint64_t size,
            error_report *error)
{
    sample->file = file;
    sample->offset = offset;
    sample->size = size < SAMPLE_BYTES ? (size_t)size : SAMPLE_BYTES;
    return os_read(file, offset, sample->bytes, sample->size, error);
}

static bool
is_zero(const uint8_t *bytes, size_t size)
{
    return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static bool
is_record(const struct record *record)
{
    return record_is_valid(record) || record_is_of_pipeline(record);
}

static struct votes
vote(const struct sample *sample, enum record_kind kind)
{
    struct votes votes = {0};

    for (size_t at = 0; at + record_size(kind) <= sample->size; at += record_size(kind)) {
        const struct record record = {.bytes = sample->bytes + at, .kind = kind};
        uint32_t version = record_field(&record, FIELD_VERSION);

        votes.used += !is_zero(record.bytes, record_size(kind));
        votes.valid += is_record(&record);
        if (record_has_type(&record) && version && !record_has_known_version(&record) &&
            !votes.newer++) {
            votes.newer_offset = at;
            votes.newer_version = version;
        }
    }
    return votes;
}

static bool
check_version(const struct sample *sample, enum record_kind kind, error_report *error)
{
    struct votes votes = vote(sample, kind);

    if (votes.newer * 2 <= votes.used)
        return true;
    return fail(error, UNSUPPORTED,
                "%s: offset %llu: %s records of version %u are unknown to this pixlog",
                os_name(sample->file), (unsigned long long)(sample->offset + votes.newer_offset),
                record_noun(kind), votes.newer_version);
}

/* It opens with a start record, or has a block's tag if it overflowed and wrapped. */
static bool
is_step_buffer(const struct sample *sample)
{
    uint64_t size = os_size(sample->file);
    bool opens = size >= 64 && load_le64(sample->bytes) == 0;

    if (opens && (load_le64(sample->bytes + 8) == (uint64_t)STEP_START_BYTES << 32 ||
                  (load_le32(sample->bytes + 8) & 0xFFFF) == STEP_BLOCK_TAG))
        return true;
    for (size_t at = 0; !(size & (size - 1)) && at + 8 <= sample->size; at += 4) {
        if ((load_le32(sample->bytes + at) & 0xFFFF) == STEP_BLOCK_TAG &&
            load_le32(sample->bytes + at + 4) % 4 == 0 && load_le32(sample->bytes + at + 4) < size)
            return true;
    }
    return false;
}

static const char *
describe_stranger(const struct sample *sample)
{
    struct text text = {(const char *)sample->bytes, sample->size};

    if (text_find(text, SIDE_TABLE_FAMILY) || text_find(text, "InstructionRange:"))
        return "is a side table; pass it with --sites";
    if (text_is_utf16(text))
        return "is UTF-16 text; if it is a side table, save it as UTF-8 and pass it with --sites";
    if (text_starts_with(text, "SQLite format 3"))
        return "is a SQLite database; if it is a trace, `pixlog query` reads it";
    if (text_starts_with(text, "DXBC"))
        return "is a compiled shader, not a log";
    if (text_starts_with(text, "PIXLOG\r\r\n") || text_starts_with(text, "PIXLOG\n"))
        return "is a dump whose line endings were converted; write and copy it as binary (\"wb\")";
    if (sample->size == INVOCATION_COUNTER_BYTES)
        return "is 4 bytes, like the counter of an invocation log; name that "
               "invocation-counter.bin";
    if (sample->size == COUNTER_BYTES)
        return "is 8 bytes, like a counter buffer; pass those with --query-counters or "
               "--candidate-counters";
    return NULL;
}

/* Every fourth candidate ends where a query would, so a half of the votes decides. */
static bool
is_log(const struct sample *sample, enum record_kind kind)
{
    struct votes votes = vote(sample, kind);

    return votes.valid && votes.valid * 2 >= votes.used;
}

/* What follows a few records can outvote them: detail, values, or memory that was never cleared. */
static bool
starts_as_log(const struct sample *sample, enum record_kind kind)
{
    const struct record first = {.bytes = sample->bytes, .kind = kind},
                        second = {.bytes = sample->bytes + record_size(kind), .kind = kind};

    return sample->size >= 2 * record_size(kind) && is_record(&first) &&
           (is_record(&second) || is_zero(second.bytes, record_size(kind)));
}

bool
probe_file(const struct os_file *file, enum content *content, error_report *error)
{
    struct sample sample;

    if (!take_sample(&sample, file, 0, os_size(file), error))
        return false;
    *content = CONTENT_DUMP;
    if (sample.size >= DUMP_MAGIC_BYTES && memcmp(sample.bytes, DUMP_MAGIC, DUMP_MAGIC_BYTES) == 0)
        return true;

    const char *stranger = describe_stranger(&sample);

    if (invocations_fit(sample.bytes, sample.size))
        *content = CONTENT_INVOCATIONS;
    else if (is_log(&sample, QUERIES) ||
             (!is_log(&sample, CANDIDATES) && starts_as_log(&sample, QUERIES)))
        *content = CONTENT_QUERIES;
    else if (is_log(&sample, CANDIDATES) || starts_as_log(&sample, CANDIDATES))
        *content = CONTENT_CANDIDATES;
    else if (is_zero(sample.bytes, sample.size) && sample.size != COUNTER_BYTES)
        *content = CONTENT_ZEROS;
    else if (is_step_buffer(&sample))
        *content = CONTENT_STEPS;
    else if (stranger)
        return fail(error, MALFORMED, "%s: offset 0: %s", os_name(file), stranger);
    else
        return check_version(&sample, QUERIES, error) &&
               check_version(&sample, CANDIDATES, error) &&
               fail(error, MALFORMED,
                    "%s: offset 0: is neither a pixlog dump nor a buffer of query or candidate "
                    "records",
                    os_name(file));
    return true;
}

bool
probe_buffer(const struct buffer *buffer, enum record_kind kind, error_report *error)
{
    size_t slots = buffer->counted ? min_size(buffer->slots, buffer->stored) : buffer->slots;
    struct sample sample;

    if (!take_sample(&sample, buffer->file, buffer->offset, (uint64_t)slots * record_size(kind),
                     error) ||
        !check_version(&sample, kind, error))
        return false;

    struct votes votes = vote(&sample, kind);

    if (votes.used && !votes.valid)
        return fail(error, MALFORMED, "%s: offset %llu: expected %s records, and found none",
                    os_name(buffer->file), (unsigned long long)buffer->offset, record_noun(kind));
    return true;
}
