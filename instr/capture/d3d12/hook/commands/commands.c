/* The methods of a device that make lists and queues, and those that count its references. */
#include "instr/capture/d3d12/hook/commands/commands.h"

#include "instr/capture/d3d12/hook/com/intercept.h"
#include "instr/capture/d3d12/hook/commands/descriptors.h"
#include "instr/capture/d3d12/hook/commands/homes.h"
#include "instr/capture/d3d12/hook/commands/indirect.h"
#include "instr/capture/d3d12/hook/commands/lists.h"
#include "instr/capture/d3d12/hook/commands/queues.h"
#include "instr/capture/d3d12/hook/memory/device_log.h"
#include "instr/capture/hook/settings.h"

/* Another thread may have released one of the hook's objects in between. */
static ULONG
without(ULONG count, ULONG hidden)
{
    return count > hidden ? count - hidden : count != 0;
}

static ULONG STDMETHODCALLTYPE
add_reference(ID3D12Device *device)
{
    return without(COM_REAL(device, AddRef)(device), device_log_references(device));
}

static ULONG STDMETHODCALLTYPE
release(ID3D12Device *device)
{
    ULONG hidden = device_log_references(device);

    return without(COM_REAL(device, Release)(device), hidden);
}

/* A list that the hook cannot follow would run shaders without their buffer, so it is refused. */
static HRESULT
adopt_list(bool entered, HRESULT result, void **list, bool is_open, ID3D12PipelineState *pipeline)
{
    if (!entered)
        return result;
    if (result == S_OK && list && !list_adopt(*list, is_open, pipeline)) {
        com_release(*list);
        *list = NULL;
        result = E_OUTOFMEMORY;
    }
    com_leave();
    return result;
}

static HRESULT STDMETHODCALLTYPE
create_list(ID3D12Device *device, UINT node, D3D12_COMMAND_LIST_TYPE type,
            ID3D12CommandAllocator *allocator, ID3D12PipelineState *pipeline, REFIID iid,
            void **list)
{
    bool entered = com_enter();
    HRESULT result =
        COM_REAL(device, CreateCommandList)(device, node, type, allocator, pipeline, iid, list);

    return adopt_list(entered, result, list, true, pipeline);
}

static HRESULT STDMETHODCALLTYPE
create_closed_list(ID3D12Device4 *device, UINT node, D3D12_COMMAND_LIST_TYPE type,
                   D3D12_COMMAND_LIST_FLAGS flags, REFIID iid, void **list)
{
    bool entered = com_enter();
    HRESULT result = COM_REAL(device, CreateCommandList1)(device, node, type, flags, iid, list);

    return adopt_list(entered, result, list, false, NULL);
}

static HRESULT
adopt_queue(bool entered, HRESULT result, void **queue)
{
    if (!entered)
        return result;
    if (result == S_OK && queue)
        queue_adopt(*queue);
    com_leave();
    return result;
}

static HRESULT STDMETHODCALLTYPE
create_queue(ID3D12Device *device, const D3D12_COMMAND_QUEUE_DESC *desc, REFIID iid, void **queue)
{
    bool entered = com_enter();
    HRESULT result = COM_REAL(device, CreateCommandQueue)(device, desc, iid, queue);

    return adopt_queue(entered, result, queue);
}

static HRESULT STDMETHODCALLTYPE
create_queue_for(ID3D12Device9 *device, const D3D12_COMMAND_QUEUE_DESC *desc, REFIID creator,
                 REFIID iid, void **queue)
{
    bool entered = com_enter();
    HRESULT result = COM_REAL(device, CreateCommandQueue1)(device, desc, creator, iid, queue);

    return adopt_queue(entered, result, queue);
}

void
commands_intercept_device(ID3D12Device *device)
{
    static const struct com_method methods[] = {
        COM_METHOD(ID3D12Device, CreateCommandList, create_list),
        COM_METHOD(ID3D12Device4, CreateCommandList1, create_closed_list),
        COM_METHOD(ID3D12Device, CreateCommandQueue, create_queue),
        COM_METHOD(ID3D12Device9, CreateCommandQueue1, create_queue_for),
        COM_METHOD(ID3D12Device, AddRef, add_reference),
        COM_METHOD(ID3D12Device, Release, release),
    };

    COM_INTERCEPT(device, methods);
    if (hook_settings()->scene) {
        homes_intercept_device(device);
        descriptors_intercept_device(device);
        indirect_intercept_device(device);
    }
}
