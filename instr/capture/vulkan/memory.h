/* The layer's own buffers.  Each has its memory to itself, is mapped and coherent, and serves every
 * queue: for storage, by address, and for copies. */
#ifndef PIXLOG_VULKAN_MEMORY_H
#define PIXLOG_VULKAN_MEMORY_H

#include <stdbool.h>

#include "instr/capture/vulkan/api.h"

struct vk_device;

struct vk_buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    VkDeviceAddress address;
    uint8_t *bytes; /* at first, of any value */
    uint64_t size;
};

/* Who should find it fast, if the device offers a choice. */
enum vk_place { NEAR_GPU, NEAR_HOST };

/* Leaves zeros if it fails, as it does past the device's `largest_buffer`. */
bool vk_buffer_create(struct vk_device *device, uint64_t size, enum vk_place place,
                      struct vk_buffer *buffer);

/* Takes zeros, and leaves them. */
void vk_buffer_destroy(struct vk_device *device, struct vk_buffer *buffer);

#endif
