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

/* The courtyard again, with this ID for its first instance. */
static D3D12_GPU_VIRTUAL_ADDRESS
build_another(List *list, UINT id)
{
    instances[0].InstanceID = id & 0xFFFFFF;
    return build(list,
                 (Inputs){.NumDescs = COUNT(instances),
                          .InstanceDescs = address_of(new_upload(instances, sizeof instances))});
}

static ID3D12DescriptorHeap *
new_heap(D3D12_DESCRIPTOR_HEAP_FLAGS flags)
{
    D3D12_DESCRIPTOR_HEAP_DESC desc = {D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 16, flags};
    ID3D12DescriptorHeap *heap;

    MUST(CALL(app.device, CreateDescriptorHeap, &desc, &IID_ID3D12DescriptorHeap, (void **)&heap));
    return keep("heap", heap);
}

static void
describe_structure(D3D12_CPU_DESCRIPTOR_HANDLE handle, D3D12_GPU_VIRTUAL_ADDRESS structure)
{
    D3D12_SHADER_RESOURCE_VIEW_DESC desc = {
        .ViewDimension = D3D12_SRV_DIMENSION_RAYTRACING_ACCELERATION_STRUCTURE,
        .Shader4ComponentMapping = D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING,
        .RaytracingAccelerationStructure = {structure}};

    CALL(app.device, CreateShaderResourceView, NULL, &desc, handle);
}

/* Launch 1, of data/capture/bindings.hlsl.  The first instance's ID is 101 in the second root SRV,
 * 102 in the heap, and 103 and 104 in the table, which is filled only after the list is recorded.
 * With clobbered=1, the heap's is overwritten by a view of constants. */
void
run_bindings(void)
{
    enum { TABLE = 2, FIRST = TABLE + 3 };
    static const D3D12_DESCRIPTOR_RANGE ranges[] = {
        {D3D12_DESCRIPTOR_RANGE_TYPE_CBV, 2, 7, 0, 1},
        {D3D12_DESCRIPTOR_RANGE_TYPE_SRV, 3, 5, 1, D3D12_DESCRIPTOR_RANGE_OFFSET_APPEND}};
    ID3D12RootSignature *root = new_root((struct root_plan){
        {{D3D12_ROOT_PARAMETER_TYPE_SRV, .Descriptor = {2, 0}},
         {D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE, .DescriptorTable = {COUNT(ranges), ranges}}},
        2,
        .flags = D3D12_ROOT_SIGNATURE_FLAG_CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED});
    ID3D12DescriptorHeap *heap = new_heap(D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE),
                         *staging = new_heap(0);
    void (*get_start)(void *, D3D12_GPU_DESCRIPTOR_HANDLE *) =
        (void *)heap->lpVtbl->GetGPUDescriptorHandleForHeapStart;
    List *list = new_list(D3D12_COMMAND_LIST_TYPE_DIRECT, NULL);
    D3D12_GPU_VIRTUAL_ADDRESS second = build_another(list, 101);
    D3D12_GPU_DESCRIPTOR_HANDLE table;

    for (UINT i = 0; i < 3; i++) {
        describe_structure(descriptor_at(staging, i), build_another(list, 102 + i));
        describe_structure(descriptor_at(heap, FIRST + i), second);
    }
    describe_structure(descriptor_at(staging, 9), 0);
    get_start(heap, &table);
    table.ptr += descriptor_at(heap, TABLE).ptr - descriptor_at(heap, 0).ptr;
    CALL(list, SetDescriptorHeaps, 1, &heap);
    CALL(list, SetComputeRootSignature, root);
    CALL(list, SetComputeRootShaderResourceView, ROOT_COUNT, second);
    CALL(list, SetComputeRootDescriptorTable, ROOT_COUNT + 1, table);
    dispatch_with(list, root, new_compute(root, "bindings"), 1);

    const D3D12_CPU_DESCRIPTOR_HANDLE to[] = {descriptor_at(heap, FIRST),
                                              descriptor_at(heap, FIRST + 1)},
                                      from[] = {descriptor_at(staging, 1),
                                                descriptor_at(staging, 9)};

    CALL(app.device, CopyDescriptorsSimple, 1, descriptor_at(heap, 0), descriptor_at(staging, 0),
         D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV);
    CALL(app.device, CopyDescriptors, 2, to, (const UINT[]){1, 2}, 2, from, (const UINT[]){2, 1},
         D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV);
    if (number("clobbered", 0))
        CALL(app.device, CreateConstantBufferView, &(D3D12_CONSTANT_BUFFER_VIEW_DESC){0},
             descriptor_at(heap, 0));
    submit(&app.direct, list);
}

static Inputs
indexed_mesh(D3D12_RAYTRACING_GEOMETRY_DESC *geometry, D3D12_GPU_VIRTUAL_ADDRESS corners,
             UINT corner_count, const uint16_t *indices, UINT index_count)
{
    geometry->Triangles = (D3D12_RAYTRACING_GEOMETRY_TRIANGLES_DESC){
        0,
        DXGI_FORMAT_R16_UINT,
        DXGI_FORMAT_R32G32B32_FLOAT,
        index_count,
        corner_count,
        address_of(new_upload(indices, index_count * sizeof *indices)),
        {corners, sizeof(Vec)}};
    return (Inputs){D3D12_RAYTRACING_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL, .NumDescs = 1,
                    .pGeometryDescs = geometry};
}

/* Three more meshes, whose four vertices end their buffer, and then launch 1.  The last triangle of
 * the first two has an index that is past even its count. */
void
run_overstated(void)
{
    static const float corners[4][3] = {{-7, 0, 0}, {0, 1, 0}, {1, 0, 0}, {1, 1, 77}};
    static const uint16_t indices[] = {0, 1, 2, 2, 1, 3, 0, 1, 9, 0};
    D3D12_GPU_VIRTUAL_ADDRESS address = address_of(new_upload(corners, sizeof corners));
    List *list = new_list(D3D12_COMMAND_LIST_TYPE_DIRECT, NULL);
    D3D12_RAYTRACING_GEOMETRY_DESC geometry = {0};

    build(list, indexed_mesh(&geometry, address, 9, indices, COUNT(indices)));
    build(list, indexed_mesh(&geometry, address, 9, indices + 3, 6));
    build(list, indexed_mesh(&geometry, address, 400000000, indices, 6));
    dispatch_with(list, app.root, new_compute(app.root, "compute"), 1);
    submit(&app.direct, list);
}

/* Launch 1, and then 16 rays whose launch is 0. */
void
run_cleared(void)
{
    static const D3D12_INDIRECT_ARGUMENT_DESC arguments[] = {
        {D3D12_INDIRECT_ARGUMENT_TYPE_CONSTANT, .Constant = {ROOT_LAUNCH, 0, 1}},
        {D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH}};
    static const UINT words[] = {1, 1, 1, 1};
    List *list = new_list(D3D12_COMMAND_LIST_TYPE_DIRECT, new_compute(app.root, "compute"));
    ID3D12CommandSignature *signature;

    MUST(CALL(app.device, CreateCommandSignature,
              &(D3D12_COMMAND_SIGNATURE_DESC){sizeof words, 2, arguments}, app.root,
              &IID_ID3D12CommandSignature, (void **)&signature));
    set_root(list, COMPUTE, app.root);
    CALL(list, SetComputeRoot32BitConstant, ROOT_LAUNCH, 7, 0);
    CALL(list, ExecuteIndirect, keep("signature", signature), 1, new_upload(words, sizeof words), 0,
         NULL, 0);
    build_another(list, 101);
    CALL(list, Dispatch, 1, 1, 1);
    submit(&app.direct, list);
}

/* Each frame updates grids of side=N squares, builds the top level again, and has launch 1. */
void
run_refits(void)
{
    UINT side = number("side", 2), count = number("meshes", 2), row = side + 1;
    float(*corners)[3] = keep_memory(row * row * sizeof *corners);
    uint16_t *indices = keep_memory(6 * side * side * sizeof *indices);
    D3D12_GPU_VIRTUAL_ADDRESS *grids = keep_memory(count * sizeof *grids);
    ID3D12PipelineState *pipeline = new_compute(app.root, "compute");
    List *list = new_list(D3D12_COMMAND_LIST_TYPE_DIRECT, NULL);
    D3D12_RAYTRACING_GEOMETRY_DESC geometry = {0};

    for (UINT i = 0; i < 3 * row * row; i++)
        corners[i / 3][i % 3] = (float)(i % 3 == 2 ? 0 : i % 3 ? i / 3 / row : i / 3 % row);
    for (UINT i = 0; i < 6 * side * side; i++)
        indices[i] = (uint16_t)(i / 6 + i / 6 / side + (UINT[]){0, 1, row, 1, row + 1, row}[i % 6]);

    D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_DESC
    refit = {.Inputs = indexed_mesh(&geometry,
                                    address_of(new_upload(corners, row * row * sizeof *corners)),
                                    row * row, indices, 6 * side * side),
             .ScratchAccelerationStructureData =
                 address_of(new_buffer(16 * ROOMY_BYTES, D3D12_HEAP_TYPE_DEFAULT, 0))},
    top = {app.scene,
           {.NumDescs = COUNT(instances),
            .InstanceDescs = address_of(new_upload(instances, sizeof instances))},
           0,
           refit.ScratchAccelerationStructureData};

    refit.Inputs.Flags = D3D12_RAYTRACING_ACCELERATION_STRUCTURE_BUILD_FLAG_ALLOW_UPDATE;
    for (UINT i = 0; i < count; i++)
        grids[i] = build(list, refit.Inputs);
    refit.Inputs.Flags |= D3D12_RAYTRACING_ACCELERATION_STRUCTURE_BUILD_FLAG_PERFORM_UPDATE;
    wait_for(&app.direct, submit(&app.direct, list));
    for (ID3D12CommandAllocator *allocator = new_allocator(D3D12_COMMAND_LIST_TYPE_DIRECT);
         app.frame <= number("frames", 4); present()) {
        MUST(CALL(allocator, Reset));
        MUST(CALL(list, Reset, allocator, NULL));
        for (UINT i = 0; i < count; i++) {
            refit.DestAccelerationStructureData = refit.SourceAccelerationStructureData = grids[i];
            CALL(list, BuildRaytracingAccelerationStructure, &refit, 0, NULL);
            uav_barrier(list);
        }
        CALL(list, BuildRaytracingAccelerationStructure, &top, 0, NULL);
        uav_barrier(list);
        dispatch_with(list, app.root, pipeline, 1);
        wait_for(&app.direct, submit(&app.direct, list));
    }
}

/* Launch 1 is a draw whose vertex shader has other data in the scene's register.  Launch 2 gets its
 * scene from ExecuteIndirect, while another top level is set. */
void
run_registers(void)
{
    static const D3D12_INDIRECT_ARGUMENT_DESC arguments[] = {
        {D3D12_INDIRECT_ARGUMENT_TYPE_SHADER_RESOURCE_VIEW, .ShaderResourceView = {ROOT_SCENE}},
        {D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH}};
    const struct {
        D3D12_GPU_VIRTUAL_ADDRESS scene;
        UINT groups[4];
    } command = {app.scene, {2, 1, 1}};
    ID3D12RootSignature *root = new_root((struct root_plan){
        {{D3D12_ROOT_PARAMETER_TYPE_SRV, .Descriptor = {0, 0}, D3D12_SHADER_VISIBILITY_VERTEX}},
        1,
        .scene_visibility = D3D12_SHADER_VISIBILITY_PIXEL});
    List *list = new_list(D3D12_COMMAND_LIST_TYPE_DIRECT, NULL);
    D3D12_GPU_VIRTUAL_ADDRESS another = build_another(list, 101);
    ID3D12CommandSignature *signature;

    CALL(list, SetGraphicsRootSignature, root);
    CALL(list, SetGraphicsRootShaderResourceView, ROOT_COUNT, app.vertices);
    draw_with(list, root, new_graphics(root, "cover", "pixel"), 1);
    MUST(CALL(app.device, CreateCommandSignature,
              &(D3D12_COMMAND_SIGNATURE_DESC){sizeof command, 2, arguments}, app.root,
              &IID_ID3D12CommandSignature, (void **)&signature));
    set_root(list, COMPUTE, app.root);
    CALL(list, SetPipelineState, new_compute(app.root, "compute"));
    CALL(list, SetComputeRoot32BitConstant, ROOT_LAUNCH, 2, 0);
    CALL(list, SetComputeRootShaderResourceView, ROOT_SCENE, another);
    CALL(list, ExecuteIndirect, keep("signature", signature), 1,
         new_upload(&command, sizeof command), 0, NULL, 0);
    submit(&app.direct, list);
}
