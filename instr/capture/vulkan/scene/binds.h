/* The commands that bind descriptors.  A set that a later command has disturbed may stay listed,
 * since no shader can then use it. */
#ifndef PIXLOG_VULKAN_SCENE_BINDS_H
#define PIXLOG_VULKAN_SCENE_BINDS_H

#include "instr/capture/vulkan/scene/state.h"

extern const struct vk_hook bind_hooks[];

/* Leaves no set bound. */
void binds_clear(struct scene_recording *recording);

#endif
