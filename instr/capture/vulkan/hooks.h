/* The layer's hooks of a device, by the file that has them. */
#ifndef PIXLOG_VULKAN_HOOKS_H
#define PIXLOG_VULKAN_HOOKS_H

#include "instr/capture/vulkan/api.h"

extern const struct vk_hook binding_hooks[], command_buffer_hooks[], frame_hooks[],
    generated_command_hooks[], label_hooks[], launch_hooks[], module_hooks[], pass_hooks[],
    pipeline_hooks[], queue_hooks[], ray_pipeline_hooks[], semaphore_hooks[], shader_object_hooks[];

#endif
