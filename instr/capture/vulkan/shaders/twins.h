/* A twin is the instrumented copy of a pipeline or shader object.  The application makes and holds
 * its own, so its errors, caches and binaries are as without pixlog.  The twin is bound in its
 * place. */
#ifndef PIXLOG_VULKAN_TWINS_H
#define PIXLOG_VULKAN_TWINS_H

#include "instr/capture/vulkan/device.h"

/* Why a shader has none */
#define BINARIES_HIDE_CODE                                                                         \
    "their SPIR-V is unknown, and may have rays; clear the program's cache of compiled shaders"
#define BOUND_INDIRECTLY "commands that the device generates may bind it"
#define DRIVER_REFUSED "the driver refused it once it was instrumented"
#define TICKETS_USED_UP "the program had more pipelines and launches than pixlog can tell apart"

/* Shaders that were instrumented together.  Graphics libraries can bring two such parts. */
struct twin_part {
    uint32_t ticket; /* the live one, which the twin holds */
    VkShaderStageFlags stages;
};

struct vk_twin {
    struct vk_device *device;

    /* At most one is set.  A ray library with nothing to log has neither, but has its groups. */
    VkPipeline pipeline;
    VkShaderEXT shader;

    struct twin_part parts[2];
    uint32_t part_count;

    char name[NAME_BYTES];  /* that the application gave */
    char entry[NAME_BYTES]; /* of the first shader that logs, if it tells anything */
    uint32_t group_size[3];
    bool has_one_sample; /* for sure, so its fragment shader runs once for each pixel */

    /* Of a ray pipeline */
    VkShaderStageFlags *groups; /* the stages of each */
    uint32_t group_count, recursion;
    uint32_t least_stack; /* 0 unless the application sets the size */
};

/* NULL without memory, which it lists. */
struct vk_twin *vk_twin_create(struct vk_device *device);

/* Takes NULL. */
void vk_twin_destroy(struct vk_twin *twin);

void vk_twin_add_part(struct vk_twin *twin, struct twin_part part);
void vk_twin_name_entry(struct vk_twin *twin, const char *entry);

/* NULL if it has none. */
struct vk_twin *vk_twin_of_pipeline(struct vk_device *device, VkPipeline pipeline);
struct vk_twin *vk_twin_of_shader(struct vk_device *device, VkShaderEXT shader);

/* What the driver is to get for it. */
VkPipeline vk_pipeline_to_run(struct vk_device *device, VkPipeline pipeline);
VkShaderEXT vk_shader_to_run(struct vk_device *device, VkShaderEXT shader);

void vk_twins_release(struct vk_device *device);

#endif
