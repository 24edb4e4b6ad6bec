/* Vulkan allows a wait for a binary semaphore, or its export, only once all signals that it depends
 * on have been sent.  Those of the lanes' gates are among them, and are sent late.  So while there
 * may be turns, such a call is held back until the semaphore's queue has come to its signal.  That
 * needs nothing more from a valid program. */
#ifndef PIXLOG_VULKAN_SEMAPHORES_H
#define PIXLOG_VULKAN_SEMAPHORES_H

#include "instr/capture/vulkan/queues/queues.h"

bool vk_turns_may_come(void);

/* Just after the batch at `place` was sent, if turns may come. */
void vk_note_signals(struct vk_queue *queue, const struct submit_call *call, uint32_t place);

/* Takes a semaphore of either kind. */
void vk_prepare_to_wait(struct vk_device *device, VkSemaphore semaphore);

void vk_semaphores_release(struct vk_device *device);

#endif
