/* Buffers, each in the state that its heap requires or else the common state.  A custom one is in
 * the CPU's own cached memory, and shaders can write to it. */
#ifndef PIXLOG_CAPTURE_D3D12_BUFFER_DESC_H
#define PIXLOG_CAPTURE_D3D12_BUFFER_DESC_H

#include <string.h>

#include "instr/capture/d3d12/com.h"

static inline D3D12_RESOURCE_DESC
buffer_desc(D3D12_HEAP_TYPE type, UINT64 size)
{
    D3D12_RESOURCE_DESC desc;

    memset(&desc, 0, sizeof desc);
    desc.Dimension = D3D12_RESOURCE_DIMENSION_BUFFER;
    desc.Width = size;
    desc.Height = desc.SampleDesc.Count = 1;
    desc.DepthOrArraySize = desc.MipLevels = 1;
    desc.Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR;
    if (type == D3D12_HEAP_TYPE_DEFAULT || type == D3D12_HEAP_TYPE_CUSTOM)
        desc.Flags = D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS;
    return desc;
}

static inline HRESULT
buffer_create(ID3D12Device *device, D3D12_HEAP_TYPE type, D3D12_HEAP_FLAGS flags, UINT64 size,
              ID3D12Resource **buffer)
{
    /* ID3D12Resource's, so that nothing needs linking. */
    static const IID iid = {
        0x696442be, 0xa72e, 0x4059, {0xbc, 0x79, 0x5b, 0x5c, 0x98, 0x04, 0x0f, 0xad}};
    D3D12_RESOURCE_STATES state = D3D12_RESOURCE_STATE_COMMON;
    D3D12_RESOURCE_DESC desc = buffer_desc(type, size);
    D3D12_HEAP_PROPERTIES heap;

    memset(&heap, 0, sizeof heap);
    heap.Type = type;
    if (type == D3D12_HEAP_TYPE_CUSTOM) {
        heap.CPUPageProperty = D3D12_CPU_PAGE_PROPERTY_WRITE_BACK;
        heap.MemoryPoolPreference = D3D12_MEMORY_POOL_L0;
    }
    if (type == D3D12_HEAP_TYPE_UPLOAD)
        state = D3D12_RESOURCE_STATE_GENERIC_READ;
    else if (type == D3D12_HEAP_TYPE_READBACK)
        state = D3D12_RESOURCE_STATE_COPY_DEST;
    return COM_CALL(device, CreateCommittedResource, &heap, flags, &desc, state, NULL, COM_IID(iid),
                    (void **)buffer);
}

static inline void
buffer_release(ID3D12Resource *buffer)
{
    if (buffer)
        COM_GET(buffer, Release);
}

static inline void
buffer_transition(ID3D12GraphicsCommandList *list, ID3D12Resource *buffer,
                  D3D12_RESOURCE_STATES before, D3D12_RESOURCE_STATES after)
{
    D3D12_RESOURCE_BARRIER barrier;

    memset(&barrier, 0, sizeof barrier);
    barrier.Type = D3D12_RESOURCE_BARRIER_TYPE_TRANSITION;
    barrier.Transition.pResource = buffer;
    barrier.Transition.Subresource = D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES;
    barrier.Transition.StateBefore = before;
    barrier.Transition.StateAfter = after;
    COM_CALL(list, ResourceBarrier, 1, &barrier);
}

#endif
