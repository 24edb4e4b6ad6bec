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
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
#define IID_OF(type) IID_##type
#else
#define IID_OF(type) &IID_##type
#endif
#define CHECK(call) (FAILED(call) ? give_up(#call " failed") : (void)0)
#define ZEROED(type, name)                                                                         \
    type name;                                                                                     \
    memset(&(name), 0, sizeof(name))

enum { ROOT_PIXELS, ROOT_SCENE, ROOT_CONSTANTS, RENDERER_PARAMETERS };
enum { PIXEL_BYTES = 11 * sizeof(float) }; /* struct Pixel, in trace.hlsli */

typedef D3D12_GPU_VIRTUAL_ADDRESS gpu_address;

struct bytes {
    void *data;
    size_t size;
};

/* What can be wrong with the pillar.  The manual's why.md finds each. */
enum mistake { NO_MISTAKE, WRONG_MASK, MIRRORED, MISSING, TRANSPOSED };

typedef D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_DESC build_desc;
typedef void build_observer(void *user, ID3D12GraphicsCommandList *list, const build_desc *build,
                            const char *name);

struct renderer {
    ID3D12Device *device;
    ID3D12Device5 *ray_device;
    ID3D12GraphicsCommandList *list;
    ID3D12GraphicsCommandList4 *ray_list;
    ID3D12RootSignature *root;
    gpu_address pixels, scene;
    UINT width, height;
    build_observer *after_build;
    void *user;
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
static gpu_address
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

static gpu_address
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
static gpu_address
build_structure(const struct renderer *r, const char *name, UINT count,
                const D3D12_RAYTRACING_GEOMETRY_DESC *geometries, gpu_address instances)
{
    D3D12_RAYTRACING_ACCELERATION_STRUCTURE_PREBUILD_INFO sizes;
    ZEROED(build_desc, build);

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
    r->after_build(r->user, r->list, &build, name);
    finish_writes(r);
    return build.DestAccelerationStructureData;
}

static D3D12_RAYTRACING_GEOMETRY_DESC
describe_triangles(const struct renderer *r, const float (*corners)[3], UINT corner_count,
                   const UINT *indices, UINT index_count)
{
    ZEROED(D3D12_RAYTRACING_GEOMETRY_DESC, mesh);

    mesh.Flags = D3D12_RAYTRACING_GEOMETRY_FLAG_OPAQUE;
    mesh.Triangles.VertexFormat = DXGI_FORMAT_R32G32B32_FLOAT;
    mesh.Triangles.VertexCount = corner_count;
    mesh.Triangles.VertexBuffer.StrideInBytes = sizeof *corners;
    mesh.Triangles.VertexBuffer.StartAddress = upload(r, corners, corner_count * sizeof *corners);
    mesh.Triangles.IndexFormat = DXGI_FORMAT_R32_UINT;
    mesh.Triangles.IndexCount = index_count;
    mesh.Triangles.IndexBuffer = upload(r, indices, index_count * sizeof *indices);
    return mesh;
}

static gpu_address
build_quad(const struct renderer *r, const char *name, const float corners[4][3], bool opaque)
{
    static const UINT indices[] = {0, 1, 2, 0, 2, 3};
    D3D12_RAYTRACING_GEOMETRY_DESC quad = describe_triangles(r, corners, 4, indices, 6);

    if (!opaque)
        quad.Flags = D3D12_RAYTRACING_GEOMETRY_FLAG_NONE;
    return build_structure(r, name, 1, &quad, 0);
}

/* A box, with four triangles across each axis in turn. */
static gpu_address
build_pillar(const struct renderer *r, bool mirrored)
{
    static const UINT indices[] = {0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4,
                                   2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6};
    static const float corners[8][3] = {
        {-0.2f, 0, -0.2f}, {0.2f, 0, -0.2f}, {-0.2f, 1.2f, -0.2f}, {0.2f, 1.2f, -0.2f},
        {-0.2f, 0, 0.2f},  {0.2f, 0, 0.2f},  {-0.2f, 1.2f, 0.2f},  {0.2f, 1.2f, 0.2f}};
    static const float mirror[3][4] = {{-1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}};
    D3D12_RAYTRACING_GEOMETRY_DESC box = describe_triangles(r, corners, 8, indices, 36);

    if (mirrored)
        box.Triangles.Transform3x4 = upload(r, mirror, sizeof mirror);
    return build_structure(r, "pillar", 1, &box, 0);
}

/* Instance 0 is the ground, 1 a fence whose slats the shader cuts out, and 2 a pillar before it. */
static void
renderer_build_scene(struct renderer *r, enum mistake mistake)
{
    static const float quads[2][4][3] = {{{-8, 0, -8}, {-8, 0, 8}, {8, 0, 8}, {8, 0, -8}},
                                         {{-2, 0, 0}, {-2, 2, 0}, {2, 2, 0}, {2, 0, 0}}};
    D3D12_RAYTRACING_INSTANCE_DESC instances[3], *pillar = &instances[2];

    memset(instances, 0, sizeof instances);
    for (int i = 0; i < 3; i++) {
        D3D12_RAYTRACING_INSTANCE_DESC *instance = &instances[i];

        instance->Transform[0][0] = instance->Transform[1][1] = instance->Transform[2][2] = 1;
        instance->InstanceMask = 0xFF;
    }
    instances[0].AccelerationStructure = build_quad(r, "ground", quads[0], true);
    instances[1].AccelerationStructure = build_quad(r, "fence", quads[1], false);
    pillar->AccelerationStructure = build_pillar(r, mistake == MIRRORED);
    if (mistake != TRANSPOSED) { /* which leaves the translation in a row that is not copied */
        pillar->Transform[0][3] = 1.4f;
        pillar->Transform[2][3] = -0.8f;
    }
    if (mistake == WRONG_MASK)
        pillar->InstanceMask = 0x05;
    r->scene = build_structure(r, "scene", mistake == MISSING ? 2 : 3, NULL,
                               upload(r, instances, sizeof instances));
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
    r.pixels =
        make_buffer(&r, (size_t)PIXEL_BYTES * width * height, NULL, D3D12_RESOURCE_STATE_COMMON);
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
    parameters[ROOT_PIXELS].ParameterType = D3D12_ROOT_PARAMETER_TYPE_UAV;
    parameters[ROOT_SCENE].ParameterType = D3D12_ROOT_PARAMETER_TYPE_SRV;
    parameters[ROOT_CONSTANTS].ParameterType = D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS;
    parameters[ROOT_CONSTANTS].Constants.Num32BitValues = 3;
    CHECK(D3D12SerializeRootSignature(&desc, D3D_ROOT_SIGNATURE_VERSION_1_0, &blob, NULL));

    struct bytes bytes = {ID3D10Blob_GetBufferPointer(blob), ID3D10Blob_GetBufferSize(blob)};

    return bytes;
}

static void
renderer_set_root_signature(struct renderer *r, const void *signature, size_t size)
{
    CHECK(ID3D12Device_CreateRootSignature(r->device, 0, signature, size,
                                           IID_OF(ID3D12RootSignature), (void **)&r->root));
    ID3D12GraphicsCommandList_SetComputeRootSignature(r->list, r->root);
    ID3D12GraphicsCommandList_SetComputeRootUnorderedAccessView(r->list, ROOT_PIXELS, r->pixels);
    ID3D12GraphicsCommandList_SetComputeRootShaderResourceView(r->list, ROOT_SCENE, r->scene);
}

static ID3D12PipelineState *
renderer_make_pipeline(const struct renderer *r, const void *shader, size_t size)
{
    ID3D12PipelineState *pipeline;
    ZEROED(D3D12_COMPUTE_PIPELINE_STATE_DESC, desc);

    desc.pRootSignature = r->root;
    desc.CS.pShaderBytecode = shader;
    desc.CS.BytecodeLength = size;
    CHECK(ID3D12Device_CreateComputePipelineState(r->device, &desc, IID_OF(ID3D12PipelineState),
                                                  (void **)&pipeline));
    return pipeline;
}

/* The size is in threads. */
static void
renderer_launch(const struct renderer *r, ID3D12PipelineState *pipeline, UINT width, UINT height,
                UINT frame)
{
    const UINT constants[] = {r->width, r->height, frame};

    ID3D12GraphicsCommandList_SetPipelineState(r->list, pipeline);
    ID3D12GraphicsCommandList_SetComputeRoot32BitConstants(r->list, ROOT_CONSTANTS, 3, constants,
                                                           0);
    ID3D12GraphicsCommandList_Dispatch(r->list, (width + 7) / 8, (height + 7) / 8, 1);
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
