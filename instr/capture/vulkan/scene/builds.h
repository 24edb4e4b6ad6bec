/* The commands and calls that make acceleration structures. */
#ifndef PIXLOG_VULKAN_SCENE_BUILDS_H
#define PIXLOG_VULKAN_SCENE_BUILDS_H

#include "instr/capture/vulkan/scene/state.h"

extern const struct vk_hook build_hooks[];

#endif
