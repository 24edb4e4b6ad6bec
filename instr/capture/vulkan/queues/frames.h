/* Where frames end: at a present, or by VK_EXT_frame_boundary. */
#ifndef PIXLOG_VULKAN_FRAMES_H
#define PIXLOG_VULKAN_FRAMES_H

#include "instr/capture/vulkan/device.h"

bool vk_chain_ends_frame(const void *chain);

/* After the work with this chain was sent. */
void vk_end_marked_frame(struct vk_device *device, const void *chain);

#endif
