/* Commands that the device generates.  They name the pipeline or shaders that are bound, and so
 * must name the twins. */
#include "instr/capture/vulkan/chain.h"
#include "instr/capture/vulkan/hooks.h"
#include "instr/capture/vulkan/recording.h"
#include "instr/capture/vulkan/shaders/twins.h"

struct renamed {
    struct chain chain;
    VkShaderEXT shaders[SHADER_STAGES];
};

/* Most have no twin, and an edit is too slow for every command. */
static void
name_pipeline(struct renamed *renamed, struct vk_device *device)
{
    const VkStructureType type = STRUCTURE_TYPE(GENERATED_COMMANDS_PIPELINE_INFO_EXT);
    const VkGeneratedCommandsPipelineInfoEXT *given = chain_find(renamed->chain.first, type);
    VkPipeline running = given ? vk_pipeline_to_run(device, given->pipeline) : VK_NULL_HANDLE;
    VkGeneratedCommandsPipelineInfoEXT *edited =
        given && running != given->pipeline ? chain_edit(&renamed->chain, type) : NULL;

    if (edited)
        edited->pipeline = running;
}

static void
name_shaders(struct renamed *renamed, struct vk_device *device)
{
    const VkStructureType type = STRUCTURE_TYPE(GENERATED_COMMANDS_SHADER_INFO_EXT);
    const VkGeneratedCommandsShaderInfoEXT *given = chain_find(renamed->chain.first, type);
    uint32_t count = given && given->shaderCount <= SHADER_STAGES ? given->shaderCount : 0;
    bool has_twin = false;

    for (uint32_t i = 0; i < count; i++) {
        renamed->shaders[i] = vk_shader_to_run(device, given->pShaders[i]);
        has_twin |= renamed->shaders[i] != given->pShaders[i];
    }

    VkGeneratedCommandsShaderInfoEXT *edited = has_twin ? chain_edit(&renamed->chain, type) : NULL;

    if (edited)
        edited->pShaders = renamed->shaders;
}

/* Returns the chain with the twins in it.  Release `renamed->chain` afterwards. */
static const void *
name_twins(struct renamed *renamed, const void *dispatchable, const void *chain)
{
    struct vk_device *device = vk_device_of(dispatchable);

    renamed->chain = (struct chain){.first = chain};
    name_pipeline(renamed, device);
    name_shaders(renamed, device);
    return renamed->chain.first;
}

static enum vk_point
point_of_stages(VkShaderStageFlags stages)
{
    if (stages & VK_SHADER_STAGE_COMPUTE_BIT)
        return POINT_COMPUTE;
    return stages & ((1U << SHADER_STAGES) - 1) ? POINT_GRAPHICS : POINT_RAYS;
}

static void
note_launches(VkCommandBuffer commands, enum vk_point point, uint64_t most)
{
    struct vk_recording *recording = vk_recording_of(commands);

    if (recording && point != POINT_COUNT && recording->logs[point])
        vk_recording_launch(
            recording, point,
            (struct launch){.name = "vkCmdExecuteGeneratedCommands",
                            .count = most < LAUNCHES_UNKNOWN ? most : LAUNCHES_UNKNOWN,
                            .is_indirect = true});
}

static VKAPI_ATTR void VKAPI_CALL
get_needs(VkDevice device, const VkGeneratedCommandsMemoryRequirementsInfoEXT *original,
          VkMemoryRequirements2 *needs)
{
    VkGeneratedCommandsMemoryRequirementsInfoEXT info = *original;
    struct renamed renamed;

    info.pNext = name_twins(&renamed, device, info.pNext);
    NEXT(device).GetGeneratedCommandsMemoryRequirementsEXT(device, &info, needs);
    chain_release(&renamed.chain);
}

static VKAPI_ATTR void VKAPI_CALL
preprocess(VkCommandBuffer commands, const VkGeneratedCommandsInfoEXT *original,
           VkCommandBuffer state)
{
    VkGeneratedCommandsInfoEXT info = *original;
    struct renamed renamed;

    info.pNext = name_twins(&renamed, commands, info.pNext);
    NEXT(commands).CmdPreprocessGeneratedCommandsEXT(commands, &info, state);
    chain_release(&renamed.chain);
}

static VKAPI_ATTR void VKAPI_CALL
execute(VkCommandBuffer commands, VkBool32 is_preprocessed,
        const VkGeneratedCommandsInfoEXT *original)
{
    VkGeneratedCommandsInfoEXT info = *original;
    enum vk_point point = point_of_stages(info.shaderStages);
    uint64_t draws = point == POINT_GRAPHICS && info.maxDrawCount ? info.maxDrawCount : 1;
    struct renamed renamed;

    info.pNext = name_twins(&renamed, commands, info.pNext);
    NEXT(commands).CmdExecuteGeneratedCommandsEXT(commands, is_preprocessed, &info);
    chain_release(&renamed.chain);
    note_launches(commands, point, info.maxSequenceCount * draws);
}

/* NVIDIA's older extension */

static VKAPI_ATTR void VKAPI_CALL
get_needs_nv(VkDevice device, const VkGeneratedCommandsMemoryRequirementsInfoNV *original,
             VkMemoryRequirements2 *needs)
{
    VkGeneratedCommandsMemoryRequirementsInfoNV info = *original;

    info.pipeline = vk_pipeline_to_run(vk_device_of(device), info.pipeline);
    NEXT(device).GetGeneratedCommandsMemoryRequirementsNV(device, &info, needs);
}

static VKAPI_ATTR void VKAPI_CALL
preprocess_nv(VkCommandBuffer commands, const VkGeneratedCommandsInfoNV *original)
{
    VkGeneratedCommandsInfoNV info = *original;

    info.pipeline = vk_pipeline_to_run(vk_device_of(commands), info.pipeline);
    NEXT(commands).CmdPreprocessGeneratedCommandsNV(commands, &info);
}

static VKAPI_ATTR void VKAPI_CALL
execute_nv(VkCommandBuffer commands, VkBool32 is_preprocessed,
           const VkGeneratedCommandsInfoNV *original)
{
    VkGeneratedCommandsInfoNV info = *original;

    info.pipeline = vk_pipeline_to_run(vk_device_of(commands), info.pipeline);
    NEXT(commands).CmdExecuteGeneratedCommandsNV(commands, is_preprocessed, &info);
    note_launches(commands, vk_point_of(info.pipelineBindPoint), info.sequencesCount);
}

const struct vk_hook generated_command_hooks[] = {
    VK_HOOK(CmdExecuteGeneratedCommandsEXT, execute),
    VK_HOOK(CmdExecuteGeneratedCommandsNV, execute_nv),
    VK_HOOK(CmdPreprocessGeneratedCommandsEXT, preprocess),
    VK_HOOK(CmdPreprocessGeneratedCommandsNV, preprocess_nv),
    VK_HOOK(GetGeneratedCommandsMemoryRequirementsEXT, get_needs),
    VK_HOOK(GetGeneratedCommandsMemoryRequirementsNV, get_needs_nv),
    {0},
};
