/* The commands that draw, and depth tests. */
#include "tests/vulkan/app.h"

#define ARGUMENTS(...)                                                                             \
    new_upload((const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}),           \
               VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT)                                                \
        .handle

enum { STRIDE = sizeof(VkDrawIndexedIndirectCommand), INDEX_COUNT = 8 * MAX_LAUNCHES };

static void
bind_rising_indices(VkCommandBuffer commands)
{
    struct buffer indices =
        new_buffer(INDEX_COUNT * sizeof(uint32_t), VK_BUFFER_USAGE_INDEX_BUFFER_BIT);

    for (uint32_t i = 0; i < INDEX_COUNT; i++)
        ((uint32_t *)indices.bytes)[i] = i;
    vkCmdBindIndexBuffer(commands, indices.handle, 0, VK_INDEX_TYPE_UINT32);
}

static void
draw(VkCommandBuffer commands, uint32_t launch)
{
    uint32_t width = 8 * launch;
    VkBuffer one = ARGUMENTS(1), points = ARGUMENTS(width, 2, 0, 0, 0);
    VkBuffer groups = ARGUMENTS(launch, 1, 1);

    switch (launch) {
    case 1: vkCmdDrawIndexed(commands, width, 2, 0, 0, 0); break;
    case 2: vkCmdDrawIndirect(commands, points, 0, 1, STRIDE); break;
    case 3: vkCmdDrawIndexedIndirect(commands, points, 0, 1, STRIDE); break;
    case 4: vkCmdDrawIndirectCount(commands, points, 0, one, 0, 1, STRIDE); break;
    case 5: vkCmdDrawIndexedIndirectCount(commands, points, 0, one, 0, 1, STRIDE); break;
    case 6: vkCmdDrawMultiEXT(commands, 1, &(VkMultiDrawInfoEXT){0, width}, 2, 0, STRIDE); break;
    case 7:
        vkCmdDrawMultiIndexedEXT(commands, 1, &(VkMultiDrawIndexedInfoEXT){0, width, 0}, 2, 0,
                                 STRIDE, NULL);
        break;
    case 8: vkCmdDrawMeshTasksIndirectEXT(commands, groups, 0, 1, STRIDE); break;
    default: vkCmdDrawMeshTasksIndirectCountEXT(commands, groups, 0, one, 0, 1, STRIDE); break;
    }
}

/* Launches 1 to 7 probe in the vertex stage, and 8 and 9 in the mesh stage, each by another
 * command. */
void
run_draws(void)
{
    VkPipeline vertex = new_graphics((struct graphics){.vertex = "vertex"});
    VkPipeline mesh = new_graphics((struct graphics){.mesh = "mesh"});
    struct target target = new_target();
    VkCommandBuffer commands = begin_commands(0);

    open_wall();
    bind_rising_indices(commands);
    for (uint32_t launch = 1; launch <= 9; launch++) {
        begin_rendering(commands, &target, 0);
        set_up_draw(commands, launch <= 7 ? vertex : mesh, launch);
        draw(commands, launch);
        vkCmdEndRendering(commands);
    }
    run(commands);
}

static void
cover_at(VkCommandBuffer commands, const char *fragment, uint32_t launch, float depth)
{
    set_up_draw(commands,
                new_graphics((struct graphics){.vertex = "cover",
                                               .fragment = fragment,
                                               .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
                                               .tests_depth = true}),
                launch);
    vkCmdSetViewportWithCount(commands, 1, &(VkViewport){0, 0, 8.0f * launch, 2, depth, depth});
    vkCmdDraw(commands, 3, 1, 0, 0);
}

/* In each of three passes an odd launch is near, and the next one behind it.  Launch 1 hides all
 * that it covers.  In odd columns, launch 3 discards and launch 5 writes a far depth. */
void
run_depth(void)
{
    static const char *const nearer[] = {"fragment", "discards", "writes_depth"};
    struct target target = new_target();

    open_wall();
    add_depth(&target);
    for (uint32_t i = 0; i < COUNT(nearer); i++) {
        VkCommandBuffer commands = begin_commands(0);

        begin_rendering(commands, &target, 0);
        cover_at(commands, nearer[i], 2 * i + 1, 0.25f);
        cover_at(commands, "fragment", 2 * i + 2, 0.75f);
        vkCmdEndRendering(commands);
        run(commands);
        show_target(&target);
    }
}
