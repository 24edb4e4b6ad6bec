/* The pool of doc/formats.md, for one launch. */
#include <stdlib.h>
#include <string.h>

#include "tests/runtime/runtime.h"

enum { DISTANCE, TAG, STORED, LOST = 5, HEADER = 16, USED = HEADER, ROOM, CELLS };
enum { THE_TAG = 20, LARGEST_CELL = 92 };

struct buffer
pool_create(uint32_t room, uint32_t lost)
{
    size_t size = room ? 4 * CELLS + room + LARGEST_CELL - 4 : 4;
    uint32_t *pool = calloc(size, 1);

    require(pool, "no memory for the pool");
    if (room) {
        pool[DISTANCE] = 4 * HEADER;
        pool[TAG] = THE_TAG;
        pool[LOST] = lost;
        pool[ROOM] = room;
    }
    return (struct buffer){(uint8_t *)pool, size};
}

void
pool_empty(struct buffer buffer, const struct buffer logs[4])
{
    static const size_t record_bytes[] = {64, 48, 48}, detail_bytes[] = {20, 12, 0};
    const uint32_t *pool = (const uint32_t *)buffer.bytes, *cell = pool + CELLS;

    if (!pool[DISTANCE])
        return;
    require(pool[USED] <= pool[ROOM] + LARGEST_CELL, "the count of bytes ran on");
    while (cell < pool + CELLS + (pool[USED] < pool[ROOM] ? pool[USED] : pool[ROOM]) / 4) {
        uint32_t kind = cell[0] - THE_TAG, slot = cell[1];

        require(kind < 3 && slot < pool[STORED + kind], "a cell has the wrong tag or slot");

        const struct buffer *log = kind == 1 ? logs + 2 : logs;
        const uint32_t *counters = (const uint32_t *)log[0].bytes;
        size_t record = record_bytes[kind], detail = detail_bytes[kind];

        memcpy(log[1].bytes + (kind == 2 ? counters[3] : 0) + slot * record, cell + 2, record);
        memcpy(log[1].bytes + counters[2] + slot * detail, cell + 2 + record / 4, detail);
        cell += 2 + (record + detail) / 4;
    }
    for (size_t kind = 0; kind < 3; kind++) {
        uint32_t *pair = (uint32_t *)logs[kind == 1 ? 2 : 0].bytes + (kind == 2 ? 5 : 0);

        pair[0] |=
            pool[LOST + kind] == UINT32_MAX ? UINT32_MAX : pool[STORED + kind] + pool[LOST + kind];
        pair[1] = pool[STORED + kind];
    }
}
