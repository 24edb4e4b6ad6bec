/* The lanes of hook/lanes.h, with timeline semaphores as their counters. */
#ifndef PIXLOG_VULKAN_LANES_H
#define PIXLOG_VULKAN_LANES_H

#include "instr/capture/vulkan/device.h"
#include "instr/capture/vulkan/queues/batches.h"

/* NULL without memory. */
struct lane *vk_lane_create(struct vk_device *device, uint32_t family);

/* Submits the batch, which has these launches, and takes over the launches.  `frame` is 0 if they
 * are idle. */
VkResult vk_lane_submit(struct lane *base, const struct submit_call *call,
                        const VkSubmitInfo2 *batch, VkFence fence, struct launch_list launches,
                        uint32_t frame);

/* For the end of the device, once all of its lanes are released. */
void vk_lanes_await_end(struct vk_device *device);

#endif
