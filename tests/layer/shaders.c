/* Modules, pipelines and shader objects.  All that counts of one is the ticket in its code. */
#include <string.h>

#include "instr/capture/vulkan/chain.h"
#include "tests/layer/driver.h"

static uint32_t
ticket_in(const uint32_t *words, size_t size)
{
    enum { CONSTANT = 4 << 16 | 43, HEADER_WORDS = 5 };
    uint32_t lowest = 0;

    for (size_t i = HEADER_WORDS; i < size / sizeof *words; i += words[i] >> 16) {
        if (words[i] == CONSTANT && words[i + 3] - TICKETS_ADDRESS < 1 << 24 &&
            (!lowest || words[i + 3] < lowest))
            lowest = words[i + 3];
    }
    return lowest;
}

static VkResult VKAPI_CALL
create_module(VkDevice device, const VkShaderModuleCreateInfo *info,
              const VkAllocationCallbacks *allocator, VkShaderModule *made)
{
    struct object *module = object_create();

    module->ticket = ticket_in(info->pCode, info->codeSize);
    *made = (VkShaderModule)module;
    return VK_SUCCESS;
}

/* Nothing that is instrumented may reach the application's cache, or give it binaries. */
static VkResult
create_pipeline(const void *chain, VkPipelineCache cache,
                const VkPipelineShaderStageCreateInfo *stage, VkPipeline *made)
{
    const VkPipelineCreateFlags2CreateInfoKHR *flags =
        chain_find(chain, STRUCTURE_TYPE(PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR));
    uint32_t ticket = stage->module ? ((struct object *)stage->module)->ticket : 0;

    *made = VK_NULL_HANDLE;
    if (ticket) {
        REQUIRE(!cache && !chain_find(chain, STRUCTURE_TYPE(PIPELINE_BINARY_INFO_KHR)));
        REQUIRE(!flags || !(flags->flags & (VK_PIPELINE_CREATE_2_CAPTURE_DATA_BIT_KHR |
                                            VK_PIPELINE_CREATE_DERIVATIVE_BIT)));
        if (faults.refuses_logging_shaders)
            return VK_ERROR_UNKNOWN;
    }
    *made = (VkPipeline)object_create();
    ((struct object *)*made)->ticket = ticket;
    return VK_SUCCESS;
}

static VkResult VKAPI_CALL
create_compute(VkDevice device, VkPipelineCache cache, uint32_t count,
               const VkComputePipelineCreateInfo *infos, const VkAllocationCallbacks *allocator,
               VkPipeline *made)
{
    VkResult result = VK_SUCCESS;

    for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++) {
        if (infos[i].flags & VK_PIPELINE_CREATE_DERIVATIVE_BIT)
            REQUIRE(infos[i].basePipelineHandle || (uint32_t)infos[i].basePipelineIndex < i);
        result = create_pipeline(infos[i].pNext, cache, &infos[i].stage, &made[i]);
    }
    return result;
}

static VkResult VKAPI_CALL
create_graphics(VkDevice device, VkPipelineCache cache, uint32_t count,
                const VkGraphicsPipelineCreateInfo *info, const VkAllocationCallbacks *allocator,
                VkPipeline *made)
{
    return create_pipeline(info->pNext, cache, info->pStages, made);
}

static VkResult VKAPI_CALL
create_rays(VkDevice device, VkDeferredOperationKHR operation, VkPipelineCache cache,
            uint32_t count, const VkRayTracingPipelineCreateInfoKHR *info,
            const VkAllocationCallbacks *allocator, VkPipeline *made)
{
    VkResult result = create_pipeline(info->pNext, cache, info->pStages, made);

    if (*made)
        ((struct object *)*made)->sets_stack = info->pDynamicState;
    return result;
}

static VkResult VKAPI_CALL
get_handles(VkDevice device, VkPipeline pipeline, uint32_t first, uint32_t count, size_t size,
            void *handles)
{
    memcpy(handles, &pipeline, sizeof pipeline);
    return VK_SUCCESS;
}

static VkDeviceSize VKAPI_CALL
get_stack_size(VkDevice device, VkPipeline pipeline, uint32_t group, VkShaderGroupShaderKHR shader)
{
    REQUIRE(group == 0 && shader == VK_SHADER_GROUP_SHADER_GENERAL_KHR);
    return ((struct object *)pipeline)->ticket ? LOGGING_STACK : PLAIN_STACK;
}

static VkResult VKAPI_CALL
create_shaders(VkDevice device, uint32_t count, const VkShaderCreateInfoEXT *infos,
               const VkAllocationCallbacks *allocator, VkShaderEXT *made)
{
    for (uint32_t i = 0; i < count; i++) {
        struct object *shader = object_create();

        shader->ticket = ticket_in(infos[i].pCode, infos[i].codeSize);
        if (infos[i].flags & VK_SHADER_CREATE_LINK_STAGE_BIT_EXT)
            shader->linked_with = i ? (struct object *)made[0] : shader;
        made[i] = (VkShaderEXT)shader;
    }
    return VK_SUCCESS;
}

#define DESTROYER(name, type)                                                                      \
    static void VKAPI_CALL name(VkDevice device, type handle, const VkAllocationCallbacks *memory) \
    {                                                                                              \
        object_destroy((struct object *)handle);                                                   \
    }

DESTROYER(destroy_module, VkShaderModule)
DESTROYER(destroy_pipeline, VkPipeline)
DESTROYER(destroy_shader, VkShaderEXT)

const struct vk_hook driver_shader_functions[] = {
    VK_HOOK(CreateComputePipelines, create_compute),
    VK_HOOK(CreateGraphicsPipelines, create_graphics),
    VK_HOOK(CreateRayTracingPipelinesKHR, create_rays),
    VK_HOOK(CreateShaderModule, create_module),
    VK_HOOK(CreateShadersEXT, create_shaders),
    VK_HOOK(DestroyPipeline, destroy_pipeline),
    VK_HOOK(DestroyShaderEXT, destroy_shader),
    VK_HOOK(DestroyShaderModule, destroy_module),
    VK_HOOK(GetRayTracingShaderGroupHandlesKHR, get_handles),
    VK_HOOK(GetRayTracingShaderGroupStackSizeKHR, get_stack_size),
    {0},
};
