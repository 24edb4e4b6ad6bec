#include "instr/capture/vulkan/scene/state.h"

#include <stdlib.h>

struct scene_recording *
scene_recording_of(struct scene_device *scene, struct vk_recording *recording)
{
    if (recording && !recording->scene)
        recording->scene = calloc(1, sizeof *recording->scene);
    if (recording && recording->scene)
        return recording->scene;
    scene->device->structures.has_lost = true;
    return NULL;
}

bool
scene_keep(struct handle_map *map, uint64_t key, void *value, void (*release)(void *value))
{
    bool is_kept = value && handle_put(map, key, value);

    if (value && !is_kept)
        release(value);
    return is_kept;
}
