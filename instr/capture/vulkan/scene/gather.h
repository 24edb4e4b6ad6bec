/* Copies the inputs of builds, on the GPU and as they are at the build, to memory that the host can
 * read.  A shader does it, through their addresses, so their buffers need no further usage. */
#ifndef PIXLOG_VULKAN_SCENE_GATHER_H
#define PIXLOG_VULKAN_SCENE_GATHER_H

#include "instr/capture/vulkan/scene/inputs.h"
#include "instr/capture/vulkan/scene/state.h"

struct vk_gathered {
    struct build *build; /* NULL to pass it over */
    struct vk_inputs inputs;

    /* Its room */
    uint8_t *bytes;
    uint64_t address, steps_at;
};

/* Call it just before the command that builds.  It fills in the builds' inputs, or else lists why
 * not.  Returns whether it bound a compute pipeline. */
bool vk_gather(struct vk_recording *recording, struct vk_gathered *builds, uint32_t count);

void vk_gather_release(struct scene_device *scene);

#endif
