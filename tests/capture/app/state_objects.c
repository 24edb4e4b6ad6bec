/* The scenarios of ray tracing pipelines. */
#include "tests/capture/app/app.h"

#define NAME(text) ((const WCHAR *)u##text)

struct parts {
    D3D12_STATE_SUBOBJECT items[12];
    UINT count;
    UINT recursion; /* 0 leaves it to a library */
};

static const D3D12_STATE_SUBOBJECT *
add_part(struct parts *parts, D3D12_STATE_SUBOBJECT_TYPE type, const void *desc, size_t size)
{
    parts->items[parts->count] =
        (D3D12_STATE_SUBOBJECT){type, memcpy(keep_memory(size), desc, size)};
    return &parts->items[parts->count++];
}

#define ADD(parts, kind, type, ...)                                                                \
    add_part(parts, D3D12_STATE_SUBOBJECT_TYPE_##kind, &(type){__VA_ARGS__}, sizeof(type))

static void
add_library(struct parts *parts, const char *name)
{
    ADD(parts, DXIL_LIBRARY, D3D12_DXIL_LIBRARY_DESC, shader(name));
}

static const D3D12_STATE_SUBOBJECT *
add_root(struct parts *parts, ID3D12RootSignature *root)
{
    return ADD(parts, GLOBAL_ROOT_SIGNATURE, D3D12_GLOBAL_ROOT_SIGNATURE, root);
}

/* Empties `parts`.  With a `base`, the result is an addition to that. */
static ID3D12StateObject *
create(D3D12_STATE_OBJECT_TYPE type, struct parts *parts, ID3D12StateObject *base)
{
    void *object;

    ADD(parts, RAYTRACING_SHADER_CONFIG, D3D12_RAYTRACING_SHADER_CONFIG, 16, 8);
    if (parts->recursion)
        ADD(parts, RAYTRACING_PIPELINE_CONFIG, D3D12_RAYTRACING_PIPELINE_CONFIG, parts->recursion);
    ADD(parts, STATE_OBJECT_CONFIG, D3D12_STATE_OBJECT_CONFIG,
        D3D12_STATE_OBJECT_FLAG_ALLOW_STATE_OBJECT_ADDITIONS);

    D3D12_STATE_OBJECT_DESC desc = {type, parts->count, parts->items};

    MUST(base ? CALL(app.device, AddToStateObject, &desc, base, &IID_ID3D12StateObject, &object)
              : CALL(app.device, CreateStateObject, &desc, &IID_ID3D12StateObject, &object));
    parts->count = 0;
    return keep("state object", object);
}

/* It adds no reference. */
static ID3D12StateObjectProperties *
properties_of(ID3D12StateObject *object)
{
    ID3D12StateObjectProperties *properties;

    MUST(CALL(object, QueryInterface, &IID_ID3D12StateObjectProperties, (void **)&properties));
    printf("a state object has %u references\n", (unsigned)CALL(properties, Release));
    return properties;
}

/* Its records are all alike, with 7 as their local root argument.  The last has no padding. */
static D3D12_GPU_VIRTUAL_ADDRESS_RANGE_AND_STRIDE
new_table(ID3D12StateObject *object, const WCHAR *name, UINT count)
{
    ID3D12StateObjectProperties *properties = properties_of(object);
    const void *identifier = CALL(properties, GetShaderIdentifier, name);
    struct {
        char identifier[D3D12_SHADER_IDENTIFIER_SIZE_IN_BYTES];
        UINT argument, padding[7];
    } *records = keep_memory(count * sizeof *records);

    if (!identifier)
        die("GetShaderIdentifier", E_FAIL);
    for (UINT i = 0; i < count; i++) {
        memcpy(records[i].identifier, identifier, sizeof records->identifier);
        records[i].argument = 7;
    }
    return (D3D12_GPU_VIRTUAL_ADDRESS_RANGE_AND_STRIDE){
        address_of(new_upload(records, count * sizeof *records)),
        count * sizeof *records - sizeof records->padding, sizeof *records};
}

/* Sets all the state, and describes the launch but for its hits and misses. */
static D3D12_DISPATCH_RAYS_DESC
prepare_rays(List *list, ID3D12RootSignature *root, ID3D12StateObject *object, const WCHAR *name,
             UINT launch)
{
    D3D12_GPU_VIRTUAL_ADDRESS_RANGE_AND_STRIDE table = new_table(object, name, 1);

    set_root(list, COMPUTE, root);
    CALL(list, SetPipelineState1, object);
    CALL(list, SetComputeRoot32BitConstant, ROOT_LAUNCH, launch, 0);
    return (D3D12_DISPATCH_RAYS_DESC){
        {table.StartAddress, table.StrideInBytes}, .Width = 8 * launch, 2, 1};
}

static void
dispatch_rays(List *list, ID3D12RootSignature *root, ID3D12StateObject *object, const WCHAR *name,
              UINT launch)
{
    D3D12_DISPATCH_RAYS_DESC desc = prepare_rays(list, root, object, name, launch);

    CALL(list, DispatchRays, &desc);
}

static ID3D12RootSignature *
new_local_root(UINT space)
{
    D3D12_ROOT_PARAMETER constant = {D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS,
                                     .Constants = {7, space, 1}};
    D3D12_ROOT_SIGNATURE_DESC desc = {1, &constant,
                                      .Flags = D3D12_ROOT_SIGNATURE_FLAG_LOCAL_ROOT_SIGNATURE};
    ID3DBlob *blob;

    MUST(ENTRY(D3D12SerializeRootSignature)(&desc, D3D_ROOT_SIGNATURE_VERSION_1_0, &blob, NULL));
    keep("blob", blob);
    return new_root_from(CALL(blob, GetBufferPointer), CALL(blob, GetBufferSize));
}

/* Their ray generation shaders trace inline.  Launch 1 is from a plain pipeline, and 2 and 3 from
 * an addition to it.  4 is from a collection, and 5 from a renamed export that is associated with
 * its root signature.  6 has the root signature of its library, and 7 a full one.  8 is a dispatch
 * after all these. */
void
run_state_objects(void)
{
    const D3D12_STATE_OBJECT_TYPE pipeline = D3D12_STATE_OBJECT_TYPE_RAYTRACING_PIPELINE;
    D3D12_SHADER_BYTECODE code = shader("embedded");
    ID3D12RootSignature *embedded = new_root_from(code.pShaderBytecode, code.BytecodeLength);
    ID3D12RootSignature *full = new_padded_root(64);
    D3D12_EXPORT_DESC renamed = {NAME("Renamed"), NAME("Second")};
    List *list = new_list(D3D12_COMMAND_LIST_TYPE_DIRECT, NULL);
    struct parts parts = {.recursion = 1};
    ID3D12StateObject *object;

    add_library(&parts, "first");
    add_root(&parts, app.root);
    ADD(&parts, LOCAL_ROOT_SIGNATURE, D3D12_LOCAL_ROOT_SIGNATURE, new_local_root(0));
    object = create(pipeline, &parts, NULL);
    dispatch_rays(list, app.root, object, NAME("First"), 1);

    add_root(&parts, app.root);
    add_library(&parts, "second");
    object = create(pipeline, &parts, object);
    dispatch_rays(list, app.root, object, NAME("Second"), 2);
    dispatch_rays(list, app.root, object, NAME("First"), 3);

    add_library(&parts, "first");
    add_root(&parts, app.root);
    object = create(D3D12_STATE_OBJECT_TYPE_COLLECTION, &parts, NULL);
    ADD(&parts, EXISTING_COLLECTION, D3D12_EXISTING_COLLECTION_DESC, object);
    ADD(&parts, DXIL_LIBRARY, D3D12_DXIL_LIBRARY_DESC, shader("second"), 1, &renamed);

    const D3D12_STATE_SUBOBJECT *root = add_root(&parts, app.root);

    ADD(&parts, SUBOBJECT_TO_EXPORTS_ASSOCIATION, D3D12_SUBOBJECT_TO_EXPORTS_ASSOCIATION, root, 1,
        &renamed.Name);
    object = create(pipeline, &parts, NULL);
    dispatch_rays(list, app.root, object, NAME("First"), 4);
    dispatch_rays(list, app.root, object, NAME("Renamed"), 5);

    add_library(&parts, "rooted");
    dispatch_rays(list, embedded, create(pipeline, &parts, NULL), NAME("Rooted"), 6);

    add_library(&parts, "second");
    add_root(&parts, full);
    dispatch_rays(list, full, create(pipeline, &parts, NULL), NAME("Second"), 7);

    dispatch_with(list, app.root, new_compute(app.root, "compute"), 8);
    submit(&app.direct, list);
}

static void
add_hits(struct parts *parts, const WCHAR *group, const WCHAR *closest, const WCHAR *any)
{
    D3D12_EXPORT_DESC *exports = keep_memory(2 * sizeof *exports);

    exports[0] = (D3D12_EXPORT_DESC){closest, NAME("Closest")};
    exports[1] = (D3D12_EXPORT_DESC){any, NAME("Any")};
    ADD(parts, DXIL_LIBRARY, D3D12_DXIL_LIBRARY_DESC, shader("hits"), 2, exports);
    ADD(parts, HIT_GROUP, D3D12_HIT_GROUP_DESC, group, D3D12_HIT_GROUP_TYPE_TRIANGLES, any,
        closest);
    ADD(parts, LOCAL_ROOT_SIGNATURE, D3D12_LOCAL_ROOT_SIGNATURE, new_local_root(0));
}

static void
add_tracer_and_miss(struct parts *parts)
{
    add_library(parts, "tracer");
    add_library(parts, "miss");
    add_root(parts, app.root);
}

/* Launch N has N miss records, and N + 1 of the hit group. */
static D3D12_DISPATCH_RAYS_DESC
prepare_tracer(List *list, ID3D12StateObject *object, const WCHAR *group, UINT launch)
{
    D3D12_DISPATCH_RAYS_DESC desc = prepare_rays(list, app.root, object, NAME("Tracer"), launch);

    desc.MissShaderTable = new_table(object, NAME("Miss"), launch);
    desc.HitGroupTable = new_table(object, group, launch + 1);
    return desc;
}

static void
trace_rays(List *list, ID3D12StateObject *object, const WCHAR *group, UINT launch)
{
    D3D12_DISPATCH_RAYS_DESC desc = prepare_tracer(list, object, group, launch);

    CALL(list, DispatchRays, &desc);
}

static void
trace_indirectly(List *list, D3D12_DISPATCH_RAYS_DESC desc)
{
    D3D12_INDIRECT_ARGUMENT_DESC rays = {D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH_RAYS};
    void *signature;

    MUST(CALL(app.device, CreateCommandSignature,
              &(D3D12_COMMAND_SIGNATURE_DESC){sizeof desc, 1, &rays}, NULL,
              &IID_ID3D12CommandSignature, &signature));
    CALL(list, ExecuteIndirect, keep("command signature", signature), 1,
         new_upload(&desc, sizeof desc), 0, NULL, 0);
}

static void
set_stack_size(ID3D12StateObject *object)
{
    ID3D12StateObjectProperties *properties = properties_of(object);

    CALL(properties, SetPipelineStackSize, number("stack", 4096));
    printf("the stack has %u bytes\n", (unsigned)CALL(properties, GetPipelineStackSize));
}

/* Launch 1 is from a pipeline of three libraries with a depth of 1 and a stack size of its own, and
 * 2 uses a hit group that was added to it.  3 has its hit group from a collection, and a depth of
 * 2.  4 has the depth of its library, and a miss table with no stride.  5 is indirect. */
void
run_trace_rays(void)
{
    const D3D12_STATE_OBJECT_TYPE pipeline = D3D12_STATE_OBJECT_TYPE_RAYTRACING_PIPELINE;
    List *list = new_list(D3D12_COMMAND_LIST_TYPE_DIRECT, NULL);
    struct parts parts = {.recursion = 1};
    ID3D12StateObject *object;

    add_tracer_and_miss(&parts);
    add_hits(&parts, NAME("Group"), NAME("Closest1"), NAME("Any1"));
    object = create(pipeline, &parts, NULL);
    set_stack_size(object);
    trace_rays(list, object, NAME("Group"), 1);

    add_root(&parts, app.root);
    add_hits(&parts, NAME("Added"), NAME("Closest2"), NAME("Any2"));
    trace_rays(list, create(pipeline, &parts, object), NAME("Added"), 2);

    parts.recursion = 2;
    add_root(&parts, app.root);
    add_hits(&parts, NAME("Group"), NAME("Closest1"), NAME("Any1"));
    object = create(D3D12_STATE_OBJECT_TYPE_COLLECTION, &parts, NULL);
    ADD(&parts, EXISTING_COLLECTION, D3D12_EXISTING_COLLECTION_DESC, object);
    add_tracer_and_miss(&parts);
    trace_rays(list, create(pipeline, &parts, NULL), NAME("Group"), 3);

    parts.recursion = 0;
    add_tracer_and_miss(&parts);
    add_hits(&parts, NAME("Group"), NAME("Closest1"), NAME("Any1"));
    object = create(pipeline, &parts, NULL);

    D3D12_DISPATCH_RAYS_DESC desc = prepare_tracer(list, object, NAME("Group"), 4);

    desc.MissShaderTable.StrideInBytes = 0;
    CALL(list, DispatchRays, &desc);
    trace_indirectly(list, prepare_tracer(list, object, NAME("Group"), 5));
    submit(&app.direct, list);
}

/* Launch 1 has its hit group from a collection with no global root signature.  Launch 2 traces
 * inline, beside a local root signature in the register space 900000. */
void
run_mixed_rays(void)
{
    const D3D12_STATE_OBJECT_TYPE pipeline = D3D12_STATE_OBJECT_TYPE_RAYTRACING_PIPELINE;
    List *list = new_list(D3D12_COMMAND_LIST_TYPE_DIRECT, NULL);
    struct parts parts = {.recursion = 1};

    add_hits(&parts, NAME("Group"), NAME("Closest1"), NAME("Any1"));

    ID3D12StateObject *hits = create(D3D12_STATE_OBJECT_TYPE_COLLECTION, &parts, NULL);

    ADD(&parts, EXISTING_COLLECTION, D3D12_EXISTING_COLLECTION_DESC, hits);
    add_tracer_and_miss(&parts);
    trace_rays(list, create(pipeline, &parts, NULL), NAME("Group"), 1);

    add_library(&parts, "first");
    add_root(&parts, app.root);
    ADD(&parts, LOCAL_ROOT_SIGNATURE, D3D12_LOCAL_ROOT_SIGNATURE, new_local_root(900000));
    dispatch_rays(list, app.root, create(pipeline, &parts, NULL), NAME("First"), 2);
    submit(&app.direct, list);
}

/* No launch has rays.  1 is a dispatch, 2 a draw, and 3 a ray generation shader with a helper. */
void
run_probes(void)
{
    ID3D12RootSignature *root = new_root(
        (struct root_plan){.flags = D3D12_ROOT_SIGNATURE_FLAG_CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED});
    List *list = new_list(D3D12_COMMAND_LIST_TYPE_DIRECT, NULL);
    struct parts parts = {.recursion = 1};

    set_heap(list);
    dispatch_with(list, root, new_compute(root, "probed-cs"), 1);
    draw_with(list, root, new_graphics(root, "cover", "probed-ps"), 2);
    add_library(&parts, "probed-lib");
    add_root(&parts, root);
    dispatch_rays(list, root, create(D3D12_STATE_OBJECT_TYPE_RAYTRACING_PIPELINE, &parts, NULL),
                  NAME("Raygen"), 3);
    submit(&app.direct, list);
}
