/* Stands in for your engine: plain Direct3D 12, with nothing of pixlog.  It exits on any failure,
 * and leaves its objects for the process's end to free. */
#ifndef EXAMPLE_RENDERER_H
#define EXAMPLE_RENDERER_H

#define CINTERFACE /* so that C and C++ call methods alike */
#define COBJMACROS
#define INITGUID
#ifdef _WIN32
#include <windows.h>
#else
#include <wsl/winadapter.h>
#endif

#include <directx/d3d12.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../data/harness/scene.h"

#ifdef __cplusplus
#define IID_OF(type) IID_##type
#else
#define IID_OF(type) &IID_##type
#endif
#define CHECK(call) (FAILED(call) ? give_up(#call " failed") : (void)0)
#define ZEROED(type, name)                                                                         \
    type name;                                                                                     \
    memset(&(name), 0, sizeof(name))

enum { ROOT_OUTPUT, ROOT_SCENE, ROOT_VERTICES, ROOT_CONSTANTS, RENDERER_PARAMETERS };

typedef D3D12_GPU_VIRTUAL_ADDRESS address;

struct bytes {
    void *data;
    size_t size;
};

struct renderer {
    ID3D12Device *device;
    ID3D12Device5 *ray_device;
    ID3D12GraphicsCommandList *list;
    ID3D12GraphicsCommandList4 *ray_list;
    address output, scene, vertices;
    UINT width, height;
};

static void
give_up(const char *cause)
{
    fprintf(stderr, "example: %s\n", cause);
    exit(1);
}

static struct bytes
read_file(const char *path)
{
    enum { LARGEST = 16 << 20 };
    struct bytes bytes = {malloc(LARGEST), 0};
    FILE *file = fopen(path, "rb");

    if (!file || !bytes.data)
        give_up("cannot read the shader");
    bytes.size = fread(bytes.data, 1, LARGEST, file);
    fclose(file);
    return bytes;
}

/* An upload buffer if there is `data`; otherwise one for the GPU to write. */
static address
make_buffer(const struct renderer *r, size_t size, const void *data, D3D12_RESOURCE_STATES state)
{
    ID3D12Resource *buffer;
    void *mapped;
    ZEROED(D3D12_HEAP_PROPERTIES, heap);
    ZEROED(D3D12_RESOURCE_DESC, desc);

    heap.Type = data ? D3D12_HEAP_TYPE_UPLOAD : D3D12_HEAP_TYPE_DEFAULT;
    desc.Dimension = D3D12_RESOURCE_DIMENSION_BUFFER;
    desc.Width = size;
    desc.Height = desc.SampleDesc.Count = desc.DepthOrArraySize = desc.MipLevels = 1;
    desc.Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR;
    desc.Flags = data ? D3D12_RESOURCE_FLAG_NONE : D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS;
    CHECK(ID3D12Device_CreateCommittedResource(r->device, &heap, D3D12_HEAP_FLAG_NONE, &desc, state,
                                               NULL, IID_OF(ID3D12Resource), (void **)&buffer));
    if (data) {
        CHECK(ID3D12Resource_Map(buffer, 0, NULL, &mapped));
        memcpy(mapped, data, size);
        ID3D12Resource_Unmap(buffer, 0, NULL);
    }
    return ID3D12Resource_GetGPUVirtualAddress(buffer);
}

static address
upload(const struct renderer *r, const void *data, size_t size)
{
    return make_buffer(r, size, data, D3D12_RESOURCE_STATE_GENERIC_READ);
}

static void
finish_writes(const struct renderer *r)
{
    ZEROED(D3D12_RESOURCE_BARRIER, barrier);

    barrier.Type = D3D12_RESOURCE_BARRIER_TYPE_UAV;
    ID3D12GraphicsCommandList_ResourceBarrier(r->list, 1, &barrier);
}

/* From geometries or, without them, from instances. */
static address
build_structure(const struct renderer *r, UINT count,
                const D3D12_RAYTRACING_GEOMETRY_DESC *geometries, address instances)
{
    D3D12_RAYTRACING_ACCELERATION_STRUCTURE_PREBUILD_INFO sizes;
    ZEROED(D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_DESC, build);

    build.Inputs.NumDescs = count;
    build.Inputs.InstanceDescs = instances;
    if (geometries) {
        build.Inputs.Type = D3D12_RAYTRACING_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL;
        build.Inputs.pGeometryDescs = geometries;
    }
    ID3D12Device5_GetRaytracingAccelerationStructurePrebuildInfo(r->ray_device, &build.Inputs,
                                                                 &sizes);
    build.ScratchAccelerationStructureData =
        make_buffer(r, sizes.ScratchDataSizeInBytes + 256, NULL, D3D12_RESOURCE_STATE_COMMON);
    build.DestAccelerationStructureData =
        make_buffer(r, sizes.ResultDataMaxSizeInBytes, NULL,
                    D3D12_RESOURCE_STATE_RAYTRACING_ACCELERATION_STRUCTURE);
    ID3D12GraphicsCommandList4_BuildRaytracingAccelerationStructure(r->ray_list, &build, 0, NULL);
    finish_writes(r);
    return build.DestAccelerationStructureData;
}

static address
build_mesh(const struct renderer *r, const Mesh *mesh)
{
    D3D12_RAYTRACING_GEOMETRY_DESC parts[4];

    memset(parts, 0, sizeof parts);
    for (UINT i = 0; i < mesh->geometries; i++) {
        parts[i].Flags = (D3D12_RAYTRACING_GEOMETRY_FLAGS)mesh->opaque;
        parts[i].Triangles.VertexFormat = DXGI_FORMAT_R32G32B32_FLOAT;
        parts[i].Triangles.VertexCount = 3 * mesh->per_geometry;
        parts[i].Triangles.VertexBuffer.StrideInBytes = sizeof(Vec);
        parts[i].Triangles.VertexBuffer.StartAddress =
            r->vertices + 3 * sizeof(Vec) * (mesh->first + i * mesh->per_geometry);
    }
    return build_structure(r, mesh->geometries, parts, 0);
}

static address
build_spheres(const struct renderer *r)
{
    float corners[SPHERE_COUNT][6];
    ZEROED(D3D12_RAYTRACING_GEOMETRY_DESC, boxes);

    for (int i = 0; i < SPHERE_COUNT; i++) {
        for (int k = 0; k < 6; k++)
            corners[i][k] = spheres[i][k % 3] + (k < 3 ? -spheres[i][3] : spheres[i][3]);
    }
    boxes.Type = D3D12_RAYTRACING_GEOMETRY_TYPE_PROCEDURAL_PRIMITIVE_AABBS;
    boxes.AABBs.AABBCount = SPHERE_COUNT;
    boxes.AABBs.AABBs.StartAddress = upload(r, corners, sizeof corners);
    boxes.AABBs.AABBs.StrideInBytes = sizeof corners[0];
    return build_structure(r, 1, &boxes, 0);
}

static void
build_scene(struct renderer *r)
{
    D3D12_RAYTRACING_INSTANCE_DESC instances[MESH_COUNT + 1];

    build_courtyard();
    r->vertices = upload(r, vertices, sizeof vertices);
    memset(instances, 0, sizeof instances);
    for (int i = 0; i <= MESH_COUNT; i++) {
        D3D12_RAYTRACING_INSTANCE_DESC *instance = &instances[i];

        instance->Transform[0][0] = instance->Transform[1][1] = instance->Transform[2][2] = 1;
        instance->InstanceID = i < MESH_COUNT ? meshes[i].first & 0xFFFFFF : 0;
        instance->InstanceMask = i < MESH_COUNT ? meshes[i].mask & 0xFF : 0x08;
        instance->AccelerationStructure =
            i < MESH_COUNT ? build_mesh(r, &meshes[i]) : build_spheres(r);
    }
    r->scene = build_structure(r, MESH_COUNT + 1, NULL, upload(r, instances, sizeof instances));
}

static struct renderer
renderer_create(UINT width, UINT height)
{
    ID3D12CommandAllocator *allocator;
    ZEROED(struct renderer, r);

    CHECK(D3D12CreateDevice(NULL, D3D_FEATURE_LEVEL_11_0, IID_OF(ID3D12Device5),
                            (void **)&r.ray_device));
    r.device = (ID3D12Device *)r.ray_device;
    CHECK(ID3D12Device_CreateCommandAllocator(r.device, D3D12_COMMAND_LIST_TYPE_DIRECT,
                                              IID_OF(ID3D12CommandAllocator), (void **)&allocator));
    CHECK(ID3D12Device_CreateCommandList(r.device, 0, D3D12_COMMAND_LIST_TYPE_DIRECT, allocator,
                                         NULL, IID_OF(ID3D12GraphicsCommandList4),
                                         (void **)&r.ray_list));
    r.list = (ID3D12GraphicsCommandList *)r.ray_list;
    r.width = width;
    r.height = height;
    r.output = make_buffer(&r, (size_t)16 * width * height, NULL, D3D12_RESOURCE_STATE_COMMON);
    build_scene(&r);
    return r;
}

static struct bytes
renderer_root_signature(void)
{
    D3D12_ROOT_PARAMETER parameters[RENDERER_PARAMETERS];
    D3D12_ROOT_SIGNATURE_DESC desc = {RENDERER_PARAMETERS, parameters, 0, NULL,
                                      D3D12_ROOT_SIGNATURE_FLAG_NONE};
    ID3DBlob *blob;

    memset(parameters, 0, sizeof parameters);
    parameters[ROOT_OUTPUT].ParameterType = D3D12_ROOT_PARAMETER_TYPE_UAV;
    parameters[ROOT_SCENE].ParameterType = D3D12_ROOT_PARAMETER_TYPE_SRV;
    parameters[ROOT_VERTICES].ParameterType = D3D12_ROOT_PARAMETER_TYPE_SRV;
    parameters[ROOT_VERTICES].Descriptor.ShaderRegister = 1;
    parameters[ROOT_CONSTANTS].ParameterType = D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS;
    parameters[ROOT_CONSTANTS].Constants.Num32BitValues = 3;
    CHECK(D3D12SerializeRootSignature(&desc, D3D_ROOT_SIGNATURE_VERSION_1_0, &blob, NULL));

    struct bytes bytes = {ID3D10Blob_GetBufferPointer(blob), ID3D10Blob_GetBufferSize(blob)};

    return bytes;
}

static void
renderer_set_pipeline(const struct renderer *r, const void *shader, size_t shader_size,
                      const void *signature, size_t signature_size)
{
    ID3D12PipelineState *pipeline;
    ZEROED(D3D12_COMPUTE_PIPELINE_STATE_DESC, desc);

    CHECK(ID3D12Device_CreateRootSignature(r->device, 0, signature, signature_size,
                                           IID_OF(ID3D12RootSignature),
                                           (void **)&desc.pRootSignature));
    desc.CS.pShaderBytecode = shader;
    desc.CS.BytecodeLength = shader_size;
    CHECK(ID3D12Device_CreateComputePipelineState(r->device, &desc, IID_OF(ID3D12PipelineState),
                                                  (void **)&pipeline));
    ID3D12GraphicsCommandList_SetPipelineState(r->list, pipeline);
    ID3D12GraphicsCommandList_SetComputeRootSignature(r->list, desc.pRootSignature);
    ID3D12GraphicsCommandList_SetComputeRootUnorderedAccessView(r->list, ROOT_OUTPUT, r->output);
    ID3D12GraphicsCommandList_SetComputeRootShaderResourceView(r->list, ROOT_SCENE, r->scene);
    ID3D12GraphicsCommandList_SetComputeRootShaderResourceView(r->list, ROOT_VERTICES, r->vertices);
}

static void
renderer_draw(const struct renderer *r, UINT frame)
{
    const UINT constants[] = {r->width, r->height, frame};

    ID3D12GraphicsCommandList_SetComputeRoot32BitConstants(r->list, ROOT_CONSTANTS, 3, constants,
                                                           0);
    ID3D12GraphicsCommandList_Dispatch(r->list, (r->width + 7) / 8, (r->height + 7) / 8, 1);
    finish_writes(r);
}

static void
renderer_submit_and_wait(const struct renderer *r)
{
    ID3D12CommandList *list = (ID3D12CommandList *)r->list;
    ID3D12CommandQueue *queue;
    ID3D12Fence *fence;
    ZEROED(D3D12_COMMAND_QUEUE_DESC, desc);

    CHECK(ID3D12GraphicsCommandList_Close(r->list));
    CHECK(ID3D12Device_CreateCommandQueue(r->device, &desc, IID_OF(ID3D12CommandQueue),
                                          (void **)&queue));
    CHECK(ID3D12Device_CreateFence(r->device, 0, D3D12_FENCE_FLAG_NONE, IID_OF(ID3D12Fence),
                                   (void **)&fence));
    ID3D12CommandQueue_ExecuteCommandLists(queue, 1, &list);
    CHECK(ID3D12CommandQueue_Signal(queue, fence, 1));
    CHECK(ID3D12Fence_SetEventOnCompletion(fence, 1, NULL));
    CHECK(ID3D12Device_GetDeviceRemovedReason(r->device));
}

#endif
