/* What a command buffer has recorded since it was begun, as far as the layer cares. */
#ifndef PIXLOG_VULKAN_RECORDING_H
#define PIXLOG_VULKAN_RECORDING_H

#include "instr/capture/vulkan/device.h"

enum vk_point { POINT_GRAPHICS, POINT_COMPUTE, POINT_RAYS, POINT_COUNT };

enum vk_pass {
    PASS_UNSEEN, /* it has had none, so one of an earlier buffer may be suspended */
    PASS_ENDED,
    PASS_OPEN,
    PASS_SUSPENDING, /* open, and to be suspended */
    PASS_SUSPENDED,
};

struct vk_recording {
    struct vk_device *device;
    VkCommandBuffer handle;
    struct vk_recording *next, **link; /* in its pool's list */
    bool is_secondary;
    char name[NAME_BYTES];

    /* The rest is as zeros when it is begun. */
    struct launch_list launches; /* and builds, with those of its secondaries */
    size_t first_unsaved;        /* from there on, launches may lack a ticket of their own */
    struct markers markers;
    bool may_repeat;      /* it is for simultaneous use */
    bool repeats_tickets; /* so what its launches log would be lost */

    enum vk_pass pass;
    bool resumes;          /* its first pass goes on with that of an earlier buffer */
    uint32_t pass_size[2]; /* the render area's far corner; 0 if it is the primary's */
    bool is_multiview;

    /* NULL for what does not log.  A pipeline is the first of its point, and a shader object is at
     * its stage. */
    struct vk_twin *bound[POINT_COUNT][SHADER_STAGES];
    bool logs[POINT_COUNT];

    /* What the driver was last given for compute; at most one is set. */
    VkPipeline compute_pipeline;
    VkShaderEXT compute_shader;
    uint32_t stack_size; /* that the application set */

    struct scene_recording *scene; /* NULL until the scene needs one */
};

/* NULL if its device does not log, or there was no memory. */
struct vk_recording *vk_recording_of(VkCommandBuffer commands);

/* POINT_COUNT for one that the layer does not know. */
enum vk_point vk_point_of(VkPipelineBindPoint point);

void vk_recording_clear(struct vk_recording *recording);
void vk_recordings_release(struct vk_device *device);

/* `twin` may be NULL.  `running` is what the driver gets. */
void vk_recording_bind_pipeline(struct vk_recording *recording, enum vk_point point,
                                struct vk_twin *twin, VkPipeline running);
void vk_recording_bind_shader(struct vk_recording *recording, VkShaderStageFlags stage,
                              struct vk_twin *twin, VkShaderEXT running);

/* After a dispatch of the layer's own, binds the compute pipeline or shader that was bound. */
void vk_recording_rebind_compute(const struct vk_recording *recording);

/* Call it after the command, if `logs` is set for the point.  `launch` has its size and count, and
 * the command as its name. */
void vk_recording_launch(struct vk_recording *recording, enum vk_point point, struct launch launch);

/* Call the second after the command. */
void vk_recording_begin_pass(struct vk_recording *recording, VkRect2D area, VkRenderingFlags flags,
                             bool is_multiview);
void vk_recording_end_pass(struct vk_recording *recording);

/* It records the command too. */
void vk_recording_execute(struct vk_recording *recording, const struct vk_recording *secondary);

#endif
