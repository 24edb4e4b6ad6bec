/* The buffers that hold acceleration structures, and descriptor buffers. */
#ifndef PIXLOG_VULKAN_SCENE_BUFFERS_H
#define PIXLOG_VULKAN_SCENE_BUFFERS_H

#include "instr/capture/vulkan/scene/state.h"

extern const struct vk_hook buffer_hooks[];

/* Of a buffer for structures. */
bool buffer_has_address(struct scene_device *scene, VkBuffer buffer);

/* Gives the address in element `index` of an array of descriptors.  False unless the host has it
 * mapped, and no transfer or storage access of the GPU's can change it.  Call it under the lock. */
bool buffers_read_descriptor(struct scene_device *scene, VkDeviceAddress array, uint32_t index,
                             uint64_t *structure);

/* For the end of the structure at this address.  Likewise under the lock. */
void buffers_forget_descriptor(struct scene_device *scene, uint64_t structure);

void buffers_release(struct scene_device *scene);

#endif
