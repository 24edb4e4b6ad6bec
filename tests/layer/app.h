/* A program for `pixlog capture` that is its own Vulkan loader, and has driver.h for a driver. */
#ifndef PIXLOG_TESTS_LAYER_APP_H
#define PIXLOG_TESTS_LAYER_APP_H

#include "tests/layer/driver.h"

#define INFO(type, name, ...) (&(type){STRUCTURE_TYPE(name), __VA_ARGS__})

/* Calls a function of the device, through the layer. */
#define VK(name, ...) ((PFN_vk##name)device_function(device, "vk" #name))(__VA_ARGS__)

extern PFN_vkGetDeviceProcAddr device_function;
extern VkDevice device;
extern VkQueue queue[QUEUE_COUNT];

/* A module of data/vulkan/.  Like all that these calls make, it lasts until the scenario ends. */
const VkShaderModuleCreateInfo *code_of(const char *name);
VkPipelineShaderStageCreateInfo stage_of(const char *name, VkShaderStageFlagBits stage);

VkPipeline keep_pipeline(VkPipeline pipeline);
VkPipeline new_compute(void);
VkSemaphore new_semaphore(bool is_timeline);

/* They are begun, and for simultaneous use. */
VkCommandBuffer new_commands(VkCommandBufferLevel level);
VkCommandBuffer new_dispatch(VkPipeline pipeline, uint32_t width);

/* Either semaphore may be VK_NULL_HANDLE.  Their values are 1. */
VkResult submit(VkQueue to, VkSemaphore waits, VkCommandBuffer commands, VkSemaphore signals);
void signal_from_host(VkSemaphore semaphore);
void end_frame(void);

/* structures.c */
void run_unknown_structures(void);
void run_streaming(void);

struct scenario {
    const char *name;
    void (*run)(void);
    struct faults faults;
};

extern const struct scenario scenarios[]; /* ends with zeros */

#endif
