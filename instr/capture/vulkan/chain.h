/* Chains of structures, linked by pNext.  The application's may be in read-only memory, or in use
 * by another thread, so changes go into a copy. */
#ifndef PIXLOG_VULKAN_CHAIN_H
#define PIXLOG_VULKAN_CHAIN_H

#include <stdbool.h>

#include "instr/capture/vulkan/api.h"

/* NULL if it has none. */
const void *chain_find(const void *first, VkStructureType type);

/* Starts with only `first`, which is then what to pass on. */
struct chain {
    const void *first;
    struct chain_copy *copies;
    bool has_failed; /* for want of memory; some change is missing */
};

/* The chain's structure of this type, to be changed.  NULL if it has none, or has failed. */
void *chain_edit(struct chain *chain, VkStructureType type);

void chain_remove(struct chain *chain, VkStructureType type);

/* It goes in front, and must last as long as the chain. */
void chain_add(struct chain *chain, void *structure);

void chain_release(struct chain *chain);

#endif
