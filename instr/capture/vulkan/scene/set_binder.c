/* Follows the sets that a launch has bound to the acceleration structures in them. */
#include <stdlib.h>

#include "instr/capture/vulkan/scene/buffers.h"
#include "instr/capture/vulkan/scene/objects.h"
#include "instr/capture/vulkan/scene/sets.h"

#define BINDING_NAME "set%u,binding%u[%u]"

/* An array in a descriptor buffer may be as good as unbounded, and is slow to read. */
enum { MOST_ELEMENTS = 1024 };

struct set_binder {
    struct binder binder;
    struct scene_device *scene;
    uint32_t count;
    struct held_set {
        struct bound_set bound;
        struct set_layout *layout; /* in a descriptor buffer */
    } sets[];
};

static void
read_set(struct scene_device *scene, const struct descriptor_set *set, uint32_t index,
         struct bindings *bindings)
{
    for (size_t i = 0; set && i < set->count; i++) {
        const struct descriptor *descriptor = &set->descriptors[i];
        const struct layout_binding *binding = layout_binding_at(set->layout, descriptor->place);

        if (binding)
            bindings_add(bindings, objects_address(scene, descriptor->structure), BINDING_NAME,
                         index, binding->binding,
                         (unsigned)(descriptor->place - binding->first_place));
    }
}

static void
read_buffer(struct scene_device *scene, const struct held_set *set, uint32_t index,
            struct bindings *bindings)
{
    for (uint32_t i = 0; i < set->layout->count; i++) {
        const struct layout_binding *binding = &set->layout->bindings[i];
        uint32_t count = binding->offset == VK_WHOLE_SIZE ? 0 : binding->count;
        uint64_t address;

        for (uint32_t element = 0; element < count && element < MOST_ELEMENTS; element++) {
            if (buffers_read_descriptor(scene, set->bound.address + binding->offset, element,
                                        &address))
                bindings_add(bindings, address, BINDING_NAME, index, binding->binding, element);
        }
    }
}

static void
read_bindings(const struct binder *binder, struct bindings *bindings)
{
    const struct set_binder *own = (const struct set_binder *)binder;
    struct scene_device *scene = own->scene;

    bindings->has_addresses = true;
    system_lock(&scene->lock);
    for (uint32_t i = 0; i < own->count; i++) {
        const struct held_set *set = &own->sets[i];

        if (set->layout)
            read_buffer(scene, set, i, bindings);
        else
            read_set(scene,
                     set->bound.handle ? handle_get(&scene->sets, HANDLE_KEY(set->bound.handle))
                                       : set->bound.pushed,
                     i, bindings);
    }
    system_unlock(&scene->lock);
}

static void
destroy_binder(struct binder *binder)
{
    struct set_binder *own = (struct set_binder *)binder;

    for (uint32_t i = 0; i < own->count; i++) {
        set_drop(own->sets[i].bound.pushed);
        layout_drop(own->sets[i].layout);
    }
    free(own);
}

static struct held_set
hold(struct scene_device *scene, struct bound_set bound, uint32_t index)
{
    struct held_set held = {bound, NULL};

    set_hold(bound.pushed);
    if (bound.address) {
        system_lock(&scene->lock);
        held.layout = layout_hold(layout_of_set(scene, bound.layout, index));
        system_unlock(&scene->lock);
    }
    return held;
}

struct binder *
scene_binder(const struct vk_recording *recording, enum vk_point point)
{
    struct scene_device *scene = recording->device->scene;
    const struct bound_set *sets = recording->scene ? recording->scene->sets[point] : NULL;
    uint32_t count = sets ? MAX_SETS : 0;

    while (count && !sets[count - 1].handle && !sets[count - 1].pushed && !sets[count - 1].address)
        count--;

    struct set_binder *own = scene ? malloc(sizeof *own + count * sizeof *own->sets) : NULL;

    if (!own)
        return NULL;
    *own = (struct set_binder){{1, read_bindings, destroy_binder}, scene, count};
    for (uint32_t i = 0; i < count; i++)
        own->sets[i] = hold(scene, sets[i], i);
    return &own->binder;
}
