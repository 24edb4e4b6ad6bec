/* The window is a headless surface, so no display is needed. */
#include "tests/vulkan/app.h"

enum { MAX_IMAGES = 8 };

static struct {
    VkSurfaceKHR surface;
    VkSwapchainKHR chain;
    VkImage images[MAX_IMAGES];
    VkSemaphore acquired, drawn[MAX_IMAGES];
} window;

static void
open_window(void)
{
    VkSurfaceCapabilitiesKHR limits;
    uint32_t count;

    MUST(vkCreateHeadlessSurfaceEXT(
        instance, INFO(VkHeadlessSurfaceCreateInfoEXT, HEADLESS_SURFACE_CREATE_INFO_EXT), NULL,
        &window.surface));
    MUST(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(physical_device, window.surface, &limits));
    MUST(vkCreateSwapchainKHR(app.device,
                              INFO(VkSwapchainCreateInfoKHR, SWAPCHAIN_CREATE_INFO_KHR,
                                   .surface = window.surface, .minImageCount = limits.minImageCount,
                                   .imageFormat = VK_FORMAT_B8G8R8A8_UNORM, .imageExtent = {16, 16},
                                   .imageArrayLayers = 1,
                                   .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                                   .preTransform = limits.currentTransform,
                                   .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                                   .presentMode = VK_PRESENT_MODE_FIFO_KHR),
                              NULL, &window.chain));
    MUST(vkGetSwapchainImagesKHR(app.device, window.chain, &count, NULL));
    if (count > MAX_IMAGES)
        die("counting the window's images", (int)count);
    MUST(vkGetSwapchainImagesKHR(app.device, window.chain, &count, window.images));
    window.acquired = new_semaphore(VK_SEMAPHORE_TYPE_BINARY);
    while (count--)
        window.drawn[count] = new_semaphore(VK_SEMAPHORE_TYPE_BINARY);
}

void
close_window(void)
{
    if (!window.surface)
        return;
    vkDestroySwapchainKHR(app.device, window.chain, NULL);
    vkDestroySurfaceKHR(instance, window.surface, NULL);
}

static void
present(void)
{
    VkCommandBuffer commands = begin_commands(0);
    uint32_t index;

    if (!window.surface)
        open_window();
    MUST(
        vkAcquireNextImageKHR(app.device, window.chain, UINT64_MAX, window.acquired, NULL, &index));
    start_layout(commands, window.images[index], VK_IMAGE_ASPECT_COLOR_BIT,
                 VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
    end_commands(commands);
    MUST(vkQueueSubmit(
        app.queue, 1,
        INFO(VkSubmitInfo, SUBMIT_INFO, .waitSemaphoreCount = 1,
             .pWaitSemaphores = &window.acquired,
             .pWaitDstStageMask = &(VkPipelineStageFlags){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT},
             .commandBufferCount = 1, .pCommandBuffers = &commands, .signalSemaphoreCount = 1,
             .pSignalSemaphores = &window.drawn[index]),
        NULL));
    MUST(vkQueuePresentKHR(app.queue,
                           INFO(VkPresentInfoKHR, PRESENT_INFO_KHR, .waitSemaphoreCount = 1,
                                .pWaitSemaphores = &window.drawn[index], .swapchainCount = 1,
                                .pSwapchains = &window.chain, .pImageIndices = &index)));
}

static void
mark_boundary(void)
{
    MUST(vkQueueSubmit(
        app.queue, 1,
        INFO(VkSubmitInfo, SUBMIT_INFO,
             .pNext = INFO(VkFrameBoundaryEXT, FRAME_BOUNDARY_EXT,
                           .flags = VK_FRAME_BOUNDARY_FRAME_END_BIT_EXT, .frameID = app.frame)),
        NULL));
}

void
end_frame(void)
{
    if (option_is("present", "window"))
        present();
    if (option_is("present", "boundary") && has_extension("VK_EXT_frame_boundary"))
        mark_boundary();
    MUST(vkQueueWaitIdle(app.queue));
    app.frame++;
    if (app.shaders_frame)
        *app.shaders_frame = app.frame;
}
