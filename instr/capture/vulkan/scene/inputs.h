/* The inputs of a Vulkan build, in the terms of the dump. */
#ifndef PIXLOG_VULKAN_SCENE_INPUTS_H
#define PIXLOG_VULKAN_SCENE_INPUTS_H

#include "instr/capture/scene/gathering.h"
#include "instr/capture/vulkan/api.h"

struct vk_inputs {
    const VkAccelerationStructureBuildGeometryInfoKHR *info;
    const VkAccelerationStructureBuildRangeInfoKHR *ranges;
};

/* One pass over them.  Returns the build's level. */
enum build_level vk_gather_inputs(struct gathering *gathering, const struct vk_inputs *inputs,
                                  struct scene_build *build);

#endif
