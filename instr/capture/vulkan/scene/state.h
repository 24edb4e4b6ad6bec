/* What the scene keeps for a device and for a command buffer. */
#ifndef PIXLOG_VULKAN_SCENE_STATE_H
#define PIXLOG_VULKAN_SCENE_STATE_H

#include "instr/capture/hook/chunks.h"
#include "instr/capture/vulkan/scene/newer.h"
#include "instr/capture/vulkan/scene/scene.h"

struct scene_device {
    struct chunks chunks;
    struct block *blocks; /* under the lock of those */
    struct vk_device *device;
    struct {
#define FUNCTION(name) PFN_vk##name name;
#include "instr/capture/vulkan/scene/functions.def"
#undef FUNCTION
    } next;

    /* It guards what the maps' values hold, and the lists. */
    struct system_lock lock;

    /* objects.c */
    struct handle_map objects, addresses;
    uint64_t made_up_addresses;

    /* buffers.c, of only those for structures or descriptors */
    struct handle_map buffers, mappings, descriptors, described;
    struct noted_buffer *descriptor_buffers;
    size_t descriptor_size;

    /* layouts.c and sets.c, of only those with structures */
    struct handle_map set_layouts, pipeline_layouts, templates, sets, pools;
    atomic_bool
        has_mutable; /* descriptors that may hold structures, so that any write may end one */

    /* gather.c */
    VkPipelineLayout gather_layout;
    struct gather_pipeline *gather_pipelines;
};

enum { MAX_SETS = 32, MAX_DESCRIPTOR_BUFFERS = 32 };

/* What is bound as one set.  At most one of the first three is not zero. */
struct bound_set {
    VkDescriptorSet handle;
    struct descriptor_set *pushed; /* held */
    VkDeviceAddress address;       /* in a descriptor buffer */
    VkPipelineLayout layout;       /* of that */
};

struct scene_recording {
    struct open_chunks chunks;
    bool is_conditional;
    struct bound_set sets[POINT_COUNT][MAX_SETS];
    VkDeviceAddress descriptor_buffers[MAX_DESCRIPTOR_BUFFERS];
};

/* Takes a device or a command buffer. */
static inline struct scene_device *
scene_of(const void *dispatchable)
{
    return vk_device_of(dispatchable)->scene;
}

/* NULL without memory, and then nothing is sure about the device's scene.  Takes NULL. */
struct scene_recording *scene_recording_of(struct scene_device *scene,
                                           struct vk_recording *recording);

/* Puts the value, or else releases it.  Takes NULL for a value that there was no memory for. */
bool scene_keep(struct handle_map *map, uint64_t key, void *value, void (*release)(void *value));

#endif
