/* A call of vkQueueSubmit() or vkQueueSubmit2(), seen as one of the second.  What is sent on is of
 * the application's kind, since the device may not have the other. */
#ifndef PIXLOG_VULKAN_BATCHES_H
#define PIXLOG_VULKAN_BATCHES_H

#include "instr/capture/vulkan/chain.h"

struct submit_call {
    VkQueue queue;
    bool is_second_kind;
    uint32_t count;
    const VkSubmitInfo *first_kind;
    const VkSubmitInfo2 *second_kind;
};

/* These are about the batch at `place`, and need no memory.  The last three give NULL past the end.
 */
const void *submit_call_chain(const struct submit_call *call, uint32_t place);
VkCommandBuffer submit_call_commands(const struct submit_call *call, uint32_t place,
                                     uint32_t index);
VkSemaphore submit_call_wait(const struct submit_call *call, uint32_t place, uint32_t index);
VkSemaphore submit_call_signal(const struct submit_call *call, uint32_t place, uint32_t index);

/* Its chain has nothing that counts its semaphores or command buffers, so those can be split. */
struct batch {
    VkSubmitInfo2 info;
    struct chain chain;
    VkSemaphoreSubmitInfo *semaphores;
    VkCommandBufferSubmitInfo *commands;
};

/* False without memory, or if it cannot be split.  Release it either way. */
bool batch_read(struct batch *batch, const struct submit_call *call, uint32_t place);
void batch_release(struct batch *batch);

/* Sends some of the call's own batches, unchanged. */
VkResult submit_call_pass(const struct submit_call *call, uint32_t first, uint32_t count,
                          VkFence fence);

enum { MOST_BATCHES_SENT = 5 };

/* Sends these in their place. */
VkResult submit_call_send(const struct submit_call *call, uint32_t count,
                          const VkSubmitInfo2 *batches, VkFence fence);

#endif
