#include "tests/vulkan/app.h"

static VkCommandBuffer
begin(VkCommandBufferUsageFlags usage, const VkCommandBufferInheritanceInfo *inherited)
{
    VkCommandBuffer commands;

    MUST(vkAllocateCommandBuffers(app.device,
                                  INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO,
                                       .commandPool = app.pool,
                                       .level = inherited ? VK_COMMAND_BUFFER_LEVEL_SECONDARY
                                                          : VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                                       .commandBufferCount = 1),
                                  &commands));
    MUST(vkBeginCommandBuffer(commands, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO,
                                             .flags = usage, .pInheritanceInfo = inherited)));
    return commands;
}

VkCommandBuffer
begin_commands(VkCommandBufferUsageFlags usage)
{
    return begin(usage, NULL);
}

VkCommandBuffer
begin_secondary(VkCommandBufferUsageFlags usage, VkRenderPass pass)
{
    return begin(
        usage | (pass ? VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT : 0),
        INFO(VkCommandBufferInheritanceInfo, COMMAND_BUFFER_INHERITANCE_INFO, .renderPass = pass));
}

VkCommandBuffer
end_commands(VkCommandBuffer commands)
{
    MUST(vkEndCommandBuffer(commands));
    return commands;
}

void
barrier(VkCommandBuffer commands)
{
    vkCmdPipelineBarrier(
        commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
        VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
        INFO(VkMemoryBarrier, MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
             .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT),
        0, NULL, 0, NULL);
}

VkImageSubresourceRange
whole_image(VkImageAspectFlags aspect)
{
    return (VkImageSubresourceRange){aspect, .levelCount = 1, .layerCount = 1};
}

void
start_layout(VkCommandBuffer commands, VkImage image, VkImageAspectFlags aspect,
             VkImageLayout layout)
{
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1,
                         INFO(VkImageMemoryBarrier, IMAGE_MEMORY_BARRIER,
                              .dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT, .newLayout = layout,
                              .image = image, .subresourceRange = whole_image(aspect)));
}

void
submit_and_wait(const VkCommandBuffer *buffers, uint32_t count)
{
    VkFence fence;

    MUST(vkCreateFence(app.device, INFO(VkFenceCreateInfo, FENCE_CREATE_INFO), NULL, &fence));
    MUST(vkQueueSubmit(
        app.queue, 1,
        INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = count, .pCommandBuffers = buffers),
        fence));
    MUST(vkWaitForFences(app.device, 1, &fence, true, UINT64_MAX));
    vkDestroyFence(app.device, fence, NULL);
}

void
run(VkCommandBuffer commands)
{
    end_commands(commands);
    submit_and_wait(&commands, 1);
}

void
bind_pipeline(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline)
{
    if (pipeline)
        vkCmdBindPipeline(commands, point, pipeline);
    vkCmdBindDescriptorSets(commands, point, app.layout, 0, 1, &app.set, 0, NULL);
}

void
set_launch(VkCommandBuffer commands, uint32_t launch)
{
    vkCmdPushConstants(commands, app.layout, VK_SHADER_STAGE_ALL, 0, sizeof launch, &launch);
}

void
dispatch(VkCommandBuffer commands, uint32_t launch)
{
    set_launch(commands, launch);
    vkCmdDispatch(commands, launch, 1, 1);
    barrier(commands);
}

void
dispatch_with(VkCommandBuffer commands, VkPipeline pipeline, uint32_t launch)
{
    bind_pipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    dispatch(commands, launch);
}
