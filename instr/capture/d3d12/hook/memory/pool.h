/* The buffer of format/pool.h.  One thread at a time may use it, from inside com_enter().
 *
 * Its address is recorded in command lists, so it cannot move.  It is therefore a reserved buffer
 * of the greatest size, which has memory for cells only while frames are captured.  A device
 * without those gets a committed one.
 */
#ifndef PIXLOG_HOOK_POOL_H
#define PIXLOG_HOOK_POOL_H

#include "instr/capture/d3d12/hook/memory/copier.h"
#include "instr/capture/hook/lanes.h"

enum { POOL_HEAP_BYTES = 64 << 20, POOL_MAX_HEAPS = POOL_MAX_BYTES / POOL_HEAP_BYTES };

struct pool {
    struct copier copier;
    ID3D12Resource *buffer, *upload, *readback;
    D3D12_GPU_VIRTUAL_ADDRESS address;
    uint64_t size;
    D3D12_HEAP_FLAGS heap_flags;

    /* Of a reserved buffer.  The first has the tickets and the header. */
    ID3D12Heap *heaps[POOL_MAX_HEAPS];
    size_t heap_count;

    uint32_t room; /* of the current turn */
};

/* Its copier must have the device.  Destroy it whether or not it was created. */
bool pool_create(struct pool *pool);
void pool_destroy(struct pool *pool);

/* As in struct lane_calls. */
bool pool_switch_on(struct pool *pool, const struct launch_list *launches, struct room *room);
bool pool_switch_off(struct pool *pool, const struct launch_list *launches,
                     struct harvest *harvest);

/* Gives back the memory for cells. */
void pool_shrink(struct pool *pool);

#endif
