#include "instr/capture/hook/tickets.h"

uint32_t
ticket_take(struct tickets *tickets)
{
    uint32_t ticket = IDLE_TICKET;

    system_lock(&tickets->lock);
    if (tickets->spare_count)
        ticket = tickets->spares[--tickets->spare_count];
    else if (tickets->last_new + 1 < TICKET_COUNT)
        ticket = ++tickets->last_new;
    tickets->uses[ticket][USE_RECORDED]++;
    system_unlock(&tickets->lock);
    return ticket;
}

void
ticket_hold(struct tickets *tickets, uint32_t ticket, enum ticket_use use)
{
    system_lock(&tickets->lock);
    tickets->uses[ticket][use]++;
    system_unlock(&tickets->lock);
}

void
ticket_drop(struct tickets *tickets, uint32_t ticket, enum ticket_use use)
{
    uint32_t *uses = tickets->uses[ticket];

    system_lock(&tickets->lock);
    uses[use]--;
    if (ticket != IDLE_TICKET && !uses[USE_RECORDED] && !uses[USE_IDLE] && !uses[USE_TURN])
        tickets->spares[tickets->spare_count++] = ticket;
    system_unlock(&tickets->lock);
}

bool
ticket_is_used(struct tickets *tickets, uint32_t ticket, enum ticket_use use)
{
    system_lock(&tickets->lock);
    bool used = tickets->uses[ticket][use];

    system_unlock(&tickets->lock);
    return used;
}
