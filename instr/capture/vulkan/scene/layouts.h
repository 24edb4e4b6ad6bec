/* Layouts and update templates, as far as they have acceleration structures. */
#ifndef PIXLOG_VULKAN_SCENE_LAYOUTS_H
#define PIXLOG_VULKAN_SCENE_LAYOUTS_H

#include "instr/capture/vulkan/scene/state.h"

extern const struct vk_hook layout_hooks[];

/* The descriptors of all its bindings are numbered in a row, as "places", since a write or a copy
 * may run on from one binding into the next. */
struct set_layout {
    _Atomic size_t holders;
    uint32_t count;
    struct layout_binding {
        uint32_t binding, count;
        uint64_t first_place;
        VkDeviceSize offset; /* in a descriptor buffer; VK_WHOLE_SIZE if it is not known */
    } bindings[];            /* ascending */
};

#define NO_PLACE UINT64_MAX

uint64_t layout_place(const struct set_layout *layout, uint32_t binding, uint32_t element);

/* NULL if it is past them all. */
const struct layout_binding *layout_binding_at(const struct set_layout *layout, uint64_t place);

/* These take NULL. */
struct set_layout *layout_hold(struct set_layout *layout);
void layout_drop(void *layout);

/* NULL if it has no structures.  It lasts as long as the pipeline layout. */
struct set_layout *layout_of_set(struct scene_device *scene, VkPipelineLayout handle, uint32_t set);

struct update_template {
    VkPipelineBindPoint point; /* if it pushes */
    uint32_t count;
    VkDescriptorUpdateTemplateEntry entries[];
};

void layouts_release(struct scene_device *scene);

#endif
