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

/* The shader's offsets have 32 bits. */
static bool
array_fits(const struct gpu_array *array)
{
    return array->count <= SCENE_MAX_BUFFER_BYTES &&
           array->count * array->size <= SCENE_MAX_BUFFER_BYTES &&
           array->count * array->stride <= UINT32_MAX - 2 * INSTANCE_BYTES;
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

bool
describe_geometry(const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS *inputs, UINT index,
                  uint32_t *words, struct gpu_array *arrays)
{
    const D3D12_RAYTRACING_GEOMETRY_DESC *desc = inputs->DescsLayout == D3D12_ELEMENTS_LAYOUT_ARRAY
                                                     ? &inputs->pGeometryDescs[index]
                                                     : inputs->ppGeometryDescs[index];

    memset(words, 0, GEOMETRY_WORDS * sizeof *words);
    memset(arrays, 0, GEOMETRY_BUFFERS * sizeof *arrays);
    words[GEOMETRY_FLAGS] = (uint32_t)desc->Flags;
    if (desc->Type == D3D12_RAYTRACING_GEOMETRY_TYPE_PROCEDURAL_PRIMITIVE_AABBS)
        describe_boxes(&desc->AABBs, words, arrays);
    else if (desc->Type != D3D12_RAYTRACING_GEOMETRY_TYPE_TRIANGLES ||
             !describe_triangles(&desc->Triangles, words, arrays))
        return false;
    return array_fits(&arrays[0]) && array_fits(&arrays[1]);
}

bool
describe_instances(const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS *inputs,
                   struct gpu_array *array)
{
    *array = array_at(inputs->InstanceDescs, inputs->NumDescs, INSTANCE_BYTES, INSTANCE_BYTES);
    return inputs->NumDescs <= SCENE_MAX_INSTANCES;
}

#endif
