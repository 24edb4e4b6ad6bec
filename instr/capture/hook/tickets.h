/* Who uses each ticket of one pool.  Any thread may call these.
 *
 * A ticket's address is recorded in a command list, so it stays taken for as long as a list or an
 * unfinished submission has it.
 */
#ifndef PIXLOG_HOOK_TICKETS_H
#define PIXLOG_HOOK_TICKETS_H

#include "instr/capture/hook/system.h"
#include "instr/format/pool.h"

enum {
    TICKET_COUNT = 1 << 17,
    IDLE_TICKET = 0, /* never switched on, and never given back */
    POOL_HEADER_AT = TICKET_COUNT * TICKET_BYTES,
    POOL_CELLS_AT = POOL_HEADER_AT + POOL_HEADER_BYTES,
};

enum ticket_use {
    USE_RECORDED, /* in a list */
    USE_IDLE,     /* submitted, and free to run at any time */
    USE_TURN,     /* submitted, to run when it has the pool to itself */
    USE_KINDS,
};

/* Starts as zeros. */
struct tickets {
    struct system_lock lock;
    uint32_t uses[TICKET_COUNT][USE_KINDS];
    uint32_t spares[TICKET_COUNT], spare_count;
    uint32_t last_new;
};

/* The ticket has one USE_RECORDED.  IDLE_TICKET if all are taken. */
uint32_t ticket_take(struct tickets *tickets);

void ticket_hold(struct tickets *tickets, uint32_t ticket, enum ticket_use use);
void ticket_drop(struct tickets *tickets, uint32_t ticket, enum ticket_use use);
bool ticket_is_used(struct tickets *tickets, uint32_t ticket, enum ticket_use use);

#endif
