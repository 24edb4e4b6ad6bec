#include "instr/capture/vulkan/shaders/code.h"

#include <stdlib.h>
#include <string.h>

#include "instr/capture/hook/listed.h"
#include "instr/capture/hook/output.h"
#include "instr/capture/hook/session.h"
#include "instr/capture/hook/settings.h"
#include "instr/capture/hook/site_ids.h"
#include "instr/capture/vulkan/chain.h"
#include "instr/capture/vulkan/hooks.h"
#include "instr/spirv/survey.h"

/* Of a module with something to log, which is then kept for good.  Its lock guards all but the
 * survey. */
struct notes {
    struct spirv_survey survey;
    bool has_ids, is_reported;
    uint32_t site_base;
};

static struct span
span_of(const struct kept *code)
{
    return (struct span){code->bytes, code->size};
}

static void
examine(struct kept *code)
{
    const struct pixlog_options options = hook_shader_options();
    struct spirv_survey survey;

    code->is_examined = true;
    if (!spirv_survey(span_of(code), &options, &survey))
        return;

    struct notes *notes = calloc(1, sizeof *notes);

    code->is_examined = notes != NULL;
    if (!notes) {
        session_list_no_memory();
        return;
    }
    notes->survey = survey;
    kept_hold(code)->notes = notes;
    hook_count(survey.traces || *survey.unreadable ? SEEN_RAY_SHADERS : SEEN_OTHER_SHADERS, 1);
}

/* Takes over the reference, which may be NULL. */
static struct kept *
if_it_logs(struct kept *code, VkShaderStageFlags stage)
{
    if (!code)
        return NULL;
    system_lock(&code->lock);
    if (!code->is_examined)
        examine(code);

    const struct notes *notes = code->notes;

    system_unlock(&code->lock);
    if (notes && (notes->survey.stages & stage || *notes->survey.unreadable))
        return code;
    kept_release(code);
    return NULL;
}

static struct kept *
keep(const void *bytes, size_t size)
{
    if (!bytes || !spirv_may_log((struct span){bytes, size}))
        return NULL;

    struct kept *code = kept_copy(bytes, size);

    if (!code)
        session_list_no_memory();
    return code;
}

struct kept *
vk_code_keep(const void *code, size_t size, VkShaderStageFlags stage)
{
    return if_it_logs(keep(code, size), stage);
}

struct kept *
vk_code_of_stage(struct vk_device *device, const VkPipelineShaderStageCreateInfo *stage,
                 bool *is_known)
{
    const VkShaderModuleCreateInfo *chained =
        chain_find(stage->pNext, STRUCTURE_TYPE(SHADER_MODULE_CREATE_INFO));

    *is_known = stage->module || chained;
    if (stage->module)
        return if_it_logs(kept_hold(handle_get(&device->modules, HANDLE_KEY(stage->module))),
                          stage->stage);
    return chained ? vk_code_keep(chained->pCode, chained->codeSize, stage->stage) : NULL;
}

static const char *
find_obstacle(const struct vk_device *device, struct kept *code, VkShaderStageFlags stage)
{
    struct notes *notes = code->notes;

    if (*notes->survey.unreadable)
        return notes->survey.unreadable;
    if (stage & ~device->storing_stages)
        return "the device cannot write to memory from its stage";
    system_lock(&code->lock);
    notes->has_ids = notes->has_ids || site_ids_take(notes->survey.id_count, &notes->site_base);

    bool has_ids = notes->has_ids;

    system_unlock(&code->lock);
    return has_ids ? NULL : SITE_IDS_USED_UP;
}

bool
vk_code_instrument(struct vk_device *device, struct kept *code,
                   const struct vk_placement *placement, struct pixlog_result *result)
{
    const char *obstacle = find_obstacle(device, code, placement->stage);
    struct pixlog_options options = hook_shader_options();

    *result = (struct pixlog_result){0};
    if (!obstacle && !(options.ticket_address = vk_pool_address(device, placement->ticket)))
        obstacle = "the device had no memory for the log";
    if (!obstacle) {
        options.site_base = ((const struct notes *)code->notes)->site_base;
        options.subgroup_stages = device->subgroup_stages;
        options.keeps_early_depth = placement->keeps_early_depth && !device->orders_depth_access;
        if (pixlog_instrument(code->bytes, code->size, &options, result) || !result->changed)
            obstacle = result->message;
    }
    if (obstacle || *result->message)
        vk_code_report_unlogged(code, obstacle ? obstacle : result->message);
    return !obstacle;
}

static void
read_constant(const void *user, uint32_t id, uint32_t *value)
{
    const VkSpecializationInfo *constants = user;

    for (uint32_t i = 0; constants && i < constants->mapEntryCount; i++) {
        const VkSpecializationMapEntry *entry = &constants->pMapEntries[i];

        if (entry->constantID == id && entry->size == sizeof *value &&
            entry->offset + sizeof *value <= constants->dataSize)
            memcpy(value, (const char *)constants->pData + entry->offset, sizeof *value);
    }
}

void
vk_code_group_size(const struct kept *code, const char *entry,
                   const VkSpecializationInfo *constants, uint32_t size[3])
{
    if (!spirv_group_size(span_of(code), entry,
                          &(struct spirv_specialization){read_constant, constants}, size))
        size[0] = size[1] = size[2] = 0;
}

void
vk_code_report_logging(struct kept *code, const struct pixlog_result *result)
{
    struct notes *notes = code->notes;

    system_lock(&code->lock);
    if (!notes->is_reported) {
        hook_output_side_table(result->text);
        hook_count(SEEN_MODULES, 1);
    }
    notes->is_reported = true;
    system_unlock(&code->lock);
}

void
vk_code_report_unlogged(const struct kept *code, const char *reason)
{
    list_once(((const struct notes *)code->notes)->survey.title, reason);
}

/* Modules.  The application gets its own, so their identifiers are as without pixlog. */

static VKAPI_ATTR VkResult VKAPI_CALL
create_module(VkDevice handle, const VkShaderModuleCreateInfo *info,
              const VkAllocationCallbacks *allocator, VkShaderModule *made)
{
    struct vk_device *device = vk_device_of(handle);
    VkResult result = device->next.CreateShaderModule(handle, info, allocator, made);
    struct kept *code = result == VK_SUCCESS ? keep(info->pCode, info->codeSize) : NULL;

    if (code && !handle_put(&device->modules, HANDLE_KEY(*made), code)) {
        kept_release(code);
        session_list_no_memory();
    }
    return result;
}

static VKAPI_ATTR void VKAPI_CALL
destroy_module(VkDevice device, VkShaderModule module, const VkAllocationCallbacks *allocator)
{
    kept_release(handle_take(&vk_device_of(device)->modules, HANDLE_KEY(module)));
    NEXT(device).DestroyShaderModule(device, module, allocator);
}

static void
release_module(void *code)
{
    kept_release(code);
}

void
vk_modules_release(struct vk_device *device)
{
    handle_map_release(&device->modules, release_module);
}

const struct vk_hook module_hooks[] = {
    VK_HOOK(CreateShaderModule, create_module),
    VK_HOOK(DestroyShaderModule, destroy_module),
    {0},
};
