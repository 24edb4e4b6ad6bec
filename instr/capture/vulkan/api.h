/* Vulkan's headers, as a layer needs them.  It links to no loader. */
#ifndef PIXLOG_VULKAN_API_H
#define PIXLOG_VULKAN_API_H

#define VK_NO_PROTOTYPES
#include <vulkan/vk_layer.h>

#include "instr/capture/vulkan/newer.h"

#define STRUCTURE_TYPE(name) VK_STRUCTURE_TYPE_##name

/* Each hook stands in for the function with its name, and for the same with KHR, EXT or AMD after
 * it.  A table ends with zeros. */
struct vk_hook {
    const char *name;
    PFN_vkVoidFunction function;
};

/* The comparison makes the compiler check the function's type. */
#define VK_HOOK(name, function)                                                                    \
    {                                                                                              \
        "vk" #name, (PFN_vkVoidFunction)(1 ? (function) : (PFN_vk##name)NULL)                      \
    }

/* NULL if the table lacks it. */
PFN_vkVoidFunction vk_hook_find(const struct vk_hook *table, const char *name);

#endif
