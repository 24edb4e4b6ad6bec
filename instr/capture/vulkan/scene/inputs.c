#include "instr/capture/vulkan/scene/inputs.h"

#include "instr/format/bytes.h"

/* With two, three and four channels.  The fourth is ignored. */
/* clang-format off */
#define FORMATS(bits, kind, encoding)                                      \
    {VK_FORMAT_R##bits##G##bits##_##kind, encoding, 2},                    \
    {VK_FORMAT_R##bits##G##bits##B##bits##_##kind, encoding, 3},           \
    {VK_FORMAT_R##bits##G##bits##B##bits##A##bits##_##kind, encoding, 3}
/* clang-format on */

static const struct vertex_format {
    VkFormat format;
    enum vertex_encoding encoding;
    uint32_t axes;
} vertex_formats[] = {
    FORMATS(32, SFLOAT, VERTEX_FLOAT32),
    FORMATS(16, SFLOAT, VERTEX_FLOAT16),
    FORMATS(16, SNORM, VERTEX_SNORM16),
    FORMATS(16, UNORM, VERTEX_UNORM16),
    FORMATS(8, SNORM, VERTEX_SNORM8),
    FORMATS(8, UNORM, VERTEX_UNORM8),
    {VK_FORMAT_A8B8G8R8_SNORM_PACK32, VERTEX_SNORM8, 3},
    {VK_FORMAT_A8B8G8R8_UNORM_PACK32, VERTEX_UNORM8, 3},
    {VK_FORMAT_A2B10G10R10_UNORM_PACK32, VERTEX_UNORM10, 3},
};

static uint32_t
index_size_of(VkIndexType type)
{
    switch (type) {
    case VK_INDEX_TYPE_UINT8_EXT: return 1;
    case VK_INDEX_TYPE_UINT16: return 2;
    case VK_INDEX_TYPE_UINT32: return 4;
    default: return 0;
    }
}

/* The offset counts only if there is an address.  A stride has at most 32 bits. */
static struct gpu_array
array_at(VkDeviceOrHostAddressConstKHR start, uint64_t offset, uint64_t count, uint32_t size,
         VkDeviceSize stride)
{
    if (!start.deviceAddress || !count)
        return (struct gpu_array){.size = size};
    return (struct gpu_array){start.deviceAddress + offset, count, size, (uint32_t)stride};
}

/* Whatever extends triangles, as micromaps and motion do, changes what rays meet.
 *
 * Applications differ in whether `maxVertex` counts from `firstVertex`, so an index may reach it
 * either way. */
static bool
describe_triangles(const VkAccelerationStructureGeometryTrianglesDataKHR *triangles,
                   const VkAccelerationStructureBuildRangeInfoKHR *range, uint32_t *words,
                   struct gpu_array *arrays)
{
    const struct vertex_format *format = vertex_formats, *end = format + COUNT_OF(vertex_formats);
    uint32_t index_size = index_size_of(triangles->indexType);
    uint64_t corners = UINT64_C(3) * range->primitiveCount;

    while (format < end && format->format != triangles->vertexFormat)
        format++;
    if (format == end || triangles->pNext)
        return false;
    words[GEOMETRY_SHAPE] = SHAPE_TRIANGLES;
    words[GEOMETRY_ENCODING] = format->encoding;
    words[GEOMETRY_AXES] = format->axes;
    words[GEOMETRY_INDEX_SIZE] = index_size;
    arrays[0] = array_at(triangles->vertexData,
                         range->firstVertex * triangles->vertexStride +
                             (index_size ? 0 : range->primitiveOffset),
                         index_size ? triangles->maxVertex + UINT64_C(1) : corners,
                         vertex_size(format->encoding, format->axes), triangles->vertexStride);
    if (index_size)
        arrays[1] =
            array_at(triangles->indexData, range->primitiveOffset, corners, index_size, index_size);
    arrays[2] = array_at(triangles->transformData, range->transformOffset, 1, TRANSFORM_BYTES,
                         TRANSFORM_BYTES);
    return true;
}

static const VkAccelerationStructureGeometryKHR *
geometry_at(const VkAccelerationStructureBuildGeometryInfoKHR *info, uint32_t index)
{
    return info->pGeometries ? &info->pGeometries[index] : info->ppGeometries[index];
}

static bool
describe_geometry(const void *all, uint32_t index, uint32_t *words, struct gpu_array *arrays)
{
    const struct vk_inputs *inputs = all;
    const VkAccelerationStructureGeometryKHR *geometry = geometry_at(inputs->info, index);
    const VkAccelerationStructureGeometryAabbsDataKHR *boxes = &geometry->geometry.aabbs;
    const VkAccelerationStructureBuildRangeInfoKHR *range = &inputs->ranges[index];

    words[GEOMETRY_FLAGS] = geometry->flags;
    if (geometry->geometryType == VK_GEOMETRY_TYPE_TRIANGLES_KHR)
        return describe_triangles(&geometry->geometry.triangles, range, words, arrays);
    if (geometry->geometryType != VK_GEOMETRY_TYPE_AABBS_KHR)
        return false;
    words[GEOMETRY_SHAPE] = SHAPE_BOXES;
    words[GEOMETRY_ENCODING] = VERTEX_FLOAT32;
    words[GEOMETRY_AXES] = 3;
    arrays[0] = array_at(boxes->data, range->primitiveOffset, range->primitiveCount,
                         sizeof(VkAabbPositionsKHR), boxes->stride);
    return true;
}

enum build_level
vk_gather_inputs(struct gathering *gathering, const struct vk_inputs *inputs,
                 struct scene_build *build)
{
    if (inputs->info->flags & VK_BUILD_ACCELERATION_STRUCTURE_MOTION_BIT_NV)
        return LEVEL_UNKNOWN;
    if (!build->is_top)
        return gather_bottom(gathering, describe_geometry, inputs, build);
    if (inputs->info->geometryCount != 1)
        return LEVEL_UNKNOWN;

    const VkAccelerationStructureGeometryInstancesDataKHR *given =
        &geometry_at(inputs->info, 0)->geometry.instances;
    const struct gpu_array instances =
        array_at(given->data, inputs->ranges->primitiveOffset, inputs->ranges->primitiveCount,
                 INSTANCE_BYTES, INSTANCE_BYTES);

    return gather_top(gathering, &instances, given->arrayOfPointers, build);
}
