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

/* Has the queue signal its progress after all that it was given, and returns the value; or 0. */
uint64_t vk_lane_mark(struct lane *base, const struct submit_call *call);

enum { WAIT_SLICE_MILLISECONDS = 100, WAIT_SLICE_NANOSECONDS = WAIT_SLICE_MILLISECONDS * 1000000 };

/* For the lane's progress to reach the value. */
VkResult vk_lane_wait_a_slice(struct lane *lane, uint64_t value);

/* For the end of the device, once all of its lanes are released. */
void vk_lanes_await_end(struct vk_device *device);

#endif
