/* Each way to give a build its inputs.  The launches are of data/vulkan/grid.comp, and instance N
 * is 2 N along x, so it has 16 columns to itself. */
#include "tests/vulkan/app.h"

#define LEVEL(name) VK_ACCELERATION_STRUCTURE_TYPE_##name##_LEVEL_KHR

enum { SLOTS = 32, ROOM = 1 << 16 };

static VkAccelerationStructureInstanceKHR
instance_at(struct structure bottom, uint32_t slot)
{
    VkAccelerationStructureInstanceKHR placed = instance_of(bottom, 100 + slot, 0xFF);

    placed.transform.matrix[0][3] = 2 * (float)slot;
    return placed;
}

static void
trace_grid(VkCommandBuffer commands, struct structure top, uint32_t slots)
{
    app.set = new_set(top);
    bind_pipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, new_compute("grid"));
    vkCmdDispatch(commands, 2 * slots, 2, 1);
}

static VkAccelerationStructureBuildGeometryInfoKHR
describe_bottom(struct structure result,
                const VkAccelerationStructureGeometryKHR *const *geometries, uint32_t count)
{
    return *INFO(VkAccelerationStructureBuildGeometryInfoKHR,
                 ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR, .type = LEVEL(BOTTOM),
                 .flags = VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_COMPACTION_BIT_KHR,
                 .dstAccelerationStructure = result.handle, .geometryCount = count,
                 .ppGeometries = geometries,
                 .scratchData = {new_buffer(ROOM, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT).address});
}

/* Low, middling and high numbers in each format, as its bits. */
static const struct format {
    VkFormat formats[3]; /* with two, three and four channels */
    uint32_t size;       /* of a channel; 0 for ten bits */
    uint32_t low, middle, high;
} formats[] = {
#define CHANNELS(bits, kind)                                                                       \
    {                                                                                              \
        VK_FORMAT_R##bits##G##bits##_##kind, VK_FORMAT_R##bits##G##bits##B##bits##_##kind,         \
            VK_FORMAT_R##bits##G##bits##B##bits##A##bits##_##kind                                  \
    }
    {CHANNELS(32, SFLOAT), 4, 0xBF600000, 0x3E800000, 0x3F600000},
    {CHANNELS(16, SFLOAT), 2, 0xBB01, 0x3455, 0x3B77},
    {CHANNELS(16, SNORM), 2, 0x9876, 0x1234, 0x7654},
    {CHANNELS(16, UNORM), 2, 0x0123, 0x8765, 0xFEDC},
    {CHANNELS(8, SNORM), 1, 0x98, 0x12, 0x76},
    {CHANNELS(8, UNORM), 1, 0x01, 0x87, 0xFE},
    {{[2] = VK_FORMAT_A2B10G10R10_UNORM_PACK32}, 0, 0x012, 0x234, 0x3FF},
};

static bool
is_offered(VkFormat format)
{
    VkFormatProperties properties = {0};

    if (format)
        vkGetPhysicalDeviceFormatProperties(physical_device, format, &properties);
    return properties.bufferFeatures &
           VK_FORMAT_FEATURE_ACCELERATION_STRUCTURE_VERTEX_BUFFER_BIT_KHR;
}

/* Its inputs are amid other bytes, and are found through every offset that there is.  Slots take
 * turns at index types, at having a transform, and at naming more vertices than they have. */
static void
add_triangle_in(struct build *build, const struct format *format, uint32_t channels, uint32_t slot,
                struct buffer home)
{
    enum {
        VERTICES = 0,
        INDICES = 256,
        TRANSFORM = 320,
        SKIPPED = 16,
        FIRST_VERTEX = 2,
        SLOT_BYTES = 512
    };
    static const float mirror[3][4] = {{-1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 2}};
    const uint32_t corners[3][3] = {{format->low, format->low, format->middle},
                                    {format->low, format->high, format->high},
                                    {format->high, format->middle, format->low}};
    uint32_t index_size = slot % 3 * 2, stride = format->size ? 5 * format->size : 4;
    char *bytes = memset((char *)home.bytes + slot * SLOT_BYTES, 0x5A, SLOT_BYTES);
    VkDeviceAddress address = home.address + slot * SLOT_BYTES;

    for (uint32_t i = 0; i < 3; i++) {
        uint32_t packed = corners[i][0] | corners[i][1] << 10 | corners[i][2] << 20,
                 index = (i + 1) % 3;
        char *vertex = bytes + VERTICES + (index_size ? 0 : SKIPPED) + (FIRST_VERTEX + i) * stride;

        for (uint32_t axis = 0; axis < channels && axis < 3; axis++)
            memcpy(vertex + axis * format->size, format->size ? &corners[i][axis] : &packed,
                   format->size ? format->size : 4);
        memcpy(bytes + INDICES + SKIPPED + i * index_size, &index, index_size);
    }
    memcpy(bytes + TRANSFORM + SKIPPED, mirror, sizeof mirror);
    add_triangles(build, address + VERTICES, 1, false);
    build->ranges[0] =
        (VkAccelerationStructureBuildRangeInfoKHR){1, SKIPPED, FIRST_VERTEX, SKIPPED};

    VkAccelerationStructureGeometryTrianglesDataKHR *triangles =
        &build->geometries[0].geometry.triangles;

    triangles->vertexFormat = format->formats[channels - 2];
    triangles->vertexStride = stride;
    triangles->maxVertex = FIRST_VERTEX + 2 + slot % 4;
    triangles->indexType = index_size == 2 ? VK_INDEX_TYPE_UINT16
                           : index_size    ? VK_INDEX_TYPE_UINT32
                                           : VK_INDEX_TYPE_NONE_KHR;
    triangles->indexData.deviceAddress = index_size ? address + INDICES : 0;
    triangles->transformData.deviceAddress = slot % 2 ? address + TRANSFORM : 0;
}

/* One command builds them all.  The launch is in frame 3. */
void
run_formats(void)
{
    static struct build builds[SLOTS];
    const VkAccelerationStructureGeometryKHR *geometries[SLOTS];
    const VkAccelerationStructureBuildRangeInfoKHR *ranges[SLOTS];
    VkAccelerationStructureBuildGeometryInfoKHR infos[SLOTS];
    VkAccelerationStructureInstanceKHR instances[SLOTS];
    struct build top = {0};
    uint32_t count = 0;

    open_wall();

    struct buffer inputs =
        new_buffer(ROOM, VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR |
                             VK_BUFFER_USAGE_TRANSFER_DST_BIT);
    VkCommandBuffer commands = begin_commands(0);

    for (uint32_t i = 0; i < 3 * COUNT(formats); i++) {
        if (!is_offered(formats[i / 3].formats[i % 3]))
            continue;

        struct structure bottom = new_structure(LEVEL(BOTTOM), ROOM);

        add_triangle_in(&builds[count], &formats[i / 3], 2 + i % 3, count, inputs);
        geometries[count] = builds[count].geometries;
        ranges[count] = builds[count].ranges;
        infos[count] = describe_bottom(bottom, &geometries[count], 1);
        instances[count] = instance_at(bottom, count);
        count++;
    }
    printf("%u formats\n", count);
    vkCmdBuildAccelerationStructuresKHR(commands, count, infos, ranges);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ACCELERATION_STRUCTURE_BUILD_BIT_KHR,
                         VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0, NULL, 0, NULL);
    vkCmdFillBuffer(commands, inputs.handle, 0, VK_WHOLE_SIZE, 0);
    barrier(commands);
    add_instances(&top, new_build_input(instances, count * sizeof *instances).address, count);
    record_build(commands, &top);
    run(commands);
    end_frame();
    end_frame();
    commands = begin_commands(0);
    trace_grid(commands, top.result, count);
    run(commands);
    end_frame();
}

static struct structure
copy(VkCommandBuffer commands, struct structure source, VkAccelerationStructureTypeKHR level,
     VkCopyAccelerationStructureModeKHR mode)
{
    struct structure made = new_structure(level, ROOM);

    vkCmdCopyAccelerationStructureKHR(
        commands, INFO(VkCopyAccelerationStructureInfoKHR, COPY_ACCELERATION_STRUCTURE_INFO_KHR,
                       .src = source.handle, .dst = made.handle, .mode = mode));
    barrier(commands);
    return made;
}

static void
name(struct structure structure, const char *text)
{
    name_object(VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR, structure.handle, text);
}

/* Its two geometries are halves of a square, at z = 1 and z = 2, and share their vertices. */
static struct structure
build_halves(VkCommandBuffer commands)
{
    static const float corners[6][3] = {{-0.9F, -0.9F, 1}, {-0.9F, 0.9F, 1}, {0.9F, -0.9F, 1},
                                        {0.9F, 0.9F, 2},   {-0.9F, 0.9F, 2}, {0.9F, -0.9F, 2}};
    static const uint16_t indices[] = {0, 1, 2, 0, 0, 0, 3, 4, 5, 0, 0, 0};
    struct structure made = create_structure(LEVEL(BOTTOM), ROOM);
    VkDeviceAddress vertices = new_build_input(corners, sizeof corners).address;
    struct build build = {0};

    add_triangles(&build, vertices, 2, true);
    build.geometries[0].geometry.triangles.indexType = VK_INDEX_TYPE_UINT16;
    build.geometries[0].geometry.triangles.indexData.deviceAddress =
        new_build_input(indices, sizeof indices).address;
    build.ranges[1] = (VkAccelerationStructureBuildRangeInfoKHR){2, sizeof indices / 2};

    const VkAccelerationStructureGeometryKHR *both[] = {build.geometries, build.geometries};
    const VkAccelerationStructureBuildGeometryInfoKHR info = describe_bottom(made, both, 2);

    vkCmdBuildAccelerationStructuresKHR(
        commands, 1, &info, &(const VkAccelerationStructureBuildRangeInfoKHR *){build.ranges});
    barrier(commands);
    return made;
}

static struct structure
build_boxes(VkCommandBuffer commands)
{
    static const float boxes[3][8] = {
        {7, 7, 7}, {-0.8F, -0.8F, 0, -0.1F, 0.8F, 1, 7, 7}, {0.1F, -0.8F, 0, 0.8F, 0, 1, 7, 7}};
    struct build build = {0};

    add_boxes(&build, new_build_input(boxes, sizeof boxes).address, 2);
    build.geometries[0].geometry.aabbs.stride = build.ranges[0].primitiveOffset = sizeof *boxes;
    return record_build(commands, &build);
}

/* The instances are a clone of "halves", which is then destroyed; a compacted copy named "compact";
 * and "boxes".  A fourth is inactive, until an update if illegal=1.  The launch traces a clone of
 * their top level. */
void
run_copies(void)
{
    open_wall();

    VkCommandBuffer commands = begin_commands(0);
    struct structure halves = build_halves(commands);
    const struct structure bottoms[] = {
        copy(commands, halves, LEVEL(BOTTOM), VK_COPY_ACCELERATION_STRUCTURE_MODE_CLONE_KHR),
        copy(commands, halves, LEVEL(BOTTOM), VK_COPY_ACCELERATION_STRUCTURE_MODE_COMPACT_KHR),
        build_boxes(commands),
        {0}};
    VkDeviceAddress pointers[2 + COUNT(bottoms)] = {0};
    VkAccelerationStructureInstanceKHR *last = NULL;
    struct build top = {0};

    run(commands);
    name(halves, "halves");
    name(bottoms[1], "compact");
    name(bottoms[2], "boxes");
    vkDestroyAccelerationStructureKHR(app.device, halves.handle, NULL);
    for (uint32_t i = 0; i < COUNT(bottoms); i++) {
        VkAccelerationStructureInstanceKHR own = instance_at(bottoms[i], i);
        struct buffer home = new_build_input(&own, sizeof own);

        pointers[2 + i] = home.address;
        last = home.bytes;
    }
    add_instances(&top, new_build_input(pointers, sizeof pointers).address, COUNT(bottoms));
    top.geometries[0].geometry.instances.arrayOfPointers = true;
    top.ranges[0].primitiveOffset = 2 * sizeof *pointers;
    commands = begin_commands(0);
    record_build(commands, &top);
    run(commands);
    if (number("illegal", 0))
        last->accelerationStructureReference = bottoms[0].address;
    commands = begin_commands(0);
    record_build(commands, &top);
    trace_grid(
        commands,
        copy(commands, top.result, LEVEL(TOP), VK_COPY_ACCELERATION_STRUCTURE_MODE_CLONE_KHR),
        COUNT(bottoms));
    run(commands);
}

/* Launches 1 and 2 each follow a run.  Between them, the instance's custom index goes from 1 to 2.
 */
void
run_repeats(void)
{
    open_wall();

    VkCommandBuffer commands = begin_commands(0),
                    secondary = begin_secondary(VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, NULL);
    VkAccelerationStructureInstanceKHR boxes = instance_of(build_boxes(commands), 1, 0xFF);
    struct buffer input =
        new_upload(&boxes, sizeof boxes,
                   VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR |
                       VK_BUFFER_USAGE_TRANSFER_DST_BIT);
    struct build top = {0};

    add_instances(&top, input.address, 1);
    record_build(secondary, &top);
    end_commands(secondary);
    for (uint32_t turn = 1; turn <= 2; turn++) {
        barrier(commands);
        vkCmdFillBuffer(commands, input.handle, sizeof boxes.transform, sizeof turn,
                        0xFF000000 | turn);
        barrier(commands);
        vkCmdExecuteCommands(commands, 1, &secondary);
        trace_grid(commands, top.result, 1);
    }
    run(commands);
}
