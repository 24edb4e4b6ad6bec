#include "instr/capture/vulkan/scene/sets.h"

#include <stdlib.h>
#include <string.h>

#include "instr/capture/vulkan/chain.h"

struct descriptor_pool {
    struct descriptor_set *first;
};

/* Without memory it stays unknown. */
static void
put(struct descriptor_set *set, uint64_t place, VkAccelerationStructureKHR structure)
{
    size_t at = 0;

    while (at < set->count && set->descriptors[at].place != place)
        at++;
    if (at == set->capacity) {
        struct descriptor *more = realloc(set->descriptors, (2 * at + 1) * sizeof *more);

        if (!more)
            return;
        set->descriptors = more;
        set->capacity = 2 * at + 1;
    }
    set->descriptors[at] = (struct descriptor){place, structure};
    set->count += at == set->count;
}

struct descriptor_set *
set_create(struct set_layout *layout, const struct descriptor_set *before)
{
    struct descriptor_set *set = calloc(1, sizeof *set);

    if (!set)
        return NULL;
    set->holders = 1;
    set->layout = layout_hold(layout);
    for (size_t i = 0; before && before->layout == layout && i < before->count; i++)
        put(set, before->descriptors[i].place, before->descriptors[i].structure);
    return set;
}

struct descriptor_set *
set_hold(struct descriptor_set *set)
{
    if (set)
        set->holders++;
    return set;
}

void
set_drop(struct descriptor_set *set)
{
    if (!set || --set->holders)
        return;
    layout_drop(set->layout);
    free(set->descriptors);
    free(set);
}

/* Writes and copies */

static void
forget(struct descriptor_set *set, uint64_t first, uint32_t count)
{
    for (size_t i = first == NO_PLACE ? 0 : set->count; i-- > 0;) {
        if (set->descriptors[i].place - first < count)
            set->descriptors[i] = set->descriptors[--set->count];
    }
}

static void
put_entry(struct descriptor_set *set, VkDescriptorUpdateTemplateEntry entry, const void *data)
{
    uint64_t first = layout_place(set->layout, entry.dstBinding, entry.dstArrayElement);

    if (entry.descriptorType != VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR || !data) {
        forget(set, first, entry.descriptorCount);
        return;
    }
    for (uint32_t i = 0; first != NO_PLACE && i < entry.descriptorCount; i++) {
        VkAccelerationStructureKHR structure;

        memcpy(&structure, (const char *)data + entry.offset + i * entry.stride,
               sizeof(VkAccelerationStructureKHR));
        put(set, first + i, structure);
    }
}

void
set_write(struct descriptor_set *set, const VkWriteDescriptorSet *write)
{
    const VkWriteDescriptorSetAccelerationStructureKHR *given =
        writes_structures(write)
            ? chain_find(write->pNext,
                         STRUCTURE_TYPE(WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR))
            : NULL;
    const VkDescriptorUpdateTemplateEntry entry = {write->dstBinding,
                                                   write->dstArrayElement,
                                                   write->descriptorCount,
                                                   write->descriptorType,
                                                   0,
                                                   sizeof(VkAccelerationStructureKHR)};

    put_entry(set, entry, given ? given->pAccelerationStructures : NULL);
}

void
set_fill(struct descriptor_set *set, const struct update_template *entries, const void *data)
{
    for (uint32_t i = 0; i < entries->count; i++)
        put_entry(set, entries->entries[i], data);
}

/* Within one set, the two ranges may not overlap. */
static void
copy_descriptors(struct descriptor_set *to, const struct descriptor_set *from,
                 const VkCopyDescriptorSet *copy)
{
    uint64_t target = layout_place(to->layout, copy->dstBinding, copy->dstArrayElement);
    uint64_t source =
        from ? layout_place(from->layout, copy->srcBinding, copy->srcArrayElement) : NO_PLACE;

    forget(to, target, copy->descriptorCount);
    for (size_t i = target == NO_PLACE || source == NO_PLACE ? 0 : from->count; i-- > 0;) {
        struct descriptor copied = from->descriptors[i];

        if (copied.place - source < copy->descriptorCount)
            put(to, target + (copied.place - source), copied.structure);
    }
}

static VKAPI_ATTR void VKAPI_CALL
update_sets(VkDevice device, uint32_t write_count, const VkWriteDescriptorSet *writes,
            uint32_t copy_count, const VkCopyDescriptorSet *copies)
{
    struct scene_device *scene = scene_of(device);
    struct descriptor_set *set;

    for (uint32_t i = 0; i < write_count; i++) {
        if ((writes_structures(&writes[i]) || scene->has_mutable) &&
            (set = handle_get(&scene->sets, HANDLE_KEY(writes[i].dstSet)))) {
            system_lock(&scene->lock);
            set_write(set, &writes[i]);
            system_unlock(&scene->lock);
        }
    }
    for (uint32_t i = 0; i < copy_count; i++) {
        if ((set = handle_get(&scene->sets, HANDLE_KEY(copies[i].dstSet)))) {
            system_lock(&scene->lock);
            copy_descriptors(set, handle_get(&scene->sets, HANDLE_KEY(copies[i].srcSet)),
                             &copies[i]);
            system_unlock(&scene->lock);
        }
    }
    scene->next.UpdateDescriptorSets(device, write_count, writes, copy_count, copies);
}

static VKAPI_ATTR void VKAPI_CALL
update_with_template(VkDevice device, VkDescriptorSet handle, VkDescriptorUpdateTemplate which,
                     const void *data)
{
    struct scene_device *scene = scene_of(device);
    const struct update_template *entries = handle_get(&scene->templates, HANDLE_KEY(which));
    struct descriptor_set *set = entries ? handle_get(&scene->sets, HANDLE_KEY(handle)) : NULL;

    if (set) {
        system_lock(&scene->lock);
        set_fill(set, entries, data);
        system_unlock(&scene->lock);
    }
    scene->next.UpdateDescriptorSetWithTemplate(device, handle, which, data);
}

/* Pools.  The application keeps other threads from each. */

static void
drop_value(void *set)
{
    set_drop(set);
}

static void
add_set(struct scene_device *scene, VkDescriptorPool owner, VkDescriptorSet handle,
        struct set_layout *layout)
{
    struct descriptor_pool *pool = handle_get(&scene->pools, HANDLE_KEY(owner));

    if (!pool &&
        !scene_keep(&scene->pools, HANDLE_KEY(owner), pool = calloc(1, sizeof *pool), free))
        return;

    struct descriptor_set *set = set_create(layout, NULL);

    if (!scene_keep(&scene->sets, HANDLE_KEY(handle), set, drop_value))
        return;
    set->handle = handle;
    set->link = &pool->first;
    if ((set->next = pool->first))
        set->next->link = &set->next;
    pool->first = set;
}

static void
remove_set(struct scene_device *scene, VkDescriptorSet handle)
{
    struct descriptor_set *set = handle_take(&scene->sets, HANDLE_KEY(handle));

    if (!set)
        return;
    if ((*set->link = set->next))
        set->next->link = set->link;
    system_lock(&scene->lock); /* a submission may be reading it, if it is still bound */
    set_drop(set);
    system_unlock(&scene->lock);
}

static void
empty_pool(struct scene_device *scene, VkDescriptorPool handle)
{
    struct descriptor_pool *pool = handle_take(&scene->pools, HANDLE_KEY(handle));

    while (pool && pool->first)
        remove_set(scene, pool->first->handle);
    free(pool);
}

static VKAPI_ATTR VkResult VKAPI_CALL
allocate_sets(VkDevice device, const VkDescriptorSetAllocateInfo *info, VkDescriptorSet *made)
{
    struct scene_device *scene = scene_of(device);
    VkResult result = scene->next.AllocateDescriptorSets(device, info, made);

    for (uint32_t i = 0; result == VK_SUCCESS && i < info->descriptorSetCount; i++) {
        struct set_layout *layout =
            handle_get(&scene->set_layouts, HANDLE_KEY(info->pSetLayouts[i]));

        if (layout)
            add_set(scene, info->descriptorPool, made[i], layout);
    }
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL
free_sets(VkDevice device, VkDescriptorPool pool, uint32_t count, const VkDescriptorSet *sets)
{
    for (uint32_t i = 0; i < count; i++)
        remove_set(scene_of(device), sets[i]);
    return scene_of(device)->next.FreeDescriptorSets(device, pool, count, sets);
}

static VKAPI_ATTR VkResult VKAPI_CALL
reset_pool(VkDevice device, VkDescriptorPool pool, VkDescriptorPoolResetFlags flags)
{
    empty_pool(scene_of(device), pool);
    return scene_of(device)->next.ResetDescriptorPool(device, pool, flags);
}

static VKAPI_ATTR void VKAPI_CALL
destroy_pool(VkDevice device, VkDescriptorPool pool, const VkAllocationCallbacks *allocator)
{
    empty_pool(scene_of(device), pool);
    scene_of(device)->next.DestroyDescriptorPool(device, pool, allocator);
}

void
sets_release(struct scene_device *scene)
{
    handle_map_release(&scene->sets, drop_value);
    handle_map_release(&scene->pools, free);
}

const struct vk_hook set_hooks[] = {
    VK_HOOK(AllocateDescriptorSets, allocate_sets),
    VK_HOOK(DestroyDescriptorPool, destroy_pool),
    VK_HOOK(FreeDescriptorSets, free_sets),
    VK_HOOK(ResetDescriptorPool, reset_pool),
    VK_HOOK(UpdateDescriptorSetWithTemplate, update_with_template),
    VK_HOOK(UpdateDescriptorSets, update_sets),
    {0},
};
