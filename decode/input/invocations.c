#include "decode/input/invocations.h"

#include <stdlib.h>

#include "decode/input/record_reader.h"
#include "instr/format/pipeline_rays.h"

enum invocation_word {
    WORD_STAGE,
    WORD_THREAD,
    WORD_ORIGIN = WORD_THREAD + 3,
    WORD_DIRECTION = WORD_ORIGIN + 3,
    WORD_T_MIN = WORD_DIRECTION + 3,
    WORD_T_CURRENT,
    WORD_FLAGS,
};

/* As DXIL numbers them. */
enum { INTERSECTION = 8, ANY_HIT, CLOSEST_HIT, MISS };

/* No record says which shader it is of, so each stage counts as one, with one of the last IDs. */
enum { FIRST_SHADER_ID = SITE_ID_COUNT - 4 };

enum { BLOCK_RECORDS = 1024 };

static uint32_t
word_of(const uint8_t *invocation, unsigned word)
{
    return load_le32(invocation + (size_t)4 * word);
}

static bool
is_valid(const uint8_t *invocation)
{
    uint32_t stage = word_of(invocation, WORD_STAGE);

    return stage >= INTERSECTION && stage <= MISS &&
           word_of(invocation, WORD_FLAGS) <= field_max(FIELD_FLAGS);
}

static bool
is_unused(const uint8_t *invocation)
{
    static const uint8_t zeros[INVOCATION_BYTES];

    return memcmp(invocation, zeros, sizeof zeros) == 0;
}

/* One that is malformed counts among the queries. */
static enum record_kind
kind_of(const uint8_t *invocation)
{
    return is_valid(invocation) && word_of(invocation, WORD_STAGE) <= ANY_HIT ? CANDIDATES
                                                                              : QUERIES;
}

bool
invocations_fit(const uint8_t *bytes, size_t size)
{
    size_t used = 0, valid = 0;

    for (size_t at = 0; at + INVOCATION_BYTES <= size; at += INVOCATION_BYTES) {
        used += !is_unused(bytes + at);
        valid += is_valid(bytes + at);
    }
    return valid * 2 > used;
}

bool
invocations_attach(struct ray_log *log, const struct os_file *file, uint64_t offset, uint64_t size,
                   error_report *error)
{
    /* The shader's offsets have 32 bits. */
    if (size > UINT32_MAX)
        return fail(error, UNSUPPORTED, "%s: larger than the 4 GiB that an invocation log can fill",
                    os_name(file));
    log->invocations.file = log->buffers[QUERIES].file = log->buffers[CANDIDATES].file = file;
    log->invocations.offset = offset;
    log->invocations.slots = (uint32_t)(size / INVOCATION_BYTES);
    return true;
}

/* Returns how many of the slots from `first` to `end` it read, or 0 on failure. */
static uint32_t
read_block(const struct invocation_log *log, uint32_t first, uint32_t end, uint8_t *block,
           error_report *error)
{
    uint32_t count = (uint32_t)min_size(end - first, BLOCK_RECORDS);

    return os_read(log->file, log->offset + (uint64_t)first * INVOCATION_BYTES, block,
                   (size_t)count * INVOCATION_BYTES, error)
               ? count
               : 0;
}

/* Settling */

static bool
sort_slots(struct invocation_log *log, error_report *error)
{
    uint8_t block[BLOCK_RECORDS * INVOCATION_BYTES];
    uint32_t end = log->counted ? (uint32_t)min_size(log->wanted, log->slots) : log->slots;

    for (uint32_t slot = 0; slot < end; slot++) {
        const uint8_t *invocation = block + (size_t)(slot % BLOCK_RECORDS) * INVOCATION_BYTES;

        if (invocation == block && !read_block(log, slot, end, block, error))
            return false;
        if (is_unused(invocation))
            continue;
        for (; log->used <= slot; log->used++) {
            if (!array_push(&log->slots_of[log->used < slot ? QUERIES : kind_of(invocation)],
                            log->used))
                return fail_memory(error);
        }
    }
    return true;
}

/* Every run that finds the log full writes its last slot, so that may be a mix of several. */
static void
drop_last_slot(struct invocation_log *log)
{
    for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++) {
        slot_list *slots = &log->slots_of[kind];

        slots->count -= slots->count && slots->items[slots->count - 1] == log->used - 1;
    }
}

static bool
add_shaders(struct capture *capture, const char *origin, error_report *error)
{
    enum { ROOM = 256 };
    char *text = malloc(ROOM);

    if (!text)
        return fail_memory(error);

    int size =
        snprintf(text, ROOM,
                 SIDE_TABLE_BEGIN
                 "\nshader id=%d stage=intersection\nshader id=%d stage=anyhit\n"
                 "shader id=%d stage=closesthit\nshader id=%d stage=miss\n" SIDE_TABLE_END "\n",
                 FIRST_SHADER_ID, FIRST_SHADER_ID + 1, FIRST_SHADER_ID + 2, FIRST_SHADER_ID + 3);

    return side_tables_add(&capture->tables, text, (size_t)size, origin, &capture->observer, error);
}

bool
invocations_settle(struct capture *capture, struct ray_log *log, error_report *error)
{
    struct invocation_log *own = &log->invocations;

    if (log->marks.count)
        return fail(error, UNSUPPORTED,
                    "%s: an invocation log has no segments; save one for each launch", log->name);
    if (!add_shaders(capture, log->name, error) || !sort_slots(own, error))
        return false;

    bool overflowed = own->counted && own->wanted > own->used;
    bool may_lack = own->counted ? overflowed : own->used == own->slots;

    if (overflowed) {
        drop_last_slot(own);
        observer_warn(
            &capture->observer,
            "%s: the invocation log overflowed or is cut short: it has %zu of %u records; "
            "give maxNumEntriesInLog at least that",
            log->name, own->slots_of[QUERIES].count + own->slots_of[CANDIDATES].count, own->wanted);
    } else if (!own->counted) {
        observer_warn(
            &capture->observer,
            "%s: no invocation counter, so dropped records cannot be counted, nor stale ones "
            "told from this run's; if the log overflowed, its last record may mix several",
            log->name);
    }
    /* The kinds of lost records are unknown, so such a log is taken as full and without counters.
     */
    for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++) {
        uint32_t count = (uint32_t)own->slots_of[kind].count;
        bool counted = own->counted && !overflowed;

        log->buffers[kind] = (struct buffer){.file = own->file,
                                             .slots = count + (!counted && !may_lack),
                                             .counted = counted,
                                             .wanted = counted ? count : 0,
                                             .stored = counted ? count : 0,
                                             .used = count};
    }
    return true;
}

/* Reading */

struct conversion {
    const uint8_t *invocation;
    uint8_t *record;
    enum record_kind kind;
};

static void
set(struct conversion c, enum field_id id, uint32_t value)
{
    uint8_t *word = c.record + (size_t)4 * field_word(id, c.kind);

    store_le32(word, load_le32(word) | (value & field_max(id)) << record_fields[id].shift);
}

static void
set_thread(struct conversion c)
{
    uint64_t identity = 0;

    for (unsigned i = 0; i < 3; i++) {
        struct packed_axis axis = packed_axes[PACKING_DISPATCH][i];
        uint64_t index = word_of(c.invocation, WORD_THREAD + i),
                 most = (UINT64_C(1) << axis.width) - 1;

        identity |= (index & most) << axis.shift;
        set(c, FIELD_IDENTITY_OVERFLOWED, index > most);
    }
    set(c, FIELD_IDENTITY_LOW, (uint32_t)identity);
    set(c, FIELD_IDENTITY_HIGH, (uint32_t)(identity >> 32));
}

/* The one of fingerprint_fields at this place. */
static uint32_t
ray_word(const uint8_t *invocation, size_t place)
{
    enum field_id id = fingerprint_fields[place];

    return word_of(invocation, id == FIELD_T_MIN      ? WORD_T_MIN
                               : id <= FIELD_ORIGIN_Z ? WORD_ORIGIN + (id - FIELD_ORIGIN_X)
                                                      : WORD_DIRECTION + (id - FIELD_DIR_X));
}

static void
make_result(struct conversion c)
{
    set(c, FIELD_TYPE, RECORD_RESULT);
    set(c, FIELD_STATUS,
        word_of(c.invocation, WORD_STAGE) == MISS ? STATUS_NOTHING : STATUS_TRIANGLE);
    set(c, FIELD_T_HIT, word_of(c.invocation, WORD_T_CURRENT));
    for (size_t i = 0; i < COUNT_OF(fingerprint_fields); i++)
        set(c, fingerprint_fields[i], ray_word(c.invocation, i));
}

static void
make_offer(struct conversion c, uint32_t clock)
{
    bool in_intersection = word_of(c.invocation, WORD_STAGE) == INTERSECTION;
    uint32_t t = word_of(c.invocation, WORD_T_CURRENT);
    uint32_t fingerprint = word_of(c.invocation, WORD_FLAGS) & FINGERPRINT_FLAGS;

    for (size_t i = 0; i < COUNT_OF(fingerprint_fields); i++)
        fingerprint = fingerprint_add(fingerprint, ray_word(c.invocation, i));
    set(c, FIELD_TYPE, RECORD_OFFER);
    set(c, FIELD_STATUS, in_intersection ? STATUS_PROCEDURAL : STATUS_TRIANGLE);
    set(c, FIELD_IN_INTERSECTION, in_intersection);
    set(c, FIELD_T, in_intersection ? PROCEDURAL_T : t);
    set(c, FIELD_T_BEFORE, in_intersection ? t : 0);
    set(c, FIELD_OFFERED_AT, clock);
    set(c, FIELD_FINGERPRINT, fingerprint);
}

/* A malformed one stays all zeros. */
static void
convert(struct conversion c, uint32_t others_before)
{
    memset(c.record, 0, record_size(c.kind));
    if (!is_valid(c.invocation))
        return;
    set(c, FIELD_VERSION, PIPELINE_RECORD_VERSION);
    set(c, FIELD_BARE, true);
    set(c, FIELD_SITE, FIRST_SHADER_ID + word_of(c.invocation, WORD_STAGE) - INTERSECTION);
    set(c, FIELD_FLAGS, word_of(c.invocation, WORD_FLAGS));
    set_thread(c);
    if (c.kind == QUERIES)
        make_result(c);
    else
        make_offer(c, others_before);
}

bool
invocations_read(const struct invocation_log *log, enum record_kind kind, uint32_t first,
                 size_t count, uint8_t *records, error_report *error)
{
    uint8_t block[BLOCK_RECORDS * INVOCATION_BYTES];
    const uint32_t *slots = log->slots_of[kind].items;
    uint32_t start = 0, end = 0; /* of the block */

    for (uint32_t i = first; i < first + count; i++, records += record_size(kind)) {
        if (slots[i] >= end) {
            start = slots[i];
            end = start + read_block(log, start, slots[first + count - 1] + 1, block, error);
            if (end == start)
                return false;
        }
        convert((struct conversion){block + (size_t)(slots[i] - start) * INVOCATION_BYTES, records,
                                    kind},
                slots[i] - i);
    }
    return true;
}
