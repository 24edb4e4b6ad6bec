#include "instr/capture/vulkan/shaders/twins.h"

#include <stdlib.h>
#include <string.h>

#include "instr/capture/hook/session.h"
#include "instr/capture/hook/wide_text.h"

struct vk_twin *
vk_twin_create(struct vk_device *device)
{
    struct vk_twin *twin = calloc(1, sizeof *twin);

    if (twin)
        twin->device = device;
    else
        session_list_no_memory();
    return twin;
}

void
vk_twin_destroy(struct vk_twin *twin)
{
    if (!twin)
        return;

    struct vk_device *device = twin->device;

    if (twin->pipeline)
        device->next.DestroyPipeline(device->handle, twin->pipeline, NULL);
    if (twin->shader)
        device->next.DestroyShaderEXT(device->handle, twin->shader, NULL);
    for (uint32_t i = 0; i < twin->part_count; i++)
        ticket_drop(&device->tickets, twin->parts[i].ticket, USE_RECORDED);
    free(twin->groups);
    free(twin);
}

void
vk_twin_add_part(struct vk_twin *twin, struct twin_part part)
{
    uint32_t at = 0;

    while (at < twin->part_count && twin->parts[at].ticket != part.ticket)
        at++;
    if (at < twin->part_count) {
        twin->parts[at].stages |= part.stages;
    } else if (at < sizeof twin->parts / sizeof *twin->parts) {
        ticket_hold(&twin->device->tickets, part.ticket, USE_RECORDED);
        twin->parts[twin->part_count++] = part;
    }
}

/* All of GLSL's are "main". */
void
vk_twin_name_entry(struct vk_twin *twin, const char *entry)
{
    if (!*twin->entry && strcmp(entry, "main") != 0)
        utf8_from_narrow(twin->entry, NAME_BYTES, entry);
}

struct vk_twin *
vk_twin_of_pipeline(struct vk_device *device, VkPipeline pipeline)
{
    return handle_get(&device->pipelines, HANDLE_KEY(pipeline));
}

struct vk_twin *
vk_twin_of_shader(struct vk_device *device, VkShaderEXT shader)
{
    return handle_get(&device->shader_objects, HANDLE_KEY(shader));
}

VkPipeline
vk_pipeline_to_run(struct vk_device *device, VkPipeline pipeline)
{
    const struct vk_twin *twin = vk_twin_of_pipeline(device, pipeline);

    return twin && twin->pipeline ? twin->pipeline : pipeline;
}

VkShaderEXT
vk_shader_to_run(struct vk_device *device, VkShaderEXT shader)
{
    const struct vk_twin *twin = vk_twin_of_shader(device, shader);

    return twin ? twin->shader : shader;
}

static void
release_twin(void *twin)
{
    vk_twin_destroy(twin);
}

void
vk_twins_release(struct vk_device *device)
{
    handle_map_release(&device->pipelines, release_twin);
    handle_map_release(&device->shader_objects, release_twin);
}
