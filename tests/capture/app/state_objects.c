/* The scenario of ray tracing pipelines, whose ray generation shaders trace inline. */
#include "tests/capture/app/app.h"

#define NAME(text) ((const WCHAR *)u##text)

struct parts {
    D3D12_STATE_SUBOBJECT items[12];
    UINT count;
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
    ADD(parts, RAYTRACING_PIPELINE_CONFIG, D3D12_RAYTRACING_PIPELINE_CONFIG, 1);
    ADD(parts, STATE_OBJECT_CONFIG, D3D12_STATE_OBJECT_CONFIG,
        D3D12_STATE_OBJECT_FLAG_ALLOW_STATE_OBJECT_ADDITIONS);

    D3D12_STATE_OBJECT_DESC desc = {type, parts->count, parts->items};

    MUST(base ? CALL(app.device, AddToStateObject, &desc, base, &IID_ID3D12StateObject, &object)
              : CALL(app.device, CreateStateObject, &desc, &IID_ID3D12StateObject, &object));
    parts->count = 0;
    return keep("state object", object);
}

static void
dispatch_rays(List *list, ID3D12RootSignature *root, ID3D12StateObject *object, const WCHAR *name,
              UINT launch)
{
    ID3D12StateObjectProperties *properties;
    char record[2 * D3D12_SHADER_IDENTIFIER_SIZE_IN_BYTES] = {0}; /* with room for arguments */

    MUST(CALL(object, QueryInterface, &IID_ID3D12StateObjectProperties, (void **)&properties));

    const void *identifier = CALL(properties, GetShaderIdentifier, name);

    if (!identifier)
        die("GetShaderIdentifier", E_FAIL);
    memcpy(record, identifier, D3D12_SHADER_IDENTIFIER_SIZE_IN_BYTES);
    printf("the state object of launch %u: %u references\n", launch,
           (unsigned)CALL(properties, Release));

    D3D12_DISPATCH_RAYS_DESC desc = {
        {address_of(new_upload(record, sizeof record)), sizeof record}, .Width = 8 * launch, 2, 1};

    set_root(list, COMPUTE, root);
    CALL(list, SetPipelineState1, object);
    CALL(list, SetComputeRoot32BitConstant, ROOT_LAUNCH, launch, 0);
    CALL(list, DispatchRays, &desc);
}

static ID3D12RootSignature *
new_local_root(void)
{
    D3D12_ROOT_PARAMETER constant = {D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS,
                                     .Constants = {7, 0, 1}};
    D3D12_ROOT_SIGNATURE_DESC desc = {1, &constant,
                                      .Flags = D3D12_ROOT_SIGNATURE_FLAG_LOCAL_ROOT_SIGNATURE};
    ID3DBlob *blob;

    MUST(ENTRY(D3D12SerializeRootSignature)(&desc, D3D_ROOT_SIGNATURE_VERSION_1_0, &blob, NULL));
    keep("blob", blob);
    return new_root_from(CALL(blob, GetBufferPointer), CALL(blob, GetBufferSize));
}

/* Launch 1 is from a plain pipeline, and 2 and 3 from an addition to it.  4 is from a collection,
 * and 5 from a renamed export that is associated with its root signature.  6 has the root
 * signature of its library, and 7 a full one.  8 is a dispatch after all these. */
void
run_state_objects(void)
{
    const D3D12_STATE_OBJECT_TYPE pipeline = D3D12_STATE_OBJECT_TYPE_RAYTRACING_PIPELINE;
    D3D12_SHADER_BYTECODE code = shader("embedded");
    ID3D12RootSignature *embedded = new_root_from(code.pShaderBytecode, code.BytecodeLength);
    ID3D12RootSignature *full = new_padded_root(64);
    D3D12_EXPORT_DESC renamed = {NAME("Renamed"), NAME("Second")};
    List *list = new_list(D3D12_COMMAND_LIST_TYPE_DIRECT, NULL);
    struct parts parts = {0};
    ID3D12StateObject *object;

    add_library(&parts, "first");
    add_root(&parts, app.root);
    ADD(&parts, LOCAL_ROOT_SIGNATURE, D3D12_LOCAL_ROOT_SIGNATURE, new_local_root());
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
