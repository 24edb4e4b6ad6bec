#include "instr/capture/vulkan/scene/scene.h"

#include <stdlib.h>

#include "instr/capture/vulkan/scene/binds.h"
#include "instr/capture/vulkan/scene/blocks.h"
#include "instr/capture/vulkan/scene/buffers.h"
#include "instr/capture/vulkan/scene/builds.h"
#include "instr/capture/vulkan/scene/gather.h"
#include "instr/capture/vulkan/scene/objects.h"
#include "instr/capture/vulkan/scene/sets.h"

struct scene_device *
scene_device_create(struct vk_device *device)
{
    struct scene_device *scene = calloc(1, sizeof *scene);

    if (!scene)
        return NULL;
    scene->device = device;
#define FUNCTION(name) scene->next.name = (PFN_vk##name)vk_device_function(device, "vk" #name);
#include "instr/capture/vulkan/scene/functions.def"
#undef FUNCTION
    blocks_init(scene);
    return scene;
}

void
scene_device_destroy(struct scene_device *scene)
{
    if (!scene)
        return;
    chunks_release(&scene->chunks);
    vk_gather_release(scene);
    sets_release(scene);
    layouts_release(scene);
    buffers_release(scene);
    objects_release(scene);
    free(scene);
}

void
scene_recording_destroy(struct scene_recording *recording)
{
    if (!recording)
        return;
    open_chunks_release(&recording->chunks);
    binds_clear(recording);
    free(recording);
}

PFN_vkVoidFunction
scene_find_hook(const char *name)
{
    static const struct vk_hook *const tables[] = {bind_hooks,   buffer_hooks, build_hooks,
                                                   layout_hooks, object_hooks, set_hooks};
    PFN_vkVoidFunction hook = NULL;

    for (size_t i = 0; !hook && i < sizeof tables / sizeof *tables; i++)
        hook = vk_hook_find(tables[i], name);
    return hook;
}
