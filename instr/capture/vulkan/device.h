/* All that the layer keeps for a device. */
#ifndef PIXLOG_VULKAN_DEVICE_H
#define PIXLOG_VULKAN_DEVICE_H

#include <vulkan/vk_layer.h>

#include "instr/capture/hook/lanes.h"
#include "instr/capture/vulkan/handles.h"
#include "instr/capture/vulkan/pool.h"

/* NULL where the device lacks one. */
struct vk_functions {
#define FUNCTION(name) PFN_vk##name name;
#include "instr/capture/vulkan/functions.def"
#undef FUNCTION
#define LAUNCH(name, point, parameters, ...) void(VKAPI_PTR * name) parameters;
#include "instr/capture/vulkan/launches.def"
#undef LAUNCH
};

enum vk_role {
    ROLE_IGNORED,  /* the Direct3D 12 hook logs what runs on it, or nothing is captured */
    ROLE_PRESENTS, /* it cannot trace or log, so only its frames count */
    ROLE_LOGS,
};

enum { MAX_QUEUE_FAMILIES = 32 };

struct vk_device {
    VkDevice handle;
    enum vk_role role;

    /* Of the next layer.  The layer's own calls go there too. */
    PFN_vkGetDeviceProcAddr next_function;
    struct vk_functions next;
    PFN_vkSetDeviceLoaderData adopt; /* a dispatchable object that the layer has made */

    VkPhysicalDeviceMemoryProperties memory;
    uint64_t largest_buffer;
    uint32_t families[MAX_QUEUE_FAMILIES], family_count; /* that it has queues of */
    VkShaderStageFlags subgroup_stages;                  /* that can take a ballot */
    VkShaderStageFlags storing_stages;                   /* that can write to memory */
    const char *unknown_launch; /* a command that it has and the layer does not know, or NULL */

    struct handle_map modules;       /* those with rays: struct kept */
    struct handle_map twins;         /* of pipelines and shader objects: struct vk_twin */
    struct handle_map command_pools; /* the first struct vk_recording */
    struct handle_map queues;        /* struct vk_queue */
    struct handle_map timelines;     /* the semaphores that are not binary */
    struct system_lock names_lock;
    _Atomic uint32_t library_ticket; /* the live ticket of all ray pipelines made of libraries */
    atomic_bool marks_frames;        /* in submissions, so that presents end none */
    atomic_bool signals_late;        /* so waiting for its turns is in vain */

    struct vk_pool pool;
    struct lanes lanes;
    struct structures structures;
    struct tickets tickets;
    struct scene_device *scene; /* NULL without one */
};

/* Takes a device, a queue or a command buffer.  It takes no lock. */
struct vk_device *vk_device_of(const void *dispatchable);

#define NEXT(dispatchable) (vk_device_of(dispatchable)->next)

/* The next layer's function with this name, or the extension's that it was promoted from. */
PFN_vkVoidFunction vk_device_function(const struct vk_device *device, const char *name);

#endif
