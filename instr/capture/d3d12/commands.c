/* The barriers and copies that begin, mark and end a capture. */
#include <string.h>

#include "instr/capture/d3d12/dispatch_limits.h"
#include "instr/capture/d3d12/log.h"

/* All of the buffers, since a transition is also what makes earlier launches finish with each. */
static void
transition_buffers(const pixlog_d3d12 *log, ID3D12GraphicsCommandList *list,
                   D3D12_RESOURCE_STATES before, D3D12_RESOURCE_STATES after)
{
    D3D12_RESOURCE_BARRIER barriers[BUFFER_COUNT];
    UINT count = 0;

    memset(barriers, 0, sizeof barriers);
    for (unsigned i = 0; i < BUFFER_COUNT; i++) {
        barriers[count].Type = D3D12_RESOURCE_BARRIER_TYPE_TRANSITION;
        barriers[count].Transition.pResource = log->buffers[i].uav;
        barriers[count].Transition.Subresource = D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES;
        barriers[count].Transition.StateBefore = before;
        barriers[count].Transition.StateAfter = after;
        count += log->buffers[i].uav != NULL;
    }
    COM_CALL(list, ResourceBarrier, count, barriers);
}

HRESULT
pixlog_d3d12_begin(pixlog_d3d12 *log, ID3D12GraphicsCommandList *list)
{
    segment_list_begin(&log->segments);
    book_begin_capture(&log->book);
    log->list_type = COM_GET(list, GetType);
    log->phase = PHASE_BEGUN;
    transition_buffers(log, list, D3D12_RESOURCE_STATE_UNORDERED_ACCESS,
                       D3D12_RESOURCE_STATE_COPY_DEST);
    for (unsigned i = 0; i < BUFFER_COUNT; i++) {
        const struct gpu_buffer *buffer = &log->buffers[i];

        if (buffer->uav && buffer->plan.is_reset)
            COM_CALL(list, CopyBufferRegion, buffer->uav, 0, log->constants, buffer->reset_at,
                     buffer->plan.size);
    }
    transition_buffers(log, list, D3D12_RESOURCE_STATE_COPY_DEST,
                       D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
    return S_OK;
}

/* Once the core has ended a segment, brings back the counters that say where. */
static HRESULT
copy_segment_end(pixlog_d3d12 *log, ID3D12GraphicsCommandList *list, struct outcome ended)
{
    if (ended.code)
        return log_report(log, ended);

    UINT64 at = MARK_ENDS_AT + sizeof(struct segment_end) * (log->segments.count - 1);

    transition_buffers(log, list, D3D12_RESOURCE_STATE_UNORDERED_ACCESS,
                       D3D12_RESOURCE_STATE_COPY_SOURCE);
    for (unsigned kind = 0; kind < LOG_KINDS; kind++, at += sizeof(UINT)) {
        struct log_plan plan = layout_log(&log->layout, kind);

        if (plan.present)
            COM_CALL(list, CopyBufferRegion, log->marks, at, log->buffers[plan.counters].uav,
                     plan.wanted_at, sizeof(UINT));
    }
    transition_buffers(log, list, D3D12_RESOURCE_STATE_COPY_SOURCE,
                       D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
    return S_OK;
}

static HRESULT
mark_segment(pixlog_d3d12 *log, ID3D12GraphicsCommandList *list, const char *label,
             struct launch_size size, struct launch_limits limits)
{
    if (log->phase != PHASE_BEGUN)
        return log_fail(log, PIXLOG_D3D12_E_ORDER, "a mark belongs between begin and end");
    return copy_segment_end(log, list, segment_list_mark(&log->segments, label, size, limits));
}

HRESULT
pixlog_d3d12_mark_launch(pixlog_d3d12 *log, ID3D12GraphicsCommandList *list, const char *label,
                         UINT width, UINT height, UINT depth)
{
    struct launch_size size = {width, height, depth};
    struct launch_limits none = {false, {0}};

    return mark_segment(log, list, label, size, none);
}

#ifdef __ID3D12GraphicsCommandList4_INTERFACE_DEFINED__
HRESULT
pixlog_d3d12_mark_rays(pixlog_d3d12 *log, ID3D12GraphicsCommandList *list, const char *label,
                       const D3D12_DISPATCH_RAYS_DESC *desc, UINT max_recursion)
{
    struct launch_size size = {0, 0, 0};

    if (!desc)
        return mark_segment(log, list, label, size,
                            launch_limits_of(max_recursion, LIMIT_UNKNOWN, LIMIT_UNKNOWN));
    size.width = desc->Width;
    size.height = desc->Height;
    size.depth = desc->Depth;
    return mark_segment(log, list, label, size, limits_of_dispatch(desc, max_recursion));
}
#endif

HRESULT
pixlog_d3d12_mark(pixlog_d3d12 *log, ID3D12GraphicsCommandList *list, const char *label)
{
    return pixlog_d3d12_mark_launch(log, list, label, 0, 0, 0);
}

HRESULT
pixlog_d3d12_next_frame(pixlog_d3d12 *log, ID3D12GraphicsCommandList *list)
{
    if (log->phase != PHASE_BEGUN)
        return log_fail(log, PIXLOG_D3D12_E_ORDER, "a new frame belongs between begin and end");
    return copy_segment_end(log, list, segment_list_next_frame(&log->segments));
}

HRESULT
pixlog_d3d12_end(pixlog_d3d12 *log, ID3D12GraphicsCommandList *list)
{
    if (log->phase != PHASE_BEGUN)
        return log_fail(log, PIXLOG_D3D12_E_ORDER, "there is no capture to end");
    book_end_capture(&log->book);
    log->phase = PHASE_ENDED;
    log->stamp = log->stamp % STAMP_COUNT + 1;
    transition_buffers(log, list, D3D12_RESOURCE_STATE_UNORDERED_ACCESS,
                       D3D12_RESOURCE_STATE_COPY_SOURCE);
    for (unsigned i = 0; i < BUFFER_COUNT; i++) {
        const struct gpu_buffer *buffer = &log->buffers[i];

        if (buffer->uav)
            COM_CALL(list, CopyBufferRegion, buffer->readback, 0, buffer->uav, 0,
                     buffer->plan.size);
    }
    transition_buffers(log, list, D3D12_RESOURCE_STATE_COPY_SOURCE,
                       D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
    COM_CALL(list, CopyBufferRegion, log->marks, 0, log->constants, sizeof(UINT) * (log->stamp - 1),
             sizeof(UINT));
    return S_OK;
}
