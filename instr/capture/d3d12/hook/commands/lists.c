#include "instr/capture/d3d12/hook/commands/lists.h"

#include <stdlib.h>

#include "instr/capture/d3d12/dispatch_limits.h"
#include "instr/capture/d3d12/hook/com/enter.h"
#include "instr/capture/d3d12/hook/commands/indirect.h"
#include "instr/capture/d3d12/hook/commands/marker_text.h"
#include "instr/capture/hook/settings.h"

typedef ID3D12GraphicsCommandList command_list;

static bool intercept_list(command_list *list);

static void
destroy_recording(void *recording)
{
    recording_clear(recording);
    free(recording);
}

static const struct attached_kind recording_kind = {destroy_recording};

struct recording *
list_recording(void *list)
{
    return attached(list, &recording_kind);
}

struct recording *
list_enter(void *list)
{
    return enter_attached(list, &recording_kind);
}

/* Windows gives a list another vtable when it is closed or reset, and may at any other call. */
void
list_leave(void *list, struct recording *recording)
{
    const void *vtable = ((command_list *)list)->lpVtbl;

    if (recording && recording->vtable != vtable && intercept_list(list))
        recording->vtable = vtable;
    leave_attached(recording);
}

/* State */

static void
set_pipeline_state(struct recording *recording, ID3D12PipelineState *pipeline)
{
    if (recording && pipeline)
        recording_set_pipeline(recording, PIPELINE_STATE, pipeline_logs(pipeline), pipeline);
}

static HRESULT STDMETHODCALLTYPE
close_list(command_list *list)
{
    struct recording *recording = list_enter(list);
    HRESULT result = COM_REAL(list, Close)(list);

    if (recording) {
        recording->is_open = false;
        recording->vtable = NULL; /* it may have been filled anew in place */
    }
    list_leave(list, recording);
    return result;
}

static HRESULT STDMETHODCALLTYPE
reset(command_list *list, ID3D12CommandAllocator *allocator, ID3D12PipelineState *pipeline)
{
    struct recording *recording = list_enter(list);
    HRESULT result = COM_REAL(list, Reset)(list, allocator, pipeline);

    if (recording && SUCCEEDED(result)) {
        recording_clear(recording);
        recording->is_open = true;
        set_pipeline_state(recording, pipeline);
    }
    list_leave(list, recording);
    return result;
}

static void STDMETHODCALLTYPE
clear_state(command_list *list, ID3D12PipelineState *pipeline)
{
    struct recording *recording = list_enter(list);

    if (recording) {
        recording->is_predicated = false;
        recording_set_viewports(recording, NULL, 0);
        recording_set_signature(recording, BIND_COMPUTE, NULL);
        recording_set_signature(recording, BIND_GRAPHICS, NULL);
        recording_set_pipeline(recording, PIPELINE_STATE, pipeline_logs(pipeline), pipeline);
    }
    COM_REAL(list, ClearState)(list, pipeline);
    list_leave(list, recording);
}

static void STDMETHODCALLTYPE
set_pipeline(command_list *list, ID3D12PipelineState *pipeline)
{
    struct recording *recording = list_enter(list);

    set_pipeline_state(recording, pipeline);
    COM_REAL(list, SetPipelineState)(list, pipeline);
    list_leave(list, recording);
}

static void STDMETHODCALLTYPE
set_state_object(ID3D12GraphicsCommandList4 *list, ID3D12StateObject *object)
{
    struct recording *recording = list_enter(list);

    if (recording)
        recording_set_pipeline(recording, PIPELINE_STATE_OBJECT, state_object_logs(object), object);
    COM_REAL(list, SetPipelineState1)(list, object);
    list_leave(list, recording);
}

/* ID3D12GraphicsCommandList10 is newer than some DirectX-Headers.  The description that its
 * SetProgram() takes starts with the type. */
enum { SET_PROGRAM_SLOT = COM_SLOT(ID3D12GraphicsCommandList6Vtbl, DispatchMesh) + 5 };
enum { RAY_TRACING_PROGRAM = 4 };

static const IID list_10_iid = {
    0x7013c015, 0xd161, 0x4b63, {0xa0, 0x8c, 0x23, 0x85, 0x52, 0xdd, 0x8a, 0xcc}};

typedef void STDMETHODCALLTYPE set_program_method(command_list *list, const UINT *type);

/* It names a state object by an identifier, so any that traces is taken to log. */
static void STDMETHODCALLTYPE
set_program(command_list *list, const UINT *type)
{
    struct recording *recording = list_enter(list);

    if (recording && type) {
        struct logging_pipeline any = {
            .log = *type == RAY_TRACING_PROGRAM ? device_log_find(device_of(list)) : NULL,
            .recursion = LIMIT_UNKNOWN};
        bool may_log = any.log && any.log->pool_state == POOL_READY;

        recording_set_pipeline(recording, PIPELINE_PROGRAM, may_log ? &any : NULL, NULL);
        device_log_release(any.log);
    }
    ((set_program_method *)com_real(list, SET_PROGRAM_SLOT))(list, type);
    list_leave(list, recording);
}

static void STDMETHODCALLTYPE
set_compute_signature(command_list *list, ID3D12RootSignature *signature)
{
    struct recording *recording = list_enter(list);

    if (recording)
        recording_set_signature(recording, BIND_COMPUTE, signature);
    COM_REAL(list, SetComputeRootSignature)(list, signature);
    list_leave(list, recording);
}

static void STDMETHODCALLTYPE
set_graphics_signature(command_list *list, ID3D12RootSignature *signature)
{
    struct recording *recording = list_enter(list);

    if (recording)
        recording_set_signature(recording, BIND_GRAPHICS, signature);
    COM_REAL(list, SetGraphicsRootSignature)(list, signature);
    list_leave(list, recording);
}

static void STDMETHODCALLTYPE
set_viewports(command_list *list, UINT count, const D3D12_VIEWPORT *viewports)
{
    struct recording *recording = list_enter(list);

    if (recording)
        recording_set_viewports(recording, viewports, count);
    COM_REAL(list, RSSetViewports)(list, count, viewports);
    list_leave(list, recording);
}

/* Every pass gets the flag: its draws are not known yet, and the parts of a suspended one must
 * agree although other threads may record them. */
static void STDMETHODCALLTYPE
begin_render_pass(ID3D12GraphicsCommandList4 *list, UINT count,
                  const D3D12_RENDER_PASS_RENDER_TARGET_DESC *targets,
                  const D3D12_RENDER_PASS_DEPTH_STENCIL_DESC *depth, D3D12_RENDER_PASS_FLAGS flags)
{
    struct recording *recording = list_enter(list);

    if (recording) {
        recording->last_pass =
            flags & D3D12_RENDER_PASS_FLAG_SUSPENDING_PASS ? PASS_SUSPENDED : PASS_ENDED;
        flags |= D3D12_RENDER_PASS_FLAG_ALLOW_UAV_WRITES;
    }
    COM_REAL(list, BeginRenderPass)(list, count, targets, depth, flags);
    list_leave(list, recording);
}

/* Only to see a change of vtable. */
static void STDMETHODCALLTYPE
end_render_pass(ID3D12GraphicsCommandList4 *list)
{
    struct recording *recording = list_enter(list);

    COM_REAL(list, EndRenderPass)(list);
    list_leave(list, recording);
}

/* Launches */

static bool
logs(const struct recording *recording)
{
    return recording && recording->pipeline.logs;
}

static void
launch_once(struct recording *recording, void *list, char *command, struct launch_size size)
{
    if (logs(recording))
        recording_launch(recording, list,
                         (struct launch){.size = size, .count = 1, .name = command});
}

static void
launch_groups(struct recording *recording, void *list, char *command, UINT x, UINT y, UINT z)
{
    if (!logs(recording))
        return;

    const uint32_t *group = recording->pipeline.facts.group_size;
    uint64_t width = (uint64_t)x * group[0], height = (uint64_t)y * group[1],
             depth = (uint64_t)z * group[2];
    struct launch_size size = {(uint32_t)width, (uint32_t)height, (uint32_t)depth};

    launch_once(recording, list, command,
                (width | height | depth) <= UINT32_MAX ? size : (struct launch_size){0});
}

static void STDMETHODCALLTYPE
draw(command_list *list, UINT vertices, UINT instances, UINT first_vertex, UINT first_instance)
{
    struct recording *recording = list_enter(list);

    launch_once(recording, list, "DrawInstanced", (struct launch_size){0});
    COM_REAL(list, DrawInstanced)(list, vertices, instances, first_vertex, first_instance);
    list_leave(list, recording);
}

static void STDMETHODCALLTYPE
draw_indexed(command_list *list, UINT indices, UINT instances, UINT first_index, INT base_vertex,
             UINT first_instance)
{
    struct recording *recording = list_enter(list);

    launch_once(recording, list, "DrawIndexedInstanced", (struct launch_size){0});
    COM_REAL(list, DrawIndexedInstanced)
    (list, indices, instances, first_index, base_vertex, first_instance);
    list_leave(list, recording);
}

static void STDMETHODCALLTYPE
dispatch(command_list *list, UINT x, UINT y, UINT z)
{
    struct recording *recording = list_enter(list);

    launch_groups(recording, list, "Dispatch", x, y, z);
    COM_REAL(list, Dispatch)(list, x, y, z);
    list_leave(list, recording);
}

static void STDMETHODCALLTYPE
dispatch_mesh(ID3D12GraphicsCommandList6 *list, UINT x, UINT y, UINT z)
{
    struct recording *recording = list_enter(list);

    launch_groups(recording, list, "DispatchMesh", x, y, z);
    COM_REAL(list, DispatchMesh)(list, x, y, z);
    list_leave(list, recording);
}

static void STDMETHODCALLTYPE
dispatch_rays(ID3D12GraphicsCommandList4 *list, const D3D12_DISPATCH_RAYS_DESC *desc)
{
    struct recording *recording = list_enter(list);

    if (desc && logs(recording))
        recording_launch(
            recording, (command_list *)list,
            (struct launch){.size = {desc->Width, desc->Height, desc->Depth},
                            .limits = limits_of_dispatch(desc, recording->pipeline.facts.recursion),
                            .count = 1,
                            .name = "DispatchRays"});
    COM_REAL(list, DispatchRays)(list, desc);
    list_leave(list, recording);
}

/* The sizes of its tables are on the GPU. */
static struct launch_limits
indirect_limits(const struct bound_pipeline *pipeline)
{
    return pipeline->kind == PIPELINE_STATE
               ? (struct launch_limits){0}
               : launch_limits_of(pipeline->facts.recursion, LIMIT_UNKNOWN, LIMIT_UNKNOWN);
}

static void STDMETHODCALLTYPE
execute_indirect(command_list *list, ID3D12CommandSignature *signature, UINT most,
                 ID3D12Resource *arguments, UINT64 arguments_at, ID3D12Resource *count,
                 UINT64 count_at)
{
    struct recording *recording = list_enter(list);

    indirect_set_arguments(signature, recording, ADDRESS_UNKNOWN);
    if (logs(recording))
        recording_launch(recording, list,
                         (struct launch){.limits = indirect_limits(&recording->pipeline),
                                         .count = most,
                                         .is_indirect = count,
                                         .name = "ExecuteIndirect"});
    indirect_set_arguments(signature, recording, 0);
    COM_REAL(list, ExecuteIndirect)
    (list, signature, most, arguments, arguments_at, count, count_at);
    list_leave(list, recording);
}

static void STDMETHODCALLTYPE
execute_bundle(command_list *list, command_list *bundle)
{
    struct recording *recording = list_enter(list);
    const struct recording *inner = recording ? list_recording(bundle) : NULL;

    if (inner && inner != recording)
        recording_execute_bundle(recording, list, inner);
    COM_REAL(list, ExecuteBundle)(list, bundle);
    list_leave(list, recording);
}

/* Markers */

static void STDMETHODCALLTYPE
begin_event(command_list *list, UINT metadata, const void *data, UINT size)
{
    struct recording *recording = list_enter(list);
    char name[NAME_BYTES];

    if (recording)
        markers_begin_event(&recording->markers, marker_text(metadata, data, size, name));
    COM_REAL(list, BeginEvent)(list, metadata, data, size);
    list_leave(list, recording);
}

static void STDMETHODCALLTYPE
end_event(command_list *list)
{
    struct recording *recording = list_enter(list);

    if (recording)
        markers_end_event(&recording->markers);
    COM_REAL(list, EndEvent)(list);
    list_leave(list, recording);
}

static void STDMETHODCALLTYPE
set_marker(command_list *list, UINT metadata, const void *data, UINT size)
{
    struct recording *recording = list_enter(list);
    char name[NAME_BYTES];

    if (recording)
        markers_set(&recording->markers, marker_text(metadata, data, size, name));
    COM_REAL(list, SetMarker)(list, metadata, data, size);
    list_leave(list, recording);
}

static bool
intercept_list(command_list *list)
{
    static const struct com_method methods[] = {
        COM_METHOD(ID3D12GraphicsCommandList, Reset, reset),
        COM_METHOD(ID3D12GraphicsCommandList, Close, close_list),
        COM_METHOD(ID3D12GraphicsCommandList, ClearState, clear_state),
        COM_METHOD(ID3D12GraphicsCommandList, SetPipelineState, set_pipeline),
        COM_METHOD(ID3D12GraphicsCommandList4, SetPipelineState1, set_state_object),
        {&list_10_iid, SET_PROGRAM_SLOT, (com_function *)set_program},
        COM_METHOD(ID3D12GraphicsCommandList, SetComputeRootSignature, set_compute_signature),
        COM_METHOD(ID3D12GraphicsCommandList, SetGraphicsRootSignature, set_graphics_signature),
        COM_METHOD(ID3D12GraphicsCommandList, RSSetViewports, set_viewports),
        COM_METHOD(ID3D12GraphicsCommandList4, BeginRenderPass, begin_render_pass),
        COM_METHOD(ID3D12GraphicsCommandList4, EndRenderPass, end_render_pass),
        COM_METHOD(ID3D12GraphicsCommandList, DrawInstanced, draw),
        COM_METHOD(ID3D12GraphicsCommandList, DrawIndexedInstanced, draw_indexed),
        COM_METHOD(ID3D12GraphicsCommandList, Dispatch, dispatch),
        COM_METHOD(ID3D12GraphicsCommandList6, DispatchMesh, dispatch_mesh),
        COM_METHOD(ID3D12GraphicsCommandList4, DispatchRays, dispatch_rays),
        COM_METHOD(ID3D12GraphicsCommandList, ExecuteIndirect, execute_indirect),
        COM_METHOD(ID3D12GraphicsCommandList, ExecuteBundle, execute_bundle),
        COM_METHOD(ID3D12GraphicsCommandList, BeginEvent, begin_event),
        COM_METHOD(ID3D12GraphicsCommandList, EndEvent, end_event),
        COM_METHOD(ID3D12GraphicsCommandList, SetMarker, set_marker),
    };

    return COM_REINTERCEPT(list, methods) &&
           (!hook_settings()->scene || list_intercept_for_scene(list));
}

bool
list_adopt(void *object, bool is_open, ID3D12PipelineState *pipeline)
{
    command_list *list = com_as(object, &IID_ID3D12GraphicsCommandList);

    if (!list)
        return true;

    struct recording *recording = calloc(1, sizeof *recording);

    if (!recording || !attach(list, &recording_kind, recording))
        return false;
    recording->is_open = is_open;
    set_pipeline_state(recording, pipeline);
    return intercept_list(list);
}
