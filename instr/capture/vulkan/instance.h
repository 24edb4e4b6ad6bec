/* All that the layer keeps for an instance. */
#ifndef PIXLOG_VULKAN_INSTANCE_H
#define PIXLOG_VULKAN_INSTANCE_H

#include <stdbool.h>

#include "instr/capture/vulkan/api.h"

#define INSTANCE_FUNCTIONS(FUNCTION)                                                               \
    FUNCTION(CreateDevice)                                                                         \
    FUNCTION(DestroyInstance)                                                                      \
    FUNCTION(EnumerateDeviceExtensionProperties)                                                   \
    FUNCTION(GetPhysicalDeviceFeatures)                                                            \
    FUNCTION(GetPhysicalDeviceFeatures2)                                                           \
    FUNCTION(GetPhysicalDeviceFeatures2KHR)                                                        \
    FUNCTION(GetPhysicalDeviceMemoryProperties)                                                    \
    FUNCTION(GetPhysicalDeviceProperties)                                                          \
    FUNCTION(GetPhysicalDeviceProperties2)

struct vk_instance {
    VkInstance handle;
    uint32_t version; /* that the application asks for */
    bool is_ignored;  /* and so are its devices */

    PFN_vkGetInstanceProcAddr next_function;
    struct {
#define FUNCTION(name) PFN_vk##name name;
        INSTANCE_FUNCTIONS(FUNCTION)
#undef FUNCTION
    } next;
};

/* Dispatchable objects start with the loader's table, which they share with their children. */
static inline uint64_t
dispatch_key(const void *dispatchable)
{
    return (uintptr_t) * (void *const *)dispatchable;
}

/* The loader's own link in the chain of a VkInstanceCreateInfo or VkDeviceCreateInfo. */
void *loader_link(const void *chain, VkStructureType type, VkLayerFunction function);

VkResult vk_device_create(const struct vk_instance *instance, VkPhysicalDevice physical,
                          const VkDeviceCreateInfo *info, const VkAllocationCallbacks *allocator,
                          VkDevice *made);

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL vk_device_get_function(VkDevice handle, const char *name);

#endif
