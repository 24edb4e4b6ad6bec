/* The pool: the one buffer that shaders write under `pixlog capture`.
 *
 *   ticket, ticket, ...   header   cell, cell, ...
 *
 * Each launch has a ticket, and its shaders' buffer is bound so that it starts there.  A ticket of
 * zeros switches their logging off.  All launches and all kinds of record share the cells, which
 * lie in the order of their reservation:
 *
 *   u32 tag   u32 slot   the record   its detail
 *
 * Each launch counts its own slots for each kind, and records name each other by those.  So putting
 * every cell in its slot gives the logs of logs.h, one set for each launch.
 */
#ifndef PIXLOG_FORMAT_POOL_H
#define PIXLOG_FORMAT_POOL_H

#include "instr/format/logs.h"

enum ticket_word {
    TICKET_DISTANCE, /* in bytes, from the ticket to the header */
    TICKET_TAG,      /* a multiple of TAG_STEP; a cell's tag adds its enum record_kind */
    TICKET_STORED,   /* one for each kind */
    TICKET_LOST = TICKET_STORED + LOG_KINDS, /* likewise; these stop at 2^32 - 1 */
    TICKET_WORDS = TICKET_LOST + LOG_KINDS,
};

/* In bytes of cells.  A cell that starts within the room is stored whole. */
enum pool_word { POOL_USED, POOL_ROOM, POOL_WORDS };

/* Vulkan's cells are in a buffer of their own, whose address follows the header. */
enum { POOL_CELLS_LOW = POOL_WORDS, POOL_CELLS_HIGH };

enum cell_word { CELL_TAG, CELL_SLOT, CELL_RECORD };

enum {
    TAG_STEP = 4,
    TICKET_BYTES = TICKET_WORDS * sizeof(uint32_t),
    POOL_HEADER_BYTES = POOL_WORDS * sizeof(uint32_t),
    CELL_RECORD_AT = CELL_RECORD * sizeof(uint32_t),
    CELL_MAX_BYTES = CELL_RECORD_AT + QUERY_BYTES + QUERY_DETAIL_BYTES,
};

/* Offsets are 32 bits wide, and threads that find the pool full count past its end for a moment. */
#define POOL_MAX_BYTES UINT32_C(0xF0000000)

static inline uint32_t
cell_size(enum record_kind kind)
{
    return CELL_RECORD_AT + log_kinds[kind].stride + log_kinds[kind].detail_stride;
}

#endif
