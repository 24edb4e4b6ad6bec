/* The acceleration structures of the courtyard. */
#include "data/harness/scene.h"
#include "tests/capture/app/app.h"

typedef D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS Inputs;

static D3D12_RAYTRACING_INSTANCE_DESC instances[MESH_COUNT + 1];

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

enum { ROOMY_BYTES = 1 << 20 };

static D3D12_GPU_VIRTUAL_ADDRESS
clone_first_mesh(const uint16_t *name)
{
    List *list = new_list(D3D12_COMMAND_LIST_TYPE_COMPUTE, NULL);
    ID3D12Resource *clone = new_buffer(ROOMY_BYTES, D3D12_HEAP_TYPE_DEFAULT,
                                       D3D12_RESOURCE_STATE_RAYTRACING_ACCELERATION_STRUCTURE);

    MUST(CALL(clone, SetName, (const void *)name));
    CALL(list, CopyRaytracingAccelerationStructure, address_of(clone),
         instances[0].AccelerationStructure,
         D3D12_RAYTRACING_ACCELERATION_STRUCTURE_COPY_MODE_CLONE);
    MUST(CALL(app.direct.queue, Wait, app.compute.fence, submit(&app.compute, list)));
    return address_of(clone);
}

static void
trace_ahead_of_build(List *list, const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_DESC *desc)
{
    List *first_build = new_list(D3D12_COMMAND_LIST_TYPE_DIRECT, NULL);

    CALL(first_build, BuildRaytracingAccelerationStructure, desc, 0, NULL);
    wait_for(&app.direct, submit(&app.direct, first_build));
    CALL(list, SetComputeRootShaderResourceView, ROOT_SCENE, desc->DestAccelerationStructureData);
}

/* With behind=1, launch 1 below traces the second top level as the frame before left it.
 * A list that is recorded once has launch 1, then builds a second top level, which launch 2 traces
 * with the state from before the build.  Its first instance is a clone named "ground", and has 100
 * plus the frame as its ID.  With predicated=1, the build is under a predicate that lets it run. */
void
run_structures(void)
{
    ID3D12Resource *frame = new_upload(&app.frame, sizeof app.frame);
    ID3D12Resource *uploaded = new_upload(instances, sizeof instances);
    List *list = new_list(D3D12_COMMAND_LIST_TYPE_DIRECT, new_compute(app.root, "compute"));
    List *unused = new_list(D3D12_COMMAND_LIST_TYPE_DIRECT, NULL);
    D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_DESC desc = {
        address_of(new_buffer(ROOMY_BYTES, D3D12_HEAP_TYPE_DEFAULT,
                              D3D12_RESOURCE_STATE_RAYTRACING_ACCELERATION_STRUCTURE)),
        {.NumDescs = COUNT(instances), .InstanceDescs = address_of(uploaded)},
        .ScratchAccelerationStructureData =
            address_of(new_buffer(ROOMY_BYTES, D3D12_HEAP_TYPE_DEFAULT, 0))};
    D3D12_RAYTRACING_INSTANCE_DESC *first;
    UINT *mapped_frame;

    MUST(CALL(frame, Map, 0, NULL, (void **)&mapped_frame));
    MUST(CALL(uploaded, Map, 0, NULL, (void **)&first));
    first->AccelerationStructure = clone_first_mesh(u"ground");
    set_root(list, COMPUTE, app.root);
    CALL(list, SetComputeRootShaderResourceView, ROOT_FRAME, address_of(frame));
    if (number("behind", 0))
        trace_ahead_of_build(list, &desc);
    dispatch(list, 1);
    CALL(list, SetComputeRootShaderResourceView, ROOT_SCENE, desc.DestAccelerationStructureData);
    CALL(list, SetComputeRoot32BitConstant, ROOT_LAUNCH, 2, 0);
    if (number("predicated", 0))
        CALL(list, SetPredication, new_upload(&(UINT64){1}, sizeof(UINT64)), 0,
             D3D12_PREDICATION_OP_EQUAL_ZERO);
    CALL(list, BuildRaytracingAccelerationStructure, &desc, 0, NULL);
    uav_barrier(list);
    CALL(list, Dispatch, 2, 1, 1);
    MUST(CALL(list, Close));

    /* This one never runs, or the first top level would be empty. */
    desc.DestAccelerationStructureData = app.scene;
    desc.Inputs.NumDescs = 0;
    CALL(unused, BuildRaytracingAccelerationStructure, &desc, 0, NULL);
    MUST(CALL(unused, Close));
    while (app.frame <= number("frames", 4)) {
        *mapped_frame = app.frame;
        first->InstanceID = (100 + app.frame) & 0xFFFFFF;
        wait_for(&app.direct, execute(&app.direct, &list, 1));
        present();
    }
}
