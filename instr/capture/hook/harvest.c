#include "instr/capture/hook/harvest.h"

#include <stdlib.h>

#include "instr/capture/segments.h"
#include "instr/format/bytes.h"

/* One kind of record of one launch. */
struct crop {
    uint32_t stored, wanted;
    size_t at; /* in the harvest's records; their details follow them */
};

struct yield {
    struct crop crops[LOG_KINDS];
};

static uint32_t
word_at(const uint8_t *bytes, size_t word)
{
    return load_le32(bytes + word * sizeof(uint32_t));
}

void
harvest_write_ticket(const struct launch_list *launches, size_t place, uint8_t *ticket)
{
    memset(ticket, 0, TICKET_BYTES);
    store_le32(ticket + TICKET_DISTANCE * sizeof(uint32_t),
               POOL_HEADER_AT - launch_running_ticket(&launches->items[place]) * TICKET_BYTES);
    store_le32(ticket + TICKET_TAG * sizeof(uint32_t), (uint32_t)place * TAG_STEP);
}

/* Returns the bytes that its records and details need. */
static uint64_t
count_crop(struct harvest *harvest, struct crop *crop, const uint8_t *ticket, enum record_kind kind)
{
    uint32_t stored = word_at(ticket, TICKET_STORED + kind);
    uint64_t wanted = (uint64_t)stored + word_at(ticket, TICKET_LOST + kind);

    crop->stored = stored;
    crop->wanted = wanted < UINT32_MAX ? (uint32_t)wanted : UINT32_MAX;
    harvest->bytes_left += (uint64_t)stored * cell_size(kind);
    harvest->bytes_wanted += wanted * cell_size(kind);
    harvest->has_rays |= kind == QUERIES && wanted;
    harvest->has_losses |= wanted > stored;
    return (uint64_t)stored * (cell_size(kind) - CELL_RECORD_AT);
}

bool
harvest_begin(struct harvest *harvest, const struct launch_list *launches, const uint8_t *tickets,
              uint32_t room)
{
    uint64_t size = 0;

    *harvest = (struct harvest){launches, .yields = calloc(launches->count, sizeof(struct yield))};
    if (!harvest->yields)
        return false;
    for (size_t i = 0; i < launches->count; i++) {
        for (enum record_kind kind = 0; kind < LOG_KINDS; kind++) {
            struct crop *crop = &harvest->yields[i].crops[kind];

            crop->at = (size_t)size;
            size += count_crop(harvest, crop, tickets + i * TICKET_BYTES, kind);
        }
    }
    harvest->is_damaged = harvest->bytes_left >= (uint64_t)room + CELL_MAX_BYTES;
    if (!harvest->is_damaged)
        harvest->records = calloc((size_t)size + 1, 1);
    if (!harvest->records)
        harvest->bytes_left = 0;
    return true;
}

static size_t
details_at(const struct crop *crop, enum record_kind kind)
{
    return crop->at + crop->stored * record_size(kind);
}

/* No record is all zeros, for each ends in its type. */
static bool
take_cell(struct harvest *harvest, const uint8_t *cell, size_t place, enum record_kind kind)
{
    struct crop *crop = &harvest->yields[place].crops[kind];
    size_t slot = word_at(cell, CELL_SLOT), size = record_size(kind),
           detail_size = log_kinds[kind].detail_stride, last = size / sizeof(uint32_t) - 1;

    if (slot >= crop->stored)
        return false;

    uint8_t *record = harvest->records + crop->at + slot * size;

    if (word_at(record, last) || !word_at(cell, CELL_RECORD + last))
        return false;
    memcpy(record, cell + CELL_RECORD_AT, size);
    memcpy(harvest->records + details_at(crop, kind) + slot * detail_size,
           cell + CELL_RECORD_AT + size, detail_size);
    return true;
}

size_t
harvest_take(struct harvest *harvest, const uint8_t *cells, size_t size)
{
    size_t at = 0;

    while (harvest->bytes_left &&
           (size - at >= CELL_MAX_BYTES || size - at >= harvest->bytes_left)) {
        uint32_t tag = harvest->bytes_left >= CELL_RECORD_AT ? word_at(cells + at, CELL_TAG) : 0;
        enum record_kind kind = tag % TAG_STEP;

        if (kind >= LOG_KINDS || tag / TAG_STEP >= harvest->launches->count ||
            cell_size(kind) > harvest->bytes_left ||
            !take_cell(harvest, cells + at, tag / TAG_STEP, kind)) {
            harvest->is_damaged = true;
            harvest->bytes_left = 0;
            break;
        }
        at += cell_size(kind);
        harvest->bytes_left -= cell_size(kind);
    }
    return at;
}

bool
harvest_is_whole(const struct harvest *harvest)
{
    return harvest->records && !harvest->bytes_left && !harvest->is_damaged;
}

static void
put_crop(const struct harvest *harvest, struct crop crop, enum record_kind kind,
         struct dump_writer *writer)
{
    static const uint8_t none[1];
    bool is_whole = harvest_is_whole(harvest);
    const uint8_t *records = is_whole ? harvest->records : none;
    const struct log_kind *log = &log_kinds[kind];

    if (!is_whole)
        crop = (struct crop){.wanted = crop.wanted};
    if (kind == USER_VALUES) {
        struct further_log values = {log->further_tag, log->stride, crop.wanted, crop.stored};

        dump_put(writer, records + crop.at, (size_t)dump_open_further_log(writer, &values));
        return;
    }

    struct further_log details = {log->further_tag, log->detail_stride, crop.stored, crop.stored};

    dump_put_counters(writer, kind, crop.wanted, crop.stored);
    dump_put(writer, records + crop.at, (size_t)dump_open_records(writer, kind, crop.stored));
    dump_put(writer, records + details_at(&crop, kind),
             (size_t)dump_open_further_log(writer, &details));
}

bool
harvest_has_records(const struct harvest *harvest, size_t place)
{
    const struct crop *crops = harvest->yields[place].crops;

    return crops[QUERIES].wanted || crops[USER_VALUES].wanted;
}

void
harvest_put(const struct harvest *harvest, size_t place, uint32_t frame, bool with_candidates,
            struct dump_writer *writer)
{
    const struct launch *launch = &harvest->launches->items[place];
    const struct crop *crops = harvest->yields[place].crops;
    const uint32_t ends[LOG_KINDS] = {crops[QUERIES].wanted, crops[CANDIDATES].wanted,
                                      crops[USER_VALUES].wanted};
    char label[LAUNCH_LABEL_BYTES];
    struct segment_note note = {label, frame, launch->size, launch->limits};

    launch_label(launch, label);
    note.limits.are_given &= launch->count == 1;
    segment_put(writer, &note, ends);
    put_crop(harvest, crops[QUERIES], QUERIES, writer);
    if (with_candidates)
        put_crop(harvest, crops[CANDIDATES], CANDIDATES, writer);
    if (ends[USER_VALUES])
        put_crop(harvest, crops[USER_VALUES], USER_VALUES, writer);
    dump_put_next_run(writer);
}

void
harvest_release(struct harvest *harvest)
{
    free(harvest->yields);
    free(harvest->records);
}
