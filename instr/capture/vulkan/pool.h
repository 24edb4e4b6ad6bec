/* The pool of format/pool.h, for shaders that have no descriptor for it.
 *
 * A shader has the address of a ticket in its code: the live ticket of its pipeline.  Commands
 * after each launch save that in the launch's own ticket, and put the launch's successor in its
 * place:
 *
 *   tickets[launch] = tickets[live];   tickets[live] = successors[launch];
 *
 * For a turn, the host writes each live ticket for its first launch, and each successor for the
 * next launch with that live ticket.  At other times all are zeros, so the same commands log
 * nothing.  The cells are in a buffer of their own, which exists only while frames are captured.
 */
#ifndef PIXLOG_VULKAN_POOL_H
#define PIXLOG_VULKAN_POOL_H

#include "instr/capture/hook/lanes.h"
#include "instr/capture/vulkan/memory.h"

/* Starts as zeros. */
struct vk_pool {
    struct system_lock creating;
    struct vk_buffer tickets; /* and the header, and then the successors */

    struct vk_buffer cells;
    uint32_t room; /* of the current turn */
};

/* Returns the ticket's address, or 0 if there is no memory for the pool. */
VkDeviceAddress vk_pool_address(struct vk_device *device, uint32_t ticket);

void vk_pool_destroy(struct vk_device *device);

/* These record commands, outside a render pass.  The first is for each of the launches that has a
 * ticket of its own; no two of those may have the same live ticket. */
void vk_pool_save(struct vk_device *device, VkCommandBuffer commands, const struct launch *launches,
                  size_t count);

/* A secondary command buffer that runs many times has the same tickets each time.  Between these
 * two, its launches use those of `borrowers`, which are as many. */
void vk_pool_lend(struct vk_device *device, VkCommandBuffer commands,
                  const struct launch_list *secondary, const struct launch *borrowers);
void vk_pool_take_back(struct vk_device *device, VkCommandBuffer commands,
                       const struct launch_list *secondary, const struct launch *borrowers);

/* As in struct lane_calls.  `harvest` is NULL if the launches did not run. */
bool vk_pool_switch_on(struct vk_device *device, const struct launch_list *launches,
                       struct room *room);
bool vk_pool_switch_off(struct vk_device *device, const struct launch_list *launches,
                        struct harvest *harvest);

/* Gives back the memory for cells.  No turn may be expected. */
void vk_pool_shrink(struct vk_device *device);

#endif
