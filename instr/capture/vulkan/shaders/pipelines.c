#include "instr/capture/vulkan/shaders/pipelines.h"

#include <string.h>

#include "instr/capture/hook/settings.h"
#include "instr/capture/vulkan/hooks.h"

static const void *
info_at(const struct pipeline_call *call, uint32_t place)
{
    return (const char *)call->infos + place * call->kind->info_size;
}

/* An identifier hides the code.  The driver may always say that it does not know one, and the
 * application must then bring the code itself. */
static bool
has_identifier(const struct pipeline_outline *outline)
{
    for (uint32_t i = 0; !pipeline_has_binaries(outline) && i < outline->stage_count; i++) {
        const VkPipelineShaderStageModuleIdentifierCreateInfoEXT *identifier =
            chain_find(outline->stages[i].pNext,
                       STRUCTURE_TYPE(PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT));

        if (identifier && identifier->identifierSize)
            return true;
    }
    return false;
}

/* A base that was named by its place in the call is named by its handle. */
static VkResult
create_one(const struct pipeline_call *call, uint32_t place, const struct pipeline_outline *outline)
{
    union {
        VkComputePipelineCreateInfo compute;
        VkGraphicsPipelineCreateInfo graphics;
        VkRayTracingPipelineCreateInfoKHR rays;
    } info;
    struct pipeline_call one = *call;
    int32_t *base_index = (void *)((char *)&info + call->kind->base_index_at);
    VkPipeline *base = (void *)((char *)&info + call->kind->base_at);

    if (has_identifier(outline))
        return VK_PIPELINE_COMPILE_REQUIRED;
    memcpy(&info, info_at(call, place), call->kind->info_size);
    if (pipeline_flags(outline) & VK_PIPELINE_CREATE_DERIVATIVE_BIT && *base_index >= 0) {
        *base = call->pipelines[*base_index];
        *base_index = -1;
        if (!*base)
            return VK_PIPELINE_COMPILE_REQUIRED;
    }
    one.count = 1;
    one.infos = &info;
    one.pipelines += place;
    return call->kind->create(&one);
}

static VkResult
create_one_by_one(const struct pipeline_call *call)
{
    VkResult worst = VK_SUCCESS;

    for (uint32_t i = 0; i < call->count; i++)
        call->pipelines[i] = VK_NULL_HANDLE;
    for (uint32_t i = 0; i < call->count; i++) {
        const struct pipeline_outline outline = call->kind->outline(info_at(call, i));
        VkResult result = create_one(call, i, &outline);

        if (result == VK_SUCCESS)
            continue;
        worst = worst < VK_SUCCESS ? worst : result;
        if (pipeline_flags(&outline) & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT)
            break;
    }
    return worst;
}

VkResult
vk_pipelines_create(const struct pipeline_call *call)
{
    bool has_any_identifier = false;

    for (uint32_t i = 0; i < call->count; i++) {
        const struct pipeline_outline outline = call->kind->outline(info_at(call, i));

        has_any_identifier |= has_identifier(&outline);
    }

    VkResult result = has_any_identifier ? create_one_by_one(call) : call->kind->create(call);

    /* A layer that refuses the call leaves the handles as they were. */
    for (uint32_t i = 0; result != VK_ERROR_VALIDATION_FAILED_EXT && i < call->count; i++) {
        if (!call->pipelines[i])
            continue;
        hook_count(SEEN_PIPELINES, 1);
        if (!call->kind->add_twin(call->device, info_at(call, i), call->pipelines[i])) {
            call->device->next.DestroyPipeline(call->device->handle, call->pipelines[i],
                                               call->allocator);
            call->pipelines[i] = VK_NULL_HANDLE;
            result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
        }
    }
    return result;
}

VkPipeline
vk_pipeline_create_alone(const struct vk_pipeline_kind *kind, struct vk_device *device,
                         const void *info)
{
    VkPipeline made;

    return kind->create(&(struct pipeline_call){kind, device, VK_NULL_HANDLE, 1, info, NULL, &made})
               ? VK_NULL_HANDLE
               : made;
}

bool
vk_state_is_dynamic(const VkPipelineDynamicStateCreateInfo *states, VkDynamicState state)
{
    for (uint32_t i = 0; states && i < states->dynamicStateCount; i++) {
        if (states->pDynamicStates[i] == state)
            return true;
    }
    return false;
}

static VKAPI_ATTR void VKAPI_CALL
destroy_pipeline(VkDevice device, VkPipeline pipeline, const VkAllocationCallbacks *allocator)
{
    vk_twin_destroy(handle_take(&vk_device_of(device)->pipelines, HANDLE_KEY(pipeline)));
    NEXT(device).DestroyPipeline(device, pipeline, allocator);
}

/* Compute */

static const struct vk_pipeline_kind compute_kind;

static struct pipeline_outline
outline_compute(const void *untyped)
{
    const VkComputePipelineCreateInfo *info = untyped;

    return (struct pipeline_outline){info->pNext, info->flags, &info->stage, .stage_count = 1};
}

static VkResult
create_compute(const struct pipeline_call *call)
{
    return call->device->next.CreateComputePipelines(call->device->handle, call->cache, call->count,
                                                     call->infos, call->allocator, call->pipelines);
}

static bool
add_compute_twin(struct vk_device *device, const void *original, VkPipeline pipeline)
{
    const struct pipeline_outline outline = outline_compute(original);
    VkComputePipelineCreateInfo info = *(const VkComputePipelineCreateInfo *)original;
    struct rewrite rewrite;

    if (!rewrite_begin(&rewrite, device, &outline))
        return true;
    info.pNext = rewrite.chain.first;
    info.flags = rewrite.flags;
    info.stage = *rewrite.stages;
    rewrite_end(&rewrite, pipeline, vk_pipeline_create_alone(&compute_kind, device, &info));
    return true;
}

static const struct vk_pipeline_kind compute_kind = {
    PIPELINE_INFO(VkComputePipelineCreateInfo), outline_compute, create_compute, add_compute_twin};

static VKAPI_ATTR VkResult VKAPI_CALL
create_compute_pipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                         const VkComputePipelineCreateInfo *infos,
                         const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    return vk_pipelines_create(&(struct pipeline_call){&compute_kind, vk_device_of(device), cache,
                                                       count, infos, allocator, pipelines});
}

/* Graphics.  What a create info does not describe may point anywhere. */

#define SUBSET(name) VK_GRAPHICS_PIPELINE_LIBRARY_##name##_BIT_EXT

enum {
    SHADER_SUBSETS = SUBSET(PRE_RASTERIZATION_SHADERS) | SUBSET(FRAGMENT_SHADER),
    PIXEL_SUBSETS = SHADER_SUBSETS | SUBSET(FRAGMENT_OUTPUT_INTERFACE),
};

static const struct vk_pipeline_kind graphics_kind;

static VkFlags
described_subsets(const struct pipeline_outline *outline)
{
    const VkGraphicsPipelineLibraryCreateInfoEXT *subsets =
        chain_find(outline->chain, STRUCTURE_TYPE(GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT));
    bool is_partial = pipeline_flags(outline) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR ||
                      (outline->libraries && outline->libraries->libraryCount);

    return subsets ? subsets->flags : is_partial ? 0 : PIXEL_SUBSETS;
}

/* NULL unless it is known. */
static const VkPipelineMultisampleStateCreateInfo *
multisampling(const VkGraphicsPipelineCreateInfo *info, const struct pipeline_outline *outline)
{
    if ((described_subsets(outline) & PIXEL_SUBSETS) != PIXEL_SUBSETS)
        return NULL;

    bool may_draw =
        vk_state_is_dynamic(info->pDynamicState, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE) ||
        (info->pRasterizationState && !info->pRasterizationState->rasterizerDiscardEnable);
    bool is_dynamic =
        vk_state_is_dynamic(info->pDynamicState, VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT);

    return may_draw && !is_dynamic ? info->pMultisampleState : NULL;
}

static struct pipeline_outline
outline_graphics(const void *untyped)
{
    const VkGraphicsPipelineCreateInfo *info = untyped;
    struct pipeline_outline outline = {
        info->pNext, info->flags, info->pStages,
        .libraries = chain_find(info->pNext, STRUCTURE_TYPE(PIPELINE_LIBRARY_CREATE_INFO_KHR))};
    const VkPipelineMultisampleStateCreateInfo *samples = multisampling(info, &outline);

    if (described_subsets(&outline) & SHADER_SUBSETS && info->pStages)
        outline.stage_count = info->stageCount;
    outline.keeps_early_depth =
        samples && !samples->alphaToCoverageEnable &&
        !(pipeline_flags(&outline) &
          VK_PIPELINE_CREATE_DEPTH_STENCIL_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT) &&
        !vk_state_is_dynamic(info->pDynamicState,
                             VK_DYNAMIC_STATE_ATTACHMENT_FEEDBACK_LOOP_ENABLE_EXT);
    return outline;
}

static VkResult
create_graphics(const struct pipeline_call *call)
{
    return call->device->next.CreateGraphicsPipelines(call->device->handle, call->cache,
                                                      call->count, call->infos, call->allocator,
                                                      call->pipelines);
}

static bool
add_graphics_twin(struct vk_device *device, const void *original, VkPipeline pipeline)
{
    const struct pipeline_outline outline = outline_graphics(original);
    VkGraphicsPipelineCreateInfo info = *(const VkGraphicsPipelineCreateInfo *)original;
    const VkPipelineMultisampleStateCreateInfo *samples = multisampling(&info, &outline);
    struct rewrite rewrite;

    if (!rewrite_begin(&rewrite, device, &outline))
        return true;
    rewrite.twin->has_one_sample =
        samples && samples->rasterizationSamples == VK_SAMPLE_COUNT_1_BIT &&
        !vk_state_is_dynamic(info.pDynamicState, VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT);
    info.pNext = rewrite.chain.first;
    info.flags = rewrite.flags;
    if (outline.stage_count)
        info.pStages = rewrite.stages;
    rewrite_end(&rewrite, pipeline, vk_pipeline_create_alone(&graphics_kind, device, &info));
    return true;
}

static const struct vk_pipeline_kind graphics_kind = {PIPELINE_INFO(VkGraphicsPipelineCreateInfo),
                                                      outline_graphics, create_graphics,
                                                      add_graphics_twin};

static VKAPI_ATTR VkResult VKAPI_CALL
create_graphics_pipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                          const VkGraphicsPipelineCreateInfo *infos,
                          const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    return vk_pipelines_create(&(struct pipeline_call){&graphics_kind, vk_device_of(device), cache,
                                                       count, infos, allocator, pipelines});
}

const struct vk_hook pipeline_hooks[] = {
    VK_HOOK(CreateComputePipelines, create_compute_pipelines),
    VK_HOOK(CreateGraphicsPipelines, create_graphics_pipelines),
    VK_HOOK(DestroyPipeline, destroy_pipeline),
    {0},
};
