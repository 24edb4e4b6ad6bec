/* Render passes, of both kinds. */
#include "instr/capture/vulkan/chain.h"
#include "instr/capture/vulkan/hooks.h"
#include "instr/capture/vulkan/recording.h"

static bool
has_several(uint32_t view_mask)
{
    return view_mask & (view_mask - 1);
}

static VkResult
note_views(VkDevice handle, const VkRenderPass *pass, uint32_t view_mask, VkResult result)
{
    struct vk_device *device = vk_device_of(handle);

    if (result == VK_SUCCESS && has_several(view_mask))
        handle_put(&device->multiview_passes, HANDLE_KEY(*pass), device);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL
create_pass(VkDevice device, const VkRenderPassCreateInfo *info,
            const VkAllocationCallbacks *allocator, VkRenderPass *made)
{
    const VkRenderPassMultiviewCreateInfo *views =
        chain_find(info->pNext, STRUCTURE_TYPE(RENDER_PASS_MULTIVIEW_CREATE_INFO));
    uint32_t mask = 0;

    for (uint32_t i = 0; views && i < views->subpassCount; i++)
        mask |= views->pViewMasks[i];
    return note_views(device, made, mask,
                      NEXT(device).CreateRenderPass(device, info, allocator, made));
}

static VKAPI_ATTR VkResult VKAPI_CALL
create_pass2(VkDevice device, const VkRenderPassCreateInfo2 *info,
             const VkAllocationCallbacks *allocator, VkRenderPass *made)
{
    uint32_t mask = 0;

    for (uint32_t i = 0; i < info->subpassCount; i++)
        mask |= info->pSubpasses[i].viewMask;
    return note_views(device, made, mask,
                      NEXT(device).CreateRenderPass2(device, info, allocator, made));
}

static VKAPI_ATTR void VKAPI_CALL
destroy_pass(VkDevice device, VkRenderPass pass, const VkAllocationCallbacks *allocator)
{
    handle_take(&vk_device_of(device)->multiview_passes, HANDLE_KEY(pass));
    NEXT(device).DestroyRenderPass(device, pass, allocator);
}

static bool
has_views(VkCommandBuffer commands, VkRenderPass pass)
{
    return handle_get(&vk_device_of(commands)->multiview_passes, HANDLE_KEY(pass));
}

static void
begin_pass(VkCommandBuffer commands, VkRect2D area, VkRenderingFlags flags, bool is_multiview)
{
    struct vk_recording *recording = vk_recording_of(commands);

    if (recording)
        vk_recording_begin_pass(recording, area, flags, is_multiview);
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
    begin_pass(commands, info->renderArea, 0, has_views(commands, info->renderPass));
    NEXT(commands).CmdBeginRenderPass(commands, info, contents);
}

static VKAPI_ATTR void VKAPI_CALL
begin_render_pass2(VkCommandBuffer commands, const VkRenderPassBeginInfo *info,
                   const VkSubpassBeginInfo *subpass)
{
    begin_pass(commands, info->renderArea, 0, has_views(commands, info->renderPass));
    NEXT(commands).CmdBeginRenderPass2(commands, info, subpass);
}

static VKAPI_ATTR void VKAPI_CALL
begin_rendering(VkCommandBuffer commands, const VkRenderingInfo *info)
{
    begin_pass(commands, info->renderArea, info->flags, has_several(info->viewMask));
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

const struct vk_hook pass_hooks[] = {
    VK_HOOK(CmdBeginRenderPass, begin_render_pass),
    VK_HOOK(CmdBeginRenderPass2, begin_render_pass2),
    VK_HOOK(CmdBeginRendering, begin_rendering),
    VK_HOOK(CmdEndRenderPass, end_render_pass),
    VK_HOOK(CmdEndRenderPass2, end_render_pass2),
    VK_HOOK(CmdEndRendering, end_rendering),
    VK_HOOK(CmdEndRendering2, end_rendering2),
    VK_HOOK(CreateRenderPass, create_pass),
    VK_HOOK(CreateRenderPass2, create_pass2),
    VK_HOOK(DestroyRenderPass, destroy_pass),
    {0},
};
