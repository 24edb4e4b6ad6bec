#include "instr/capture/vulkan/queues/semaphores.h"

#include <stdlib.h>

#include "instr/capture/hook/session.h"
#include "instr/capture/vulkan/hooks.h"
#include "instr/capture/vulkan/queues/lanes.h"

/* The limit is for a GPU that hangs, or that waits for an event which the host has yet to set. */
enum { MOST_SLICES = 60000 / WAIT_SLICE_MILLISECONDS };

/* Where a queue will be once it has signalled a semaphore. */
struct milestone {
    struct lane *lane;
    uint64_t progress;
};

bool
vk_turns_may_come(void)
{
    return session_captured_frame() || session_expects_turns();
}

void
vk_note_signals(struct vk_queue *queue, const struct submit_call *call, uint32_t place)
{
    struct vk_device *device = queue->device;
    uint64_t progress = 0;
    VkSemaphore semaphore;

    for (uint32_t i = 0; (semaphore = submit_call_signal(call, place, i)); i++) {
        if (handle_get(&device->timelines, HANDLE_KEY(semaphore)) || !vk_queue_lane(queue))
            continue;
        progress = progress ? progress : vk_lane_mark(queue->lane, call);

        struct milestone *milestone = progress ? malloc(sizeof *milestone) : NULL;

        free(handle_take(&device->milestones, HANDLE_KEY(semaphore)));
        if (milestone)
            *milestone = (struct milestone){queue->lane, progress};
        if (milestone && !handle_put(&device->milestones, HANDLE_KEY(semaphore), milestone))
            free(milestone);
    }
}

void
vk_prepare_to_wait(struct vk_device *device, VkSemaphore semaphore)
{
    struct milestone *milestone = handle_take(&device->milestones, HANDLE_KEY(semaphore));

    for (int i = 0; milestone && i < MOST_SLICES && session_expects_turns(); i++) {
        if (vk_lane_wait_a_slice(milestone->lane, milestone->progress) != VK_TIMEOUT)
            break;
    }
    free(milestone);
}

void
vk_semaphores_release(struct vk_device *device)
{
    handle_map_release(&device->timelines, NULL);
    handle_map_release(&device->milestones, free);
}

static VKAPI_ATTR VkResult VKAPI_CALL
create_semaphore(VkDevice handle, const VkSemaphoreCreateInfo *info,
                 const VkAllocationCallbacks *allocator, VkSemaphore *made)
{
    struct vk_device *device = vk_device_of(handle);
    const VkSemaphoreTypeCreateInfo *type =
        chain_find(info->pNext, STRUCTURE_TYPE(SEMAPHORE_TYPE_CREATE_INFO));
    VkResult result = device->next.CreateSemaphore(handle, info, allocator, made);

    if (result == VK_SUCCESS && type && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE)
        handle_put(&device->timelines, HANDLE_KEY(*made), device);
    return result;
}

static VKAPI_ATTR void VKAPI_CALL
destroy_semaphore(VkDevice device, VkSemaphore semaphore, const VkAllocationCallbacks *allocator)
{
    handle_take(&vk_device_of(device)->timelines, HANDLE_KEY(semaphore));
    free(handle_take(&vk_device_of(device)->milestones, HANDLE_KEY(semaphore)));
    NEXT(device).DestroySemaphore(device, semaphore, allocator);
}

static VKAPI_ATTR VkResult VKAPI_CALL
export_semaphore(VkDevice device, const VkSemaphoreGetFdInfoKHR *info, int *descriptor)
{
    if (info->handleType == VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_SYNC_FD_BIT)
        vk_prepare_to_wait(vk_device_of(device), info->semaphore);
    return NEXT(device).GetSemaphoreFdKHR(device, info, descriptor);
}

/* The same rule holds for a fence, which the host can wait for itself. */
static VKAPI_ATTR VkResult VKAPI_CALL
export_fence(VkDevice device, const VkFenceGetFdInfoKHR *info, int *descriptor)
{
    bool is_copied = info->handleType == VK_EXTERNAL_FENCE_HANDLE_TYPE_SYNC_FD_BIT;

    for (int i = 0; is_copied && i < MOST_SLICES && session_expects_turns(); i++) {
        if (NEXT(device).WaitForFences(device, 1, &info->fence, VK_TRUE, WAIT_SLICE_NANOSECONDS) !=
            VK_TIMEOUT)
            break;
    }
    return NEXT(device).GetFenceFdKHR(device, info, descriptor);
}

const struct vk_hook semaphore_hooks[] = {
    VK_HOOK(CreateSemaphore, create_semaphore),
    VK_HOOK(DestroySemaphore, destroy_semaphore),
    VK_HOOK(GetFenceFdKHR, export_fence),
    VK_HOOK(GetSemaphoreFdKHR, export_semaphore),
    {0},
};
