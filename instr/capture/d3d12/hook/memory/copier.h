/* The hook's own queue on a device, and the objects that it owns there.  One thread at a time may
 * use it, from inside com_enter().
 *
 * It needs no barrier.  Its buffers are common between submissions, each submission only reads or
 * only writes each of them, and fences order it against the application's queues.
 */
#ifndef PIXLOG_HOOK_COPIER_H
#define PIXLOG_HOOK_COPIER_H

#include <stdatomic.h>
#include <stdbool.h>

#include "instr/capture/d3d12/com.h"

struct copier {
    ID3D12Device *device;       /* which its objects keep alive */
    _Atomic ULONG object_count; /* each holds one reference to the device */

    ID3D12CommandQueue *queue;
    ID3D12CommandAllocator *allocator;
    ID3D12GraphicsCommandList *list;
    ID3D12Fence *fence;
    UINT64 submissions;
};

/* It must have its device.  Stop it whether or not it started. */
bool copier_start(struct copier *copier);
void copier_stop(struct copier *copier);

/* Give the first each call that creates an object, and where it puts that.  Give the second each
 * such object, or NULL.  Any thread may call these three. */
bool copier_own(struct copier *copier, HRESULT created, void *made);
void copier_disown(struct copier *copier, void *object);
bool copier_create_fence(struct copier *copier, ID3D12Fence **fence);

void copier_copy(struct copier *copier, ID3D12Resource *to, UINT64 to_offset, ID3D12Resource *from,
                 UINT64 from_offset, UINT64 size);

/* Runs the copies, after all else on the queue, and waits for them. */
bool copier_finish(struct copier *copier);

/* Blocks.  False if the device is lost. */
bool fence_wait(ID3D12Fence *fence, UINT64 value);

#endif
