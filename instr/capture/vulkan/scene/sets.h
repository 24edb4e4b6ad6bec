/* The acceleration structures in descriptor sets. */
#ifndef PIXLOG_VULKAN_SCENE_SETS_H
#define PIXLOG_VULKAN_SCENE_SETS_H

#include "instr/capture/vulkan/scene/layouts.h"

extern const struct vk_hook set_hooks[];

struct descriptor_set {
    _Atomic size_t holders;
    struct set_layout *layout;
    struct descriptor {
        uint64_t place;
        VkAccelerationStructureKHR structure;
    } * descriptors; /* those that were written, in no order */
    size_t count, capacity;

    /* Unless it was pushed */
    VkDescriptorSet handle;
    struct descriptor_set *next, **link; /* in its pool */
};

/* It has one holder, and the descriptors of `before` if that has the same layout.  `before` may be
 * NULL.  NULL without memory. */
struct descriptor_set *set_create(struct set_layout *layout, const struct descriptor_set *before);

/* These take NULL. */
struct descriptor_set *set_hold(struct descriptor_set *set);
void set_drop(struct descriptor_set *set);

static inline bool
writes_structures(const VkWriteDescriptorSet *write)
{
    return write->descriptorType == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR;
}

/* Descriptors of other types end the structures in their places. */
void set_write(struct descriptor_set *set, const VkWriteDescriptorSet *write);
void set_fill(struct descriptor_set *set, const struct update_template *entries, const void *data);

void sets_release(struct scene_device *scene);

#endif
