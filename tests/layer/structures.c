/* Acceleration structures, as far as lavapipe lacks ways to build them: the driver's side, which
 * builds nothing, and two scenarios. */
#include "instr/capture/vulkan/scene/newer.h"
#include "tests/layer/app.h"

#define NONE VK_NULL_HANDLE
#define STRUCTURES VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR

static VkResult VKAPI_CALL
create(VkDevice owner, const void *info, const void *allocator, struct object **made)
{
    *made = object_create();
    return VK_SUCCESS;
}

static void VKAPI_CALL
destroy(VkDevice owner, struct object *object, const void *allocator)
{
    object_destroy(object);
}

static VkResult VKAPI_CALL
ignore(void)
{
    return VK_SUCCESS;
}

#define ANY(name, function)                                                                        \
    {                                                                                              \
        "vk" #name, (PFN_vkVoidFunction)(function)                                                 \
    }

const struct vk_hook driver_structure_functions[] = {
    ANY(BuildAccelerationStructuresKHR, ignore),
    ANY(CmdBeginConditionalRenderingEXT, ignore),
    ANY(CmdBuildAccelerationStructuresIndirectKHR, ignore),
    ANY(CmdBuildAccelerationStructuresKHR, ignore),
    ANY(CmdCopyMemoryToAccelerationStructureKHR, ignore),
    ANY(CmdDispatchBase, ignore),
    ANY(CmdEndConditionalRenderingEXT, ignore),
    ANY(CmdPushDescriptorSet2, ignore),
    ANY(CreateAccelerationStructureKHR, create),
    ANY(CreateDescriptorSetLayout, create),
    ANY(CreatePipelineLayout, create),
    ANY(DestroyAccelerationStructureKHR, destroy),
    ANY(DestroyDescriptorSetLayout, destroy),
    ANY(DestroyPipelineLayout, destroy),
    {0},
};

/* The application's side */

static const VkAccelerationStructureBuildRangeInfoKHR one = {.primitiveCount = 1}, *const ranges =
                                                                                       &one;

static VkAccelerationStructureBuildGeometryInfoKHR
new_top(void)
{
    static const VkAccelerationStructureGeometryKHR instances = {
        STRUCTURE_TYPE(ACCELERATION_STRUCTURE_GEOMETRY_KHR),
        .geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR,
        .geometry.instances.data.deviceAddress = 256};
    VkAccelerationStructureBuildGeometryInfoKHR info = {
        STRUCTURE_TYPE(ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR), .geometryCount = 1,
        .pGeometries = &instances};

    VK(CreateAccelerationStructureKHR, device,
       INFO(VkAccelerationStructureCreateInfoKHR, ACCELERATION_STRUCTURE_CREATE_INFO_KHR), NULL,
       &info.dstAccelerationStructure);
    return info;
}

static void
push(VkCommandBuffer commands, VkPipelineLayout layout, VkAccelerationStructureKHR top)
{
    const VkWriteDescriptorSet *write =
        INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET,
             INFO(VkWriteDescriptorSetAccelerationStructureKHR,
                  WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR, NULL, 1, &top),
             .descriptorCount = 1, .descriptorType = STRUCTURES);

    VK(CmdPushDescriptorSet2, commands,
       &(VkPushDescriptorSetInfo){.stageFlags = VK_SHADER_STAGE_COMPUTE_BIT,
                                  .layout = layout,
                                  .descriptorWriteCount = 1,
                                  .pDescriptorWrites = write});
}

/* Launch 1 traces what the host built, 2 an indirect command, 3 what was deserialized, 4 what was
 * built during conditional rendering, and 5 a null structure. */
void
run_unknown_structures(void)
{
    const VkAccelerationStructureBuildGeometryInfoKHR tops[5] = {new_top(), new_top(), new_top(),
                                                                 new_top()};
    const VkDescriptorSetLayoutBinding binding = {0, STRUCTURES, 1};
    VkCommandBuffer commands = new_commands(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    VkDescriptorSetLayout set;
    VkPipelineLayout layout;

    VK(CreateDescriptorSetLayout, device,
       INFO(VkDescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1,
            .pBindings = &binding),
       NULL, &set);
    VK(CreatePipelineLayout, device,
       INFO(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
            .pSetLayouts = &set),
       NULL, &layout);
    VK(DestroyDescriptorSetLayout, device, set, NULL);
    VK(BuildAccelerationStructuresKHR, device, NONE, 1, &tops[0], &ranges);
    VK(CmdBuildAccelerationStructuresIndirectKHR, commands, 1, &tops[1], NULL, NULL, NULL);
    VK(CmdCopyMemoryToAccelerationStructureKHR, commands,
       INFO(VkCopyMemoryToAccelerationStructureInfoKHR,
            COPY_MEMORY_TO_ACCELERATION_STRUCTURE_INFO_KHR,
            .dst = tops[2].dstAccelerationStructure));
    VK(CmdBeginConditionalRenderingEXT, commands, NULL);
    VK(CmdBuildAccelerationStructuresKHR, commands, 1, &tops[3], &ranges);
    VK(CmdEndConditionalRenderingEXT, commands);
    VK(CmdBindPipeline, commands, VK_PIPELINE_BIND_POINT_COMPUTE, new_compute());
    for (uint32_t i = 0; i < 5; i++) {
        push(commands, layout, tops[i].dstAccelerationStructure);
        VK(CmdDispatch, commands, i + 1, 1, 1);
    }
    submit(queue[0], NONE, commands, NONE);
    VK(DeviceWaitIdle, device);
    VK(DestroyPipelineLayout, device, layout, NULL);
    for (uint32_t i = 0; i < 4; i++)
        VK(DestroyAccelerationStructureKHR, device, tops[i].dstAccelerationStructure, NULL);
}

/* Each of many builds has a command buffer of its own.  Launch 1 follows. */
void
run_streaming(void)
{
    VkPipeline pipeline = new_compute();
    VkAccelerationStructureKHR built[24];

    for (size_t i = 0; i < sizeof built / sizeof(VkAccelerationStructureKHR); i++) {
        const VkAccelerationStructureBuildGeometryInfoKHR top = new_top();
        VkCommandBuffer commands = new_commands(VK_COMMAND_BUFFER_LEVEL_PRIMARY);

        VK(CmdBuildAccelerationStructuresKHR, commands, 1, &top, &ranges);
        submit(queue[0], NONE, commands, NONE);
        built[i] = top.dstAccelerationStructure;
    }
    submit(queue[0], NONE, new_dispatch(pipeline, 1), NONE);
    VK(DeviceWaitIdle, device);
    for (size_t i = 0; i < sizeof built / sizeof(VkAccelerationStructureKHR); i++)
        VK(DestroyAccelerationStructureKHR, device, built[i], NULL);
}
