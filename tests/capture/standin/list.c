/* Allocators and command lists, and the rules of what may be recorded where. */
#include "tests/capture/standin/commands.h"

#define TYPE(name) D3D12_COMMAND_LIST_TYPE_##name

/* Where a command may be. */
enum {
    DIRECT = 1 << TYPE(DIRECT),
    BUNDLE = 1 << TYPE(BUNDLE),
    ASYNC = 1 << TYPE(COMPUTE),
    COPY = 1 << TYPE(COPY),
    IN_PASS = 0x100,
    FOR_DRAWS = DIRECT | BUNDLE | IN_PASS,
    FOR_SHADERS = FOR_DRAWS | ASYNC,
};

struct allocator {
    struct object object;
    D3D12_COMMAND_LIST_TYPE type;
    struct recording *newest;
    bool is_recording;
};

struct list {
    struct object object;
    D3D12_COMMAND_LIST_TYPE type;
    struct recording *recording;
    bool is_open, is_in_pass, has_root[BIND_POINTS];
    D3D12_RENDER_PASS_FLAGS pass_flags;
    struct own_table table;
};

static void
discard_recordings(void *self)
{
    struct allocator *allocator = self;

    lock();
    for (struct recording *each = allocator->newest; each && !each->is_discarded;
         each = each->older) {
        demand(!each->is_pending, "an allocator was reset or released while the GPU used it");
        free(each->commands);
        each->is_discarded = true;
    }
    unlock();
}

static HRESULT
reset_allocator(struct allocator *allocator)
{
    demand(!allocator->is_recording, "an allocator was reset while a list recorded into it");
    discard_recordings(allocator);
    return S_OK;
}

static ID3D12CommandAllocatorVtbl allocator_methods = {AS_CHILD, METHOD(Reset, reset_allocator)};

static const struct class allocator_class = {
    CLASS("command allocator", struct allocator, allocator_methods),
    {CHILD_IIDS, &IID_ID3D12Pageable, &IID_ID3D12CommandAllocator},
    discard_recordings};

HRESULT
create_allocator(void *device, D3D12_COMMAND_LIST_TYPE type, REFIID iid, void **out)
{
    struct allocator *allocator = object_new(&allocator_class, device);

    allocator->type = type;
    return object_return(allocator, iid, out);
}

static void
check_place(const struct list *list, const char *what, unsigned places)
{
    static const char *const names[] = {"direct list", "bundle", "compute list", "copy list"};

    demand(list->is_open, "%s: the list is closed", what);
    demand(places >> list->type & 1, "%s is not allowed in a %s", what, names[list->type]);
    demand(!list->is_in_pass || places & IN_PASS, "%s is not allowed in a render pass", what);
}

static struct command *
record(struct list *list, const char *what, unsigned places, const struct command *command)
{
    check_place(list, what, places);
    return memcpy(APPEND(list->recording->commands, list->recording->count), command,
                  sizeof *command);
}

#define RECORD(places, ...) record(list, __func__, places, &(struct command){__VA_ARGS__})

static void
set_pipeline(struct list *list, void *pipeline)
{
    RECORD(FOR_SHADERS, gpu_set_pipeline, .objects = {pipeline});
}

static HRESULT
reset(struct list *list, void *given, void *pipeline)
{
    struct allocator *allocator = object_as(given, &allocator_class);

    if (list->is_open)
        return E_FAIL;
    demand(allocator->type == list->type && !allocator->is_recording,
           "an allocator is of another type than its list, or is in use");
    list->recording = allocate(sizeof *list->recording);
    *list->recording = (struct recording){allocator, .older = allocator->newest};
    allocator->newest = list->recording;
    list->is_open = allocator->is_recording = true;
    list->object.methods = list_table(&list->table, true);
    list->has_root[COMPUTE] = list->has_root[GRAPHICS] = false;
    if (pipeline)
        set_pipeline(list, pipeline);
    return S_OK;
}

static HRESULT
close_list(struct list *list)
{
    if (!list->is_open)
        return E_FAIL;
    demand(!list->is_in_pass, "a list was closed in a render pass");
    list->is_open = list->recording->allocator->is_recording = false;
    list->object.methods = list_table(&list->table, false);
    return S_OK;
}

static D3D12_COMMAND_LIST_TYPE
get_type(struct list *list)
{
    return list->type;
}

static void
clear_state(struct list *list, void *pipeline)
{
    RECORD(DIRECT | ASYNC, gpu_clear_state);
    list->has_root[COMPUTE] = list->has_root[GRAPHICS] = false;
    set_pipeline(list, pipeline);
}

/* A bundle may change inherited arguments only once it has set their root signature itself. */
static struct command *
root_argument(struct list *list, const struct command *command)
{
    list->has_root[command->point] |= command->run == gpu_set_root;
    demand(list->has_root[command->point], "a root argument was set before any root signature");
    return record(list, __func__, command->point == COMPUTE ? FOR_SHADERS : FOR_DRAWS, command);
}

#define ROOT_DESCRIPTOR(function, point, type)                                                     \
    static void function(struct list *list, UINT index, D3D12_GPU_VIRTUAL_ADDRESS address)         \
    {                                                                                              \
        root_argument(list, &(struct command){                                                     \
                                gpu_set_address, point,                                            \
                                .numbers = {index, D3D12_ROOT_PARAMETER_TYPE_##type, address}});   \
    }

#define ROOT_METHODS(prefix, point)                                                                \
    static void prefix##_root(struct list *list, void *root)                                       \
    {                                                                                              \
        root_argument(list, &(struct command){gpu_set_root, point, {root}});                       \
    }                                                                                              \
    static void prefix##_constants(struct list *list, UINT index, UINT count, const void *words,   \
                                   UINT first)                                                     \
    {                                                                                              \
        struct command command = {gpu_set_constants, point, .numbers = {index, first, count}};     \
        memcpy(root_argument(list, &command)->words, words, sizeof(UINT) * count);                 \
    }                                                                                              \
    static void prefix##_constant(struct list *list, UINT index, UINT word, UINT first)            \
    {                                                                                              \
        prefix##_constants(list, index, 1, &word, first);                                          \
    }                                                                                              \
    ROOT_DESCRIPTOR(prefix##_srv, point, SRV)                                                      \
    ROOT_DESCRIPTOR(prefix##_uav, point, UAV)

ROOT_METHODS(compute, COMPUTE)
ROOT_METHODS(graphics, GRAPHICS)

ROOT_DESCRIPTOR(compute_table, COMPUTE, DESCRIPTOR_TABLE)

static void
set_heaps(struct list *list, UINT count, void **heaps)
{
    RECORD(FOR_SHADERS, gpu_set_heap, .objects = {count ? heaps[0] : NULL});
}

static void
set_viewports(struct list *list, UINT count, const D3D12_VIEWPORT *viewports)
{
    RECORD(DIRECT | IN_PASS, gpu_set_viewport,
           .numbers = {(UINT)viewports->Width, (UINT)viewports->Height});
}

static void
set_scissors(struct list *list)
{
    check_place(list, __func__, DIRECT | IN_PASS);
}

static void
set_topology(struct list *list)
{
    RECORD(FOR_DRAWS, gpu_set_topology);
}

static void
set_predication(struct list *list, void *buffer, UINT64 offset, D3D12_PREDICATION_OP op)
{
    RECORD(DIRECT | ASYNC | IN_PASS, gpu_set_predicate, .objects = {buffer}, {offset, op});
}

static void
event(struct list *list)
{
    check_place(list, __func__, FOR_SHADERS | COPY);
}

static void
begin_pass(struct list *list, UINT count, const void *targets, const void *depth,
           D3D12_RENDER_PASS_FLAGS flags)
{
    RECORD(DIRECT, gpu_begin_pass, .numbers = {flags});
    list->is_in_pass = true;
    list->pass_flags = flags;
}

static void
end_pass(struct list *list)
{
    demand(list->is_in_pass, "a render pass was ended but not begun");
    list->is_in_pass = false;
    RECORD(DIRECT, gpu_end_pass, .numbers = {list->pass_flags});
}

/* Direct3D lets some barriers into a render pass, but they cost a tiled GPU dearly. */
static void
barrier(struct list *list, UINT count, const D3D12_RESOURCE_BARRIER *barriers)
{
    check_place(list, __func__, DIRECT | ASYNC | COPY);
    for (UINT i = 0; i < count; i++) {
        const D3D12_RESOURCE_TRANSITION_BARRIER *change = &barriers[i].Transition;

        if (barriers[i].Type == D3D12_RESOURCE_BARRIER_TYPE_TRANSITION)
            RECORD(DIRECT | ASYNC | COPY, gpu_transition, .objects = {change->pResource},
                   {change->StateBefore, change->StateAfter});
    }
}

static void
copy(struct list *list, void *to, UINT64 to_offset, void *from, UINT64 from_offset, UINT64 size)
{
    demand(to != from, "a buffer was copied to itself");
    RECORD(DIRECT | ASYNC | COPY, gpu_copy, .objects = {to, from}, {to_offset, from_offset, size});
}

static void
copy_whole(struct list *list, struct buffer_object *to, struct buffer_object *from)
{
    demand(to->size == from->size, "CopyResource needs buffers of one size");
    copy(list, to, 0, from, 0, to->size);
}

static void
build_structure(struct list *list)
{
    check_place(list, __func__, DIRECT | ASYNC);
}

static void
dispatch(struct list *list, UINT x, UINT y, UINT z)
{
    RECORD(DIRECT | BUNDLE | ASYNC, gpu_dispatch, .numbers = {x, y, z});
}

static void
dispatch_mesh(struct list *list, UINT x, UINT y, UINT z)
{
    RECORD(FOR_DRAWS, gpu_dispatch_mesh, .numbers = {x, y, z});
}

static void
dispatch_rays(struct list *list, const D3D12_DISPATCH_RAYS_DESC *desc)
{
    struct command command = {gpu_dispatch_rays};

    memcpy(command.words, desc, sizeof *desc);
    record(list, __func__, DIRECT | BUNDLE | ASYNC, &command);
}

static void
draw(struct list *list, UINT vertices, UINT instances)
{
    RECORD(FOR_DRAWS, gpu_draw, .numbers = {vertices, instances});
}

static void
execute_bundle(struct list *list, void *bundle)
{
    struct recording *recording = recording_of(bundle, TYPE(BUNDLE));

    RECORD(DIRECT | IN_PASS, gpu_call_bundle, .objects = {recording});
    for (size_t i = 0; i < recording->count; i++)
        list->has_root[recording->commands[i].point] |= recording->commands[i].run == gpu_set_root;
}

static void
execute_indirect(struct list *list, void *signature, UINT most, void *arguments, UINT64 offset,
                 void *count, UINT64 count_offset)
{
    RECORD(FOR_SHADERS, gpu_execute_indirect, .objects = {signature, arguments, count},
           {offset, count_offset, most});
}

ID3D12GraphicsCommandList6Vtbl list_methods = {
    AS_CHILD,
    METHOD(BeginEvent, event),
    METHOD(BeginRenderPass, begin_pass),
    METHOD(BuildRaytracingAccelerationStructure, build_structure),
    METHOD(ClearState, clear_state),
    METHOD(Close, close_list),
    METHOD(CopyBufferRegion, copy),
    METHOD(CopyRaytracingAccelerationStructure, build_structure),
    METHOD(CopyResource, copy_whole),
    METHOD(Dispatch, dispatch),
    METHOD(DispatchMesh, dispatch_mesh),
    METHOD(DispatchRays, dispatch_rays),
    METHOD(DrawInstanced, draw),
    METHOD(EndEvent, event),
    METHOD(EndRenderPass, end_pass),
    METHOD(ExecuteBundle, execute_bundle),
    METHOD(ExecuteIndirect, execute_indirect),
    METHOD(GetType, get_type),
    METHOD(IASetPrimitiveTopology, set_topology),
    METHOD(Reset, reset),
    METHOD(ResourceBarrier, barrier),
    METHOD(RSSetScissorRects, set_scissors),
    METHOD(RSSetViewports, set_viewports),
    METHOD(SetComputeRoot32BitConstant, compute_constant),
    METHOD(SetComputeRoot32BitConstants, compute_constants),
    METHOD(SetComputeRootDescriptorTable, compute_table),
    METHOD(SetComputeRootShaderResourceView, compute_srv),
    METHOD(SetComputeRootSignature, compute_root),
    METHOD(SetComputeRootUnorderedAccessView, compute_uav),
    METHOD(SetDescriptorHeaps, set_heaps),
    METHOD(SetGraphicsRoot32BitConstant, graphics_constant),
    METHOD(SetGraphicsRoot32BitConstants, graphics_constants),
    METHOD(SetGraphicsRootShaderResourceView, graphics_srv),
    METHOD(SetGraphicsRootSignature, graphics_root),
    METHOD(SetGraphicsRootUnorderedAccessView, graphics_uav),
    METHOD(SetMarker, event),
    METHOD(SetPipelineState, set_pipeline),
    METHOD(SetPipelineState1, set_pipeline),
    METHOD(SetPredication, set_predication),
};

static const struct class list_class = {
    CLASS("command list", struct list, list_methods),
    {CHILD_IIDS, &IID_ID3D12CommandList, &IID_ID3D12GraphicsCommandList,
     &IID_ID3D12GraphicsCommandList1, &IID_ID3D12GraphicsCommandList2,
     &IID_ID3D12GraphicsCommandList3, &IID_ID3D12GraphicsCommandList4,
     &IID_ID3D12GraphicsCommandList5, &IID_ID3D12GraphicsCommandList6}};

struct recording *
recording_of(const void *object, D3D12_COMMAND_LIST_TYPE type)
{
    const struct list *list = object_as(object, &list_class);

    demand(list->type == type, "a list of type %d was executed as one of type %d", list->type,
           type);
    demand(!list->is_open && list->recording && !list->recording->is_discarded,
           "a list was executed while open, or after its allocator was reset");
    return list->recording;
}

HRESULT
create_list(void *device, UINT nodes, D3D12_COMMAND_LIST_TYPE type, void *allocator, void *pipeline,
            REFIID iid, void **out)
{
    struct list *list = object_new(&list_class, device);

    list->type = type;
    list->object.methods = list_table(&list->table, false);
    if (allocator)
        reset(list, allocator, pipeline);
    return object_return(list, iid, out);
}

HRESULT
create_closed_list(void *device, UINT nodes, D3D12_COMMAND_LIST_TYPE type, UINT flags, REFIID iid,
                   void **out)
{
    return create_list(device, nodes, type, NULL, NULL, iid, out);
}
