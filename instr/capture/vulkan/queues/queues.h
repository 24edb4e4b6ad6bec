/* What the layer keeps for a queue. */
#ifndef PIXLOG_VULKAN_QUEUES_H
#define PIXLOG_VULKAN_QUEUES_H

#include "instr/capture/vulkan/device.h"
#include "instr/capture/vulkan/queues/batches.h"

struct vk_queue {
    struct vk_device *device;
    uint32_t family;
    char name[NAME_BYTES];

    struct system_lock lock; /* a queue may be made for several threads at once */
    struct markers labels;   /* its own */
    struct markers spanning; /* that its command buffers have left open */
    struct lane *lane;       /* NULL until it needs one */
};

/* NULL if its device does not log, or there was no memory. */
struct vk_queue *vk_queue_of(VkQueue queue);

/* Makes it, if need be.  NULL without memory. */
struct lane *vk_queue_lane(struct vk_queue *queue);

void vk_queues_release(struct vk_device *device);

/* Any other error promises that a submission had no effect. */
#define FAILED_HALFWAY VK_ERROR_DEVICE_LOST

/* Whether the batch at `place` has launches that log, or builds. */
bool vk_batch_matters(const struct submit_call *call, uint32_t place);

/* Takes note of the labels of one that does not. */
void vk_batch_follow(struct vk_queue *queue, const struct submit_call *call, uint32_t place);

/* Submits one that does, in as many turns as it needs. */
VkResult vk_batch_submit(struct vk_queue *queue, const struct submit_call *call, uint32_t place,
                         VkFence fence);

#endif
