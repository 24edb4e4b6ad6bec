#include "decode/input/invocations.h"

#include <stdlib.h>

enum { BLOCK_RECORDS = 1024 };

static bool
is_unused(const uint8_t *invocation)
{
    static const uint8_t zeros[INVOCATION_BYTES];

    return memcmp(invocation, zeros, sizeof zeros) == 0;
}

bool
invocations_fit(const uint8_t *bytes, size_t size)
{
    size_t used = 0, valid = 0;

    for (size_t at = 0; at + INVOCATION_BYTES <= size; at += INVOCATION_BYTES) {
        used += !is_unused(bytes + at);
        valid += invocation_is_valid(bytes + at);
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
            if (!array_push(
                    &log->slots_of[log->used < slot ? QUERIES : invocation_kind(invocation)],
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
    enum { ROOM = 256, FIRST = FIRST_INVOCATION_SHADER };
    char *text = malloc(ROOM);

    if (!text)
        return fail_memory(error);

    int size =
        snprintf(text, ROOM,
                 SIDE_TABLE_BEGIN
                 "\nshader id=%d stage=intersection\nshader id=%d stage=anyhit\n"
                 "shader id=%d stage=closesthit\nshader id=%d stage=miss\n" SIDE_TABLE_END "\n",
                 FIRST, FIRST + 1, FIRST + 2, FIRST + 3);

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
    /* The kinds of lost records are unknown, so neither kind counts as counted then.
     */
    for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++) {
        uint32_t count = (uint32_t)own->slots_of[kind].count;
        bool counted = own->counted && !overflowed;

        log->buffers[kind] = (struct buffer){.file = own->file,
                                             .slots = count + (!counted && !may_lack),
                                             .truncated = overflowed,
                                             .counted = counted,
                                             .wanted = counted ? count : 0,
                                             .stored = counted ? count : 0,
                                             .used = count};
    }
    return true;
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
        invocation_convert(block + (size_t)(slots[i] - start) * INVOCATION_BYTES, slots[i] - i,
                           records);
    }
    return true;
}
