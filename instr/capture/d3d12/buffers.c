/* The log's resources. */
#include "instr/capture/d3d12/buffer_desc.h"
#include "instr/capture/d3d12/log.h"

static HRESULT
create_buffer(ID3D12Device *device, D3D12_HEAP_TYPE type, UINT64 size, ID3D12Resource **buffer)
{
    return buffer_create(device, type, D3D12_HEAP_FLAG_NONE, size, buffer);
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

void
log_release_buffers(pixlog_d3d12 *log)
{
    for (unsigned i = 0; i < BUFFER_COUNT; i++) {
        buffer_release(log->buffers[i].uav);
        buffer_release(log->buffers[i].readback);
    }
    buffer_release(log->constants);
    buffer_release(log->marks);
}
