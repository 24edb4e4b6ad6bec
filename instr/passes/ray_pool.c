/* The code that takes room in the pool of format/pool.h.  The buffer starts at the ticket. */
#include "instr/dxil/tools_buffer.h"
#include "instr/format/pool.h"
#include "instr/passes/ray_point.h"

static const struct dxil_resource *
pool_of(const struct point *at)
{
    return at->log->logs[QUERIES].records;
}

static struct ir_value *
update(struct point *at, enum tools_atomic op, struct ir_value *address, struct ir_value *operand)
{
    return tools_atomic(at->log->shader, &at->b, pool_of(at), op, address, operand);
}

/* Of a word that no shader writes. */
static struct ir_value *
read_word(struct point *at, struct ir_value *address)
{
    if (!tools_can_load(at->log->shader))
        return update(at, ATOMIC_ADD, address, u32(at, 0));
    return tools_load(at->log->shader, &at->b, pool_of(at), address);
}

static struct ir_value *
read_ticket(struct point *at, enum ticket_word word)
{
    return read_word(at, word_address(at, word));
}

/*   if (ticket.distance) {   // left open for the caller
 */
void
pool_skip_if_idle(struct point *at)
{
    if (at->log->options->pooled)
        ir_if(&at->b, ir_compare_imm(&at->b, IR_NE, read_ticket(at, TICKET_DISTANCE), 0));
}

struct ir_value *
pool_read_clock(struct point *at)
{
    return update(at, ATOMIC_ADD, word_address(at, TICKET_STORED + QUERIES), u32(at, 0));
}

/*   before = ticket.lost++;
 *   ticket.lost = max(ticket.lost, before);   // so it stays at 2^32 - 1
 */
static void
count_loss(struct point *at, enum record_kind kind)
{
    struct ir_value *lost = word_address(at, TICKET_LOST + kind);

    update(at, ATOMIC_UMAX, lost, update(at, ATOMIC_ADD, lost, u32(at, 1)));
}

/*   start = header.used;  header.used += the cell's size;
 *   if (start >= header.room) {
 *       header.used = min(header.used, header.room);   // so it never wraps
 *       count_loss();
 *   } else {                                           // left open for the caller
 *       slot = ticket.stored++;
 *       cells[start] = ticket.tag + kind, slot;
 */
struct reservation
pool_reserve(struct point *at, enum record_kind kind)
{
    struct ir_builder *b = &at->b;
    struct ir_value *header = read_ticket(at, TICKET_DISTANCE);
    struct ir_value *used = ir_binary(b, IR_ADD, header, word_address(at, POOL_USED));
    struct ir_value *room =
        read_word(at, ir_binary(b, IR_ADD, header, word_address(at, POOL_ROOM)));
    struct ir_value *start = update(at, ATOMIC_ADD, used, u32(at, cell_size(kind)));
    struct reservation got = {.full = ir_if(b, ir_compare(b, IR_UGE, start, room))};
    struct ir_value *words[CELL_RECORD];

    update(at, ATOMIC_UMIN, used, room);
    count_loss(at, kind);
    ir_else(b, &got.full);

    struct ir_value *cell = ir_binary(b, IR_ADD, header, start);

    got.slot = update(at, ATOMIC_ADD, word_address(at, TICKET_STORED + kind), u32(at, 1));
    words[CELL_TAG] = ir_binary_imm(b, IR_ADD, read_ticket(at, TICKET_TAG), kind);
    words[CELL_SLOT] = got.slot;
    tools_store(at->log->shader, b, pool_of(at), cell, POOL_HEADER_BYTES, words, CELL_RECORD);
    got.address = ir_binary_imm(b, IR_ADD, cell, POOL_HEADER_BYTES + CELL_RECORD_AT);
    return got;
}
