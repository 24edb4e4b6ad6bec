/* The commands of launches.def. */
#include "instr/capture/vulkan/hooks.h"
#include "instr/capture/vulkan/recording.h"

/* The pipeline will say how deep it may recurse.  The tables are NULL if only the GPU knows them.
 */
static struct launch_limits
table_limits(const VkStridedDeviceAddressRegionKHR *miss,
             const VkStridedDeviceAddressRegionKHR *hit)
{
    return launch_limits_of(LIMIT_UNKNOWN,
                            miss ? shader_table_records(miss->size, miss->stride) : LIMIT_UNKNOWN,
                            hit ? shader_table_records(hit->size, hit->stride) : LIMIT_UNKNOWN);
}

#define LAUNCH(command, point, parameters, arguments, ...)                                         \
    static VKAPI_ATTR void VKAPI_CALL command parameters                                           \
    {                                                                                              \
        struct vk_recording *recording = vk_recording_of(commands);                                \
                                                                                                   \
        NEXT(commands).command arguments;                                                          \
        if (recording && recording->logs[POINT_##point])                                           \
            vk_recording_launch(recording, POINT_##point,                                          \
                                (struct launch){.name = "vk" #command, __VA_ARGS__});              \
    }
#include "instr/capture/vulkan/launches.def"
#undef LAUNCH

const struct vk_hook launch_hooks[] = {
#define LAUNCH(command, ...) {"vk" #command, (PFN_vkVoidFunction)(command)},
#include "instr/capture/vulkan/launches.def"
#undef LAUNCH
    {0},
};
