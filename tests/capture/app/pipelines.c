/* Scenarios of one frame, about root signatures and the ways to make a pipeline. */
#include "tests/capture/app/app.h"

void
set_heap(List *list)
{
    D3D12_DESCRIPTOR_HEAP_DESC desc = {D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 3,
                                       D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE};
    D3D12_SHADER_RESOURCE_VIEW_DESC scene = {
        .ViewDimension = D3D12_SRV_DIMENSION_RAYTRACING_ACCELERATION_STRUCTURE,
        .Shader4ComponentMapping = D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING,
        .RaytracingAccelerationStructure = {app.scene}};
    D3D12_UNORDERED_ACCESS_VIEW_DESC tallies = {
        DXGI_FORMAT_R32_TYPELESS, D3D12_UAV_DIMENSION_BUFFER,
        .Buffer = {.NumElements = 2 * MAX_LAUNCHES * MAX_FRAMES,
                   .Flags = D3D12_BUFFER_UAV_FLAG_RAW}};
    ID3D12DescriptorHeap *heap;

    MUST(CALL(app.device, CreateDescriptorHeap, &desc, &IID_ID3D12DescriptorHeap, (void **)&heap));
    keep("heap", heap);
    CALL(app.device, CreateShaderResourceView, NULL, &scene, descriptor_at(heap, 0));
    for (UINT i = 1; i < desc.NumDescriptors; i++)
        CALL(app.device, CreateUnorderedAccessView, app.direct.tallies, NULL, &tallies,
             descriptor_at(heap, i));
    CALL(list, SetDescriptorHeaps, 1, &heap);
}

/* Launches 1 and 2 come from descriptions, and 3 and 4 from streams.  5 to 7 have the root
 * signature that their shader holds.  9 traces in vertices, which make whole triangles. */
void
run_pipelines(void)
{
    D3D12_SHADER_BYTECODE code = shader("embedded");
    ID3D12RootSignature *embedded = new_root_from(code.pShaderBytecode, code.BytecodeLength);
    ID3D12RootSignature *root = app.root;
    List *list = new_list(D3D12_COMMAND_LIST_TYPE_DIRECT, NULL);

    dispatch_with(list, root, new_compute(root, "compute"), 1);
    draw_with(list, root, new_graphics(root, "cover", "pixel"), 2);
    dispatch_with(list, root, new_streamed(root, (struct stages){.cs = "stripped"}), 3);
    draw_with(list, root, new_streamed(root, (struct stages){.vs = "cover", .ps = "pixel"}), 4);
    dispatch_with(list, embedded, new_compute(NULL, "embedded"), 5);
    dispatch_with(list, embedded, new_streamed(NULL, (struct stages){.cs = "embedded"}), 6);
    dispatch_with(list, embedded, new_compute(embedded, "embedded"), 7);

    CALL(list, SetPipelineState, new_graphics(root, "vertex", NULL));
    CALL(list, SetGraphicsRoot32BitConstant, ROOT_LAUNCH, 9, 0);
    CALL(list, DrawInstanced, 8 * 9, 2, 0, 0);
    submit(&app.direct, list);
}

/* Launch 2 traces in a mesh shader. */
void
run_mesh(void)
{
    D3D12_FEATURE_DATA_D3D12_OPTIONS7 options = {0};
    List *list = new_list(D3D12_COMMAND_LIST_TYPE_DIRECT, NULL);

    MUST(CALL(app.device, CheckFeatureSupport, D3D12_FEATURE_D3D12_OPTIONS7, &options,
              sizeof options));
    if (!options.MeshShaderTier)
        die("finding mesh shaders", E_NOTIMPL);
    set_root(list, GRAPHICS, app.root);
    set_viewport(list, 2);
    CALL(list, SetPipelineState, new_streamed(app.root, (struct stages){.ms = "mesh"}));
    CALL(list, SetGraphicsRoot32BitConstant, ROOT_LAUNCH, 2, 0);
    CALL(list, DispatchMesh, 2, 1, 1);
    submit(&app.direct, list);
}

/* The root signatures of launches 1 to 3 have 40, 64 and 63 words.  That of 4 fills spaces where a
 * tool might go.  That of 5 and 6 denies the stages that they lack, and that of 7 and 9 denies
 * pixels. */
void
run_signatures(void)
{
    static const UINT words[] = {40, 64, 63};
    static const D3D12_DESCRIPTOR_RANGE ranges[] = {
        {D3D12_DESCRIPTOR_RANGE_TYPE_UAV, UINT32_MAX, 0, 9000, 0},
        {D3D12_DESCRIPTOR_RANGE_TYPE_UAV, UINT32_MAX, 0, 900001, 0}};
    ID3D12RootSignature *crowded = new_root((struct root_plan){
        {{D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE, .DescriptorTable = {COUNT(ranges), ranges}}},
        1,
        .tallies = {2, 900000}});
    ID3D12RootSignature *denies_others = new_root(
        (struct root_plan){.flags = D3D12_ROOT_SIGNATURE_FLAG_DENY_VERTEX_SHADER_ROOT_ACCESS |
                                    D3D12_ROOT_SIGNATURE_FLAG_DENY_HULL_SHADER_ROOT_ACCESS |
                                    D3D12_ROOT_SIGNATURE_FLAG_DENY_GEOMETRY_SHADER_ROOT_ACCESS});
    ID3D12RootSignature *denies_pixels = new_root(
        (struct root_plan){.flags = D3D12_ROOT_SIGNATURE_FLAG_DENY_PIXEL_SHADER_ROOT_ACCESS |
                                    D3D12_ROOT_SIGNATURE_FLAG_CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED});
    List *list = new_list(D3D12_COMMAND_LIST_TYPE_DIRECT, NULL);

    set_heap(list);
    for (UINT i = 0; i < COUNT(words); i++) {
        ID3D12RootSignature *root = new_padded_root(words[i]);

        dispatch_with(list, root, new_compute(root, i == 1 ? "stripped" : "compute"), 1 + i);
    }
    dispatch_with(list, crowded, new_compute(crowded, "crowded"), 4);
    dispatch_with(list, denies_others, new_compute(denies_others, "compute"), 5);
    draw_with(list, denies_others, new_graphics(denies_others, "cover", "pixel"), 6);
    dispatch_with(list, denies_pixels, new_compute(denies_pixels, "compute"), 7);
    draw_with(list, denies_pixels, new_graphics(denies_pixels, "cover", "bindless"), 9);
    submit(&app.direct, list);
}

static void
show_identity(const char *what, void *object)
{
    static const GUID key = {0x1234, 5, 6, {7}};
    ID3D12DeviceChild *child = object;
    UINT data = 42, size = sizeof data;
    IUnknown *device, *unknown;

    printf("%s\n", what);
    show_references("  itself", child);
    MUST(CALL(child, GetDevice, &IID_ID3D12Device7, (void **)&device));
    MUST(CALL(child, QueryInterface, &IID_IUnknown, (void **)&unknown));
    printf("  has our device: %d; is itself: %d\n", device == (void *)app.device,
           unknown == object);
    CALL(device, Release);
    CALL(unknown, Release);
    show("  as a heap", CALL(child, QueryInterface, &IID_ID3D12Heap, (void **)&unknown));
    show("  missing data", CALL(child, GetPrivateData, &key, &size, &data));
    MUST(CALL(child, SetPrivateData, &key, sizeof key, &key));
    MUST(CALL(child, GetPrivateData, &key, &size, NULL));
    printf("  private data: %u bytes\n", size);
    show_references("  the device", app.device);
}

static void
show_errors(void)
{
    D3D12_SHADER_BYTECODE rootless = shader("compute");
    D3D12_COMPUTE_PIPELINE_STATE_DESC desc = describe_compute(NULL, "compute");
    D3D12_PIPELINE_STATE_SUBOBJECT_TYPE unknown[4] = {
        D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_MAX_VALID + 99};
    D3D12_PIPELINE_STATE_STREAM_DESC stream = {sizeof unknown, unknown};
    List *list = new_list(D3D12_COMMAND_LIST_TYPE_DIRECT, NULL);
    void *out = NULL;

    show("device, with no pointer",
         ENTRY(D3D12CreateDevice)(NULL, D3D_FEATURE_LEVEL_11_0, &IID_ID3D12Device, NULL));
    show("root signature of text", CALL(app.device, CreateRootSignature, 0, "no root signature", 18,
                                        &IID_ID3D12RootSignature, &out));
    show("root signature of a shader with none",
         CALL(app.device, CreateRootSignature, 0, rootless.pShaderBytecode, rootless.BytecodeLength,
              &IID_ID3D12RootSignature, &out));
    show("stream of an unknown subobject",
         CALL(app.device, CreatePipelineState, &stream, &IID_ID3D12PipelineState, &out));
    desc.pRootSignature = app.root;
    show("pipeline as a fence",
         CALL(app.device, CreateComputePipelineState, &desc, &IID_ID3D12Fence, &out));
    desc.CS.BytecodeLength /= 2;
    show("pipeline of half a shader",
         CALL(app.device, CreateComputePipelineState, &desc, &IID_ID3D12PipelineState, &out));
    show("Close", CALL(list, Close));
    show("Close again", CALL(list, Close));
}

/* Launch 1 has a pipeline whose root signature was released and made again. */
void
run_objects(void)
{
    struct root_plan plan = {.flags = D3D12_ROOT_SIGNATURE_FLAG_DENY_HULL_SHADER_ROOT_ACCESS};
    ID3DBlob *blob = serialize_root(plan);
    const void *bytes = CALL(blob, GetBufferPointer);
    size_t size = CALL(blob, GetBufferSize);
    List *list = new_list(D3D12_COMMAND_LIST_TYPE_DIRECT, NULL);
    ID3D12RootSignature *first;
    void *device;

    MUST(CALL(app.device, CreateRootSignature, 0, bytes, size, &IID_ID3D12RootSignature,
              (void **)&first));

    ID3D12PipelineState *pipeline = new_compute(first, "compute");

    printf("the first root signature is left with %u\n", (unsigned)CALL(first, Release));

    ID3D12RootSignature *root = new_root(plan);

    printf("equal root signatures are one object: %d\n", root == new_root(plan));
    MUST(ENTRY(D3D12CreateDevice)(NULL, D3D_FEATURE_LEVEL_11_0, &IID_ID3D12Device7, &device));
    printf("the adapter has one device: %d\n", keep("device", device) == app.device);
    dispatch_with(list, root, pipeline, 1);
    wait_for(&app.direct, submit(&app.direct, list));
    show_identity("root signature", root);
    show_identity("pipeline", pipeline);
    show_identity("list", list);
    show_identity("queue", app.direct.queue);
    show_errors();
}
