/* Binds twins in place of the application's pipelines and shader objects. */
#include "instr/capture/vulkan/hooks.h"
#include "instr/capture/vulkan/recording.h"
#include "instr/capture/vulkan/shaders/twins.h"

/* The size may be one that the application worked out for its own shaders in an earlier run. */
static uint32_t
enough_stack(const struct vk_recording *recording)
{
    const struct vk_twin *twin = recording->bound[POINT_RAYS][0];

    return twin && twin->least_stack > recording->stack_size ? twin->least_stack
                                                             : recording->stack_size;
}

static VKAPI_ATTR void VKAPI_CALL
set_stack_size(VkCommandBuffer commands, uint32_t size)
{
    struct vk_recording *recording = vk_recording_of(commands);

    if (recording)
        recording->stack_size = size;
    NEXT(commands).CmdSetRayTracingPipelineStackSizeKHR(commands,
                                                        recording ? enough_stack(recording) : size);
}

static VKAPI_ATTR void VKAPI_CALL
bind_pipeline(VkCommandBuffer commands, VkPipelineBindPoint bind_point, VkPipeline pipeline)
{
    struct vk_device *device = vk_device_of(commands);
    struct vk_recording *recording = vk_recording_of(commands);
    struct vk_twin *twin = vk_twin_of_pipeline(device, pipeline);
    VkPipeline running = twin && twin->pipeline ? twin->pipeline : pipeline;
    enum vk_point point = vk_point_of(bind_point);

    device->next.CmdBindPipeline(commands, bind_point, running);
    if (!recording || point == POINT_COUNT)
        return;
    vk_recording_bind_pipeline(recording, point, twin, running);
    if (point == POINT_RAYS && enough_stack(recording) > recording->stack_size)
        device->next.CmdSetRayTracingPipelineStackSizeKHR(commands, enough_stack(recording));
}

/* No stage comes twice. */
static VKAPI_ATTR void VKAPI_CALL
bind_shaders(VkCommandBuffer commands, uint32_t count, const VkShaderStageFlagBits *stages,
             const VkShaderEXT *shaders)
{
    enum { MOST = 32 };
    struct vk_device *device = vk_device_of(commands);
    struct vk_recording *recording = vk_recording_of(commands);
    VkShaderEXT running[MOST];

    for (uint32_t i = 0; i < count && count <= MOST; i++) {
        VkShaderEXT shader = shaders ? shaders[i] : VK_NULL_HANDLE;
        struct vk_twin *twin = vk_twin_of_shader(device, shader);

        running[i] = twin ? twin->shader : shader;
        if (recording)
            vk_recording_bind_shader(recording, stages[i], twin, running[i]);
    }
    device->next.CmdBindShadersEXT(commands, count, stages,
                                   shaders && count <= MOST ? running : shaders);
}

const struct vk_hook binding_hooks[] = {
    VK_HOOK(CmdBindPipeline, bind_pipeline),
    VK_HOOK(CmdBindShadersEXT, bind_shaders),
    VK_HOOK(CmdSetRayTracingPipelineStackSizeKHR, set_stack_size),
    {0},
};
