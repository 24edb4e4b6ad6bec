/* Pipelines, from descriptions and streams.  A cached blob is the pipeline's digest, so it fits
 * only the same root signature and the same shaders. */
#include "tests/capture/standin/shader.h"

struct description {
    void *root;
    D3D12_SHADER_BYTECODE shaders[STAGES];
    D3D12_CACHED_PIPELINE_STATE cached;
    struct layout layout;
};

static HRESULT
get_cached_blob(struct pipeline *pipeline, ID3DBlob **out)
{
    *out = blob_new((struct span){(const uint8_t *)&pipeline->digest, sizeof pipeline->digest});
    return S_OK;
}

static void
destroy(void *self)
{
    struct pipeline *pipeline = self;

    lock();
    for (size_t stage = 0; stage < STAGES; stage++)
        free((void *)pipeline->shaders[stage].bytes);
    unlock();
}

static ID3D12PipelineStateVtbl methods = {AS_CHILD, METHOD(GetCachedBlob, get_cached_blob)};

const struct class pipeline_class = {CLASS("pipeline", struct pipeline, methods),
                                     {CHILD_IIDS, &IID_ID3D12Pageable, &IID_ID3D12PipelineState},
                                     destroy};

static void
compile(struct context *cx, void *data)
{
    static const enum dxil_stage kinds[] = {STAGE_COMPUTE, STAGE_VERTEX, STAGE_MESH, STAGE_PIXEL};
    struct description *desc = data;
    const struct dxil_shader *before = NULL;

    if (desc->root)
        desc->layout = ((struct root *)object_as(desc->root, &root_class))->layout;
    for (size_t stage = 0; stage < STAGES; stage++) {
        struct span code = {desc->shaders[stage].pShaderBytecode,
                            desc->shaders[stage].BytecodeLength};

        if (!code.size)
            continue;

        const struct dxil_shader *shader = shader_compile(cx, code);

        cx_require(cx, shader->stage == kinds[stage], "the wrong stage");
        if (!desc->root && !before)
            layout_read(cx, dxbc_find(&shader->container, PART_ROOT_SIGNATURE), &desc->layout);
        shader_check_layout(shader, &desc->layout, NULL);
        if (before)
            shader_check_linkage(before, shader);
        before = shader;
    }
    cx_require(cx, before, "no shader");
}

/* FNV-1a */
static uint64_t
digest_more(uint64_t digest, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        digest = (digest ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3;
    return digest;
}

static HRESULT
create(void *device, struct description *desc, REFIID iid, void **out)
{
    if (out)
        *out = NULL;
    if (!with_context(compile, desc))
        return E_INVALIDARG;

    uint64_t digest = digest_more(0xcbf29ce484222325, &desc->layout, sizeof desc->layout);

    for (const D3D12_SHADER_BYTECODE *code = desc->shaders; code < desc->shaders + STAGES; code++)
        digest = digest_more(digest, code->pShaderBytecode, code->BytecodeLength);
    if (desc->cached.CachedBlobSizeInBytes &&
        (desc->cached.CachedBlobSizeInBytes != sizeof digest ||
         memcmp(desc->cached.pCachedBlob, &digest, sizeof digest) != 0))
        return E_INVALIDARG;

    struct pipeline *pipeline = object_new(&pipeline_class, device);

    pipeline->layout = desc->layout;
    pipeline->digest = digest;
    for (size_t stage = 0; stage < STAGES; stage++) {
        size_t size = desc->shaders[stage].BytecodeLength;

        pipeline->shaders[stage] =
            (struct span){duplicate(desc->shaders[stage].pShaderBytecode, size), size};
    }
    return object_return(pipeline, iid, out);
}

HRESULT
create_compute(void *device, const D3D12_COMPUTE_PIPELINE_STATE_DESC *desc, REFIID iid, void **out)
{
    return create(device, &(struct description){desc->pRootSignature, {desc->CS}, desc->CachedPSO},
                  iid, out);
}

HRESULT
create_graphics(void *device, const D3D12_GRAPHICS_PIPELINE_STATE_DESC *desc, REFIID iid,
                void **out)
{
    struct description ours = {
        desc->pRootSignature, {[VS] = desc->VS, [PS] = desc->PS}, desc->CachedPSO};

    return create(device, &ours, iid, out);
}

/* A subobject's content follows its type, at its own alignment.  That of the fixed functions is
 * passed over. */
#define KEPT(kind, type, field)                                                                    \
    [D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_##                                                        \
        kind] = {sizeof(type), _Alignof(type), true, offsetof(struct description, field)}
#define PASSED(kind, type)                                                                         \
    [D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_##kind] = {sizeof(type), _Alignof(type)}

static const struct subobject {
    size_t size, alignment;
    bool is_kept;
    size_t field;
} subobjects[] = {
    KEPT(ROOT_SIGNATURE, void *, root),
    KEPT(CS, D3D12_SHADER_BYTECODE, shaders[CS]),
    KEPT(VS, D3D12_SHADER_BYTECODE, shaders[VS]),
    KEPT(MS, D3D12_SHADER_BYTECODE, shaders[MS]),
    KEPT(PS, D3D12_SHADER_BYTECODE, shaders[PS]),
    KEPT(CACHED_PSO, D3D12_CACHED_PIPELINE_STATE, cached),
    PASSED(AS, D3D12_SHADER_BYTECODE),
    PASSED(HS, D3D12_SHADER_BYTECODE),
    PASSED(DS, D3D12_SHADER_BYTECODE),
    PASSED(GS, D3D12_SHADER_BYTECODE),
    PASSED(RASTERIZER, D3D12_RASTERIZER_DESC),
    PASSED(DEPTH_STENCIL, D3D12_DEPTH_STENCIL_DESC),
    PASSED(PRIMITIVE_TOPOLOGY, D3D12_PRIMITIVE_TOPOLOGY_TYPE),
};

HRESULT
create_streamed(void *device, const D3D12_PIPELINE_STATE_STREAM_DESC *desc, REFIID iid, void **out)
{
    const char *stream = desc->pPipelineStateSubobjectStream;
    struct description ours = {0};
    bool seen[COUNT(subobjects)] = {0};

    for (size_t at = 0; at < desc->SizeInBytes; at += -at % sizeof(void *)) {
        uint32_t type = load_le32((const uint8_t *)stream + at);

        if (type >= COUNT(subobjects) || !subobjects[type].size)
            return E_INVALIDARG;

        const struct subobject *subobject = &subobjects[type];

        at += subobject->alignment;
        demand(!seen[type] && at + subobject->size <= desc->SizeInBytes,
               "subobject %u of a stream is repeated or cut short", type);
        seen[type] = true;
        if (subobject->is_kept)
            memcpy((char *)&ours + subobject->field, stream + at, subobject->size);
        at += subobject->size;
    }
    return create(device, &ours, iid, out);
}
