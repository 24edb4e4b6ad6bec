#include "tests/vulkan/app.h"

struct buffer
new_build_input(const void *bytes, size_t size)
{
    return new_upload(bytes, size,
                      VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR);
}

static VkAccelerationStructureGeometryKHR *
add_geometry(struct build *build, VkGeometryTypeKHR type, uint32_t primitives)
{
    build->ranges[build->count].primitiveCount = primitives;
    build->geometries[build->count] =
        *INFO(VkAccelerationStructureGeometryKHR, ACCELERATION_STRUCTURE_GEOMETRY_KHR,
              .geometryType = type);
    return &build->geometries[build->count++];
}

void
add_triangles(struct build *build, VkDeviceAddress vertices, uint32_t count, bool opaque)
{
    VkAccelerationStructureGeometryKHR *added =
        add_geometry(build, VK_GEOMETRY_TYPE_TRIANGLES_KHR, count);

    added->flags = opaque ? VK_GEOMETRY_OPAQUE_BIT_KHR : 0;
    added->geometry.triangles =
        *INFO(VkAccelerationStructureGeometryTrianglesDataKHR,
              ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
              .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT, .vertexData = {vertices},
              .vertexStride = 3 * sizeof(float), .maxVertex = 3 * count - 1,
              .indexType = VK_INDEX_TYPE_NONE_KHR);
}

void
add_boxes(struct build *build, VkDeviceAddress boxes, uint32_t count)
{
    add_geometry(build, VK_GEOMETRY_TYPE_AABBS_KHR, count)->geometry.aabbs = *INFO(
        VkAccelerationStructureGeometryAabbsDataKHR, ACCELERATION_STRUCTURE_GEOMETRY_AABBS_DATA_KHR,
        .data = {boxes}, .stride = sizeof(VkAabbPositionsKHR));
}

void
add_instances(struct build *build, VkDeviceAddress instances, uint32_t count)
{
    add_geometry(build, VK_GEOMETRY_TYPE_INSTANCES_KHR, count)->geometry.instances =
        *INFO(VkAccelerationStructureGeometryInstancesDataKHR,
              ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR, .data = {instances});
}

struct structure
create_structure(VkAccelerationStructureTypeKHR level, VkDeviceSize size)
{
    struct buffer home = new_buffer(size, VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR);
    struct structure made;

    MUST(vkCreateAccelerationStructureKHR(app.device,
                                          INFO(VkAccelerationStructureCreateInfoKHR,
                                               ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
                                               .buffer = home.handle, .size = size, .type = level),
                                          NULL, &made.handle));
    made.address = vkGetAccelerationStructureDeviceAddressKHR(
        app.device,
        INFO(VkAccelerationStructureDeviceAddressInfoKHR,
             ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, .accelerationStructure = made.handle));
    return made;
}

struct structure
new_structure(VkAccelerationStructureTypeKHR level, VkDeviceSize size)
{
    struct structure made = create_structure(level, size);

    KEEP(vkDestroyAccelerationStructureKHR, made.handle);
    return made;
}

struct structure
record_build(VkCommandBuffer commands, struct build *build)
{
    bool is_top = build->geometries[0].geometryType == VK_GEOMETRY_TYPE_INSTANCES_KHR;
    VkAccelerationStructureBuildGeometryInfoKHR *info = INFO(
        VkAccelerationStructureBuildGeometryInfoKHR, ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
        .type = is_top ? VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR
                       : VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
        .flags = VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR,
        .srcAccelerationStructure = build->result.handle, .geometryCount = build->count,
        .pGeometries = build->geometries);
    VkAccelerationStructureBuildSizesInfoKHR *sizes =
        INFO(VkAccelerationStructureBuildSizesInfoKHR, ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR);
    const VkAccelerationStructureBuildRangeInfoKHR *ranges = build->ranges;
    uint32_t primitives[MAX_GEOMETRIES];

    for (uint32_t i = 0; i < build->count; i++)
        primitives[i] = ranges[i].primitiveCount;
    vkGetAccelerationStructureBuildSizesKHR(
        app.device, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, info, primitives, sizes);
    if (build->result.handle)
        info->mode = VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR;
    else
        build->result = new_structure(info->type, sizes->accelerationStructureSize);
    info->dstAccelerationStructure = build->result.handle;
    info->scratchData.deviceAddress = new_buffer(sizes->buildScratchSize + sizes->updateScratchSize,
                                                 VK_BUFFER_USAGE_STORAGE_BUFFER_BIT)
                                          .address;
    vkCmdBuildAccelerationStructuresKHR(commands, 1, info, &ranges);
    barrier(commands);
    return build->result;
}

VkAccelerationStructureInstanceKHR
instance_of(struct structure bottom, uint32_t custom_index, uint32_t mask)
{
    return (VkAccelerationStructureInstanceKHR){
        .transform = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}},
        .instanceCustomIndex = custom_index,
        .mask = mask,
        .accelerationStructureReference = bottom.address};
}
