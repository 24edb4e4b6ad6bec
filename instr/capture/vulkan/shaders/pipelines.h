/* The creation of several pipelines in one call, whatever their kind. */
#ifndef PIXLOG_VULKAN_PIPELINES_H
#define PIXLOG_VULKAN_PIPELINES_H

#include "instr/capture/vulkan/shaders/rewrite.h"

struct pipeline_call;

struct vk_pipeline_kind {
    size_t info_size, base_at, base_index_at; /* of its create info, and two of its members */
    struct pipeline_outline (*outline)(const void *info);

    /* Calls the next layer. */
    VkResult (*create)(const struct pipeline_call *call);

    /* Gives the pipeline its twin, if it needs one.  False if it must not run without. */
    bool (*add_twin)(struct vk_device *device, const void *info, VkPipeline pipeline);
};

#define PIPELINE_INFO(type)                                                                        \
    sizeof(type), offsetof(type, basePipelineHandle), offsetof(type, basePipelineIndex)

struct pipeline_call {
    const struct vk_pipeline_kind *kind;
    struct vk_device *device;
    VkPipelineCache cache;
    uint32_t count;
    const void *infos;
    const VkAllocationCallbacks *allocator;
    VkPipeline *pipelines;
};

VkResult vk_pipelines_create(const struct pipeline_call *call);

/* Of a twin: with no cache, and none of the application's memory.  VK_NULL_HANDLE if it fails. */
VkPipeline vk_pipeline_create_alone(const struct vk_pipeline_kind *kind, struct vk_device *device,
                                    const void *info);

/* `states` may be NULL. */
bool vk_state_is_dynamic(const VkPipelineDynamicStateCreateInfo *states, VkDynamicState state);

#endif
