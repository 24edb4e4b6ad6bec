/* What the rest of the layer calls of the scene: the acceleration structures of a device, what each
 * was built from, and which of them a launch can reach. */
#ifndef PIXLOG_VULKAN_SCENE_H
#define PIXLOG_VULKAN_SCENE_H

#include "instr/capture/vulkan/recording.h"

/* NULL without memory. */
struct scene_device *scene_device_create(struct vk_device *device);

/* After the device's recordings and structures.  These two take NULL. */
void scene_device_destroy(struct scene_device *scene);
void scene_recording_destroy(struct scene_recording *recording);

/* For a device that has a scene.  NULL if the scene does not need the function. */
PFN_vkVoidFunction scene_find_hook(const char *name);

/* When it is begun. */
void scene_inherit(const struct vk_recording *secondary,
                   const VkCommandBufferInheritanceInfo *info);

void scene_name_structure(struct vk_device *device, uint64_t handle, const char *name);

/* For a launch that is being recorded.  NULL without a scene, or without memory. */
struct binder *scene_binder(const struct vk_recording *recording, enum vk_point point);

#endif
