#include "instr/capture/d3d12/gather.h"

#include <stdlib.h>
#include <string.h>

#include "instr/capture/d3d12/buffer_desc.h"
#include "instr/capture/d3d12/gather_code.h"
#include "instr/capture/d3d12/inputs.h"

#ifdef __ID3D12GraphicsCommandList4_INTERFACE_DEFINED__

/* As in gather.hlsl. */
enum { GATHER_CONSTANTS, GATHER_SOURCE, GATHER_TARGET, GATHER_INDICES };
enum { JOB_WORDS = sizeof(struct gather_job) / sizeof(UINT) };

enum { SMALLEST_BUFFER = 1 << 16, CHUNK_BYTES = 1 << 20 };

/* Beyond this, bottom levels are recorded as unknown. */
#define MOST_BYTES_IN_USE (UINT64_C(4) << 30)

void
gather_release_storage(void *storage)
{
    struct gather_chunk *chunk = (struct gather_chunk *)storage;

    if (!chunk || --chunk->holders)
        return;
    chunk->next_spare = chunk->gatherer->spare_chunks;
    chunk->gatherer->spare_chunks = chunk;
    chunk->gatherer->bytes_in_use -= chunk->size;
}

static void
destroy_chunk(struct gather_chunk *chunk)
{
    buffer_release(chunk->buffer);
    buffer_release(chunk->dispatches);
    free(chunk);
}

static HRESULT
create_chunk(ID3D12Device *device, UINT64 size, UINT pointers, struct gather_chunk **made)
{
    struct gather_chunk *chunk = (struct gather_chunk *)calloc(1, sizeof *chunk);
    void *bytes = NULL;

    if (!chunk)
        return E_OUTOFMEMORY;

    HRESULT result =
        buffer_create(device, D3D12_HEAP_TYPE_CUSTOM, D3D12_HEAP_FLAG_NONE, size, &chunk->buffer);

    if (!FAILED(result))
        result = COM_CALL(chunk->buffer, Map, 0, NULL, &bytes);
    if (!FAILED(result) && pointers)
        result = buffer_create(device, D3D12_HEAP_TYPE_DEFAULT, D3D12_HEAP_FLAG_NONE,
                               (UINT64)pointers * POINTER_DISPATCH_BYTES, &chunk->dispatches);
    if (FAILED(result)) {
        destroy_chunk(chunk);
        return result;
    }
    chunk->address = COM_GET(chunk->buffer, GetGPUVirtualAddress);
    chunk->bytes = (uint8_t *)bytes;
    chunk->size = size;
    chunk->pointers = pointers;
    *made = chunk;
    return S_OK;
}

/* Sizes go up by a quarter at a time, so that a build that grows a little finds a spare chunk. */
static HRESULT
take_chunk(struct gatherer *gatherer, UINT64 least, bool has_pointers, struct gather_chunk **taken)
{
    struct gather_chunk **link = &gatherer->spare_chunks, *chunk;
    UINT64 size = least < CHUNK_BYTES ? (UINT64)SMALLEST_BUFFER : (UINT64)CHUNK_BYTES;
    HRESULT result = S_OK;

    while (size < least)
        size += size / 4;
    while (*link && ((*link)->size != size || ((*link)->pointers != 0) != has_pointers))
        link = &(*link)->next_spare;
    chunk = *link;
    if (chunk)
        *link = chunk->next_spare;
    else
        result = create_chunk(gatherer->device, size,
                              has_pointers ? (UINT)(size / INSTANCE_BYTES) : 0, &chunk);
    if (!chunk)
        return result;
    chunk->gatherer = gatherer;
    chunk->holders = 1;
    chunk->used = 0;
    gatherer->bytes_in_use += size;
    *taken = chunk;
    return S_OK;
}

/* The caller becomes a holder of a chunk with this much room. */
static HRESULT
find_chunk(struct gatherer *gatherer, ID3D12GraphicsCommandList *list, UINT64 size, UINT pointers,
           struct gather_chunk **found)
{
    struct gather_chunk **open_chunk =
        &gatherer->open_chunks[COM_GET(list, GetType) != D3D12_COMMAND_LIST_TYPE_DIRECT];

    if (pointers || size > CHUNK_BYTES / 4)
        return take_chunk(gatherer, size, pointers != 0, found);
    if (!*open_chunk || (*open_chunk)->size - (*open_chunk)->used < size) {
        gather_release_storage(*open_chunk);
        *open_chunk = NULL;

        HRESULT result = take_chunk(gatherer, CHUNK_BYTES, false, open_chunk);

        if (!*open_chunk)
            return result;
    }
    *found = *open_chunk;
    (*found)->holders++;
    return S_OK;
}

/* The IDs are spelled out so that nothing needs linking. */
static HRESULT
create_pipelines(struct gatherer *gatherer)
{
    static const IID root_iid = {
        0xc54a6b66, 0x72df, 0x4ee8, {0x8b, 0xe5, 0xa9, 0x46, 0xa1, 0x42, 0x92, 0x14}};
    static const IID pipeline_iid = {
        0x765a30f3, 0xf624, 0x4c6f, {0xa8, 0x28, 0xac, 0xe9, 0x48, 0x62, 0x24, 0x45}};
    D3D12_COMPUTE_PIPELINE_STATE_DESC desc;
    HRESULT result = S_OK;

    if (!gatherer->root)
        result = COM_CALL(gatherer->device, CreateRootSignature, 0, gather_code, sizeof gather_code,
                          COM_IID(root_iid), (void **)&gatherer->root);
    memset(&desc, 0, sizeof desc);
    desc.pRootSignature = gatherer->root;
    desc.CS.pShaderBytecode = gather_code;
    desc.CS.BytecodeLength = sizeof gather_code;
    for (size_t i = 0; i < 2 && !FAILED(result); i++) {
        if (!gatherer->pipelines[i])
            result = COM_CALL(gatherer->device, CreateComputePipelineState, &desc,
                              COM_IID(pipeline_iid), (void **)&gatherer->pipelines[i]);
    }
    return result;
}

static HRESULT
create_pointer_signature(struct gatherer *gatherer)
{
    static const IID iid = {
        0xc36a797c, 0xec80, 0x4f0a, {0x89, 0x85, 0xa7, 0xb2, 0x47, 0x50, 0x82, 0xd1}};
    D3D12_INDIRECT_ARGUMENT_DESC arguments[3];
    D3D12_COMMAND_SIGNATURE_DESC desc = {POINTER_DISPATCH_BYTES, 3, arguments, 0};

    memset(arguments, 0, sizeof arguments);
    arguments[0].Type = D3D12_INDIRECT_ARGUMENT_TYPE_SHADER_RESOURCE_VIEW;
    arguments[0].ShaderResourceView.RootParameterIndex = GATHER_SOURCE;
    arguments[1].Type = D3D12_INDIRECT_ARGUMENT_TYPE_UNORDERED_ACCESS_VIEW;
    arguments[1].UnorderedAccessView.RootParameterIndex = GATHER_TARGET;
    arguments[2].Type = D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH;
    return COM_CALL(gatherer->device, CreateCommandSignature, &desc, gatherer->root, COM_IID(iid),
                    (void **)&gatherer->pointer_signature);
}

void
gatherer_release(struct gatherer *gatherer)
{
    for (size_t i = 0; i < 2; i++) {
        gather_release_storage(gatherer->open_chunks[i]);
        if (gatherer->pipelines[i])
            COM_GET(gatherer->pipelines[i], Release);
    }
    for (struct gather_chunk *chunk; (chunk = gatherer->spare_chunks) != NULL; destroy_chunk(chunk))
        gatherer->spare_chunks = chunk->next_spare;
    if (gatherer->pointer_signature)
        COM_GET(gatherer->pointer_signature, Release);
    if (gatherer->root)
        COM_GET(gatherer->root, Release);
}

struct gather_recorder {
    const struct gatherer *gatherer;
    ID3D12GraphicsCommandList *list;
    const struct gather_room *room;
};

static void
wait_for_writes(ID3D12GraphicsCommandList *list)
{
    D3D12_RESOURCE_BARRIER barrier;

    memset(&barrier, 0, sizeof barrier);
    barrier.Type = D3D12_RESOURCE_BARRIER_TYPE_UAV;
    COM_CALL(list, ResourceBarrier, 1, &barrier);
}

static void
dispatch_step(ID3D12GraphicsCommandList *list, const struct gather_step *step,
              D3D12_GPU_VIRTUAL_ADDRESS target)
{
    COM_CALL(list, SetComputeRoot32BitConstants, GATHER_CONSTANTS, JOB_WORDS, &step->job, 0);
    COM_CALL(list, SetComputeRootShaderResourceView, GATHER_SOURCE, step->source);
    COM_CALL(list, SetComputeRootShaderResourceView, GATHER_INDICES, step->indices);
    COM_CALL(list, SetComputeRootUnorderedAccessView, GATHER_TARGET, target);
    COM_CALL(list, Dispatch, step->job.threads / GATHER_GROUP_THREADS, 1, 1);
}

static void
follow_pointers(const struct gather_recorder *recorder, const struct gather_step *step)
{
    ID3D12GraphicsCommandList *list = recorder->list;
    ID3D12Resource *dispatches = recorder->room->dispatches;
    D3D12_GPU_VIRTUAL_ADDRESS target = recorder->room->address + step->target;
    const UINT target_words[2] = {(UINT)target, (UINT)(target >> 32)};
    const struct gpu_array one = {0, 1, step->job.size, step->job.size};
    const struct gather_step each = gather_step_of(TASK_COPY, &one, 0);

    COM_CALL(list, SetComputeRoot32BitConstants, GATHER_CONSTANTS, 2, target_words, JOB_WORDS);
    dispatch_step(list, step, COM_GET(dispatches, GetGPUVirtualAddress));
    buffer_transition(list, dispatches, D3D12_RESOURCE_STATE_UNORDERED_ACCESS,
                      D3D12_RESOURCE_STATE_INDIRECT_ARGUMENT);
    COM_CALL(list, SetComputeRoot32BitConstants, GATHER_CONSTANTS, JOB_WORDS, &each.job, 0);
    COM_CALL(list, ExecuteIndirect, recorder->gatherer->pointer_signature, step->job.count,
             dispatches, 0, NULL, 0);
}

static void
record_step(void *user, const struct gather_step *step)
{
    const struct gather_recorder *recorder = (const struct gather_recorder *)user;

    if (step->job.task == TASK_FOLLOW_POINTERS)
        follow_pointers(recorder, step);
    else
        dispatch_step(recorder->list, step, recorder->room->address + step->target);
}

UINT64
gather_measure(const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS *inputs,
               struct scene_build *build, UINT *pointers)
{
    struct gathering gathering;

    memset(&gathering, 0, sizeof gathering);
    gather_start(&gathering, GATHER_MEASURE, build);
    *pointers = 0;
    build->level = inputs ? gather_inputs(&gathering, inputs, build) : LEVEL_UNKNOWN;
    if (build->level == LEVEL_UNKNOWN)
        return GATHER_ALIGNMENT;
    if (inputs && build->is_top && inputs->DescsLayout != D3D12_ELEMENTS_LAYOUT_ARRAY)
        *pointers = build->instances.size / INSTANCE_BYTES;
    return gathering.used;
}

HRESULT
gatherer_prepare(struct gatherer *gatherer, UINT pointers)
{
    HRESULT result = create_pipelines(gatherer);

    if (!FAILED(result) && pointers && !gatherer->pointer_signature)
        result = create_pointer_signature(gatherer);
    return result;
}

void
gather_record(const struct gatherer *gatherer, const struct gather_room *room,
              ID3D12GraphicsCommandList *list,
              const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS *inputs,
              D3D12_GPU_VIRTUAL_ADDRESS counter, struct scene_build *build)
{
    struct gather_recorder recorder = {gatherer, list, room};
    struct gathering gathering = {record_step, &recorder, room->bytes, GATHER_MEASURE, 0, 0, false};
    const struct gpu_array word = {counter, 1, sizeof(UINT), sizeof(UINT)};
    struct gather_step step = gather_step_of(TASK_COPY, &word, offsetof(struct receipt, queries));

    /* The application's own barrier may have made its inputs ready for builds alone. */
    wait_for_writes(list);
    COM_CALL(list, SetComputeRootSignature, gatherer->root);
    COM_CALL(list, SetPipelineState, gatherer->pipelines[0]);
    gather_start(&gathering, GATHER_COUNT_USED, build);
    if (build->level == LEVEL_BOTTOM)
        gather_inputs(&gathering, inputs, build);
    if (gathering.has_counted)
        wait_for_writes(list);
    gather_start(&gathering, GATHER_COPY, build);
    if (build->level != LEVEL_UNKNOWN)
        gather_inputs(&gathering, inputs, build);
    if (counter)
        record_step(&recorder, &step);
    wait_for_writes(list);
    COM_CALL(list, SetPipelineState, gatherer->pipelines[1]);
    step = gather_stamp();
    record_step(&recorder, &step);
}

HRESULT
gather_build(struct gatherer *gatherer, ID3D12GraphicsCommandList *list,
             const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS *inputs,
             D3D12_GPU_VIRTUAL_ADDRESS counter, struct scene_build *build)
{
    struct gather_chunk *chunk = NULL;
    UINT pointers;
    UINT64 size = gather_measure(inputs, build, &pointers);
    HRESULT result = gatherer_prepare(gatherer, pointers);

    if (!build->is_top && gatherer->bytes_in_use + size > MOST_BYTES_IN_USE) {
        build->level = LEVEL_UNKNOWN;
        size = GATHER_ALIGNMENT;
    }
    if (!FAILED(result))
        result = find_chunk(gatherer, list, size, pointers, &chunk);
    if (!chunk)
        return result;

    const struct gather_room room = {chunk->bytes + chunk->used, chunk->address + chunk->used,
                                     chunk->dispatches};

    build->storage = chunk;
    chunk->used += size;
    gather_record(gatherer, &room, list, inputs, counter, build);
    return S_OK;
}

#endif
