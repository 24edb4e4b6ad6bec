#include "instr/capture/d3d12/hook/device.h"

#include "instr/capture/d3d12/hook/com/intercept.h"
#include "instr/capture/d3d12/hook/commands/commands.h"
#include "instr/capture/d3d12/hook/pipelines/libraries.h"
#include "instr/capture/d3d12/hook/pipelines/pipeline_states.h"
#include "instr/capture/d3d12/hook/pipelines/root_signatures.h"
#include "instr/capture/d3d12/hook/pipelines/state_objects.h"
#include "instr/capture/hook/settings.h"

/* Without `made`, a call only asks whether it would succeed. */
static HRESULT
intercept_made(HRESULT result, void **made)
{
    if (SUCCEEDED(result) && made)
        intercept_d3d12(*made);
    return result;
}

static HRESULT STDMETHODCALLTYPE
create_device(ID3D12DeviceFactory *factory, IUnknown *adapter, D3D_FEATURE_LEVEL level, REFIID iid,
              void **device)
{
    return intercept_made(COM_REAL(factory, CreateDevice)(factory, adapter, level, iid, device),
                          device);
}

static HRESULT STDMETHODCALLTYPE
create_factory(ID3D12SDKConfiguration1 *configuration, UINT version, LPCSTR path, REFIID iid,
               void **factory)
{
    return intercept_made(
        COM_REAL(configuration, CreateDeviceFactory)(configuration, version, path, iid, factory),
        factory);
}

static const struct com_method factory_methods[] = {
    COM_METHOD(ID3D12DeviceFactory, CreateDevice, create_device),
};

static const struct com_method configuration_methods[] = {
    COM_METHOD(ID3D12SDKConfiguration1, CreateDeviceFactory, create_factory),
};

static void
intercept_device(ID3D12Device *device)
{
    hook_count(SEEN_DEVICES, 1);
    intercept_root_signatures(device);
    intercept_pipeline_states(device);
    intercept_libraries(device);
    intercept_state_objects(device);
    commands_intercept_device(device);
}

void
intercept_d3d12(void *object)
{
    if (!object)
        return;

    void *view = com_as(object, &IID_ID3D12Device);

    if (view)
        intercept_device(view);
    else if ((view = com_as(object, &IID_ID3D12DeviceFactory)))
        COM_INTERCEPT(view, factory_methods);
    else if ((view = com_as(object, &IID_ID3D12SDKConfiguration1)))
        COM_INTERCEPT(view, configuration_methods);
}
