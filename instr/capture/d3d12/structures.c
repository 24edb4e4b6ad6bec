/* The calls that go beside an application's builds and copies of acceleration structures. */
#include "instr/capture/d3d12/buffer_desc.h"
#include "instr/capture/d3d12/inputs.h"
#include "instr/capture/d3d12/log.h"

#ifdef __ID3D12GraphicsCommandList4_INTERFACE_DEFINED__

struct structure_event {
    const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_DESC *desc;
    const char *name;

    /* Of a copy, which has no `desc` */
    enum build_action action;
    D3D12_GPU_VIRTUAL_ADDRESS address, source;
};

/* A list of another type than the capture's is on another queue, and must leave the log alone. */
static HRESULT
gather_with_place(pixlog_d3d12 *log, ID3D12GraphicsCommandList *list,
                  const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS *inputs,
                  struct scene_build *build)
{
    struct log_plan plan = layout_log(&log->layout, QUERIES);
    const struct gpu_buffer *counters = &log->buffers[plan.counters];

    build->has_place = log->phase == PHASE_BEGUN && COM_GET(list, GetType) == log->list_type;
    if (!build->has_place)
        return gather_build(&log->gatherer, list, inputs, 0, build);
    buffer_transition(list, counters->uav, D3D12_RESOURCE_STATE_UNORDERED_ACCESS,
                      D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE);

    HRESULT result =
        gather_build(&log->gatherer, list, inputs, counters->address + plan.wanted_at, build);

    buffer_transition(list, counters->uav, D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE,
                      D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
    return result;
}

static HRESULT
record_event(pixlog_d3d12 *log, ID3D12GraphicsCommandList *list,
             const struct structure_event *event)
{
    const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS *inputs =
        event->desc ? &event->desc->Inputs : NULL;
    bool is_bottom =
        inputs && inputs->Type == D3D12_RAYTRACING_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL;
    D3D12_GPU_VIRTUAL_ADDRESS source = event->source;
    struct scene_build *build;

    if (!log->gatherer.device)
        return S_OK;
    log->book.release_storage = gather_release_storage;

    HRESULT result = log_report(
        log, book_draft(&log->book, is_bottom ? inputs->NumDescs : 0, event->name, &build));

    if (build && event->desc) {
        source = describe_build(log->gatherer.device, event->desc, build);
    } else if (build) {
        build->address = event->address;
        build->action = event->action;
    }
    if (build && FAILED(result = gather_with_place(log, list, inputs, build)))
        log_fail(log, result, "the device could not make what it takes to copy a build's inputs");
    if (!build || FAILED(result)) {
        book_drop(&log->book, build);
        log->book.has_lost = true;
        return result;
    }
    build->segment = log->segments.count;
    book_add(&log->book, build, source);
    return inputs_of(build)->level == LEVEL_UNKNOWN ? S_FALSE : S_OK;
}

HRESULT
pixlog_d3d12_build(pixlog_d3d12 *log, ID3D12GraphicsCommandList *list,
                   const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_DESC *desc, const char *name)
{
    const struct structure_event event = {desc, name, ACTION_BUILD, 0, 0};

    return record_event(log, list, &event);
}

HRESULT
pixlog_d3d12_copy(pixlog_d3d12 *log, ID3D12GraphicsCommandList *list,
                  D3D12_GPU_VIRTUAL_ADDRESS destination, D3D12_GPU_VIRTUAL_ADDRESS source,
                  D3D12_RAYTRACING_ACCELERATION_STRUCTURE_COPY_MODE mode)
{
    struct structure_event event = {NULL, NULL, ACTION_COPY, destination, source};

    if (mode == D3D12_RAYTRACING_ACCELERATION_STRUCTURE_COPY_MODE_COMPACT)
        event.action = ACTION_COMPACT;
    else if (mode == D3D12_RAYTRACING_ACCELERATION_STRUCTURE_COPY_MODE_DESERIALIZE)
        event.source = 0;
    else if (mode != D3D12_RAYTRACING_ACCELERATION_STRUCTURE_COPY_MODE_CLONE)
        return S_OK; /* it makes no structure */
    return record_event(log, list, &event);
}

void
pixlog_d3d12_forget(pixlog_d3d12 *log, D3D12_GPU_VIRTUAL_ADDRESS structure)
{
    book_forget(&log->book, structure);
}

void
pixlog_d3d12_trace_against(pixlog_d3d12 *log, D3D12_GPU_VIRTUAL_ADDRESS top_level)
{
    segment_list_trace(&log->segments, top_level, log->phase == PHASE_BEGUN);
}

#endif
