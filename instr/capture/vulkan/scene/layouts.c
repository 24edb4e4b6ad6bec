#include "instr/capture/vulkan/scene/layouts.h"

#include <stdlib.h>

#include "instr/capture/vulkan/chain.h"

#define STRUCTURE_DESCRIPTOR VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR

uint64_t
layout_place(const struct set_layout *layout, uint32_t binding, uint32_t element)
{
    for (uint32_t i = 0; i < layout->count; i++) {
        if (layout->bindings[i].binding == binding)
            return layout->bindings[i].first_place + element;
    }
    return NO_PLACE;
}

const struct layout_binding *
layout_binding_at(const struct set_layout *layout, uint64_t place)
{
    for (uint32_t i = 0; i < layout->count; i++) {
        if (place - layout->bindings[i].first_place < layout->bindings[i].count)
            return &layout->bindings[i];
    }
    return NULL;
}

struct set_layout *
layout_hold(struct set_layout *layout)
{
    if (layout)
        layout->holders++;
    return layout;
}

void
layout_drop(void *layout)
{
    if (layout && --((struct set_layout *)layout)->holders == 0)
        free(layout);
}

/* Set layouts */

static bool
may_hold_structures(const VkDescriptorSetLayoutCreateInfo *info, uint32_t index)
{
    if (info->pBindings[index].descriptorType != VK_DESCRIPTOR_TYPE_MUTABLE_EXT)
        return info->pBindings[index].descriptorType == STRUCTURE_DESCRIPTOR;

    const VkMutableDescriptorTypeCreateInfoEXT *lists =
        chain_find(info->pNext, STRUCTURE_TYPE(MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT));
    const VkMutableDescriptorTypeListEXT *list =
        lists && index < lists->mutableDescriptorTypeListCount
            ? &lists->pMutableDescriptorTypeLists[index]
            : NULL;

    for (uint32_t i = 0; list && i < list->descriptorTypeCount; i++) {
        if (list->pDescriptorTypes[i] == STRUCTURE_DESCRIPTOR)
            return true;
    }
    return false;
}

static int
compare_bindings(const void *first, const void *second)
{
    const struct layout_binding *a = first, *b = second;

    return (a->binding > b->binding) - (a->binding < b->binding);
}

/* Mutable descriptors have a size that depends on their other types. */
static VkDeviceSize
offset_in_buffer(VkDevice device, const VkDescriptorSetLayoutCreateInfo *info,
                 VkDescriptorSetLayout handle, const VkDescriptorSetLayoutBinding *binding)
{
    VkDeviceSize offset = VK_WHOLE_SIZE;

    if (info->flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT &&
        !(info->flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR) &&
        binding->descriptorType == STRUCTURE_DESCRIPTOR)
        scene_of(device)->next.GetDescriptorSetLayoutBindingOffsetEXT(device, handle,
                                                                      binding->binding, &offset);
    return offset;
}

static VKAPI_ATTR VkResult VKAPI_CALL
create_set_layout(VkDevice device, const VkDescriptorSetLayoutCreateInfo *info,
                  const VkAllocationCallbacks *allocator, VkDescriptorSetLayout *made)
{
    struct scene_device *scene = scene_of(device);
    VkResult result = scene->next.CreateDescriptorSetLayout(device, info, allocator, made);
    uint32_t count = 0;

    for (uint32_t i = 0; result == VK_SUCCESS && i < info->bindingCount; i++)
        count += may_hold_structures(info, i);

    struct set_layout *layout =
        count ? calloc(1, sizeof *layout + count * sizeof *layout->bindings) : NULL;

    if (!layout)
        return result;
    for (uint32_t i = 0; i < info->bindingCount; i++) {
        const VkDescriptorSetLayoutBinding *given = &info->pBindings[i];

        if (!may_hold_structures(info, i))
            continue;
        if (given->descriptorType != STRUCTURE_DESCRIPTOR)
            scene->has_mutable = true;
        layout->bindings[layout->count++] =
            (struct layout_binding){given->binding, given->descriptorCount, 0,
                                    offset_in_buffer(device, info, *made, given)};
    }
    qsort(layout->bindings, count, sizeof *layout->bindings, compare_bindings);
    for (uint32_t i = 1; i < count; i++)
        layout->bindings[i].first_place =
            layout->bindings[i - 1].first_place + layout->bindings[i - 1].count;
    scene_keep(&scene->set_layouts, HANDLE_KEY(*made), layout_hold(layout), layout_drop);
    return result;
}

static VKAPI_ATTR void VKAPI_CALL
destroy_set_layout(VkDevice device, VkDescriptorSetLayout handle,
                   const VkAllocationCallbacks *allocator)
{
    struct scene_device *scene = scene_of(device);

    layout_drop(handle_take(&scene->set_layouts, HANDLE_KEY(handle)));
    scene->next.DestroyDescriptorSetLayout(device, handle, allocator);
}

/* Pipeline layouts */

struct pipeline_layout {
    struct set_layout *sets[MAX_SETS];
};

static void
free_pipeline_layout(void *value)
{
    struct pipeline_layout *layout = value;

    for (size_t i = 0; layout && i < MAX_SETS; i++)
        layout_drop(layout->sets[i]);
    free(layout);
}

static VKAPI_ATTR VkResult VKAPI_CALL
create_pipeline_layout(VkDevice device, const VkPipelineLayoutCreateInfo *info,
                       const VkAllocationCallbacks *allocator, VkPipelineLayout *made)
{
    struct scene_device *scene = scene_of(device);
    VkResult result = scene->next.CreatePipelineLayout(device, info, allocator, made);
    struct pipeline_layout *layout = NULL;

    for (uint32_t i = 0; result == VK_SUCCESS && i < info->setLayoutCount && i < MAX_SETS; i++) {
        struct set_layout *set = handle_get(&scene->set_layouts, HANDLE_KEY(info->pSetLayouts[i]));

        if (set && (layout || (layout = calloc(1, sizeof *layout))))
            layout->sets[i] = layout_hold(set);
    }
    if (layout)
        scene_keep(&scene->pipeline_layouts, HANDLE_KEY(*made), layout, free_pipeline_layout);
    return result;
}

static VKAPI_ATTR void VKAPI_CALL
destroy_pipeline_layout(VkDevice device, VkPipelineLayout handle,
                        const VkAllocationCallbacks *allocator)
{
    struct scene_device *scene = scene_of(device);

    system_lock(&scene->lock);
    free_pipeline_layout(handle_take(&scene->pipeline_layouts, HANDLE_KEY(handle)));
    system_unlock(&scene->lock);
    scene->next.DestroyPipelineLayout(device, handle, allocator);
}

struct set_layout *
layout_of_set(struct scene_device *scene, VkPipelineLayout handle, uint32_t set)
{
    const struct pipeline_layout *layout = handle_get(&scene->pipeline_layouts, HANDLE_KEY(handle));

    return layout && set < MAX_SETS ? layout->sets[set] : NULL;
}

/* Templates */

static VKAPI_ATTR VkResult VKAPI_CALL
create_template(VkDevice device, const VkDescriptorUpdateTemplateCreateInfo *info,
                const VkAllocationCallbacks *allocator, VkDescriptorUpdateTemplate *made)
{
    struct scene_device *scene = scene_of(device);
    VkResult result = scene->next.CreateDescriptorUpdateTemplate(device, info, allocator, made);
    const VkDescriptorUpdateTemplateEntry *entries = info->pDescriptorUpdateEntries;
    bool keeps_all = scene->has_mutable;
    uint32_t count = 0;

    for (uint32_t i = 0; result == VK_SUCCESS && i < info->descriptorUpdateEntryCount; i++)
        count += keeps_all || entries[i].descriptorType == STRUCTURE_DESCRIPTOR;
    if (!count)
        return result;

    struct update_template *kept = calloc(1, sizeof *kept + count * sizeof *entries);

    for (uint32_t i = 0; kept && i < info->descriptorUpdateEntryCount; i++) {
        kept->point = info->pipelineBindPoint;
        if (keeps_all || entries[i].descriptorType == STRUCTURE_DESCRIPTOR)
            kept->entries[kept->count++] = entries[i];
    }
    if (!scene_keep(&scene->templates, HANDLE_KEY(*made), kept, free))
        scene->device->structures.has_lost = true;
    return result;
}

static VKAPI_ATTR void VKAPI_CALL
destroy_template(VkDevice device, VkDescriptorUpdateTemplate handle,
                 const VkAllocationCallbacks *allocator)
{
    struct scene_device *scene = scene_of(device);

    free(handle_take(&scene->templates, HANDLE_KEY(handle)));
    scene->next.DestroyDescriptorUpdateTemplate(device, handle, allocator);
}

void
layouts_release(struct scene_device *scene)
{
    handle_map_release(&scene->templates, free);
    handle_map_release(&scene->pipeline_layouts, free_pipeline_layout);
    handle_map_release(&scene->set_layouts, layout_drop);
}

const struct vk_hook layout_hooks[] = {
    VK_HOOK(CreateDescriptorSetLayout, create_set_layout),
    VK_HOOK(CreateDescriptorUpdateTemplate, create_template),
    VK_HOOK(CreatePipelineLayout, create_pipeline_layout),
    VK_HOOK(DestroyDescriptorSetLayout, destroy_set_layout),
    VK_HOOK(DestroyDescriptorUpdateTemplate, destroy_template),
    VK_HOOK(DestroyPipelineLayout, destroy_pipeline_layout),
    {0},
};
