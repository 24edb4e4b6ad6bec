#include "instr/capture/vulkan/scene/binds.h"

#include "instr/capture/vulkan/scene/sets.h"

/* A bit for each enum vk_point. */
typedef unsigned point_set;

static point_set
points_of(VkPipelineBindPoint point)
{
    return 1U << vk_point_of(point);
}

static point_set
points_of_stages(VkShaderStageFlags stages)
{
    const VkShaderStageFlags graphics =
        VK_SHADER_STAGE_ALL_GRAPHICS | VK_SHADER_STAGE_TASK_BIT_EXT | VK_SHADER_STAGE_MESH_BIT_EXT;
    const VkShaderStageFlags rays =
        VK_SHADER_STAGE_RAYGEN_BIT_KHR | VK_SHADER_STAGE_ANY_HIT_BIT_KHR |
        VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR | VK_SHADER_STAGE_MISS_BIT_KHR |
        VK_SHADER_STAGE_INTERSECTION_BIT_KHR | VK_SHADER_STAGE_CALLABLE_BIT_KHR;

    return (stages & graphics ? 1U << POINT_GRAPHICS : 0) |
           (stages & VK_SHADER_STAGE_COMPUTE_BIT ? 1U << POINT_COMPUTE : 0) |
           (stages & rays ? 1U << POINT_RAYS : 0);
}

static struct scene_recording *
recording_of(VkCommandBuffer commands)
{
    return scene_recording_of(scene_of(commands), vk_recording_of(commands));
}

static void
replace(struct bound_set *slot, struct bound_set set)
{
    set_drop(slot->pushed);
    *slot = set;
}

static void
bind_at(struct scene_recording *recording, point_set points, uint32_t index, struct bound_set set)
{
    for (enum vk_point point = 0; recording && index < MAX_SETS && point < POINT_COUNT; point++) {
        if (points >> point & 1)
            replace(&recording->sets[point][index], set);
    }
}

void
binds_clear(struct scene_recording *recording)
{
    for (uint32_t i = 0; i < MAX_SETS; i++)
        bind_at(recording, ~0U, i, (struct bound_set){0});
}

/* Sets */

static void
note_sets(VkCommandBuffer commands, point_set points, uint32_t first, uint32_t count,
          const VkDescriptorSet *sets)
{
    struct scene_recording *recording = recording_of(commands);

    for (uint32_t i = 0; i < count; i++)
        bind_at(recording, points, first + i, (struct bound_set){.handle = sets[i]});
}

static VKAPI_ATTR void VKAPI_CALL
bind_sets(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipelineLayout layout,
          uint32_t first, uint32_t count, const VkDescriptorSet *sets, uint32_t offset_count,
          const uint32_t *offsets)
{
    note_sets(commands, points_of(point), first, count, sets);
    scene_of(commands)->next.CmdBindDescriptorSets(commands, point, layout, first, count, sets,
                                                   offset_count, offsets);
}

static VKAPI_ATTR void VKAPI_CALL
bind_sets_2(VkCommandBuffer commands, const VkBindDescriptorSetsInfo *info)
{
    note_sets(commands, points_of_stages(info->stageFlags), info->firstSet,
              info->descriptorSetCount, info->pDescriptorSets);
    scene_of(commands)->next.CmdBindDescriptorSets2(commands, info);
}

/* Pushes */

struct push {
    point_set points;
    VkPipelineLayout layout;
    uint32_t set;

    uint32_t write_count;
    const VkWriteDescriptorSet *writes;

    /* Or else */
    const struct update_template *entries;
    const void *data;
};

/* Earlier launches hold the set as it was, so each push makes another. */
static struct descriptor_set *
set_after(struct set_layout *layout, const struct descriptor_set *before, const struct push *push)
{
    struct descriptor_set *set = layout ? set_create(layout, before) : NULL;

    for (uint32_t i = 0; set && i < push->write_count; i++) {
        if (writes_structures(&push->writes[i]))
            set_write(set, &push->writes[i]);
    }
    if (set && push->entries)
        set_fill(set, push->entries, push->data);
    return set;
}

/* One without structures leaves those that were pushed before, or else none that can be traced. */
static void
note_push(VkCommandBuffer commands, struct push push)
{
    bool has_structures = push.entries;

    for (uint32_t i = 0; i < push.write_count; i++)
        has_structures |= writes_structures(&push.writes[i]);

    struct scene_recording *recording =
        has_structures && push.set < MAX_SETS ? recording_of(commands) : NULL;

    for (enum vk_point point = 0; recording && point < POINT_COUNT; point++) {
        struct bound_set *slot = &recording->sets[point][push.set];

        if (push.points >> point & 1)
            replace(slot,
                    (struct bound_set){.pushed = set_after(
                                           layout_of_set(scene_of(commands), push.layout, push.set),
                                           slot->pushed, &push)});
    }
}

static void
note_template(VkCommandBuffer commands, VkDescriptorUpdateTemplate which, VkPipelineLayout layout,
              uint32_t set, const void *data)
{
    const struct update_template *entries =
        handle_get(&scene_of(commands)->templates, HANDLE_KEY(which));

    if (entries)
        note_push(commands, (struct push){points_of(entries->point), layout, set,
                                          .entries = entries, .data = data});
}

static VKAPI_ATTR void VKAPI_CALL
push_set(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipelineLayout layout, uint32_t set,
         uint32_t count, const VkWriteDescriptorSet *writes)
{
    note_push(commands, (struct push){points_of(point), layout, set, count, .writes = writes});
    scene_of(commands)->next.CmdPushDescriptorSet(commands, point, layout, set, count, writes);
}

static VKAPI_ATTR void VKAPI_CALL
push_set_2(VkCommandBuffer commands, const VkPushDescriptorSetInfo *info)
{
    note_push(commands,
              (struct push){points_of_stages(info->stageFlags), info->layout, info->set,
                            info->descriptorWriteCount, .writes = info->pDescriptorWrites});
    scene_of(commands)->next.CmdPushDescriptorSet2(commands, info);
}

static VKAPI_ATTR void VKAPI_CALL
push_template(VkCommandBuffer commands, VkDescriptorUpdateTemplate which, VkPipelineLayout layout,
              uint32_t set, const void *data)
{
    note_template(commands, which, layout, set, data);
    scene_of(commands)->next.CmdPushDescriptorSetWithTemplate(commands, which, layout, set, data);
}

static VKAPI_ATTR void VKAPI_CALL
push_template_2(VkCommandBuffer commands, const VkPushDescriptorSetWithTemplateInfo *info)
{
    note_template(commands, info->descriptorUpdateTemplate, info->layout, info->set, info->pData);
    scene_of(commands)->next.CmdPushDescriptorSetWithTemplate2(commands, info);
}

/* Descriptor buffers and heaps */

static VKAPI_ATTR void VKAPI_CALL
bind_buffers(VkCommandBuffer commands, uint32_t count,
             const VkDescriptorBufferBindingInfoEXT *infos)
{
    struct scene_recording *recording = recording_of(commands);

    for (uint32_t i = 0; recording && i < count && i < MAX_DESCRIPTOR_BUFFERS; i++)
        recording->descriptor_buffers[i] = infos[i].address;
    scene_of(commands)->next.CmdBindDescriptorBuffersEXT(commands, count, infos);
}

static void
note_offsets(VkCommandBuffer commands, point_set points,
             const VkSetDescriptorBufferOffsetsInfoEXT *info)
{
    struct scene_recording *recording = recording_of(commands);

    for (uint32_t i = 0; recording && i < info->setCount; i++) {
        struct bound_set set = {.layout = info->layout};

        if (info->pBufferIndices[i] < MAX_DESCRIPTOR_BUFFERS)
            set.address =
                recording->descriptor_buffers[info->pBufferIndices[i]] + info->pOffsets[i];
        bind_at(recording, points, info->firstSet + i, set);
    }
}

static VKAPI_ATTR void VKAPI_CALL
set_offsets(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipelineLayout layout,
            uint32_t first, uint32_t count, const uint32_t *buffers, const VkDeviceSize *offsets)
{
    note_offsets(commands, points_of(point),
                 &(VkSetDescriptorBufferOffsetsInfoEXT){.layout = layout,
                                                        .firstSet = first,
                                                        .setCount = count,
                                                        .pBufferIndices = buffers,
                                                        .pOffsets = offsets});
    scene_of(commands)->next.CmdSetDescriptorBufferOffsetsEXT(commands, point, layout, first, count,
                                                              buffers, offsets);
}

static VKAPI_ATTR void VKAPI_CALL
set_offsets_2(VkCommandBuffer commands, const VkSetDescriptorBufferOffsetsInfoEXT *info)
{
    note_offsets(commands, points_of_stages(info->stageFlags), info);
    scene_of(commands)->next.CmdSetDescriptorBufferOffsets2EXT(commands, info);
}

/* A pipeline may then map its bindings into the heap, where they are not followed. */
static VKAPI_ATTR void VKAPI_CALL
bind_heap(VkCommandBuffer commands, const VkBindHeapInfoEXT *info)
{
    binds_clear(recording_of(commands));
    scene_of(commands)->next.CmdBindResourceHeapEXT(commands, info);
}

const struct vk_hook bind_hooks[] = {
    VK_HOOK(CmdBindDescriptorBuffersEXT, bind_buffers),
    VK_HOOK(CmdBindDescriptorSets, bind_sets),
    VK_HOOK(CmdBindDescriptorSets2, bind_sets_2),
    VK_HOOK(CmdBindResourceHeapEXT, bind_heap),
    VK_HOOK(CmdPushDescriptorSet, push_set),
    VK_HOOK(CmdPushDescriptorSet2, push_set_2),
    VK_HOOK(CmdPushDescriptorSetWithTemplate, push_template),
    VK_HOOK(CmdPushDescriptorSetWithTemplate2, push_template_2),
    VK_HOOK(CmdSetDescriptorBufferOffsets2EXT, set_offsets_2),
    VK_HOOK(CmdSetDescriptorBufferOffsetsEXT, set_offsets),
    {0},
};
