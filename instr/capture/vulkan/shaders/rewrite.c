#include "instr/capture/vulkan/shaders/rewrite.h"

#include <stdlib.h>

#include "instr/capture/hook/listed.h"
#include "instr/capture/hook/output.h"
#include "instr/capture/hook/session.h"
#include "instr/capture/vulkan/shaders/code.h"

struct rewritten_stage {
    struct kept *code; /* NULL if it has nothing to log */
    struct chain chain;

    /* Only of the first stage with that code */
    struct pixlog_result result;
    VkShaderModule module;
};

uint64_t
pipeline_flags(const struct pipeline_outline *outline)
{
    const VkPipelineCreateFlags2CreateInfoKHR *wide =
        chain_find(outline->chain, STRUCTURE_TYPE(PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR));

    return wide ? wide->flags : outline->flags;
}

bool
pipeline_has_binaries(const struct pipeline_outline *outline)
{
    const VkPipelineBinaryInfoKHR *binaries =
        chain_find(outline->chain, STRUCTURE_TYPE(PIPELINE_BINARY_INFO_KHR));

    return binaries && binaries->binaryCount;
}

static uint32_t
count_libraries(const struct pipeline_outline *outline)
{
    return outline->libraries ? outline->libraries->libraryCount : 0;
}

static void
list_codeless(const struct pipeline_outline *outline)
{
    if (pipeline_has_binaries(outline))
        list_once("pipelines that were made from binaries", BINARIES_HIDE_CODE);
    else
        list_once("shaders that came with neither a module nor SPIR-V",
                  "pixlog does not know the extension that brought them");
}

/* Returns whether any stage or library has something to log.  `is_whole` says whether the code of
 * every stage is known. */
static bool
find_code(struct rewrite *rewrite, struct vk_device *device, const struct pipeline_outline *outline,
          bool *is_whole)
{
    bool logs = false, is_known;

    *is_whole = true;
    for (uint32_t i = 0; i < outline->stage_count; i++) {
        rewrite->rewritten[i].code = vk_code_of_stage(device, &outline->stages[i], &is_known);
        logs |= rewrite->rewritten[i].code != NULL;
        *is_whole &= is_known;
    }
    for (uint32_t i = 0; i < count_libraries(outline); i++) {
        VkPipeline library = outline->libraries->pLibraries[i];

        logs |= vk_pipeline_to_run(device, library) != library;
    }
    return logs;
}

/* An execution set holds the application's own handles, and the GPU picks among them. */
static const char *
find_obstacle(const struct pipeline_outline *outline, bool is_whole)
{
    if (pipeline_flags(outline) & (VK_PIPELINE_CREATE_INDIRECT_BINDABLE_BIT_NV |
                                   VK_PIPELINE_CREATE_2_INDIRECT_BINDABLE_BIT_EXT))
        return BOUND_INDIRECTLY;
    if (!is_whole && pipeline_has_binaries(outline))
        return "its pipeline was made from binaries";
    return outline->obstacle;
}

/* The ticket has one use, for the caller to drop. */
static uint32_t
take_ticket(struct vk_device *device, bool is_shared)
{
    uint32_t ticket = is_shared ? device->library_ticket : IDLE_TICKET, none = IDLE_TICKET;

    if (ticket == IDLE_TICKET) {
        ticket = ticket_take(&device->tickets);
        if (!is_shared)
            return ticket;
        if (!atomic_compare_exchange_strong(&device->library_ticket, &none, ticket)) {
            ticket_drop(&device->tickets, ticket, USE_RECORDED);
            ticket = none;
        }
    }
    ticket_hold(&device->tickets, ticket, USE_RECORDED);
    return ticket;
}

static void
create_module(struct vk_device *device, struct rewritten_stage *stage,
              const struct vk_placement *placement)
{
    VkShaderModule module;

    if (!vk_code_instrument(device, stage->code, placement, &stage->result))
        return;

    const VkShaderModuleCreateInfo info = {STRUCTURE_TYPE(SHADER_MODULE_CREATE_INFO),
                                           .codeSize = stage->result.size,
                                           .pCode = stage->result.bytes};

    if (device->next.CreateShaderModule(device->handle, &info, NULL, &module) == VK_SUCCESS)
        stage->module = module;
    else
        vk_code_report_unlogged(stage->code, DRIVER_REFUSED);
}

/* One module may have the entry points of thousands of stages. */
static void
replace_stages(struct rewrite *rewrite, const struct pipeline_outline *outline, uint32_t ticket)
{
    struct vk_twin *twin = rewrite->twin;
    struct handle_map firsts = {0};

    for (uint32_t i = 0; i < outline->stage_count; i++) {
        VkPipelineShaderStageCreateInfo *info = &rewrite->stages[i];
        struct rewritten_stage *stage = &rewrite->rewritten[i];

        *info = outline->stages[i];
        if (!stage->code)
            continue;

        struct rewritten_stage *first = handle_get(&firsts, HANDLE_KEY(stage->code));

        if (!first) {
            handle_put(&firsts, HANDLE_KEY(stage->code), first = stage);
            create_module(twin->device, stage,
                          &(struct vk_placement){info->stage, ticket, outline->keeps_early_depth});
        }
        if (!first->module)
            continue;
        stage->chain.first = info->pNext;
        chain_remove(&stage->chain, STRUCTURE_TYPE(SHADER_MODULE_CREATE_INFO));
        rewrite->chain.has_failed |= stage->chain.has_failed;
        info->pNext = stage->chain.first;
        info->module = first->module;
        vk_twin_add_part(twin, (struct twin_part){ticket, info->stage});
        vk_twin_name_entry(twin, info->pName);
        if (info->stage == VK_SHADER_STAGE_COMPUTE_BIT)
            vk_code_group_size(stage->code, info->pName, info->pSpecializationInfo,
                               twin->group_size);
    }
    handle_map_release(&firsts, NULL);
}

static bool
replace_libraries(struct rewrite *rewrite, const struct pipeline_outline *outline)
{
    struct vk_twin *twin = rewrite->twin;
    uint32_t count = count_libraries(outline);
    VkPipeline *handles = calloc(count + 1, sizeof *handles);

    if (!handles)
        return false;
    rewrite->libraries = (VkPipelineLibraryCreateInfoKHR){
        STRUCTURE_TYPE(PIPELINE_LIBRARY_CREATE_INFO_KHR), NULL, count, handles};
    for (uint32_t i = 0; i < count; i++) {
        VkPipeline library = outline->libraries->pLibraries[i];
        const struct vk_twin *linked = vk_twin_of_pipeline(twin->device, library);

        handles[i] = vk_pipeline_to_run(twin->device, library);
        for (uint32_t j = 0; linked && j < linked->part_count; j++)
            vk_twin_add_part(twin, linked->parts[j]);
        if (linked)
            vk_twin_name_entry(twin, linked->entry);
    }

    VkPipelineLibraryCreateInfoKHR *chained =
        chain_edit(&rewrite->chain, STRUCTURE_TYPE(PIPELINE_LIBRARY_CREATE_INFO_KHR));

    if (chained)
        chained->pLibraries = handles;
    return true;
}

/* The twin must be compiled, stands alone, and reports nothing to the application. */
static void
drop_requests(struct rewrite *rewrite, const struct pipeline_outline *outline)
{
    const uint64_t dropped = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT |
                             VK_PIPELINE_CREATE_DERIVATIVE_BIT;
    VkPipelineCreateFlags2CreateInfoKHR *wide =
        chain_edit(&rewrite->chain, STRUCTURE_TYPE(PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR));

    if (wide)
        wide->flags &= ~(dropped | VK_PIPELINE_CREATE_2_CAPTURE_DATA_BIT_KHR);
    rewrite->flags = outline->flags & ~(VkPipelineCreateFlags)dropped;
    chain_remove(&rewrite->chain, STRUCTURE_TYPE(PIPELINE_CREATION_FEEDBACK_CREATE_INFO));
    chain_remove(&rewrite->chain, STRUCTURE_TYPE(PIPELINE_BINARY_INFO_KHR));
}

static void
report_unlogged(const struct rewrite *rewrite, const char *reason)
{
    for (uint32_t i = 0; i < rewrite->stage_count; i++) {
        if (rewrite->rewritten[i].code)
            vk_code_report_unlogged(rewrite->rewritten[i].code, reason);
    }
    if (rewrite->libraries.libraryCount)
        list_once("a pipeline that is linked from libraries", reason);
}

static void
release(struct rewrite *rewrite, const struct vk_device *device)
{
    for (uint32_t i = 0; i < rewrite->stage_count; i++) {
        struct rewritten_stage *stage = &rewrite->rewritten[i];

        if (stage->module)
            device->next.DestroyShaderModule(device->handle, stage->module, NULL);
        pixlog_result_free(&stage->result);
        chain_release(&stage->chain);
        kept_release(stage->code);
    }
    vk_twin_destroy(rewrite->twin);
    chain_release(&rewrite->chain);
    free((void *)rewrite->libraries.pLibraries);
    free(rewrite->rewritten);
    free(rewrite->stages);
}

/* Returns why it cannot be logged, or NULL. */
static const char *
fill(struct rewrite *rewrite, struct vk_device *device, const struct pipeline_outline *outline)
{
    rewrite->twin = vk_twin_create(device);
    rewrite->stages = calloc(outline->stage_count + 1, sizeof *rewrite->stages);
    if (!rewrite->twin || !rewrite->stages)
        return "out of memory";

    uint32_t ticket = take_ticket(device, outline->shares_ticket);

    if (ticket == IDLE_TICKET)
        return TICKETS_USED_UP;
    replace_stages(rewrite, outline, ticket);
    ticket_drop(&device->tickets, ticket, USE_RECORDED);
    drop_requests(rewrite, outline);
    return replace_libraries(rewrite, outline) && !rewrite->chain.has_failed ? NULL
                                                                             : "out of memory";
}

bool
rewrite_begin(struct rewrite *rewrite, struct vk_device *device,
              const struct pipeline_outline *outline)
{
    *rewrite = (struct rewrite){
        .chain.first = outline->chain,
        .libraries.libraryCount = count_libraries(outline),
        .rewritten = calloc(outline->stage_count + 1, sizeof *rewrite->rewritten),
        .stage_count = outline->stage_count,
    };
    if (!rewrite->rewritten) {
        session_list_no_memory();
        return false;
    }

    bool is_whole, logs = find_code(rewrite, device, outline, &is_whole);
    const char *obstacle = logs ? find_obstacle(outline, is_whole) : NULL;

    if (!is_whole)
        list_codeless(outline);
    if (logs && !obstacle && hook_output_claim())
        obstacle = fill(rewrite, device, outline);
    if (obstacle)
        report_unlogged(rewrite, obstacle);
    else if (rewrite->twin && rewrite->twin->part_count)
        return true;
    release(rewrite, device);
    return false;
}

struct vk_twin *
rewrite_end(struct rewrite *rewrite, VkPipeline original, VkPipeline instrumented)
{
    struct vk_twin *twin = rewrite->twin;
    struct vk_device *device = twin->device;

    twin->pipeline = instrumented;
    if (!instrumented || !handle_put(&device->pipelines, HANDLE_KEY(original), twin)) {
        report_unlogged(rewrite, instrumented ? "out of memory" : DRIVER_REFUSED);
        release(rewrite, device);
        return NULL;
    }
    for (uint32_t i = 0; i < rewrite->stage_count; i++) {
        if (rewrite->rewritten[i].module)
            vk_code_report_logging(rewrite->rewritten[i].code, &rewrite->rewritten[i].result);
    }
    rewrite->twin = NULL;
    release(rewrite, device);
    return twin;
}
