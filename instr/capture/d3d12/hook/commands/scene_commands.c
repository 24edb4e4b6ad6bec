/* The methods of command lists that only the scene needs: builds, and the state that gathering
 * their inputs must put back. */
#include "instr/capture/d3d12/hook/com/intercept.h"
#include "instr/capture/d3d12/hook/commands/homes.h"
#include "instr/capture/d3d12/hook/commands/lists.h"
#include "instr/capture/d3d12/inputs.h"
#include "instr/capture/hook/session.h"

#define TYPE(name) D3D12_ROOT_PARAMETER_TYPE_##name
#define STRUCTURE(name) D3D12_RAYTRACING_ACCELERATION_STRUCTURE_##name

typedef ID3D12GraphicsCommandList command_list;

#define ROOT_DESCRIPTOR(hook, method, point, type)                                                 \
    static void STDMETHODCALLTYPE hook(command_list *list, UINT parameter, UINT64 address)         \
    {                                                                                              \
        struct recording *recording = list_enter(list);                                            \
                                                                                                   \
        if (recording)                                                                             \
            arguments_set(&recording->arguments[point], TYPE(type), parameter, 0, address);        \
        COM_REAL(list, method)(list, parameter, address);                                          \
        list_leave(list, recording);                                                               \
    }

ROOT_DESCRIPTOR(set_cbv, SetComputeRootConstantBufferView, BIND_COMPUTE, CBV)
ROOT_DESCRIPTOR(set_srv, SetComputeRootShaderResourceView, BIND_COMPUTE, SRV)
ROOT_DESCRIPTOR(set_uav, SetComputeRootUnorderedAccessView, BIND_COMPUTE, UAV)
ROOT_DESCRIPTOR(set_graphics_srv, SetGraphicsRootShaderResourceView, BIND_GRAPHICS, SRV)

#define ROOT_TABLE(hook, method, point)                                                            \
    static void STDMETHODCALLTYPE hook(command_list *list, UINT parameter,                         \
                                       D3D12_GPU_DESCRIPTOR_HANDLE table)                          \
    {                                                                                              \
        struct recording *recording = list_enter(list);                                            \
                                                                                                   \
        if (recording)                                                                             \
            arguments_set(&recording->arguments[point], TYPE(DESCRIPTOR_TABLE), parameter, 0,      \
                          table.ptr);                                                              \
        COM_REAL(list, method)(list, parameter, table);                                            \
        list_leave(list, recording);                                                               \
    }

ROOT_TABLE(set_table, SetComputeRootDescriptorTable, BIND_COMPUTE)
ROOT_TABLE(set_graphics_table, SetGraphicsRootDescriptorTable, BIND_GRAPHICS)

static void
note_constants(struct recording *recording, UINT parameter, UINT count, const void *words,
               UINT first)
{
    for (UINT i = 0; recording && i < count; i++)
        arguments_set(&recording->arguments[BIND_COMPUTE], TYPE(32BIT_CONSTANTS), parameter,
                      first + i, load_le32((const uint8_t *)words + i * sizeof(UINT)));
}

static void STDMETHODCALLTYPE
set_constant(command_list *list, UINT parameter, UINT word, UINT offset)
{
    struct recording *recording = list_enter(list);

    note_constants(recording, parameter, 1, &word, offset);
    COM_REAL(list, SetComputeRoot32BitConstant)(list, parameter, word, offset);
    list_leave(list, recording);
}

static void STDMETHODCALLTYPE
set_constants(command_list *list, UINT parameter, UINT count, const void *words, UINT first)
{
    struct recording *recording = list_enter(list);

    note_constants(recording, parameter, count, words, first);
    COM_REAL(list, SetComputeRoot32BitConstants)(list, parameter, count, words, first);
    list_leave(list, recording);
}

/* Other heaps leave no table set.  There are at most two, in either order. */
static void STDMETHODCALLTYPE
set_heaps(command_list *list, UINT count, ID3D12DescriptorHeap *const *heaps)
{
    struct recording *recording = list_enter(list);
    ID3D12DescriptorHeap *first = heaps && count ? heaps[0] : NULL,
                         *second = heaps && count > 1 ? heaps[1] : NULL;

    if (recording && (recording->heaps[0] != first || recording->heaps[1] != second) &&
        (recording->heaps[0] != second || recording->heaps[1] != first)) {
        for (enum bind_point point = 0; point < BIND_POINTS; point++)
            arguments_forget_tables(&recording->arguments[point]);
        recording->heaps[0] = first;
        recording->heaps[1] = second;
    }
    COM_REAL(list, SetDescriptorHeaps)(list, count, heaps);
    list_leave(list, recording);
}

static void STDMETHODCALLTYPE
set_predication(command_list *list, ID3D12Resource *buffer, UINT64 offset, D3D12_PREDICATION_OP op)
{
    struct recording *recording = list_enter(list);

    if (recording)
        recording->is_predicated = buffer;
    COM_REAL(list, SetPredication)(list, buffer, offset, op);
    list_leave(list, recording);
}

/* The recording holds the build.  NULL without memory. */
static struct build *
add_build(struct recording *recording, ID3D12Device *device, uint32_t geometries)
{
    struct device_log *log = recording->log ? NULL : device_log_open(device);
    struct build *build = build_create(geometries);

    recording_use_log(recording, log);
    device_log_release(log);

    bool added = build && recording->log && launch_list_add_build(&recording->launches, build);

    if (!added && recording->log)
        recording->log->structures.has_lost = true;
    build_drop(build);
    return added ? build : NULL;
}

/* A program cannot be set again unnoticed, and a predicate may keep the inputs from being read. */
static bool
gather(struct recording *recording, void *list,
       const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_DESC *desc)
{
    static struct omission awkward = {.what = "the inputs of some acceleration structures",
                                      .reason = "they were built under a predicate, or after "
                                                "SetProgram"};
    const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS *inputs = &desc->Inputs;
    ID3D12Device *device = device_of(list);
    struct build *build = add_build(
        recording, device, inputs->Type == STRUCTURE(TYPE_BOTTOM_LEVEL) ? inputs->NumDescs : 0);

    if (!build)
        return false;
    homes_describe(device, describe_build(device, desc, &build->gathered), build);
    if (recording->is_predicated || recording->pipeline.kind == PIPELINE_PROGRAM) {
        session_list(&awkward);
        return false;
    }
    return store_gather(&recording->log->store, &recording->chunks, list, inputs, build);
}

static void
restore_state(const struct recording *recording, ID3D12GraphicsCommandList4 *list)
{
    const struct bound_pipeline *pipeline = &recording->pipeline;

    arguments_restore_compute(&recording->arguments[BIND_COMPUTE], (command_list *)list);
    if (pipeline->object && pipeline->kind == PIPELINE_STATE_OBJECT)
        COM_CALL(list, SetPipelineState1, pipeline->object);
    else if (pipeline->object)
        COM_CALL(list, SetPipelineState, pipeline->object);
}

static void STDMETHODCALLTYPE
build_structure(ID3D12GraphicsCommandList4 *list,
                const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_DESC *desc, UINT count,
                const D3D12_RAYTRACING_ACCELERATION_STRUCTURE_POSTBUILD_INFO_DESC *reports)
{
    struct recording *recording = list_enter(list);
    bool has_gathered = recording && desc && gather(recording, list, desc);

    COM_REAL(list, BuildRaytracingAccelerationStructure)(list, desc, count, reports);
    if (has_gathered)
        restore_state(recording, list);
    list_leave(list, recording);
}

static void STDMETHODCALLTYPE
copy_structure(ID3D12GraphicsCommandList4 *list, UINT64 to, UINT64 from,
               D3D12_RAYTRACING_ACCELERATION_STRUCTURE_COPY_MODE mode)
{
    struct recording *recording = list_enter(list);
    bool compacts = mode == STRUCTURE(COPY_MODE_COMPACT);
    bool has_source = compacts || mode == STRUCTURE(COPY_MODE_CLONE);
    struct build *build = NULL;

    if (recording && (has_source || mode == STRUCTURE(COPY_MODE_DESERIALIZE)))
        build = add_build(recording, device_of(list), 0);
    if (build) {
        build->gathered.action = compacts ? ACTION_COMPACT : ACTION_COPY;
        build->gathered.address = to;
        homes_describe(device_of(list), has_source && !recording->is_predicated ? from : 0, build);
    }
    COM_REAL(list, CopyRaytracingAccelerationStructure)(list, to, from, mode);
    list_leave(list, recording);
}

bool
list_intercept_for_scene(command_list *list)
{
    static const struct com_method methods[] = {
        COM_METHOD(ID3D12GraphicsCommandList, SetComputeRootConstantBufferView, set_cbv),
        COM_METHOD(ID3D12GraphicsCommandList, SetComputeRootShaderResourceView, set_srv),
        COM_METHOD(ID3D12GraphicsCommandList, SetComputeRootUnorderedAccessView, set_uav),
        COM_METHOD(ID3D12GraphicsCommandList, SetGraphicsRootShaderResourceView, set_graphics_srv),
        COM_METHOD(ID3D12GraphicsCommandList, SetComputeRootDescriptorTable, set_table),
        COM_METHOD(ID3D12GraphicsCommandList, SetGraphicsRootDescriptorTable, set_graphics_table),
        COM_METHOD(ID3D12GraphicsCommandList, SetComputeRoot32BitConstant, set_constant),
        COM_METHOD(ID3D12GraphicsCommandList, SetComputeRoot32BitConstants, set_constants),
        COM_METHOD(ID3D12GraphicsCommandList, SetDescriptorHeaps, set_heaps),
        COM_METHOD(ID3D12GraphicsCommandList, SetPredication, set_predication),
        COM_METHOD(ID3D12GraphicsCommandList4, BuildRaytracingAccelerationStructure,
                   build_structure),
        COM_METHOD(ID3D12GraphicsCommandList4, CopyRaytracingAccelerationStructure, copy_structure),
    };

    return COM_REINTERCEPT(list, methods);
}
