/* The making of one pipeline's twin, as far as it is the same for all kinds of pipeline. */
#ifndef PIXLOG_VULKAN_REWRITE_H
#define PIXLOG_VULKAN_REWRITE_H

#include "instr/capture/vulkan/chain.h"
#include "instr/capture/vulkan/shaders/twins.h"

/* What the three kinds of create info have in common. */
struct pipeline_outline {
    const void *chain;
    VkPipelineCreateFlags flags;
    const VkPipelineShaderStageCreateInfo *stages; /* that the driver will heed */
    uint32_t stage_count;
    const VkPipelineLibraryCreateInfoKHR *libraries; /* may be NULL */

    bool keeps_early_depth;
    bool shares_ticket;   /* with the libraries that it may be launched with */
    const char *obstacle; /* why it cannot be logged, or NULL */
};

/* They may be in the chain. */
uint64_t pipeline_flags(const struct pipeline_outline *outline);

/* Whether the driver will make it from binaries, whatever its stages say. */
bool pipeline_has_binaries(const struct pipeline_outline *outline);

struct rewrite {
    /* For the twin's create info */
    struct chain chain;
    VkPipelineCreateFlags flags;
    VkPipelineShaderStageCreateInfo *stages;
    VkPipelineLibraryCreateInfoKHR libraries;

    struct vk_twin *twin;
    struct rewritten_stage *rewritten;
    uint32_t stage_count;
};

/* False if the pipeline needs no twin, or can have none.  Otherwise create it, without a cache, and
 * pass the handle to the second. */
bool rewrite_begin(struct rewrite *rewrite, struct vk_device *device,
                   const struct pipeline_outline *outline);

/* Returns the twin, which `original` now has; or NULL. */
struct vk_twin *rewrite_end(struct rewrite *rewrite, VkPipeline original, VkPipeline instrumented);

#endif
