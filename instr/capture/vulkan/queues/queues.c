#include "instr/capture/vulkan/queues/queues.h"

#include <stdlib.h>

#include "instr/capture/hook/session.h"
#include "instr/capture/vulkan/hooks.h"
#include "instr/capture/vulkan/queues/frames.h"
#include "instr/capture/vulkan/queues/lanes.h"
#include "instr/capture/vulkan/queues/semaphores.h"

struct vk_queue *
vk_queue_of(VkQueue queue)
{
    return handle_get(&vk_device_of(queue)->queues, HANDLE_KEY(queue));
}

struct lane *
vk_queue_lane(struct vk_queue *queue)
{
    if (!queue->lane)
        queue->lane = vk_lane_create(queue->device, queue->family);
    return queue->lane;
}

static void
release_queue(void *queue)
{
    lane_release(((struct vk_queue *)queue)->lane);
    free(queue);
}

/* The application need not have waited for the signals that the layer added. */
void
vk_queues_release(struct vk_device *device)
{
    if (device->lane_count)
        device->next.DeviceWaitIdle(device->handle);
    handle_map_release(&device->queues, release_queue);
    vk_semaphores_release(device);
    vk_lanes_await_end(device);
}

/* The application may ask for a queue again, also from two threads. */
static void
adopt_queue(struct vk_device *device, VkQueue handle, uint32_t family)
{
    static struct system_lock lock;

    if (!handle || device->role != ROLE_LOGS)
        return;
    system_lock(&lock);
    if (!handle_get(&device->queues, HANDLE_KEY(handle))) {
        struct vk_queue *queue = malloc(sizeof *queue);

        if (queue)
            *queue = (struct vk_queue){.device = device, .family = family};
        if (!queue || !handle_put(&device->queues, HANDLE_KEY(handle), queue)) {
            free(queue);
            session_list_no_memory();
        }
    }
    system_unlock(&lock);
}

static VKAPI_ATTR void VKAPI_CALL
get_queue(VkDevice device, uint32_t family, uint32_t index, VkQueue *queue)
{
    NEXT(device).GetDeviceQueue(device, family, index, queue);
    adopt_queue(vk_device_of(device), *queue, family);
}

static VKAPI_ATTR void VKAPI_CALL
get_queue2(VkDevice device, const VkDeviceQueueInfo2 *info, VkQueue *queue)
{
    NEXT(device).GetDeviceQueue2(device, info, queue);
    adopt_queue(vk_device_of(device), *queue, info->queueFamilyIndex);
}

static void
prepare_batch(struct vk_device *device, const struct submit_call *call, uint32_t place)
{
    VkSemaphore semaphore;

    for (uint32_t i = 0; (semaphore = submit_call_wait(call, place, i)); i++)
        vk_prepare_to_wait(device, semaphore);
}

/* The end of the batches from `first` on that can go on together and unchanged. */
static uint32_t
end_of_plain_batches(const struct vk_queue *queue, const struct submit_call *call, uint32_t first,
                     bool one_by_one)
{
    uint32_t end = first;

    while (end < call->count && !(queue && vk_batch_matters(call, end))) {
        if (vk_chain_ends_frame(submit_call_chain(call, end++)) || one_by_one)
            break;
    }
    return end;
}

/* Sends one or more batches, and moves `first` past them. */
static VkResult
submit_some(struct vk_queue *queue, const struct submit_call *call, uint32_t *first, VkFence fence)
{
    struct vk_device *device = vk_device_of(call->queue);
    bool turns_may_come = queue && vk_turns_may_come();
    uint32_t start = *first, end = end_of_plain_batches(queue, call, start, turns_may_come);
    bool is_plain = end > start;

    *first = end = is_plain ? end : start + 1;
    fence = end == call->count ? fence : VK_NULL_HANDLE;
    for (uint32_t place = start; place < end; place++) {
        prepare_batch(device, call, place);
        if (queue && is_plain)
            vk_batch_follow(queue, call, place);
    }

    VkResult result = is_plain ? submit_call_pass(call, start, end - start, fence)
                               : vk_batch_submit(queue, call, start, fence);

    if (result != VK_SUCCESS)
        return start ? FAILED_HALFWAY : result;
    if (turns_may_come)
        vk_note_signals(queue, call, start);
    vk_end_marked_frame(device, submit_call_chain(call, end - 1));
    return VK_SUCCESS;
}

static VkResult
submit_call(const struct submit_call *call, VkFence fence)
{
    struct vk_queue *queue = vk_queue_of(call->queue);

    if (queue)
        system_lock(&queue->lock);

    VkResult result = call->count ? VK_SUCCESS : submit_call_pass(call, 0, 0, fence);

    for (uint32_t first = 0; first < call->count && result == VK_SUCCESS;)
        result = submit_some(queue, call, &first, fence);
    if (queue)
        system_unlock(&queue->lock);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL
submit(VkQueue queue, uint32_t count, const VkSubmitInfo *batches, VkFence fence)
{
    return submit_call(&(struct submit_call){queue, false, count, batches, NULL}, fence);
}

static VKAPI_ATTR VkResult VKAPI_CALL
submit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *batches, VkFence fence)
{
    return submit_call(&(struct submit_call){queue, true, count, NULL, batches}, fence);
}

const struct vk_hook queue_hooks[] = {
    VK_HOOK(GetDeviceQueue, get_queue),
    VK_HOOK(GetDeviceQueue2, get_queue2),
    VK_HOOK(QueueSubmit, submit),
    VK_HOOK(QueueSubmit2, submit2),
    {0},
};
