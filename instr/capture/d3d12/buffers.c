/* The log's resources. */
#include <string.h>

#include "instr/capture/d3d12/log.h"

static HRESULT
create_buffer(ID3D12Device *device, D3D12_HEAP_TYPE type, UINT64 size, ID3D12Resource **buffer)
{
    /* ID3D12Resource's, so that nothing needs linking. */
    static const IID iid = {
        0x696442be, 0xa72e, 0x4059, {0xbc, 0x79, 0x5b, 0x5c, 0x98, 0x04, 0x0f, 0xad}};
    D3D12_RESOURCE_STATES state = D3D12_RESOURCE_STATE_COMMON;
    D3D12_HEAP_PROPERTIES heap;
    D3D12_RESOURCE_DESC desc;

    memset(&heap, 0, sizeof heap);
    memset(&desc, 0, sizeof desc);
    heap.Type = type;
    desc.Dimension = D3D12_RESOURCE_DIMENSION_BUFFER;
    desc.Width = size;
    desc.Height = desc.SampleDesc.Count = 1;
    desc.DepthOrArraySize = desc.MipLevels = 1;
    desc.Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR;
    if (type == D3D12_HEAP_TYPE_UPLOAD)
        state = D3D12_RESOURCE_STATE_GENERIC_READ;
    else if (type == D3D12_HEAP_TYPE_READBACK)
        state = D3D12_RESOURCE_STATE_COPY_DEST;
    else
        desc.Flags = D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS;
    return COM_CALL(device, CreateCommittedResource, &heap, D3D12_HEAP_FLAG_NONE, &desc, state,
                    NULL, COM_IID(iid), (void **)buffer);
}

/* Returns the size of the constants. */
static UINT64
plan_buffers(pixlog_d3d12 *log)
{
    UINT64 end = CONSTANT_RESETS_AT;

    for (unsigned i = 0; i < BUFFER_COUNT; i++) {
        struct gpu_buffer *buffer = &log->buffers[i];

        buffer->plan = layout_buffer(&log->layout, i);
        buffer->reset_at = end;
        end += buffer->plan.is_reset ? buffer->plan.size : 0;
    }
    return end;
}

static HRESULT
create_constants(pixlog_d3d12 *log, ID3D12Device *device, UINT64 size)
{
    HRESULT result = create_buffer(device, D3D12_HEAP_TYPE_UPLOAD, size, &log->constants);
    D3D12_RANGE nothing = {0, 0};
    void *bytes = NULL;

    if (FAILED(result) || FAILED(result = COM_CALL(log->constants, Map, 0, &nothing, &bytes)))
        return result;
    for (UINT i = 0; i < STAMP_COUNT; i++)
        ((UINT *)bytes)[i] = i + 1;
    for (unsigned i = 0; i < BUFFER_COUNT; i++) {
        const struct gpu_buffer *buffer = &log->buffers[i];

        if (buffer->plan.size && buffer->plan.is_reset)
            layout_reset_buffer(&log->layout, i, (uint8_t *)bytes + buffer->reset_at);
    }
    COM_CALL(log->constants, Unmap, 0, NULL);
    return S_OK;
}

static HRESULT
create_pair(ID3D12Device *device, struct gpu_buffer *buffer)
{
    HRESULT result =
        create_buffer(device, D3D12_HEAP_TYPE_DEFAULT, buffer->plan.size, &buffer->uav);

    if (FAILED(result))
        return result;
    buffer->address = COM_GET(buffer->uav, GetGPUVirtualAddress);
    return create_buffer(device, D3D12_HEAP_TYPE_READBACK, buffer->plan.size, &buffer->readback);
}

HRESULT
log_create_buffers(pixlog_d3d12 *log, ID3D12Device *device)
{
    HRESULT result = create_constants(log, device, plan_buffers(log));

    for (unsigned i = 0; i < BUFFER_COUNT && !FAILED(result); i++) {
        if (log->buffers[i].plan.size)
            result = create_pair(device, &log->buffers[i]);
    }
    if (FAILED(result))
        return result;
    return create_buffer(device, D3D12_HEAP_TYPE_READBACK,
                         MARK_ENDS_AT + sizeof(struct segment_end) * log->segments.limit,
                         &log->marks);
}

static void
release_buffer(ID3D12Resource *resource)
{
    if (resource)
        COM_GET(resource, Release);
}

void
log_release_buffers(pixlog_d3d12 *log)
{
    for (unsigned i = 0; i < BUFFER_COUNT; i++) {
        release_buffer(log->buffers[i].uav);
        release_buffer(log->buffers[i].readback);
    }
    release_buffer(log->constants);
    release_buffer(log->marks);
}
