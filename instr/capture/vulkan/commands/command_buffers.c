/* The life of command buffers. */
#include <stdlib.h>

#include "instr/capture/hook/session.h"
#include "instr/capture/vulkan/hooks.h"
#include "instr/capture/vulkan/recording.h"
#include "instr/capture/vulkan/scene/scene.h"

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
        if (recording->is_secondary && info->pInheritanceInfo)
            scene_inherit(recording, info->pInheritanceInfo);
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

const struct vk_hook command_buffer_hooks[] = {
    VK_HOOK(AllocateCommandBuffers, allocate), VK_HOOK(BeginCommandBuffer, begin),
    VK_HOOK(DestroyCommandPool, destroy_pool), VK_HOOK(FreeCommandBuffers, free_buffers),
    VK_HOOK(ResetCommandBuffer, reset),        VK_HOOK(ResetCommandPool, reset_pool),
    VK_HOOK(CmdExecuteCommands, execute),      {0},
};
