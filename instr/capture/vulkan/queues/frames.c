#include "instr/capture/vulkan/queues/frames.h"

#include "instr/capture/hook/session.h"
#include "instr/capture/vulkan/hooks.h"
#include "instr/capture/vulkan/queues/semaphores.h"

bool
vk_chain_ends_frame(const void *chain)
{
    const VkFrameBoundaryEXT *boundary = chain_find(chain, STRUCTURE_TYPE(FRAME_BOUNDARY_EXT));

    return boundary && boundary->flags & VK_FRAME_BOUNDARY_FRAME_END_BIT_EXT;
}

static void
end_frame(struct vk_device *device)
{
    session_present(HOOK_VULKAN);
    if (!vk_turns_may_come())
        vk_pool_shrink(device);
}

void
vk_end_marked_frame(struct vk_device *device, const void *chain)
{
    if (!vk_chain_ends_frame(chain))
        return;
    device->marks_frames = true;
    end_frame(device);
}

static VKAPI_ATTR VkResult VKAPI_CALL
present(VkQueue queue, const VkPresentInfoKHR *info)
{
    struct vk_device *device = vk_device_of(queue);

    for (uint32_t i = 0; i < info->waitSemaphoreCount; i++)
        vk_prepare_to_wait(device, info->pWaitSemaphores[i]);
    session_ends_frames(HOOK_VULKAN); /* before the driver can present through DXGI */

    VkResult result = device->next.QueuePresentKHR(queue, info);

    if (result >= VK_SUCCESS && (!device->marks_frames || vk_chain_ends_frame(info->pNext)))
        end_frame(device);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL
bind_sparse(VkQueue queue, uint32_t count, const VkBindSparseInfo *infos, VkFence fence)
{
    struct vk_device *device = vk_device_of(queue);

    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t j = 0; j < infos[i].waitSemaphoreCount; j++)
            vk_prepare_to_wait(device, infos[i].pWaitSemaphores[j]);
    }

    VkResult result = device->next.QueueBindSparse(queue, count, infos, fence);

    for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++)
        vk_end_marked_frame(device, infos[i].pNext);
    return result;
}

const struct vk_hook frame_hooks[] = {
    VK_HOOK(QueueBindSparse, bind_sparse),
    VK_HOOK(QueuePresentKHR, present),
    {0},
};
