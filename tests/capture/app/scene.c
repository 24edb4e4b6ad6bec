/* The acceleration structures of the courtyard. */
#include "data/harness/scene.h"
#include "tests/capture/app/app.h"

typedef D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS Inputs;

static D3D12_GPU_VIRTUAL_ADDRESS
build(List *list, Inputs inputs)
{
    D3D12_RAYTRACING_ACCELERATION_STRUCTURE_PREBUILD_INFO sizes;
    D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_DESC desc = {.Inputs = inputs};

    CALL(app.device, GetRaytracingAccelerationStructurePrebuildInfo, &inputs, &sizes);
    desc.DestAccelerationStructureData =
        address_of(new_buffer(sizes.ResultDataMaxSizeInBytes, D3D12_HEAP_TYPE_DEFAULT,
                              D3D12_RESOURCE_STATE_RAYTRACING_ACCELERATION_STRUCTURE));
    desc.ScratchAccelerationStructureData = address_of(new_buffer(
        sizes.ScratchDataSizeInBytes + 1, D3D12_HEAP_TYPE_DEFAULT, D3D12_RESOURCE_STATE_COMMON));
    CALL(list, BuildRaytracingAccelerationStructure, &desc, 0, NULL);
    uav_barrier(list);
    return desc.DestAccelerationStructureData;
}

static D3D12_RAYTRACING_INSTANCE_DESC
instance_of(List *list, const Mesh *mesh, const D3D12_RAYTRACING_GEOMETRY_DESC *geometries)
{
    Inputs inputs = {.Type = D3D12_RAYTRACING_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL,
                     .NumDescs = mesh->geometries,
                     .pGeometryDescs = geometries};

    return (D3D12_RAYTRACING_INSTANCE_DESC){.Transform = {{1}, {0, 1}, {0, 0, 1}},
                                            .InstanceID = mesh->first,
                                            .InstanceMask = mesh->mask,
                                            .AccelerationStructure = build(list, inputs)};
}

static D3D12_RAYTRACING_INSTANCE_DESC
triangles(List *list, const Mesh *mesh)
{
    D3D12_RAYTRACING_GEOMETRY_DESC geometries[4] = {{0}};

    for (UINT i = 0; i < mesh->geometries; i++) {
        UINT first = 3 * (mesh->first + i * mesh->per_geometry);

        geometries[i].Flags = mesh->opaque ? D3D12_RAYTRACING_GEOMETRY_FLAG_OPAQUE : 0;
        geometries[i].Triangles = (D3D12_RAYTRACING_GEOMETRY_TRIANGLES_DESC){
            .VertexFormat = DXGI_FORMAT_R32G32B32_FLOAT,
            .VertexCount = 3 * mesh->per_geometry,
            .VertexBuffer = {app.vertices + first * sizeof(Vec), sizeof(Vec)}};
    }
    return instance_of(list, mesh, geometries);
}

static D3D12_RAYTRACING_INSTANCE_DESC
boxes(List *list)
{
    float corners[SPHERE_COUNT][6];

    for (size_t i = 0; i < SPHERE_COUNT * 6; i++) {
        const float *sphere = spheres[i / 6];

        corners[i / 6][i % 6] = sphere[i % 3] + (i % 6 < 3 ? -sphere[3] : sphere[3]);
    }

    D3D12_RAYTRACING_GEOMETRY_DESC geometry = {
        .Type = D3D12_RAYTRACING_GEOMETRY_TYPE_PROCEDURAL_PRIMITIVE_AABBS,
        .AABBs = {SPHERE_COUNT,
                  {address_of(new_upload(corners, sizeof corners)), sizeof *corners}}};

    return instance_of(list, &(Mesh){.geometries = 1, .mask = 0x08}, &geometry);
}

void
build_scene(void)
{
    D3D12_RAYTRACING_INSTANCE_DESC instances[MESH_COUNT + 1];
    List *list = new_list(D3D12_COMMAND_LIST_TYPE_DIRECT, NULL);

    if (!vertex_count)
        build_courtyard();
    app.vertices = address_of(new_upload(vertices, sizeof vertices));
    for (size_t i = 0; i < MESH_COUNT; i++)
        instances[i] = triangles(list, &meshes[i]);
    instances[MESH_COUNT] = boxes(list);

    ID3D12Resource *uploaded = new_upload(instances, sizeof instances);

    app.scene =
        build(list, (Inputs){.NumDescs = COUNT(instances), .InstanceDescs = address_of(uploaded)});
    wait_for(&app.direct, submit(&app.direct, list));
}
