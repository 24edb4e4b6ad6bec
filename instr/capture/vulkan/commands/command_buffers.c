/* The life of command buffers, and the commands that are no launches. */
#include <stdlib.h>

#include "instr/capture/hook/session.h"
#include "instr/capture/vulkan/hooks.h"
#include "instr/capture/vulkan/recording.h"
#include "instr/capture/vulkan/shaders/twins.h"

/* The application guards each pool, and so its list. */
struct command_pool {
    struct vk_recording *first;
};

static struct handle_map recordings;
static _Atomic uint64_t recordings_freed;

/* A thread records many commands in a row into one buffer. */
struct vk_recording *
vk_recording_of(VkCommandBuffer commands)
{
    static _Thread_local struct {
        VkCommandBuffer commands;
        struct vk_recording *recording;
        uint64_t freed;
    } last;
    uint64_t freed = recordings_freed;

    if (last.commands != commands || last.freed != freed || !last.recording) {
        last.commands = commands;
        last.recording = handle_get(&recordings, HANDLE_KEY(commands));
        last.freed = freed;
    }
    return last.recording;
}

static void
forget(struct vk_recording *recording)
{
    handle_take(&recordings, HANDLE_KEY(recording->handle));
    recordings_freed++;
    vk_recording_clear(recording);
    free(recording);
}

static void
forget_pool(void *untyped)
{
    struct command_pool *pool = untyped;

    for (struct vk_recording *recording = pool ? pool->first : NULL, *next; recording;
         recording = next) {
        next = recording->next;
        forget(recording);
    }
    free(pool);
}

void
vk_recordings_release(struct vk_device *device)
{
    handle_map_release(&device->command_pools, forget_pool);
}

static struct command_pool *
open_pool(struct vk_device *device, VkCommandPool handle)
{
    struct command_pool *pool = handle_get(&device->command_pools, HANDLE_KEY(handle));

    if (pool || !(pool = calloc(1, sizeof *pool)) ||
        handle_put(&device->command_pools, HANDLE_KEY(handle), pool))
        return pool;
    free(pool);
    return NULL;
}

static bool
adopt(struct vk_device *device, const VkCommandBufferAllocateInfo *info, VkCommandBuffer commands)
{
    struct command_pool *pool = open_pool(device, info->commandPool);
    struct vk_recording *recording = pool ? malloc(sizeof *recording) : NULL;

    if (!recording)
        return false;
    *recording =
        (struct vk_recording){device, commands, pool->first, &pool->first,
                              .is_secondary = info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY};
    if (!handle_put(&recordings, HANDLE_KEY(commands), recording)) {
        free(recording);
        return false;
    }
    if (pool->first)
        pool->first->link = &recording->next;
    pool->first = recording;
    return true;
}

static VKAPI_ATTR VkResult VKAPI_CALL
allocate(VkDevice handle, const VkCommandBufferAllocateInfo *info, VkCommandBuffer *buffers)
{
    struct vk_device *device = vk_device_of(handle);
    VkResult result = device->next.AllocateCommandBuffers(handle, info, buffers);

    for (uint32_t i = 0; result == VK_SUCCESS && i < info->commandBufferCount; i++) {
        if (!adopt(device, info, buffers[i])) {
            device->structures.has_lost = true;
            session_list_no_memory();
        }
    }
    return result;
}

static VKAPI_ATTR void VKAPI_CALL
free_buffers(VkDevice device, VkCommandPool pool, uint32_t count, const VkCommandBuffer *buffers)
{
    for (uint32_t i = 0; i < count; i++) {
        struct vk_recording *recording = handle_get(&recordings, HANDLE_KEY(buffers[i]));

        if (!recording)
            continue;
        *recording->link = recording->next;
        if (recording->next)
            recording->next->link = recording->link;
        forget(recording);
    }
    NEXT(device).FreeCommandBuffers(device, pool, count, buffers);
}

static VKAPI_ATTR void VKAPI_CALL
destroy_pool(VkDevice device, VkCommandPool pool, const VkAllocationCallbacks *allocator)
{
    forget_pool(handle_take(&vk_device_of(device)->command_pools, HANDLE_KEY(pool)));
    NEXT(device).DestroyCommandPool(device, pool, allocator);
}

static VKAPI_ATTR VkResult VKAPI_CALL
reset_pool(VkDevice device, VkCommandPool handle, VkCommandPoolResetFlags flags)
{
    const struct command_pool *pool =
        handle_get(&vk_device_of(device)->command_pools, HANDLE_KEY(handle));

    for (struct vk_recording *recording = pool ? pool->first : NULL; recording;
         recording = recording->next)
        vk_recording_clear(recording);
    return NEXT(device).ResetCommandPool(device, handle, flags);
}

static VKAPI_ATTR VkResult VKAPI_CALL
reset(VkCommandBuffer commands, VkCommandBufferResetFlags flags)
{
    struct vk_recording *recording = vk_recording_of(commands);

    if (recording)
        vk_recording_clear(recording);
    return NEXT(commands).ResetCommandBuffer(commands, flags);
}

static VKAPI_ATTR VkResult VKAPI_CALL
begin(VkCommandBuffer commands, const VkCommandBufferBeginInfo *info)
{
    struct vk_recording *recording = vk_recording_of(commands);

    if (recording) {
        vk_recording_clear(recording);
        recording->may_repeat = info->flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
        if (recording->is_secondary &&
            info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT)
            recording->pass = PASS_OPEN;
    }
    return NEXT(commands).BeginCommandBuffer(commands, info);
}

static VKAPI_ATTR void VKAPI_CALL
execute(VkCommandBuffer commands, uint32_t count, const VkCommandBuffer *secondaries)
{
    struct vk_recording *recording = vk_recording_of(commands);

    for (uint32_t i = 0; i < count; i++) {
        const struct vk_recording *secondary = vk_recording_of(secondaries[i]);

        if (recording && secondary)
            vk_recording_execute(recording, secondary);
        else
            NEXT(commands).CmdExecuteCommands(commands, 1, &secondaries[i]);
    }
}

/* Shaders */

/* The size may be one that the application worked out for its own shaders in an earlier run. */
static uint32_t
enough_stack(const struct vk_recording *recording)
{
    const struct vk_twin *twin = recording->bound[POINT_RAYS][0];

    return twin && twin->least_stack > recording->stack_size ? twin->least_stack
                                                             : recording->stack_size;
}

static VKAPI_ATTR void VKAPI_CALL
set_stack_size(VkCommandBuffer commands, uint32_t size)
{
    struct vk_recording *recording = vk_recording_of(commands);

    if (recording)
        recording->stack_size = size;
    NEXT(commands).CmdSetRayTracingPipelineStackSizeKHR(commands,
                                                        recording ? enough_stack(recording) : size);
}

static VKAPI_ATTR void VKAPI_CALL
bind_pipeline(VkCommandBuffer commands, VkPipelineBindPoint bind_point, VkPipeline pipeline)
{
    struct vk_device *device = vk_device_of(commands);
    struct vk_recording *recording = vk_recording_of(commands);
    struct vk_twin *twin = vk_twin_of_pipeline(device, pipeline);
    VkPipeline running = twin && twin->pipeline ? twin->pipeline : pipeline;
    enum vk_point point = vk_point_of(bind_point);

    device->next.CmdBindPipeline(commands, bind_point, running);
    if (!recording || point == POINT_COUNT)
        return;
    vk_recording_bind_pipeline(recording, point, twin, running);
    if (point == POINT_RAYS && enough_stack(recording) > recording->stack_size)
        device->next.CmdSetRayTracingPipelineStackSizeKHR(commands, enough_stack(recording));
}

/* No stage comes twice. */
static VKAPI_ATTR void VKAPI_CALL
bind_shaders(VkCommandBuffer commands, uint32_t count, const VkShaderStageFlagBits *stages,
             const VkShaderEXT *shaders)
{
    enum { MOST = 32 };
    struct vk_device *device = vk_device_of(commands);
    struct vk_recording *recording = vk_recording_of(commands);
    VkShaderEXT running[MOST];

    for (uint32_t i = 0; i < count && count <= MOST; i++) {
        VkShaderEXT shader = shaders ? shaders[i] : VK_NULL_HANDLE;
        struct vk_twin *twin = vk_twin_of_shader(device, shader);

        running[i] = twin ? twin->shader : shader;
        if (recording)
            vk_recording_bind_shader(recording, stages[i], twin, running[i]);
    }
    device->next.CmdBindShadersEXT(commands, count, stages,
                                   shaders && count <= MOST ? running : shaders);
}

/* Render passes */

static void
begin_pass(VkCommandBuffer commands, VkRect2D area, VkRenderingFlags flags)
{
    struct vk_recording *recording = vk_recording_of(commands);

    if (recording)
        vk_recording_begin_pass(recording, area, flags);
}

static void
end_pass(VkCommandBuffer commands)
{
    struct vk_recording *recording = vk_recording_of(commands);

    if (recording)
        vk_recording_end_pass(recording);
}

static VKAPI_ATTR void VKAPI_CALL
begin_render_pass(VkCommandBuffer commands, const VkRenderPassBeginInfo *info,
                  VkSubpassContents contents)
{
    begin_pass(commands, info->renderArea, 0);
    NEXT(commands).CmdBeginRenderPass(commands, info, contents);
}

static VKAPI_ATTR void VKAPI_CALL
begin_render_pass2(VkCommandBuffer commands, const VkRenderPassBeginInfo *info,
                   const VkSubpassBeginInfo *subpass)
{
    begin_pass(commands, info->renderArea, 0);
    NEXT(commands).CmdBeginRenderPass2(commands, info, subpass);
}

static VKAPI_ATTR void VKAPI_CALL
begin_rendering(VkCommandBuffer commands, const VkRenderingInfo *info)
{
    begin_pass(commands, info->renderArea, info->flags);
    NEXT(commands).CmdBeginRendering(commands, info);
}

static VKAPI_ATTR void VKAPI_CALL
end_render_pass(VkCommandBuffer commands)
{
    NEXT(commands).CmdEndRenderPass(commands);
    end_pass(commands);
}

static VKAPI_ATTR void VKAPI_CALL
end_render_pass2(VkCommandBuffer commands, const VkSubpassEndInfo *info)
{
    NEXT(commands).CmdEndRenderPass2(commands, info);
    end_pass(commands);
}

static VKAPI_ATTR void VKAPI_CALL
end_rendering(VkCommandBuffer commands)
{
    NEXT(commands).CmdEndRendering(commands);
    end_pass(commands);
}

static VKAPI_ATTR void VKAPI_CALL
end_rendering2(VkCommandBuffer commands, const void *info)
{
    NEXT(commands).CmdEndRendering2(commands, info);
    end_pass(commands);
}

const struct vk_hook command_buffer_hooks[] = {
    VK_HOOK(AllocateCommandBuffers, allocate),
    VK_HOOK(BeginCommandBuffer, begin),
    VK_HOOK(DestroyCommandPool, destroy_pool),
    VK_HOOK(FreeCommandBuffers, free_buffers),
    VK_HOOK(ResetCommandBuffer, reset),
    VK_HOOK(ResetCommandPool, reset_pool),
    VK_HOOK(CmdBeginRenderPass, begin_render_pass),
    VK_HOOK(CmdBeginRenderPass2, begin_render_pass2),
    VK_HOOK(CmdBeginRendering, begin_rendering),
    VK_HOOK(CmdBindPipeline, bind_pipeline),
    VK_HOOK(CmdBindShadersEXT, bind_shaders),
    VK_HOOK(CmdEndRenderPass, end_render_pass),
    VK_HOOK(CmdEndRenderPass2, end_render_pass2),
    VK_HOOK(CmdEndRendering, end_rendering),
    VK_HOOK(CmdEndRendering2, end_rendering2),
    VK_HOOK(CmdExecuteCommands, execute),
    VK_HOOK(CmdSetRayTracingPipelineStackSizeKHR, set_stack_size),
    {0},
};
