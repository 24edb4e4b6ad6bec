/* The application's SPIR-V.  However many pipelines and threads have a module, it keeps its site
 * IDs; but each pipeline gets a copy with its own ticket. */
#ifndef PIXLOG_VULKAN_CODE_H
#define PIXLOG_VULKAN_CODE_H

#include "instr/capture/hook/kept.h"
#include "instr/capture/vulkan/device.h"
#include "instr/include/pixlog_instr.h"

/* A reference to a copy of the code, or NULL if it has nothing to log in this stage.  The calls
 * below are for those that have. */
struct kept *vk_code_keep(const void *code, size_t size, VkShaderStageFlags stage);

/* Likewise, for a stage with a module or with its code in its chain.  `is_known` says whether it
 * has either. */
struct kept *vk_code_of_stage(struct vk_device *device,
                              const VkPipelineShaderStageCreateInfo *stage, bool *is_known);

void vk_modules_release(struct vk_device *device);

/* Where a shader is to run. */
struct vk_placement {
    VkShaderStageFlags stage;
    uint32_t ticket;
    bool keeps_early_depth;
};

/* Lists the shader as not logged if it fails.  Free `result` either way. */
bool vk_code_instrument(struct vk_device *device, struct kept *code,
                        const struct vk_placement *placement, struct pixlog_result *result);

/* Zeros if it is not known. */
void vk_code_group_size(const struct kept *code, const char *entry,
                        const VkSpecializationInfo *constants, uint32_t size[3]);

/* Each of these tells the dump, unless it has been told. */
void vk_code_report_logging(struct kept *code, const struct pixlog_result *result);
void vk_code_report_unlogged(const struct kept *code, const char *reason);

#endif
