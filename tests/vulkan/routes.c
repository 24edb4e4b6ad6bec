/* The ways for a shader to reach the driver. */
#include "tests/vulkan/app.h"

static VkPipeline
compute_without_module(void)
{
    VkShaderModuleCreateInfo code = read_shader("compute");

    return new_compute_from(
        (VkComputePipelineCreateInfo){
            .stage = *INFO(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO,
                           .pNext = &code, .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main")},
        NULL);
}

static VkPipeline
cover_from_libraries(void)
{
    const VkPipeline libraries[] = {
        new_graphics((struct graphics){
            .vertex = "cover",
            .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
            .part = VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT |
                    VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT}),
        new_graphics((struct graphics){
            .fragment = "fragment", .part = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT}),
        new_graphics((struct graphics){
            .part = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT})};

    return new_graphics_from(
        INFO(VkGraphicsPipelineCreateInfo, GRAPHICS_PIPELINE_CREATE_INFO,
             .pNext = INFO(VkPipelineLibraryCreateInfoKHR, PIPELINE_LIBRARY_CREATE_INFO_KHR,
                           .libraryCount = COUNT(libraries), .pLibraries = libraries),
             .layout = app.layout));
}

static VkShaderEXT
new_object_from(VkShaderStageFlagBits stage, VkShaderCodeTypeEXT type, const void *code,
                size_t size)
{
    VkShaderEXT object;

    MUST(vkCreateShadersEXT(
        app.device, 1,
        INFO(VkShaderCreateInfoEXT, SHADER_CREATE_INFO_EXT, .stage = stage,
             .nextStage = stage == VK_SHADER_STAGE_VERTEX_BIT ? VK_SHADER_STAGE_FRAGMENT_BIT : 0,
             .codeType = type, .codeSize = size, .pCode = code, .pName = "main",
             .setLayoutCount = 1, .pSetLayouts = &app.set_layout, .pushConstantRangeCount = 1,
             .pPushConstantRanges = &push_constants),
        NULL, &object));
    return KEEP(vkDestroyShaderEXT, object);
}

static VkShaderEXT
new_object(VkShaderStageFlagBits stage, const char *name)
{
    VkShaderModuleCreateInfo code = read_shader(name);

    return new_object_from(stage, VK_SHADER_CODE_TYPE_SPIRV_EXT, code.pCode, code.codeSize);
}

static void
dispatch_object(VkCommandBuffer commands, VkShaderEXT object, uint32_t launch)
{
    vkCmdBindShadersEXT(commands, 1, &(VkShaderStageFlagBits){VK_SHADER_STAGE_COMPUTE_BIT},
                        &object);
    dispatch_with(commands, NULL, launch);
}

/* Without a pipeline, all state is dynamic. */
static void
set_draw_state(VkCommandBuffer commands)
{
    vkCmdSetVertexInputEXT(commands, 0, NULL, 0, NULL);
    vkCmdSetPrimitiveTopology(commands, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST);
    vkCmdSetPrimitiveRestartEnable(commands, false);
    vkCmdSetRasterizerDiscardEnable(commands, false);
    vkCmdSetPolygonModeEXT(commands, VK_POLYGON_MODE_FILL);
    vkCmdSetCullMode(commands, VK_CULL_MODE_NONE);
    vkCmdSetRasterizationSamplesEXT(commands, VK_SAMPLE_COUNT_1_BIT);
    vkCmdSetSampleMaskEXT(commands, VK_SAMPLE_COUNT_1_BIT, &(VkSampleMask){1});
    vkCmdSetAlphaToCoverageEnableEXT(commands, false);
    vkCmdSetDepthTestEnable(commands, false);
    vkCmdSetDepthBiasEnable(commands, false);
    vkCmdSetStencilTestEnable(commands, false);
    vkCmdSetColorBlendEnableEXT(commands, 0, 1, &(VkBool32){false});
    vkCmdSetColorWriteMaskEXT(commands, 0, 1, &(VkColorComponentFlags){ALL_CHANNELS});
}

static void
cover_with_objects(VkCommandBuffer commands, uint32_t launch)
{
    static const VkShaderStageFlagBits stages[] = {VK_SHADER_STAGE_VERTEX_BIT,
                                                   VK_SHADER_STAGE_FRAGMENT_BIT,
                                                   VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT,
                                                   VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT,
                                                   VK_SHADER_STAGE_GEOMETRY_BIT,
                                                   VK_SHADER_STAGE_TASK_BIT_EXT,
                                                   VK_SHADER_STAGE_MESH_BIT_EXT};
    VkShaderEXT objects[COUNT(stages)] = {new_object(stages[0], "cover")};

    objects[1] = new_object(stages[1], "fragment");
    vkCmdBindShadersEXT(commands, COUNT(stages), stages, objects);
    set_draw_state(commands);
    cover_with(commands, NULL, launch);
}

static struct buffer
new_descriptor_buffer(VkDescriptorSetLayout layout, struct structure scene)
{
    VkPhysicalDeviceDescriptorBufferPropertiesEXT *sizes =
        INFO(VkPhysicalDeviceDescriptorBufferPropertiesEXT,
             PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT);
    VkDeviceSize size, offset;

    get_properties(sizes);
    vkGetDescriptorSetLayoutSizeEXT(app.device, layout, &size);

    struct buffer set = new_buffer(size, VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT);

    for (enum binding binding = 0; binding < BINDING_COUNT; binding++) {
        const struct buffer *buffer = binding == BINDING_INPUT ? &app.input : &app.output;
        VkDescriptorGetInfoEXT *info = INFO(
            VkDescriptorGetInfoEXT, DESCRIPTOR_GET_INFO_EXT,
            .type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
            .data.pStorageBuffer = INFO(VkDescriptorAddressInfoEXT, DESCRIPTOR_ADDRESS_INFO_EXT,
                                        .address = buffer->address, .range = buffer->size));

        size = sizes->storageBufferDescriptorSize;
        if (binding == BINDING_SCENE) {
            info->type = VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR;
            info->data.accelerationStructure = scene.address;
            size = sizes->accelerationStructureDescriptorSize;
        }
        vkGetDescriptorSetLayoutBindingOffsetEXT(app.device, layout, binding, &offset);
        vkGetDescriptorEXT(app.device, info, size, (char *)set.bytes + offset);
    }
    return set;
}

void
dispatch_by_descriptor_buffer(VkCommandBuffer commands, struct structure scene, uint32_t launch)
{
    VkDescriptorSetLayout set_layout =
        new_set_layout(VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT);
    VkComputePipelineCreateInfo info = {.flags = VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT,
                                        .stage = new_stage(VK_SHADER_STAGE_COMPUTE_BIT, "compute"),
                                        .layout = new_layout(set_layout)};

    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, new_compute_from(info, NULL));
    vkCmdBindDescriptorBuffersEXT(
        commands, 1,
        INFO(VkDescriptorBufferBindingInfoEXT, DESCRIPTOR_BUFFER_BINDING_INFO_EXT,
             .address = new_descriptor_buffer(set_layout, scene).address,
             .usage = VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT));
    vkCmdSetDescriptorBufferOffsetsEXT(commands, VK_PIPELINE_BIND_POINT_COMPUTE, info.layout, 0, 1,
                                       &(uint32_t){0}, &(VkDeviceSize){0});
    dispatch(commands, launch);
}

/* Launch 1 has a module, 2 its code in a pNext, 3 a shader object, 4 graphics libraries, 5 shader
 * objects that draw, and 6 a descriptor buffer. */
void
run_routes(void)
{
    struct target target = new_target();
    VkCommandBuffer commands = begin_commands(0);

    open_wall();
    dispatch_with(commands, new_compute("compute"), 1);
    dispatch_with(commands, compute_without_module(), 2);
    dispatch_object(commands, new_object(VK_SHADER_STAGE_COMPUTE_BIT, "compute"), 3);
    begin_rendering(commands, &target, 0);
    cover_with(commands, cover_from_libraries(), 4);
    cover_with_objects(commands, 5);
    vkCmdEndRendering(commands);
    run(commands);

    commands = begin_commands(0);
    dispatch_by_descriptor_buffer(commands, app.scene, 6);
    run(commands);
    show_tallies();
    show_target(&target);
}

static VkPipelineCache
new_cache(const void *bytes, size_t size)
{
    VkPipelineCache cache;

    MUST(vkCreatePipelineCache(app.device,
                               INFO(VkPipelineCacheCreateInfo, PIPELINE_CACHE_CREATE_INFO,
                                    .initialDataSize = size, .pInitialData = bytes),
                               NULL, &cache));
    return KEEP(vkDestroyPipelineCache, cache);
}

static VkPipeline
compute_from_saved_cache(void)
{
    VkComputePipelineCreateInfo info = {.stage = new_stage(VK_SHADER_STAGE_COMPUTE_BIT, "compute")};
    VkPipelineCache cache = new_cache(NULL, 0);
    size_t size;

    new_compute_from(info, cache);
    MUST(vkGetPipelineCacheData(app.device, cache, &size, NULL));

    void *bytes = keep_memory(size);

    MUST(vkGetPipelineCacheData(app.device, cache, &size, bytes));
    show_checksum("cache", bytes, size);
    return new_compute_from(info, new_cache(bytes, size));
}

/* Launch 1 has a pipeline from a saved cache, 2 a shader object, and 3 one made of its binary. */
void
run_binaries(void)
{
    VkShaderEXT object = new_object(VK_SHADER_STAGE_COMPUTE_BIT, "compute");
    VkCommandBuffer commands = begin_commands(0);
    size_t size;

    MUST(vkGetShaderBinaryDataEXT(app.device, object, &size, NULL));

    void *binary = keep_memory(size);

    MUST(vkGetShaderBinaryDataEXT(app.device, object, &size, binary));
    show_checksum("binary", binary, size);
    open_wall();
    dispatch_with(commands, compute_from_saved_cache(), 1);
    dispatch_object(commands, object, 2);
    dispatch_object(
        commands,
        new_object_from(VK_SHADER_STAGE_COMPUTE_BIT, VK_SHADER_CODE_TYPE_BINARY_EXT, binary, size),
        3);
    run(commands);
    show_tallies();
}
