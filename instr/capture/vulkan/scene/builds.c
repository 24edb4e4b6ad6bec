#include "instr/capture/vulkan/scene/builds.h"

#include <stdlib.h>

#include "instr/capture/hook/session.h"
#include "instr/capture/vulkan/chain.h"
#include "instr/capture/vulkan/scene/gather.h"
#include "instr/capture/vulkan/scene/objects.h"

typedef VkAccelerationStructureBuildGeometryInfoKHR build_info;
typedef VkAccelerationStructureBuildRangeInfoKHR build_range;

#define SOME_INPUTS "the inputs of some acceleration structures"

/* Its inputs are unknown.  NULL without memory. */
static struct build *
new_event(struct scene_device *scene, enum build_action action,
          VkAccelerationStructureKHR destination, VkAccelerationStructureKHR source,
          uint32_t geometries)
{
    struct build *build = build_create(geometries);

    if (!build || !objects_describe(scene, destination, source, build)) {
        build_drop(build);
        return NULL;
    }
    build->gathered.action = action;
    return build;
}

static struct build *
new_build(struct scene_device *scene, const build_info *info)
{
    bool is_top = info->type == VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR;
    bool is_update = info->mode == VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR;
    struct build *build =
        new_event(scene, is_update ? ACTION_UPDATE : ACTION_BUILD, info->dstAccelerationStructure,
                  is_update ? info->srcAccelerationStructure : VK_NULL_HANDLE,
                  is_top ? 0 : info->geometryCount);

    if (build) {
        build->gathered.is_top = is_top;
        build->gathered.allows_update =
            info->flags & VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR;
    }
    return build;
}

static enum build_action
action_of(const VkCopyAccelerationStructureInfoKHR *info)
{
    return info->mode == VK_COPY_ACCELERATION_STRUCTURE_MODE_COMPACT_KHR ? ACTION_COMPACT
                                                                         : ACTION_COPY;
}

/* Commands */

/* Takes the build over, and returns it for as long as the recording holds it; or else NULL. */
static struct build *
record(VkCommandBuffer commands, struct build *build)
{
    struct vk_recording *recording = vk_recording_of(commands);
    bool is_held = recording && build && launch_list_add_build(&recording->launches, build);

    if (!is_held)
        vk_device_of(commands)->structures.has_lost = true;
    build_drop(build);
    return is_held ? build : NULL;
}

/* 0 if it is not known, as of an update, which may be of something compacted. */
static uint64_t
extent_of(const struct scene_device *scene, const struct scene_build *build, const build_info *info,
          const build_range *ranges)
{
    VkAccelerationStructureBuildSizesInfoKHR sizes = {
        .sType = STRUCTURE_TYPE(ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR)};
    bool is_known = build->action == ACTION_BUILD && !address_is_made_up(build->address);
    uint32_t *counts = is_known ? calloc(info->geometryCount + 1, sizeof *counts) : NULL;

    if (!counts)
        return 0;
    for (uint32_t i = 0; i < info->geometryCount; i++)
        counts[i] = ranges[i].primitiveCount;
    scene->next.GetAccelerationStructureBuildSizesKHR(
        scene->device->handle, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, info, counts,
        &sizes);
    free(counts);
    return sizes.accelerationStructureSize;
}

/* Conditional rendering may leave the copies out, but never the build. */
static bool
record_builds(VkCommandBuffer commands, uint32_t count, const build_info *infos,
              const build_range *const *ranges)
{
    static struct omission conditional = {.what = SOME_INPUTS,
                                          .reason = "they were built during conditional rendering"};
    struct scene_device *scene = scene_of(commands);
    struct vk_recording *recording = vk_recording_of(commands);
    const struct scene_recording *own = scene_recording_of(scene, recording);
    struct vk_gathered *builds = own && !own->is_conditional ? calloc(count, sizeof *builds) : NULL;

    if (own && own->is_conditional)
        session_list(&conditional);
    for (uint32_t i = 0; i < count; i++) {
        struct build *build = record(commands, new_build(scene, &infos[i]));

        if (build)
            build->gathered.extent = extent_of(scene, &build->gathered, &infos[i], ranges[i]);
        if (builds)
            builds[i] = (struct vk_gathered){.build = build, .inputs = {&infos[i], ranges[i]}};
    }

    bool has_bound = builds && vk_gather(recording, builds, count);

    free(builds);
    return has_bound;
}

static VKAPI_ATTR void VKAPI_CALL
build_structures(VkCommandBuffer commands, uint32_t count, const build_info *infos,
                 const build_range *const *ranges)
{
    bool has_bound = record_builds(commands, count, infos, ranges);

    scene_of(commands)->next.CmdBuildAccelerationStructuresKHR(commands, count, infos, ranges);
    if (has_bound)
        vk_recording_rebind_compute(vk_recording_of(commands));
}

static VKAPI_ATTR void VKAPI_CALL
build_indirectly(VkCommandBuffer commands, uint32_t count, const build_info *infos,
                 const VkDeviceAddress *addresses, const uint32_t *strides,
                 const uint32_t *const *most_primitives)
{
    static struct omission indirect = {.what = SOME_INPUTS,
                                       .reason = "they were built by an indirect command"};
    struct scene_device *scene = scene_of(commands);

    session_list(&indirect);
    for (uint32_t i = 0; i < count; i++)
        record(commands, new_build(scene, &infos[i]));
    scene->next.CmdBuildAccelerationStructuresIndirectKHR(commands, count, infos, addresses,
                                                          strides, most_primitives);
}

static VKAPI_ATTR void VKAPI_CALL
copy_structure(VkCommandBuffer commands, const VkCopyAccelerationStructureInfoKHR *info)
{
    struct scene_device *scene = scene_of(commands);

    record(commands, new_event(scene, action_of(info), info->dst, info->src, 0));
    scene->next.CmdCopyAccelerationStructureKHR(commands, info);
}

static VKAPI_ATTR void VKAPI_CALL
deserialize(VkCommandBuffer commands, const VkCopyMemoryToAccelerationStructureInfoKHR *info)
{
    struct scene_device *scene = scene_of(commands);

    record(commands, new_event(scene, ACTION_COPY, info->dst, VK_NULL_HANDLE, 0));
    scene->next.CmdCopyMemoryToAccelerationStructureKHR(commands, info);
}

static void
set_conditional(VkCommandBuffer commands, bool is_conditional)
{
    struct scene_recording *recording =
        scene_recording_of(scene_of(commands), vk_recording_of(commands));

    if (recording)
        recording->is_conditional = is_conditional;
}

void
scene_inherit(const struct vk_recording *secondary, const VkCommandBufferInheritanceInfo *info)
{
    const VkCommandBufferInheritanceConditionalRenderingInfoEXT *condition = chain_find(
        info->pNext, STRUCTURE_TYPE(COMMAND_BUFFER_INHERITANCE_CONDITIONAL_RENDERING_INFO_EXT));

    if (secondary->device->scene && condition && condition->conditionalRenderingEnable)
        set_conditional(secondary->handle, true);
}

static VKAPI_ATTR void VKAPI_CALL
begin_condition(VkCommandBuffer commands, const VkConditionalRenderingBeginInfoEXT *info)
{
    set_conditional(commands, true);
    scene_of(commands)->next.CmdBeginConditionalRenderingEXT(commands, info);
}

static VKAPI_ATTR void VKAPI_CALL
end_condition(VkCommandBuffer commands)
{
    set_conditional(commands, false);
    scene_of(commands)->next.CmdEndConditionalRenderingEXT(commands);
}

/* The host's calls */

/* Takes the build over. */
static void
run_on_host(struct scene_device *scene, struct build *build)
{
    static struct omission on_host = {.what = SOME_INPUTS,
                                      .reason = "they were built or copied on the host"};

    session_list(&on_host);
    if (build)
        structures_build(&scene->device->structures,
                         &(struct launch_list){.builds = &build, .build_count = 1}, 0, 1);
    else
        scene->device->structures.has_lost = true;
    build_drop(build);
}

static VKAPI_ATTR VkResult VKAPI_CALL
build_on_host(VkDevice device, VkDeferredOperationKHR operation, uint32_t count,
              const build_info *infos, const build_range *const *ranges)
{
    struct scene_device *scene = scene_of(device);

    for (uint32_t i = 0; i < count; i++) {
        objects_clear(scene, infos[i].dstAccelerationStructure);
        run_on_host(scene, new_build(scene, &infos[i]));
    }
    return scene->next.BuildAccelerationStructuresKHR(device, operation, count, infos, ranges);
}

/* The layer may not have seen the GPU finish the source, so that is not followed. */
static VKAPI_ATTR VkResult VKAPI_CALL
copy_on_host(VkDevice device, VkDeferredOperationKHR operation,
             const VkCopyAccelerationStructureInfoKHR *info)
{
    struct scene_device *scene = scene_of(device);

    objects_clear(scene, info->dst);
    run_on_host(scene, new_event(scene, action_of(info), info->dst, VK_NULL_HANDLE, 0));
    return scene->next.CopyAccelerationStructureKHR(device, operation, info);
}

static VKAPI_ATTR VkResult VKAPI_CALL
deserialize_on_host(VkDevice device, VkDeferredOperationKHR operation,
                    const VkCopyMemoryToAccelerationStructureInfoKHR *info)
{
    struct scene_device *scene = scene_of(device);

    objects_clear(scene, info->dst);
    run_on_host(scene, new_event(scene, ACTION_COPY, info->dst, VK_NULL_HANDLE, 0));
    return scene->next.CopyMemoryToAccelerationStructureKHR(device, operation, info);
}

const struct vk_hook build_hooks[] = {
    VK_HOOK(BuildAccelerationStructuresKHR, build_on_host),
    VK_HOOK(CmdBeginConditionalRenderingEXT, begin_condition),
    VK_HOOK(CmdBuildAccelerationStructuresIndirectKHR, build_indirectly),
    VK_HOOK(CmdBuildAccelerationStructuresKHR, build_structures),
    VK_HOOK(CmdCopyAccelerationStructureKHR, copy_structure),
    VK_HOOK(CmdCopyMemoryToAccelerationStructureKHR, deserialize),
    VK_HOOK(CmdEndConditionalRenderingEXT, end_condition),
    VK_HOOK(CopyAccelerationStructureKHR, copy_on_host),
    VK_HOOK(CopyMemoryToAccelerationStructureKHR, deserialize_on_host),
    {0},
};
