/* All that the layer changes in the creation of a device. */
#ifndef PIXLOG_VULKAN_FEATURES_H
#define PIXLOG_VULKAN_FEATURES_H

#include "instr/capture/vulkan/chain.h"

/* `info` points into the rest. */
struct device_request {
    VkDeviceCreateInfo info;
    struct chain chain;
    const char **extensions;
    VkPhysicalDeviceFeatures features;
    VkPhysicalDeviceBufferDeviceAddressFeatures addresses;
    VkPhysicalDeviceTimelineSemaphoreFeatures timelines;
};

bool request_has_extension(const VkDeviceCreateInfo *info, const char *name);

/* The application's request, with what logging needs and `offered` has.  Release it even if it
 * fails, for want of memory. */
bool device_request_make(struct device_request *request, const VkDeviceCreateInfo *info,
                         uint32_t version, const VkPhysicalDeviceFeatures *offered);
void device_request_release(struct device_request *request);

#endif
