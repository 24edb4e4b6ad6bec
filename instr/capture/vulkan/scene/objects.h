/* VkAccelerationStructureKHR: its address, its name and its end. */
#ifndef PIXLOG_VULKAN_SCENE_OBJECTS_H
#define PIXLOG_VULKAN_SCENE_OBJECTS_H

#include "instr/capture/vulkan/scene/state.h"

extern const struct vk_hook object_hooks[];

/* For a structure whose address may not be asked.  No driver's has this bit alone among its
 * highest. */
#define MADE_UP_ADDRESS (UINT64_C(1) << 62)

static inline bool
address_is_made_up(uint64_t address)
{
    return address / MADE_UP_ADDRESS == 1;
}

/* Gives a build its address, home and source.  `source` may be VK_NULL_HANDLE.  False if there was
 * no memory to note the destination. */
bool objects_describe(struct scene_device *scene, VkAccelerationStructureKHR destination,
                      VkAccelerationStructureKHR source, struct build *build);

/* Ends what has been built there, even if the layer has yet to see the GPU finish that. */
void objects_clear(struct scene_device *scene, VkAccelerationStructureKHR handle);

/* 0 for VK_NULL_HANDLE, and ADDRESS_UNRECORDED if it was never built.  Call it under the lock. */
uint64_t objects_address(struct scene_device *scene, VkAccelerationStructureKHR handle);

void objects_release(struct scene_device *scene);

#endif
