/* Each way for a top level to reach a shader.  Every ray has one of its own, whose wall has the
 * custom index 10 times the launch, plus the ray's number in data/vulkan/several.comp. */
#include "tests/vulkan/app.h"

#define STRUCTURES VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR
#define COMPUTE VK_PIPELINE_BIND_POINT_COMPUTE

enum { SET = 1, ARRAY = 2, AFTER = 3, DESCRIPTORS = 4 };

static VkCommandBuffer commands;
static struct structure wall;

static struct structure
new_top(uint32_t custom_index)
{
    VkAccelerationStructureInstanceKHR own = instance_of(wall, custom_index, 0xFF);
    struct build build = {0};

    add_instances(&build, new_build_input(&own, sizeof own).address, 1);
    return record_build(commands, &build);
}

struct route {
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipeline;
};

static struct route
new_route(VkDescriptorSetLayoutCreateFlags flags)
{
    static const VkDescriptorSetLayoutBinding bindings[] = {
        {AFTER, STRUCTURES, 1, VK_SHADER_STAGE_ALL}, {ARRAY, STRUCTURES, 3, VK_SHADER_STAGE_ALL}};
    VkDescriptorSetLayout sets[] = {app.set_layout, NULL};
    struct route route;

    MUST(vkCreateDescriptorSetLayout(app.device,
                                     INFO(VkDescriptorSetLayoutCreateInfo,
                                          DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .flags = flags,
                                          .bindingCount = COUNT(bindings), .pBindings = bindings),
                                     NULL, &sets[SET]));
    MUST(vkCreatePipelineLayout(app.device,
                                INFO(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO,
                                     .setLayoutCount = COUNT(sets), .pSetLayouts = sets,
                                     .pushConstantRangeCount = 1,
                                     .pPushConstantRanges = &push_constants),
                                NULL, &route.layout));
    route.set_layout = KEEP(vkDestroyDescriptorSetLayout, sets[SET]);
    route.pipeline = new_compute_from(
        (VkComputePipelineCreateInfo){.stage = new_stage(VK_SHADER_STAGE_COMPUTE_BIT, "several"),
                                      .layout = KEEP(vkDestroyPipelineLayout, route.layout)},
        NULL);
    return route;
}

static VkDescriptorSet
allocate(struct route route)
{
    VkDescriptorPool pool;
    VkDescriptorSet set;

    MUST(vkCreateDescriptorPool(
        app.device,
        INFO(VkDescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1,
             .poolSizeCount = 1, .pPoolSizes = &(VkDescriptorPoolSize){STRUCTURES, DESCRIPTORS}),
        NULL, &pool));
    MUST(vkAllocateDescriptorSets(app.device,
                                  INFO(VkDescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO,
                                       .descriptorPool = KEEP(vkDestroyDescriptorPool, pool),
                                       .descriptorSetCount = 1, .pSetLayouts = &route.set_layout),
                                  &set));
    return set;
}

/* It lasts until the next call. */
static const VkAccelerationStructureKHR *
new_tops(uint32_t launch)
{
    static VkAccelerationStructureKHR tops[DESCRIPTORS];

    for (uint32_t i = 0; i < DESCRIPTORS; i++)
        tops[i] = new_top(10 * launch + i).handle;
    return tops;
}

/* Likewise.  It runs on from the array into the binding after it. */
static const VkWriteDescriptorSet *
new_write(VkDescriptorSet set, uint32_t first, uint32_t count,
          const VkAccelerationStructureKHR *tops)
{
    static VkWriteDescriptorSetAccelerationStructureKHR structures;
    static VkWriteDescriptorSet write;

    structures = *INFO(VkWriteDescriptorSetAccelerationStructureKHR,
                       WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR,
                       .accelerationStructureCount = count, .pAccelerationStructures = tops);
    write = (VkWriteDescriptorSet){
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, &structures, set, ARRAY, first, count, STRUCTURES};
    return &write;
}

/* It takes the array's structures in the order 0, 2, 4, and then 1, of its data. */
static VkDescriptorUpdateTemplate
new_template(struct route route, VkDescriptorUpdateTemplateType type)
{
    const size_t size = sizeof(VkAccelerationStructureKHR);
    const VkDescriptorUpdateTemplateEntry entries[] = {{ARRAY, 0, 3, STRUCTURES, 0, 2 * size},
                                                       {AFTER, 0, 1, STRUCTURES, size, size}};
    VkDescriptorUpdateTemplate made;

    MUST(vkCreateDescriptorUpdateTemplate(
        app.device,
        INFO(VkDescriptorUpdateTemplateCreateInfo, DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
             .descriptorUpdateEntryCount = COUNT(entries), .pDescriptorUpdateEntries = entries,
             .templateType = type, .descriptorSetLayout = route.set_layout,
             .pipelineBindPoint = COMPUTE, .pipelineLayout = route.layout, .set = SET),
        NULL, &made));
    return KEEP(vkDestroyDescriptorUpdateTemplate, made);
}

static const void *
new_template_data(uint32_t launch)
{
    const VkAccelerationStructureKHR *tops = new_tops(launch);
    const VkAccelerationStructureKHR data[] = {tops[0], tops[3], tops[1], NULL, tops[2]};

    return memcpy(keep_memory(sizeof data), data, sizeof data);
}

static void
launch_with(struct route route, VkDescriptorSet set, uint32_t launch)
{
    VkDeviceAddress address = new_top(10 * launch + 4).address;
    const uint32_t constants[] = {launch, (uint32_t)address, (uint32_t)(address >> 32)};

    if (set)
        vkCmdBindDescriptorSets(commands, COMPUTE, route.layout, SET, 1, &set, 0, NULL);
    vkCmdBindPipeline(commands, COMPUTE, route.pipeline);
    vkCmdPushConstants(commands, route.layout, VK_SHADER_STAGE_ALL, 0, sizeof constants, constants);
    vkCmdDispatch(commands, 1, 1, 1);
}

/* Launch 1 has a write, 2 a copy, 3 a template, 4 a push, 5 a push by template, and 6 the same but
 * for its rays 0 and 1: a new one, and a null structure.  Launch 7 is a probe, by descriptor
 * buffer. */
void
run_bindings(void)
{
    static const float corners[3][3] = {{-100, -100, 0}, {400, -100, 0}, {-100, 400, 0}};
    struct route sets = new_route(0),
                 pushes = new_route(VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR);
    VkDescriptorSet written = allocate(sets), source = allocate(sets), copied = allocate(sets),
                    filled = allocate(sets);
    struct build build = {0};

    open_wall();
    commands = begin_commands(0);
    add_triangles(&build, new_build_input(corners, sizeof corners).address, 1, false);
    wall = record_build(commands, &build);

    vkUpdateDescriptorSets(app.device, 1, new_write(written, 0, DESCRIPTORS, new_tops(1)), 0, NULL);
    launch_with(sets, written, 1);
    vkUpdateDescriptorSets(app.device, 1, new_write(source, 0, DESCRIPTORS, new_tops(2)), 1,
                           INFO(VkCopyDescriptorSet, COPY_DESCRIPTOR_SET, .srcSet = source,
                                .srcBinding = ARRAY, .dstSet = copied, .dstBinding = ARRAY,
                                .descriptorCount = DESCRIPTORS));
    launch_with(sets, copied, 2);
    vkUpdateDescriptorSetWithTemplate(
        app.device, filled, new_template(sets, VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET),
        new_template_data(3));
    launch_with(sets, filled, 3);

    vkCmdPushDescriptorSetKHR(commands, COMPUTE, pushes.layout, SET, 1,
                              new_write(NULL, 0, DESCRIPTORS, new_tops(4)));
    launch_with(pushes, NULL, 4);
    vkCmdPushDescriptorSetWithTemplateKHR(
        commands, new_template(pushes, VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR),
        pushes.layout, SET, new_template_data(5));
    launch_with(pushes, NULL, 5);
    vkCmdPushDescriptorSetKHR(
        commands, COMPUTE, pushes.layout, SET, 1,
        new_write(NULL, 0, 2, (const VkAccelerationStructureKHR[]){new_top(60).handle, NULL}));
    launch_with(pushes, NULL, 6);

    dispatch_by_descriptor_buffer(commands, new_top(71), 7);
    run(commands);
}
