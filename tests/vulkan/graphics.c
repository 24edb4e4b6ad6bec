/* Draws.  They share one target, whose pixels show what the last fragment shader there found. */
#include "tests/vulkan/app.h"

#define FORMAT VK_FORMAT_R8G8B8A8_UNORM
#define DEPTH_FORMAT VK_FORMAT_D16_UNORM
#define LAYOUT VK_IMAGE_LAYOUT_GENERAL

enum { WIDTH = 8 * MAX_LAUNCHES, HEIGHT = 2 };

static struct attachment
new_attachment(VkFormat format, VkImageUsageFlags usage, VkImageAspectFlags aspect)
{
    VkCommandBuffer commands = begin_commands(0);
    VkMemoryRequirements needs;
    struct attachment made;

    MUST(vkCreateImage(app.device,
                       INFO(VkImageCreateInfo, IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D,
                            .format = format, .extent = {WIDTH, HEIGHT, 1}, .mipLevels = 1,
                            .arrayLayers = 1, .samples = VK_SAMPLE_COUNT_1_BIT, .usage = usage),
                       NULL, &made.image));
    vkGetImageMemoryRequirements(app.device, made.image, &needs);
    MUST(vkBindImageMemory(app.device, made.image, new_memory(needs), 0));
    KEEP(vkDestroyImage, made.image);
    MUST(vkCreateImageView(app.device,
                           INFO(VkImageViewCreateInfo, IMAGE_VIEW_CREATE_INFO, .image = made.image,
                                .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = format,
                                .subresourceRange = whole_image(aspect)),
                           NULL, &made.view));
    KEEP(vkDestroyImageView, made.view);
    start_layout(commands, made.image, aspect, LAYOUT);
    run(commands);
    return made;
}

static struct attachment
new_black(void)
{
    const VkImageSubresourceRange all = whole_image(VK_IMAGE_ASPECT_COLOR_BIT);
    struct attachment colour =
        new_attachment(FORMAT,
                       VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                           VK_IMAGE_USAGE_TRANSFER_DST_BIT,
                       all.aspectMask);
    VkCommandBuffer commands = begin_commands(0);

    vkCmdClearColorImage(commands, colour.image, LAYOUT, &(VkClearColorValue){0}, 1, &all);
    run(commands);
    return colour;
}

struct target
new_target(void)
{
    const VkAttachmentDescription attachment = {.format = FORMAT,
                                                .samples = VK_SAMPLE_COUNT_1_BIT,
                                                .initialLayout = LAYOUT,
                                                .finalLayout = LAYOUT};
    const VkSubpassDescription subpass = {.colorAttachmentCount = 1,
                                          .pColorAttachments = &(VkAttachmentReference){0, LAYOUT}};
    struct target target = {.colour = new_black()};

    MUST(vkCreateRenderPass(app.device,
                            INFO(VkRenderPassCreateInfo, RENDER_PASS_CREATE_INFO,
                                 .attachmentCount = 1, .pAttachments = &attachment,
                                 .subpassCount = 1, .pSubpasses = &subpass),
                            NULL, &target.pass));
    KEEP(vkDestroyRenderPass, target.pass);
    MUST(vkCreateFramebuffer(app.device,
                             INFO(VkFramebufferCreateInfo, FRAMEBUFFER_CREATE_INFO,
                                  .renderPass = target.pass, .attachmentCount = 1,
                                  .pAttachments = &target.colour.view, .width = WIDTH,
                                  .height = HEIGHT, .layers = 1),
                             NULL, &target.framebuffer));
    KEEP(vkDestroyFramebuffer, target.framebuffer);
    return target;
}

void
add_depth(struct target *target)
{
    target->depth = new_attachment(DEPTH_FORMAT, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT,
                                   VK_IMAGE_ASPECT_DEPTH_BIT);
}

void
show_target(const struct target *target)
{
    struct buffer copy = new_buffer(4 * WIDTH * HEIGHT, VK_BUFFER_USAGE_TRANSFER_DST_BIT);
    const VkBufferImageCopy region = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                      .imageExtent = {WIDTH, HEIGHT, 1}};
    VkCommandBuffer commands = begin_commands(0);

    barrier(commands);
    vkCmdCopyImageToBuffer(commands, target->colour.image, LAYOUT, copy.handle, 1, &region);
    barrier(commands);
    run(commands);
    show_checksum("target", copy.bytes, copy.size);
}

static uint32_t
list_stages(const struct graphics *plan, VkPipelineShaderStageCreateInfo *stages)
{
    const struct {
        VkShaderStageFlagBits stage;
        const char *name;
    } all[] = {{VK_SHADER_STAGE_VERTEX_BIT, plan->vertex},
               {VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT, plan->control},
               {VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT, plan->evaluation},
               {VK_SHADER_STAGE_GEOMETRY_BIT, plan->geometry},
               {VK_SHADER_STAGE_TASK_BIT_EXT, plan->task},
               {VK_SHADER_STAGE_MESH_BIT_EXT, plan->mesh},
               {VK_SHADER_STAGE_FRAGMENT_BIT, plan->fragment}};
    uint32_t count = 0;

    for (uint32_t i = 0; i < COUNT(all); i++) {
        if (all[i].name)
            stages[count++] = new_stage(all[i].stage, all[i].name);
    }
    return count;
}

VkPipeline
new_graphics_from(const VkGraphicsPipelineCreateInfo *info)
{
    VkPipeline pipeline;

    MUST(vkCreateGraphicsPipelines(app.device, NULL, 1, info, NULL, &pipeline));
    return KEEP(vkDestroyPipeline, pipeline);
}

#define STATE(type, name, ...)                                                                     \
    INFO(VkPipeline##type##StateCreateInfo, PIPELINE_##name##_STATE_CREATE_INFO, __VA_ARGS__)

VkPipeline
new_graphics(struct graphics plan)
{
    static const VkDynamicState dynamic[] = {VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT,
                                             VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT};
    const VkPipelineColorBlendAttachmentState blend = {.colorWriteMask = ALL_CHANNELS};
    const VkGraphicsPipelineLibraryCreateInfoEXT *part =
        INFO(VkGraphicsPipelineLibraryCreateInfoEXT, GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
             .flags = plan.part);
    VkPipelineShaderStageCreateInfo stages[5];
    uint32_t stage_count = list_stages(&plan, stages);

    return new_graphics_from(INFO(
        VkGraphicsPipelineCreateInfo, GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext =
            INFO(VkPipelineRenderingCreateInfo, PIPELINE_RENDERING_CREATE_INFO,
                 .pNext = plan.part ? part : NULL, .colorAttachmentCount = 1,
                 .pColorAttachmentFormats = &(VkFormat){FORMAT},
                 .depthAttachmentFormat = plan.tests_depth ? DEPTH_FORMAT : VK_FORMAT_UNDEFINED),
        .flags = plan.part ? VK_PIPELINE_CREATE_LIBRARY_BIT_KHR : 0, .stageCount = stage_count,
        .pStages = stages, .pVertexInputState = STATE(VertexInput, VERTEX_INPUT),
        .pInputAssemblyState = STATE(InputAssembly, INPUT_ASSEMBLY, .topology = plan.topology),
        .pTessellationState = STATE(Tessellation, TESSELLATION, .patchControlPoints = 1),
        .pViewportState = STATE(Viewport, VIEWPORT),
        .pRasterizationState = STATE(Rasterization, RASTERIZATION, .lineWidth = 1),
        .pMultisampleState =
            STATE(Multisample, MULTISAMPLE, .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT),
        .pDepthStencilState =
            STATE(DepthStencil, DEPTH_STENCIL, .depthTestEnable = plan.tests_depth,
                  .depthWriteEnable = plan.tests_depth, .depthCompareOp = VK_COMPARE_OP_LESS),
        .pColorBlendState =
            STATE(ColorBlend, COLOR_BLEND, .attachmentCount = 1, .pAttachments = &blend),
        .pDynamicState = INFO(VkPipelineDynamicStateCreateInfo, PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                              .dynamicStateCount = COUNT(dynamic), .pDynamicStates = dynamic),
        .layout = app.layout, .renderPass = plan.pass));
}

VkPipeline
new_cover(VkRenderPass pass)
{
    return new_graphics((struct graphics){.vertex = "cover",
                                          .fragment = "fragment",
                                          .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
                                          .pass = pass});
}

void
begin_pass(VkCommandBuffer commands, const struct target *target, VkSubpassContents contents)
{
    barrier(commands);
    vkCmdBeginRenderPass(commands,
                         INFO(VkRenderPassBeginInfo, RENDER_PASS_BEGIN_INFO,
                              .renderPass = target->pass, .framebuffer = target->framebuffer,
                              .renderArea.extent = {WIDTH, HEIGHT}),
                         contents);
}

void
begin_rendering(VkCommandBuffer commands, const struct target *target, VkRenderingFlags flags)
{
    if (!(flags & VK_RENDERING_RESUMING_BIT))
        barrier(commands);
    vkCmdBeginRendering(
        commands,
        INFO(VkRenderingInfo, RENDERING_INFO, .flags = flags, .renderArea.extent = {WIDTH, HEIGHT},
             .layerCount = 1, .colorAttachmentCount = 1,
             .pColorAttachments = INFO(VkRenderingAttachmentInfo, RENDERING_ATTACHMENT_INFO,
                                       .imageView = target->colour.view, .imageLayout = LAYOUT),
             .pDepthAttachment =
                 INFO(VkRenderingAttachmentInfo, RENDERING_ATTACHMENT_INFO,
                      .imageView = target->depth.view, .imageLayout = LAYOUT,
                      .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR, .clearValue.depthStencil.depth = 1)));
}

void
set_up_draw(VkCommandBuffer commands, VkPipeline pipeline, uint32_t launch)
{
    bind_pipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    set_launch(commands, launch);
    vkCmdSetViewportWithCount(commands, 1, &(VkViewport){0, 0, 8.0f * launch, HEIGHT, 0, 1});
    vkCmdSetScissorWithCount(commands, 1, &(VkRect2D){.extent = {8 * launch, HEIGHT}});
}

void
cover_with(VkCommandBuffer commands, VkPipeline pipeline, uint32_t launch)
{
    set_up_draw(commands, pipeline, launch);
    vkCmdDraw(commands, 3, 1, 0, 0);
}

/* In one render pass, launch 1 probes in the fragment stage, 2 in the vertex stage, 3 in the
 * geometry stage, 4 in both stages of tessellation, 5 in the mesh stage and 6 in the task stage. */
void
run_stages(void)
{
    struct target target = new_target();
    VkCommandBuffer commands = begin_commands(0);

    open_wall();
    begin_rendering(commands, &target, 0);
    cover_with(commands, new_cover(NULL), 1);
    set_up_draw(commands, new_graphics((struct graphics){.vertex = "vertex"}), 2);
    vkCmdDraw(commands, 8 * 2, 2, 0, 0);
    set_up_draw(commands, new_graphics((struct graphics){"cover", .geometry = "geometry"}), 3);
    vkCmdDraw(commands, 8 * 3, 1, 0, 0);
    set_up_draw(commands,
                new_graphics((struct graphics){"cover", "control", "evaluation",
                                               .topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST}),
                4);
    vkCmdDraw(commands, 8 * 4, 1, 0, 0);
    set_up_draw(commands, new_graphics((struct graphics){.mesh = "mesh"}), 5);
    vkCmdDrawMeshTasksEXT(commands, 5, 1, 1);
    set_up_draw(commands, new_graphics((struct graphics){.task = "task", .mesh = "mesh"}), 6);
    vkCmdDrawMeshTasksEXT(commands, 6, 1, 1);
    vkCmdEndRendering(commands);
    run(commands);
    show_target(&target);
}
