/* All that the layer keeps for a device. */
#ifndef PIXLOG_VULKAN_DEVICE_H
#define PIXLOG_VULKAN_DEVICE_H

#include <string.h>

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

enum {
    MAX_QUEUE_FAMILIES = 32,
    SHADER_STAGES = 8, /* from vertex to mesh, by the bits of VkShaderStageFlags */
};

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
    bool libraries_give_handles; /* of their groups, which the pipelines made of them must keep */
    bool orders_depth_access;    /* so a fragment shader may read the depth before its own test */

    struct handle_map modules;                   /* those with rays: struct kept */
    struct handle_map pipelines, shader_objects; /* struct vk_twin */
    struct handle_map command_pools;             /* lists of struct vk_recording */
    struct handle_map queues;                    /* struct vk_queue */
    struct handle_map timelines;                 /* the semaphores that are not binary */
    struct handle_map milestones;                /* of binary ones that may be behind a gate */
    struct handle_map multiview_passes;
    struct system_lock names_lock;
    _Atomic uint32_t library_ticket; /* the live ticket of all ray pipelines made of libraries */
    atomic_bool marks_frames;        /* in submissions, so that presents end none */

    struct vk_pool pool;
    struct lanes lanes;
    _Atomic uint32_t lane_count; /* also of those that are released, and have yet to end */
    struct structures structures;
    struct tickets tickets;
    struct scene_device *scene; /* NULL without one */
};

/* Takes a device, a queue or a command buffer.  It takes no lock. */
struct vk_device *vk_device_of(const void *dispatchable);

/* It is found between these two.  False without memory. */
bool vk_device_enter(struct vk_device *device);
void vk_device_leave(const struct vk_device *device);

/* Copies the name of one of its objects, which another thread may be changing. */
static inline void
vk_device_read_name(struct vk_device *device, const char *name, char copy[NAME_BYTES])
{
    system_lock(&device->names_lock);
    memcpy(copy, name, strlen(name) + 1);
    system_unlock(&device->names_lock);
}

#define NEXT(dispatchable) (vk_device_of(dispatchable)->next)

/* The next layer's function with this name, or the extension's that it was promoted from. */
PFN_vkVoidFunction vk_device_function(const struct vk_device *device, const char *name);

#endif
