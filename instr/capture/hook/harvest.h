/* Sorts what one turn left in the pool into a run of the dump for each launch.
 *
 *     harvest_write_ticket() for each launch;  ...the launches run...
 *     harvest_begin(), with the tickets as they are then;
 *     harvest_take() until no bytes are left;
 *     harvest_put() for each launch;  harvest_release();
 *
 * It trusts nothing that comes from the GPU: a program's stray write can reach the pool.
 */
#ifndef PIXLOG_HOOK_HARVEST_H
#define PIXLOG_HOOK_HARVEST_H

#include "instr/capture/hook/launches.h"
#include "instr/format/dump_writer.h"

struct harvest {
    const struct launch_list *launches;
    struct yield *yields;  /* one for each */
    uint8_t *records;      /* NULL if none can be kept, so all count as lost */
    uint64_t bytes_left;   /* of cells that are still to be taken */
    uint64_t bytes_wanted; /* the room in which nothing would have been lost */
    bool has_rays, has_losses, is_damaged;
};

/* The TICKET_BYTES that switch on the launch at this place in the list. */
void harvest_write_ticket(const struct launch_list *launches, size_t place, uint8_t *ticket);

/* `tickets` are in the order of the launches.  False if there is no memory even to count. */
bool harvest_begin(struct harvest *harvest, const struct launch_list *launches,
                   const uint8_t *tickets, uint32_t room);

/* Takes the whole cells that these bytes start with, and returns their size.  Give it at least
 * CELL_MAX_BYTES, or all that are left. */
size_t harvest_take(struct harvest *harvest, const uint8_t *cells, size_t size);

/* Whether every cell was taken.  If not, all records count as lost. */
bool harvest_is_whole(const struct harvest *harvest);

/* Both are about the launch at this place in the list.  The second writes its run. */
bool harvest_has_records(const struct harvest *harvest, size_t place);
void harvest_put(const struct harvest *harvest, size_t place, uint32_t frame, bool with_candidates,
                 struct dump_writer *writer);

void harvest_release(struct harvest *harvest);

#endif
