#include "instr/capture/d3d12/inputs.h"

#include "instr/format/bytes.h"

#ifdef __ID3D12GraphicsCommandList4_INTERFACE_DEFINED__

static const struct vertex_format {
    DXGI_FORMAT format;
    enum vertex_encoding encoding;
    uint32_t axes;
} vertex_formats[] = {
    {DXGI_FORMAT_R32G32B32_FLOAT, VERTEX_FLOAT32, 3},
    {DXGI_FORMAT_R32G32_FLOAT, VERTEX_FLOAT32, 2},
    {DXGI_FORMAT_R16G16B16A16_FLOAT, VERTEX_FLOAT16, 3},
    {DXGI_FORMAT_R16G16_FLOAT, VERTEX_FLOAT16, 2},
    {DXGI_FORMAT_R16G16B16A16_SNORM, VERTEX_SNORM16, 3},
    {DXGI_FORMAT_R16G16_SNORM, VERTEX_SNORM16, 2},
    {DXGI_FORMAT_R16G16B16A16_UNORM, VERTEX_UNORM16, 3},
    {DXGI_FORMAT_R16G16_UNORM, VERTEX_UNORM16, 2},
    {DXGI_FORMAT_R8G8B8A8_SNORM, VERTEX_SNORM8, 3},
    {DXGI_FORMAT_R8G8_SNORM, VERTEX_SNORM8, 2},
    {DXGI_FORMAT_R8G8B8A8_UNORM, VERTEX_UNORM8, 3},
    {DXGI_FORMAT_R8G8_UNORM, VERTEX_UNORM8, 2},
    {DXGI_FORMAT_R10G10B10A2_UNORM, VERTEX_UNORM10, 3},
};

/* Only a stride's low 32 bits count. */
static struct gpu_array
array_at(D3D12_GPU_VIRTUAL_ADDRESS address, UINT64 count, UINT size, UINT64 stride)
{
    struct gpu_array array = {address, address ? count : 0, size, (UINT)stride};

    return array;
}

static bool
describe_triangles(const D3D12_RAYTRACING_GEOMETRY_TRIANGLES_DESC *triangles, uint32_t *words,
                   struct gpu_array *arrays)
{
    const struct vertex_format *format = vertex_formats, *end = format + COUNT_OF(vertex_formats);
    UINT index_size = triangles->IndexFormat == DXGI_FORMAT_R32_UINT   ? 4
                      : triangles->IndexFormat == DXGI_FORMAT_R16_UINT ? 2
                                                                       : 0;

    while (format < end && format->format != triangles->VertexFormat)
        format++;
    if (format == end || (triangles->IndexBuffer && triangles->IndexCount && !index_size))
        return false;
    words[GEOMETRY_SHAPE] = SHAPE_TRIANGLES;
    words[GEOMETRY_ENCODING] = format->encoding;
    words[GEOMETRY_AXES] = format->axes;
    words[GEOMETRY_INDEX_SIZE] = triangles->IndexBuffer ? index_size : 0;
    arrays[0] = array_at(triangles->VertexBuffer.StartAddress, triangles->VertexCount,
                         vertex_size(format->encoding, format->axes),
                         triangles->VertexBuffer.StrideInBytes);
    arrays[1] = array_at(triangles->IndexBuffer, triangles->IndexCount, index_size, index_size);
    arrays[2] = array_at(triangles->Transform3x4, 1, TRANSFORM_BYTES, TRANSFORM_BYTES);
    return true;
}

static void
describe_boxes(const D3D12_RAYTRACING_GEOMETRY_AABBS_DESC *boxes, uint32_t *words,
               struct gpu_array *arrays)
{
    words[GEOMETRY_SHAPE] = SHAPE_BOXES;
    words[GEOMETRY_ENCODING] = VERTEX_FLOAT32;
    words[GEOMETRY_AXES] = 3;
    arrays[0] = array_at(boxes->AABBs.StartAddress, boxes->AABBCount, sizeof(D3D12_RAYTRACING_AABB),
                         boxes->AABBs.StrideInBytes);
}

static bool
describe_geometry(const void *all, uint32_t index, uint32_t *words, struct gpu_array *arrays)
{
    const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS *inputs =
        (const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS *)all;
    const D3D12_RAYTRACING_GEOMETRY_DESC *desc = inputs->DescsLayout == D3D12_ELEMENTS_LAYOUT_ARRAY
                                                     ? &inputs->pGeometryDescs[index]
                                                     : inputs->ppGeometryDescs[index];

    words[GEOMETRY_FLAGS] = (uint32_t)desc->Flags;
    if (desc->Type == D3D12_RAYTRACING_GEOMETRY_TYPE_TRIANGLES)
        return describe_triangles(&desc->Triangles, words, arrays);
    describe_boxes(&desc->AABBs, words, arrays);
    return desc->Type == D3D12_RAYTRACING_GEOMETRY_TYPE_PROCEDURAL_PRIMITIVE_AABBS;
}

enum build_level
gather_inputs(struct gathering *gathering,
              const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS *inputs,
              struct scene_build *build)
{
    if (inputs->Type == D3D12_RAYTRACING_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL)
        return gather_bottom(gathering, describe_geometry, inputs, build);
    if (!build->is_top)
        return LEVEL_UNKNOWN;

    struct gpu_array instances =
        array_at(inputs->InstanceDescs, inputs->NumDescs, INSTANCE_BYTES, INSTANCE_BYTES);

    return gather_top(gathering, &instances, inputs->DescsLayout != D3D12_ELEMENTS_LAYOUT_ARRAY,
                      build);
}

static UINT64
extent_of(ID3D12Device *device, const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS *inputs)
{
    static const IID iid = {
        0x8b4f173b, 0x2fea, 0x4b80, {0x8f, 0x58, 0x43, 0x07, 0x19, 0x1a, 0xb9, 0x5d}};
    D3D12_RAYTRACING_ACCELERATION_STRUCTURE_PREBUILD_INFO sizes = {0, 0, 0};
    ID3D12Device5 *newer = NULL;

    if (FAILED(COM_CALL(device, QueryInterface, COM_IID(iid), (void **)&newer)))
        return 0;
    COM_CALL(newer, GetRaytracingAccelerationStructurePrebuildInfo, inputs, &sizes);
    COM_GET(newer, Release);
    return sizes.ResultDataMaxSizeInBytes;
}

/* What is updated may have been compacted, so its extent is not known. */
UINT64
describe_build(ID3D12Device *device, const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_DESC *desc,
               struct scene_build *build)
{
    UINT flags = (UINT)desc->Inputs.Flags;
    bool is_update = flags & D3D12_RAYTRACING_ACCELERATION_STRUCTURE_BUILD_FLAG_PERFORM_UPDATE;

    build->address = desc->DestAccelerationStructureData;
    build->action = is_update ? ACTION_UPDATE : ACTION_BUILD;
    build->extent = is_update ? 0 : extent_of(device, &desc->Inputs);
    build->is_top = desc->Inputs.Type == D3D12_RAYTRACING_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL;
    build->allows_update = flags & D3D12_RAYTRACING_ACCELERATION_STRUCTURE_BUILD_FLAG_ALLOW_UPDATE;
    return is_update ? desc->SourceAccelerationStructureData : 0;
}

#endif
