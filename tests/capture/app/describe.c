/* Shaders, root signatures and pipelines. */
#include "tests/capture/app/app.h"

enum { LAUNCH_WORDS = 3, ROOT_WORDS = LAUNCH_WORDS + 2 * (ROOT_COUNT - 1) };

static const D3D12_RASTERIZER_DESC rasterizer = {D3D12_FILL_MODE_SOLID, D3D12_CULL_MODE_NONE};

D3D12_SHADER_BYTECODE
shader(const char *name)
{
    char path[FILENAME_MAX];

    if (!name)
        return (D3D12_SHADER_BYTECODE){0};
    snprintf(path, sizeof path, "%s/capture/%s.dxil", option("data", DATA_FOLDER), name);

    D3D12_SHADER_BYTECODE code = read_file(path);

    if (!code.pShaderBytecode)
        die(path, E_FAIL);
    return code;
}

ID3DBlob *
serialize_root(struct root_plan plan)
{
    D3D12_ROOT_PARAMETER parameters[] = {
        [ROOT_LAUNCH] = {D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS,
                         .Constants = {0, 0, LAUNCH_WORDS}},
        [ROOT_SCENE] = {D3D12_ROOT_PARAMETER_TYPE_SRV, .Descriptor = {0, 0}, plan.scene_visibility},
        [ROOT_FRAME] = {D3D12_ROOT_PARAMETER_TYPE_SRV, .Descriptor = {1, 0}},
        [ROOT_TALLIES] = {D3D12_ROOT_PARAMETER_TYPE_UAV, .Descriptor = plan.tallies},
        plan.more[0],
        plan.more[1],
    };
    D3D12_ROOT_SIGNATURE_DESC desc = {ROOT_COUNT + plan.more_count, parameters,
                                      .Flags = plan.flags};
    ID3DBlob *blob;

    MUST(ENTRY(D3D12SerializeRootSignature)(&desc, D3D_ROOT_SIGNATURE_VERSION_1_0, &blob, NULL));
    return keep("blob", blob);
}

ID3D12RootSignature *
new_root_from(const void *bytes, size_t size)
{
    void *root;

    MUST(CALL(app.device, CreateRootSignature, 0, bytes, size, &IID_ID3D12RootSignature, &root));
    return keep("root signature", root);
}

ID3D12RootSignature *
new_root(struct root_plan plan)
{
    ID3DBlob *blob = serialize_root(plan);

    return new_root_from(CALL(blob, GetBufferPointer), CALL(blob, GetBufferSize));
}

ID3D12RootSignature *
new_padded_root(UINT words)
{
    return new_root((struct root_plan){
        {{D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS, .Constants = {1, 0, words - ROOT_WORDS}}}, 1});
}

D3D12_COMPUTE_PIPELINE_STATE_DESC
describe_compute(ID3D12RootSignature *root, const char *cs)
{
    return (D3D12_COMPUTE_PIPELINE_STATE_DESC){root, shader(cs)};
}

D3D12_GRAPHICS_PIPELINE_STATE_DESC
describe_graphics(ID3D12RootSignature *root, const char *vs, const char *ps)
{
    return (D3D12_GRAPHICS_PIPELINE_STATE_DESC){
        .pRootSignature = root,
        .VS = shader(vs),
        .PS = shader(ps),
        .SampleMask = UINT32_MAX,
        .RasterizerState = rasterizer,
        .PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE,
        .SampleDesc.Count = 1,
    };
}

#define APPEND(stream, kind, value)                                                                \
    do {                                                                                           \
        struct {                                                                                   \
            _Alignas(void *) D3D12_PIPELINE_STATE_SUBOBJECT_TYPE type;                             \
            __typeof__(value) content;                                                             \
        } subobject = {D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_##kind, value};                         \
        memcpy((char *)(stream).pPipelineStateSubobjectStream + (stream).SizeInBytes, &subobject,  \
               sizeof subobject);                                                                  \
        (stream).SizeInBytes += sizeof subobject;                                                  \
    } while (0)

/* The root signature comes after the shaders, as nothing forbids. */
D3D12_PIPELINE_STATE_STREAM_DESC
describe_stream(ID3D12RootSignature *root, struct stages stages, D3D12_CACHED_PIPELINE_STATE cached)
{
    D3D12_PIPELINE_STATE_STREAM_DESC stream = {0, keep_memory(512)};

    if (stages.cs) {
        APPEND(stream, CS, shader(stages.cs));
    } else {
        APPEND(stream, RASTERIZER, rasterizer);
        APPEND(stream, PS, shader(stages.ps));
        APPEND(stream, DEPTH_STENCIL, (D3D12_DEPTH_STENCIL_DESC){0});
        APPEND(stream, PRIMITIVE_TOPOLOGY, D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE);
    }
    if (stages.vs)
        APPEND(stream, VS, shader(stages.vs));
    if (stages.ms)
        APPEND(stream, MS, shader(stages.ms));
    if (cached.pCachedBlob)
        APPEND(stream, CACHED_PSO, cached);
    if (root)
        APPEND(stream, ROOT_SIGNATURE, root);
    return stream;
}

ID3D12PipelineState *
new_compute(ID3D12RootSignature *root, const char *cs)
{
    D3D12_COMPUTE_PIPELINE_STATE_DESC desc = describe_compute(root, cs);
    void *pipeline;

    MUST(CALL(app.device, CreateComputePipelineState, &desc, &IID_ID3D12PipelineState, &pipeline));
    return keep("pipeline", pipeline);
}

ID3D12PipelineState *
new_graphics(ID3D12RootSignature *root, const char *vs, const char *ps)
{
    D3D12_GRAPHICS_PIPELINE_STATE_DESC desc = describe_graphics(root, vs, ps);
    void *pipeline;

    MUST(CALL(app.device, CreateGraphicsPipelineState, &desc, &IID_ID3D12PipelineState, &pipeline));
    return keep("pipeline", pipeline);
}

ID3D12PipelineState *
new_streamed(ID3D12RootSignature *root, struct stages stages)
{
    D3D12_PIPELINE_STATE_STREAM_DESC desc =
        describe_stream(root, stages, (D3D12_CACHED_PIPELINE_STATE){0});
    void *pipeline;

    MUST(CALL(app.device, CreatePipelineState, &desc, &IID_ID3D12PipelineState, &pipeline));
    return keep("pipeline", pipeline);
}
