/* Ray tracing pipelines.  The twin is what runs, so the handles and stack sizes of groups are its.
 */
#include <stdlib.h>
#include <string.h>

#include "instr/capture/hook/listed.h"
#include "instr/capture/vulkan/hooks.h"
#include "instr/capture/vulkan/shaders/pipelines.h"

#define STAGE(name) VK_SHADER_STAGE_##name##_BIT_KHR

static const struct vk_pipeline_kind ray_kind;

static struct pipeline_outline
outline_rays(const void *untyped)
{
    const VkRayTracingPipelineCreateInfoKHR *info = untyped;
    struct pipeline_outline outline = {info->pNext, info->flags, info->pStages, info->stageCount,
                                       .libraries = info->pLibraryInfo};
    uint64_t flags = pipeline_flags(&outline);

    outline.shares_ticket = flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR ||
                            (info->pLibraryInfo && info->pLibraryInfo->libraryCount);
    if (flags & VK_PIPELINE_CREATE_RAY_TRACING_SHADER_GROUP_HANDLE_CAPTURE_REPLAY_BIT_KHR)
        outline.obstacle = "its groups must keep their handles, for another tool to replay";
    return outline;
}

static VkResult
create_rays(const struct pipeline_call *call)
{
    return call->device->next.CreateRayTracingPipelinesKHR(call->device->handle, VK_NULL_HANDLE,
                                                           call->cache, call->count, call->infos,
                                                           call->allocator, call->pipelines);
}

static VkShaderStageFlags
stage_at(const VkRayTracingPipelineCreateInfoKHR *info, uint32_t place)
{
    return place < info->stageCount ? info->pStages[place].stage : 0;
}

static bool
append_groups(struct vk_twin *twin, uint32_t count)
{
    VkShaderStageFlags *groups =
        realloc(twin->groups, ((size_t)twin->group_count + count + 1) * sizeof *groups);

    if (groups) {
        twin->groups = groups;
        twin->group_count += count;
    }
    return groups;
}

/* A pipeline has its own groups, and then those of each library.  Without memory it has only the
 * first of them. */
static void
note_groups(struct vk_twin *twin, const VkRayTracingPipelineCreateInfoKHR *info)
{
    if (!append_groups(twin, info->groupCount))
        return;
    for (uint32_t i = 0; i < info->groupCount; i++) {
        const VkRayTracingShaderGroupCreateInfoKHR *group = &info->pGroups[i];

        twin->groups[i] = group->type == VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR
                              ? stage_at(info, group->generalShader)
                              : stage_at(info, group->closestHitShader) |
                                    stage_at(info, group->anyHitShader) |
                                    stage_at(info, group->intersectionShader);
    }
    for (uint32_t i = 0; info->pLibraryInfo && i < info->pLibraryInfo->libraryCount; i++) {
        const struct vk_twin *library =
            vk_twin_of_pipeline(twin->device, info->pLibraryInfo->pLibraries[i]);

        if (!library || !library->groups || !append_groups(twin, library->group_count))
            return;
        memcpy(twin->groups + twin->group_count - library->group_count, library->groups,
               library->group_count * sizeof *twin->groups);
    }
}

static uint64_t
largest_stack(const struct vk_twin *twin, VkShaderStageFlags stage, VkShaderGroupShaderKHR shader)
{
    const struct vk_device *device = twin->device;
    uint64_t largest = 0;

    for (uint32_t i = 0; i < twin->group_count; i++) {
        if (twin->groups[i] & stage)
            largest = larger(largest, device->next.GetRayTracingShaderGroupStackSizeKHR(
                                          device->handle, twin->pipeline, i, shader));
    }
    return largest;
}

/* What the specification gives a pipeline whose size the application does not set. */
static uint32_t
default_stack(const struct vk_twin *twin)
{
#define LARGEST(stage, shader)                                                                     \
    largest_stack(twin, STAGE(stage), VK_SHADER_GROUP_SHADER_##shader##_KHR)
    uint64_t ending = larger(LARGEST(CLOSEST_HIT, CLOSEST_HIT), LARGEST(MISS, GENERAL));
    uint64_t searching = LARGEST(INTERSECTION, INTERSECTION) + LARGEST(ANY_HIT, ANY_HIT);
    uint64_t size = LARGEST(RAYGEN, GENERAL) + 2 * LARGEST(CALLABLE, GENERAL);
#undef LARGEST

    if (twin->recursion)
        size += larger(ending, searching) + (twin->recursion - 1) * ending;
    return size < UINT32_MAX ? (uint32_t)size : UINT32_MAX;
}

static struct vk_twin *
add_empty_twin(struct vk_device *device, VkPipeline library)
{
    struct vk_twin *twin = vk_twin_create(device);

    if (twin && handle_put(&device->pipelines, HANDLE_KEY(library), twin))
        return twin;
    vk_twin_destroy(twin);
    return NULL;
}

/* The application may then have the handles of a library's twin, which fit no other pipeline. */
static bool
needs_twin(struct vk_device *device, const VkPipelineLibraryCreateInfoKHR *libraries)
{
    for (uint32_t i = 0; libraries && i < libraries->libraryCount; i++) {
        if (vk_pipeline_to_run(device, libraries->pLibraries[i]) != libraries->pLibraries[i])
            return device->libraries_give_handles;
    }
    return false;
}

static bool
add_ray_twin(struct vk_device *device, const void *untyped, VkPipeline pipeline)
{
    const VkRayTracingPipelineCreateInfoKHR *original = untyped;
    const struct pipeline_outline outline = outline_rays(original);
    bool is_library = pipeline_flags(&outline) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    struct vk_twin *twin = NULL;
    struct rewrite rewrite;

    if (rewrite_begin(&rewrite, device, &outline)) {
        VkRayTracingPipelineCreateInfoKHR info = *original;

        info.pNext = rewrite.chain.first;
        info.flags = rewrite.flags;
        info.pStages = rewrite.stages;
        info.pLibraryInfo = info.pLibraryInfo ? &rewrite.libraries : NULL;
        twin = rewrite_end(&rewrite, pipeline, vk_pipeline_create_alone(&ray_kind, device, &info));
    }
    if (!twin && needs_twin(device, original->pLibraryInfo)) {
        list_once("a ray pipeline, whose creation pixlog had to fail",
                  "it could not be linked from the instrumented libraries, and the program may "
                  "have their group handles");
        return false;
    }
    if (!twin && is_library)
        twin = add_empty_twin(device, pipeline);
    if (!twin)
        return true;
    twin->recursion = original->maxPipelineRayRecursionDepth;
    note_groups(twin, original);
    if (!is_library && vk_state_is_dynamic(original->pDynamicState,
                                           VK_DYNAMIC_STATE_RAY_TRACING_PIPELINE_STACK_SIZE_KHR))
        twin->least_stack = default_stack(twin);
    return true;
}

static const struct vk_pipeline_kind ray_kind = {PIPELINE_INFO(VkRayTracingPipelineCreateInfoKHR),
                                                 outline_rays, create_rays, add_ray_twin};

/* Nothing is deferred, which a driver is always free to decide. */
static VKAPI_ATTR VkResult VKAPI_CALL
create_ray_pipelines(VkDevice device, VkDeferredOperationKHR operation, VkPipelineCache cache,
                     uint32_t count, const VkRayTracingPipelineCreateInfoKHR *infos,
                     const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    VkResult result = vk_pipelines_create(&(struct pipeline_call){
        &ray_kind, vk_device_of(device), cache, count, infos, allocator, pipelines});

    return operation && result == VK_SUCCESS ? VK_OPERATION_NOT_DEFERRED_KHR : result;
}

static VKAPI_ATTR VkResult VKAPI_CALL
get_handles(VkDevice device, VkPipeline pipeline, uint32_t first, uint32_t count, size_t size,
            void *handles)
{
    return NEXT(device).GetRayTracingShaderGroupHandlesKHR(
        device, vk_pipeline_to_run(vk_device_of(device), pipeline), first, count, size, handles);
}

static VKAPI_ATTR VkDeviceSize VKAPI_CALL
get_stack_size(VkDevice device, VkPipeline pipeline, uint32_t group, VkShaderGroupShaderKHR shader)
{
    return NEXT(device).GetRayTracingShaderGroupStackSizeKHR(
        device, vk_pipeline_to_run(vk_device_of(device), pipeline), group, shader);
}

const struct vk_hook ray_pipeline_hooks[] = {
    VK_HOOK(CreateRayTracingPipelinesKHR, create_ray_pipelines),
    VK_HOOK(GetRayTracingShaderGroupHandlesKHR, get_handles),
    VK_HOOK(GetRayTracingShaderGroupStackSizeKHR, get_stack_size),
    {0},
};
