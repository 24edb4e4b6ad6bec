/* What a program may do with command buffers. */
#include "tests/vulkan/app.h"

/* From frame `first`, launch 1 is recorded anew in each frame, and launch 2 was recorded once. */
void
run_frames(void)
{
    VkPipeline pipeline = new_compute("compute");
    VkCommandBuffer both[] = {end_commands(begin_commands(0)), begin_commands(0)};

    open_wall();
    dispatch_with(both[1], pipeline, 2);
    end_commands(both[1]);
    while (app.frame <= number("frames", 3)) {
        MUST(vkBeginCommandBuffer(both[0],
                                  INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO)));
        dispatch_with(both[0], pipeline, 1);
        end_commands(both[0]);
        if (app.frame >= number("first", 1))
            submit_and_wait(both, COUNT(both));
        end_frame();
    }
    show_tallies();
}

static void
run_twice(VkPipeline pipeline)
{
    VkCommandBuffer primary = begin_commands(VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    VkCommandBuffer secondary = begin_secondary(VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, NULL);

    dispatch_with(primary, pipeline, 1);
    end_commands(primary);
    submit_and_wait((VkCommandBuffer[]){primary, primary}, 2);

    dispatch_with(secondary, pipeline, 2);
    dispatch(secondary, 3);
    end_commands(secondary);
    primary = begin_commands(0);
    vkCmdExecuteCommands(primary, 2, (VkCommandBuffer[]){secondary, secondary});
    run(primary);
}

static void
run_secondaries_in_pass(const struct target *target)
{
    VkCommandBuffer primary = begin_commands(0), secondaries[2];

    for (uint32_t i = 0; i < COUNT(secondaries); i++) {
        secondaries[i] = begin_secondary(0, target->pass);
        cover_with(secondaries[i], new_cover(target->pass), 4 + i);
        end_commands(secondaries[i]);
    }
    begin_pass(primary, target, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
    vkCmdExecuteCommands(primary, COUNT(secondaries), secondaries);
    vkCmdEndRenderPass(primary);
    run(primary);
}

static void
run_suspended_pass(const struct target *target)
{
    VkCommandBuffer halves[2];

    for (uint32_t i = 0; i < COUNT(halves); i++) {
        halves[i] = begin_commands(0);
        begin_rendering(halves[i], target,
                        i == 0 ? VK_RENDERING_SUSPENDING_BIT : VK_RENDERING_RESUMING_BIT);
        cover_with(halves[i], new_cover(NULL), 6 + i);
        vkCmdEndRendering(halves[i]);
        end_commands(halves[i]);
    }
    submit_and_wait(halves, COUNT(halves));
}

static void
run_shared_pass_and_indirect(const struct target *target, VkPipeline compute)
{
    const VkDispatchIndirectCommand groups = {10, 1, 1};
    VkCommandBuffer commands = begin_commands(0);
    VkPipeline cover = new_cover(NULL);

    begin_rendering(commands, target, 0);
    cover_with(commands, cover, 8);
    cover_with(commands, cover, 9);
    vkCmdEndRendering(commands);
    bind_pipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, compute);
    set_launch(commands, 10);
    vkCmdDispatchIndirect(
        commands, new_upload(&groups, sizeof groups, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT).handle,
        0);
    barrier(commands);
    run(commands);
}

/* Launch 1 is in a primary that is twice in a batch; 2 and 3 in a secondary that is twice in a
 * primary; 4 and 5 in two secondaries of a render pass; 6 and 7 in the halves of a suspended pass.
 * 8 and 9 draw with one pipeline in one pass, and 10 is indirect. */
void
run_buffers(void)
{
    VkPipeline compute = new_compute("compute");
    struct target target = new_target();

    open_wall();
    run_twice(compute);
    run_secondaries_in_pass(&target);
    run_suspended_pass(&target);
    run_shared_pass_and_indirect(&target, compute);
    show_tallies();
    show_target(&target);
}

#define LABEL(text) INFO(VkDebugUtilsLabelEXT, DEBUG_UTILS_LABEL_EXT, .pLabelName = text)

/* Launches 1 to 3 are within labels, of which one spans two command buffers.  Launch 4 has only the
 * names of its command buffer and pipeline. */
void
run_labels(void)
{
    VkPipeline unnamed = new_compute("compute"), named = new_compute("compute");
    VkCommandBuffer both[] = {begin_commands(0), begin_commands(0)}, last = begin_commands(0);

    open_wall();
    name_object(VK_OBJECT_TYPE_PIPELINE, named, "Probes");
    name_object(VK_OBJECT_TYPE_COMMAND_BUFFER, last, "Late work");

    vkCmdBeginDebugUtilsLabelEXT(both[0], LABEL("Lighting"));
    vkCmdBeginDebugUtilsLabelEXT(both[0], LABEL("Shadows"));
    dispatch_with(both[0], unnamed, 1);
    vkCmdEndDebugUtilsLabelEXT(both[0]);
    vkCmdInsertDebugUtilsLabelEXT(both[0], LABEL("Café"));
    dispatch_with(both[0], named, 2);
    end_commands(both[0]);
    dispatch_with(both[1], unnamed, 3);
    vkCmdEndDebugUtilsLabelEXT(both[1]);
    end_commands(both[1]);
    vkQueueBeginDebugUtilsLabelEXT(app.queue, LABEL("World"));
    submit_and_wait(both, COUNT(both));
    vkQueueEndDebugUtilsLabelEXT(app.queue);

    dispatch_with(last, named, 4);
    run(last);
    show_tallies();
}

/* The buffer has no size. */
void
run_misuse(void)
{
    VkBuffer buffer;

    if (vkCreateBuffer(app.device, INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO), NULL, &buffer) ==
        VK_SUCCESS)
        vkDestroyBuffer(app.device, buffer, NULL);
}
