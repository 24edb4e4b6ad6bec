/* VK_EXT_shader_object.  Shaders that are linked must be bound together, so all get a twin if one
 * does. */
#include <stdlib.h>

#include "instr/capture/hook/listed.h"
#include "instr/capture/hook/output.h"
#include "instr/capture/hook/session.h"
#include "instr/capture/hook/settings.h"
#include "instr/capture/vulkan/hooks.h"
#include "instr/capture/vulkan/shaders/code.h"
#include "instr/capture/vulkan/shaders/twins.h"

/* Shaders that are made together.  Linked ones have a stage each. */
struct group {
    uint32_t count;
    VkShaderCreateInfoEXT infos[SHADER_STAGES];
    VkShaderEXT originals[SHADER_STAGES];

    struct kept *codes[SHADER_STAGES];
    struct pixlog_result results[SHADER_STAGES];
    struct vk_twin *twins[SHADER_STAGES];
};

static void
add_to_group(struct group *group, const VkShaderCreateInfoEXT *info, VkShaderEXT shader)
{
    if (group->count == SHADER_STAGES)
        return;
    if (info->codeType == VK_SHADER_CODE_TYPE_SPIRV_EXT)
        group->codes[group->count] = vk_code_keep(info->pCode, info->codeSize, info->stage);
    else
        list_once("shader objects that were made from binaries", BINARIES_HIDE_CODE);
    group->infos[group->count] = *info;
    group->originals[group->count++] = shader;
}

static bool
instrument_member(struct vk_device *device, struct group *group, uint32_t place, uint32_t ticket)
{
    VkShaderCreateInfoEXT *info = &group->infos[place];
    struct vk_twin *twin = group->twins[place];
    struct kept *code = group->codes[place];

    if (!code ||
        !vk_code_instrument(device, code, &(struct vk_placement){info->stage, ticket, false},
                            &group->results[place]))
        return false;
    info->pCode = group->results[place].bytes;
    info->codeSize = group->results[place].size;
    vk_twin_add_part(twin, (struct twin_part){ticket, info->stage});
    vk_twin_name_entry(twin, info->pName);
    if (info->stage == VK_SHADER_STAGE_COMPUTE_BIT)
        vk_code_group_size(code, info->pName, info->pSpecializationInfo, twin->group_size);
    return true;
}

/* All or none. */
static bool
enter_twins(struct vk_device *device, struct group *group)
{
    uint32_t entered = 0;

    while (entered < group->count &&
           handle_put(&device->shader_objects, HANDLE_KEY(group->originals[entered]),
                      group->twins[entered]))
        entered++;
    for (uint32_t i = 0; i < entered; i++) {
        if (entered < group->count) {
            handle_take(&device->shader_objects, HANDLE_KEY(group->originals[i]));
            continue;
        }
        if (group->twins[i]->part_count)
            vk_code_report_logging(group->codes[i], &group->results[i]);
        group->twins[i] = NULL;
    }
    return entered == group->count;
}

/* Returns why they cannot be logged, unless that has been listed. */
static const char *
make_twins(struct vk_device *device, struct group *group)
{
    VkShaderEXT made[SHADER_STAGES] = {0};
    bool logs = false;

    for (uint32_t i = 0; i < group->count; i++) {
        if (group->infos[i].flags & VK_SHADER_CREATE_INDIRECT_BINDABLE_BIT_EXT)
            return BOUND_INDIRECTLY;
        if (!(group->twins[i] = vk_twin_create(device)))
            return "out of memory";
    }

    uint32_t ticket = ticket_take(&device->tickets);

    if (ticket == IDLE_TICKET)
        return TICKETS_USED_UP;
    for (uint32_t i = 0; i < group->count; i++)
        logs |= instrument_member(device, group, i, ticket);
    ticket_drop(&device->tickets, ticket, USE_RECORDED);
    if (!logs)
        return NULL;

    VkResult result =
        device->next.CreateShadersEXT(device->handle, group->count, group->infos, NULL, made);

    for (uint32_t i = 0; i < group->count; i++)
        group->twins[i]->shader = made[i];
    if (result != VK_SUCCESS)
        return DRIVER_REFUSED;
    return enter_twins(device, group) ? NULL : "out of memory";
}

/* Leaves it empty. */
static void
finish_group(struct vk_device *device, struct group *group)
{
    bool logs = false;

    for (uint32_t i = 0; i < group->count; i++)
        logs |= group->codes[i] != NULL;

    const char *obstacle = logs && hook_output_claim() ? make_twins(device, group) : NULL;

    for (uint32_t i = 0; i < group->count; i++) {
        if (obstacle && group->codes[i])
            vk_code_report_unlogged(group->codes[i], obstacle);
        vk_twin_destroy(group->twins[i]);
        pixlog_result_free(&group->results[i]);
        kept_release(group->codes[i]);
    }
    *group = (struct group){0};
}

static VKAPI_ATTR VkResult VKAPI_CALL
create_shaders(VkDevice handle, uint32_t count, const VkShaderCreateInfoEXT *infos,
               const VkAllocationCallbacks *allocator, VkShaderEXT *shaders)
{
    struct vk_device *device = vk_device_of(handle);
    VkResult result = device->next.CreateShadersEXT(handle, count, infos, allocator, shaders);
    struct group linked = {0}, single = {0};

    for (uint32_t i = 0; result != VK_ERROR_VALIDATION_FAILED_EXT && i < count; i++) {
        if (!shaders[i])
            continue;
        hook_count(SEEN_PIPELINES, 1);
        add_to_group(infos[i].flags & VK_SHADER_CREATE_LINK_STAGE_BIT_EXT ? &linked : &single,
                     &infos[i], shaders[i]);
        finish_group(device, &single);
    }
    finish_group(device, &linked);
    return result;
}

static VKAPI_ATTR void VKAPI_CALL
destroy_shader(VkDevice device, VkShaderEXT shader, const VkAllocationCallbacks *allocator)
{
    vk_twin_destroy(handle_take(&vk_device_of(device)->shader_objects, HANDLE_KEY(shader)));
    NEXT(device).DestroyShaderEXT(device, shader, allocator);
}

const struct vk_hook shader_object_hooks[] = {
    VK_HOOK(CreateShadersEXT, create_shaders),
    VK_HOOK(DestroyShaderEXT, destroy_shader),
    {0},
};
