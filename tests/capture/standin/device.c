/* The device, and the entry points and factories that lead to it. */
#include "tests/capture/standin/standin.h"

static HRESULT
succeed(void)
{
    return S_OK;
}

static UINT
count_nodes(void)
{
    return 1;
}

static HRESULT
check_feature(void *device, D3D12_FEATURE feature, void *data, UINT size)
{
    if (feature == D3D12_FEATURE_D3D12_OPTIONS)
        *(D3D12_FEATURE_DATA_D3D12_OPTIONS *)data = (D3D12_FEATURE_DATA_D3D12_OPTIONS){
            .TiledResourcesTier = D3D12_TILED_RESOURCES_TIER_1,
            .ResourceBindingTier = D3D12_RESOURCE_BINDING_TIER_3};
    else if (feature == D3D12_FEATURE_D3D12_OPTIONS7)
        *(D3D12_FEATURE_DATA_D3D12_OPTIONS7 *)data =
            (D3D12_FEATURE_DATA_D3D12_OPTIONS7){D3D12_MESH_SHADER_TIER_1};
    else
        return E_INVALIDARG;
    return S_OK;
}

static void
measure_structure(void *device, const void *inputs,
                  D3D12_RAYTRACING_ACCELERATION_STRUCTURE_PREBUILD_INFO *sizes)
{
    sizes->ResultDataMaxSizeInBytes = sizes->ScratchDataSizeInBytes =
        sizes->UpdateScratchDataSizeInBytes =
            D3D12_RAYTRACING_ACCELERATION_STRUCTURE_BYTE_ALIGNMENT;
}

static ID3D12Device7Vtbl device_methods = {
    AS_OBJECT,
    METHOD(AddToStateObject, add_to_state_object),
    METHOD(CheckFeatureSupport, check_feature),
    METHOD(CopyDescriptors, copy_descriptors),
    METHOD(CopyDescriptorsSimple, copy_descriptors_simple),
    METHOD(CreateCommandAllocator, create_allocator),
    METHOD(CreateCommandList, create_list),
    METHOD(CreateCommandList1, create_closed_list),
    METHOD(CreateCommandQueue, create_queue),
    METHOD(CreateCommandSignature, create_signature),
    METHOD(CreateCommittedResource, create_buffer),
    METHOD(CreateComputePipelineState, create_compute),
    METHOD(CreateConstantBufferView, create_cbv),
    METHOD(CreateDescriptorHeap, create_descriptor_heap),
    METHOD(CreateFence, create_fence),
    METHOD(CreateGraphicsPipelineState, create_graphics),
    METHOD(CreateHeap, create_heap),
    METHOD(CreatePipelineLibrary, create_library),
    METHOD(CreatePipelineState, create_streamed),
    METHOD(CreateReservedResource, create_reserved),
    METHOD(CreateRootSignature, create_root),
    METHOD(CreateShaderResourceView, create_srv),
    METHOD(CreateStateObject, create_state_object),
    METHOD(CreateUnorderedAccessView, create_uav),
    METHOD(GetDescriptorHandleIncrementSize, descriptor_size),
    METHOD(GetDeviceRemovedReason, succeed),
    METHOD(GetNodeCount, count_nodes),
    METHOD(GetRaytracingAccelerationStructurePrebuildInfo, measure_structure),
};

static const struct class device_class = {CLASS("device", struct object, device_methods),
                                          {&IID_ID3D12Object, &IID_ID3D12Device, &IID_ID3D12Device1,
                                           &IID_ID3D12Device2, &IID_ID3D12Device3,
                                           &IID_ID3D12Device4, &IID_ID3D12Device5,
                                           &IID_ID3D12Device6, &IID_ID3D12Device7}};

/* An adapter has one device at a time. */
static HRESULT
create_device(void *factory, IUnknown *adapter, D3D_FEATURE_LEVEL level, REFIID iid, void **out)
{
    void *device = object_find(&device_class, NULL, NULL);

    return object_return(device ? device : object_new(&device_class, NULL), iid, out);
}

static HRESULT
create_factory(void *configuration, UINT version, const char *path, REFIID iid, void **out)
{
    static ID3D12DeviceFactoryVtbl methods = {AS_UNKNOWN, METHOD(CreateDevice, create_device)};
    static const struct class class = {CLASS("device factory", struct object, methods),
                                       {&IID_ID3D12DeviceFactory}};

    return object_return(object_new(&class, NULL), iid, out);
}

EXPORTED HRESULT WINAPI
D3D12CreateDevice(IUnknown *pAdapter, D3D_FEATURE_LEVEL MinimumFeatureLevel, REFIID riid,
                  void **ppDevice)
{
    return create_device(NULL, pAdapter, MinimumFeatureLevel, riid, ppDevice);
}

EXPORTED HRESULT WINAPI
D3D12GetInterface(REFCLSID rclsid, REFIID riid, void **ppvDebug)
{
    static ID3D12SDKConfiguration1Vtbl methods = {AS_UNKNOWN,
                                                  METHOD(CreateDeviceFactory, create_factory)};
    static const struct class class = {CLASS("configuration", struct object, methods),
                                       {&IID_ID3D12SDKConfiguration, &IID_ID3D12SDKConfiguration1}};

    if (memcmp(rclsid, &CLSID_D3D12DeviceFactory, sizeof *rclsid) == 0)
        return create_factory(NULL, 0, NULL, riid, ppvDebug);
    if (memcmp(rclsid, &CLSID_D3D12SDKConfiguration, sizeof *rclsid) == 0)
        return object_return(object_new(&class, NULL), riid, ppvDebug);
    return E_NOINTERFACE;
}
