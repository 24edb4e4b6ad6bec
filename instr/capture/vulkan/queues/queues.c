/* The calls of queues, and where frames end. */
#include "instr/capture/vulkan/queues/queues.h"

#include <stdlib.h>

#include "instr/capture/hook/session.h"
#include "instr/capture/vulkan/hooks.h"
#include "instr/capture/vulkan/queues/lanes.h"

struct vk_queue *
vk_queue_of(VkQueue queue)
{
    return handle_get(&vk_device_of(queue)->queues, HANDLE_KEY(queue));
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
    handle_map_release(&device->timelines, NULL);
    handle_map_release(&device->gated, NULL);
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

/* Semaphores */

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
    handle_take(&vk_device_of(device)->gated, HANDLE_KEY(semaphore));
    NEXT(device).DestroySemaphore(device, semaphore, allocator);
}

static void
note_signal(struct vk_device *device, VkSemaphore semaphore)
{
    if (device->lane_count && !handle_get(&device->timelines, HANDLE_KEY(semaphore)) &&
        session_expects_turns() && !handle_get(&device->gated, HANDLE_KEY(semaphore)))
        handle_put(&device->gated, HANDLE_KEY(semaphore), device);
}

/* Vulkan allows a wait for a binary semaphore only once all signals that it depends on have been
 * sent, and those of gates are among them.  Any turn before it will start by itself; but another
 * may be waiting for the program, so there is a limit. */
static void
prepare_to_wait(struct vk_device *device, VkSemaphore semaphore)
{
    enum { PATIENCE_MILLISECONDS = 10000 };

    if (handle_take(&device->gated, HANDLE_KEY(semaphore)) &&
        !session_await_turns(device->signals_late ? 0 : PATIENCE_MILLISECONDS))
        device->signals_late = true;
}

/* Frames */

static bool
ends_frame(const void *chain)
{
    const VkFrameBoundaryEXT *boundary = chain_find(chain, STRUCTURE_TYPE(FRAME_BOUNDARY_EXT));

    return boundary && boundary->flags & VK_FRAME_BOUNDARY_FRAME_END_BIT_EXT;
}

static void
end_frame(struct vk_device *device)
{
    session_present();
    if (!session_captured_frame() && !session_expects_turns())
        vk_pool_shrink(device);
}

static void
end_marked_frame(struct vk_device *device, const void *chain)
{
    if (!ends_frame(chain))
        return;
    device->marks_frames = true;
    end_frame(device);
}

static VKAPI_ATTR VkResult VKAPI_CALL
present(VkQueue queue, const VkPresentInfoKHR *info)
{
    struct vk_device *device = vk_device_of(queue);

    for (uint32_t i = 0; i < info->waitSemaphoreCount; i++)
        prepare_to_wait(device, info->pWaitSemaphores[i]);

    VkResult result = device->next.QueuePresentKHR(queue, info);

    if (result >= VK_SUCCESS && (!device->marks_frames || ends_frame(info->pNext)))
        end_frame(device);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL
bind_sparse(VkQueue queue, uint32_t count, const VkBindSparseInfo *infos, VkFence fence)
{
    struct vk_device *device = vk_device_of(queue);

    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t j = 0; j < infos[i].waitSemaphoreCount; j++)
            prepare_to_wait(device, infos[i].pWaitSemaphores[j]);
    }

    VkResult result = device->next.QueueBindSparse(queue, count, infos, fence);

    for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++) {
        for (uint32_t j = 0; j < infos[i].signalSemaphoreCount; j++)
            note_signal(device, infos[i].pSignalSemaphores[j]);
        end_marked_frame(device, infos[i].pNext);
    }
    return result;
}

/* Submissions */

static void
prepare_batch(struct vk_device *device, const struct submit_call *call, uint32_t place)
{
    VkSemaphore semaphore;

    for (uint32_t i = 0; (semaphore = submit_call_wait(call, place, i)); i++)
        prepare_to_wait(device, semaphore);
}

static void
note_signals(struct vk_device *device, const struct submit_call *call, uint32_t place)
{
    VkSemaphore semaphore;

    for (uint32_t i = 0; (semaphore = submit_call_signal(call, place, i)); i++)
        note_signal(device, semaphore);
}

/* Prepares the batches from `first` on that can go on together and unchanged.  Returns their end.
 */
static uint32_t
prepare_plain_batches(struct vk_device *device, struct vk_queue *queue,
                      const struct submit_call *call, uint32_t first)
{
    uint32_t end = first;

    while (end < call->count && !(queue && vk_batch_matters(call, end))) {
        prepare_batch(device, call, end);
        note_signals(device, call, end);
        if (queue)
            vk_batch_follow(queue, call, end);
        if (ends_frame(submit_call_chain(call, end++)))
            break;
    }
    return end;
}

static VkResult
submit_batches(struct vk_queue *queue, const struct submit_call *call, VkFence fence)
{
    struct vk_device *device = vk_device_of(call->queue);
    VkResult result = call->count ? VK_SUCCESS : submit_call_pass(call, 0, 0, fence);

    for (uint32_t first = 0, end; first < call->count && result == VK_SUCCESS; first = end) {
        end = prepare_plain_batches(device, queue, call, first);
        if (end > first) {
            result = submit_call_pass(call, first, end - first,
                                      end == call->count ? fence : VK_NULL_HANDLE);
        } else {
            prepare_batch(device, call, end++);
            result =
                vk_batch_submit(queue, call, first, end == call->count ? fence : VK_NULL_HANDLE);
            note_signals(device, call, first);
        }
        if (result == VK_SUCCESS)
            end_marked_frame(device, submit_call_chain(call, end - 1));
    }
    return result;
}

static VkResult
submit_call(const struct submit_call *call, VkFence fence)
{
    struct vk_queue *queue = vk_queue_of(call->queue);

    if (queue)
        system_lock(&queue->lock);

    VkResult result = submit_batches(queue, call, fence);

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
    VK_HOOK(CreateSemaphore, create_semaphore),
    VK_HOOK(DestroySemaphore, destroy_semaphore),
    VK_HOOK(GetDeviceQueue, get_queue),
    VK_HOOK(GetDeviceQueue2, get_queue2),
    VK_HOOK(QueueBindSparse, bind_sparse),
    VK_HOOK(QueuePresentKHR, present),
    VK_HOOK(QueueSubmit, submit),
    VK_HOOK(QueueSubmit2, submit2),
    {0},
};
