/* The memory of a device's chunks.  Vulkan promises only 4,096 allocations, and those are the
 * application's, so small chunks share a few large ones. */
#ifndef PIXLOG_VULKAN_SCENE_BLOCKS_H
#define PIXLOG_VULKAN_SCENE_BLOCKS_H

#include "instr/capture/vulkan/scene/state.h"

void blocks_init(struct scene_device *scene);

#endif
