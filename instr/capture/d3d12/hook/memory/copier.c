#include "instr/capture/d3d12/hook/memory/copier.h"

#include "instr/capture/d3d12/hook/com/intercept.h"

/* The name is for the debug layer's messages. */
bool
copier_own(struct copier *copier, HRESULT created, void *made)
{
    ID3D12Object *object;

    if (FAILED(created))
        return false;
    copier->object_count++;
    memcpy(&object, made, sizeof(void *));
    COM_CALL(object, SetName, (const WCHAR *)u"pixlog");
    return true;
}

void
copier_disown(struct copier *copier, void *object)
{
    if (object)
        copier->object_count--;
    com_release(object);
}

bool
copier_create_fence(struct copier *copier, ID3D12Fence **fence)
{
    return copier_own(copier,
                      COM_CALL(copier->device, CreateFence, 0, D3D12_FENCE_FLAG_NONE,
                               &IID_ID3D12Fence, (void **)fence),
                      fence);
}

bool
copier_start(struct copier *copier)
{
    ID3D12Device *device = copier->device;
    const D3D12_COMMAND_QUEUE_DESC desc = {.Type = D3D12_COMMAND_LIST_TYPE_COPY};

    return copier_own(copier,
                      COM_CALL(device, CreateCommandQueue, &desc, &IID_ID3D12CommandQueue,
                               (void **)&copier->queue),
                      &copier->queue) &&
           copier_own(copier,
                      COM_CALL(device, CreateCommandAllocator, desc.Type,
                               &IID_ID3D12CommandAllocator, (void **)&copier->allocator),
                      &copier->allocator) &&
           copier_own(copier,
                      COM_CALL(device, CreateCommandList, 0, desc.Type, copier->allocator, NULL,
                               &IID_ID3D12GraphicsCommandList, (void **)&copier->list),
                      &copier->list) &&
           copier_create_fence(copier, &copier->fence);
}

void
copier_stop(struct copier *copier)
{
    copier_disown(copier, copier->list);
    copier_disown(copier, copier->allocator);
    copier_disown(copier, copier->queue);
    copier_disown(copier, copier->fence);
}

void
copier_copy(struct copier *copier, ID3D12Resource *to, UINT64 to_offset, ID3D12Resource *from,
            UINT64 from_offset, UINT64 size)
{
    COM_CALL(copier->list, CopyBufferRegion, to, to_offset, from, from_offset, size);
}

bool
copier_finish(struct copier *copier)
{
    if (FAILED(COM_GET(copier->list, Close)))
        return false;
    COM_CALL(copier->queue, ExecuteCommandLists, 1, (ID3D12CommandList **)&copier->list);
    return SUCCEEDED(COM_CALL(copier->queue, Signal, copier->fence, ++copier->submissions)) &&
           fence_wait(copier->fence, copier->submissions) &&
           SUCCEEDED(COM_GET(copier->allocator, Reset)) &&
           SUCCEEDED(COM_CALL(copier->list, Reset, copier->allocator, NULL));
}

/* Without an event the call itself waits.  A lost device sets every fence to the highest value. */
bool
fence_wait(ID3D12Fence *fence, UINT64 value)
{
    return SUCCEEDED(COM_CALL(fence, SetEventOnCompletion, value, NULL)) &&
           COM_GET(fence, GetCompletedValue) != UINT64_MAX;
}
