#include "instr/capture/vulkan/scene/gather.h"

#include <stdlib.h>
#include <string.h>

#include "instr/capture/hook/session.h"
#include "instr/capture/vulkan/scene/gather_code.h"

/* As in gather.comp. */
struct stored_step {
    _Alignas(GATHER_ALIGNMENT) uint64_t source;
    uint64_t indices, target;
    struct gather_job job;
};

/* A step's address is in the first group's y and z, with 15 bits each, since 65,535 is past the
 * least limit of those.  The rest is in the pipeline, so each window of addresses has its own. */
enum { STEP_SHIFT = 4, GROUP_BITS = 15, WINDOW_BITS = STEP_SHIFT + 2 * GROUP_BITS };

struct gather_pipeline {
    struct gather_pipeline *next;
    uint64_t window;
    VkPipeline handle;
};

void
vk_gather_release(struct scene_device *scene)
{
    const struct vk_device *device = scene->device;

    for (struct gather_pipeline *pipeline; (pipeline = scene->gather_pipelines); free(pipeline)) {
        scene->gather_pipelines = pipeline->next;
        device->next.DestroyPipeline(device->handle, pipeline->handle, NULL);
    }
    if (scene->gather_layout)
        scene->next.DestroyPipelineLayout(device->handle, scene->gather_layout, NULL);
}

static bool
create_pipeline(struct scene_device *scene, struct gather_pipeline *pipeline)
{
    const struct vk_device *device = scene->device;
    const uint32_t high_word = (uint32_t)(pipeline->window << (WINDOW_BITS - 32));
    const VkSpecializationMapEntry entry = {0, 0, sizeof high_word};
    const VkSpecializationInfo constants = {1, &entry, sizeof high_word, &high_word};
    const VkShaderModuleCreateInfo code = {STRUCTURE_TYPE(SHADER_MODULE_CREATE_INFO),
                                           .codeSize = sizeof vk_gather_code,
                                           .pCode = vk_gather_code};
    const VkPipelineLayoutCreateInfo empty = {.sType = STRUCTURE_TYPE(PIPELINE_LAYOUT_CREATE_INFO)};
    VkComputePipelineCreateInfo info = {
        STRUCTURE_TYPE(COMPUTE_PIPELINE_CREATE_INFO), .flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT,
        .stage = {STRUCTURE_TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main",
                  .pSpecializationInfo = &constants},
        .layout = scene->gather_layout};

    if (!info.layout &&
        scene->next.CreatePipelineLayout(device->handle, &empty, NULL, &info.layout))
        return false;
    scene->gather_layout = info.layout;
    if (device->next.CreateShaderModule(device->handle, &code, NULL, &info.stage.module))
        return false;

    VkResult result = device->next.CreateComputePipelines(device->handle, VK_NULL_HANDLE, 1, &info,
                                                          NULL, &pipeline->handle);

    device->next.DestroyShaderModule(device->handle, info.stage.module, NULL);
    return result == VK_SUCCESS;
}

/* VK_NULL_HANDLE on failure. */
static VkPipeline
pipeline_for(struct scene_device *scene, uint64_t window)
{
    system_lock(&scene->lock);

    struct gather_pipeline *pipeline = scene->gather_pipelines;

    while (pipeline && pipeline->window != window)
        pipeline = pipeline->next;
    if (!pipeline && (pipeline = malloc(sizeof *pipeline))) {
        *pipeline = (struct gather_pipeline){scene->gather_pipelines, window, VK_NULL_HANDLE};
        if (create_pipeline(scene, pipeline)) {
            scene->gather_pipelines = pipeline;
        } else {
            free(pipeline);
            pipeline = NULL;
        }
    }
    system_unlock(&scene->lock);
    return pipeline ? pipeline->handle : VK_NULL_HANDLE;
}

struct recorder {
    struct scene_device *scene;
    VkCommandBuffer commands;
    VkPipeline bound;
    uint64_t window; /* of that */
    struct vk_gathered *gathered;
};

/* Without a pipeline, the build stays unknown. */
static void
record_step(void *user, const struct gather_step *step)
{
    static struct omission no_pipeline = {
        .what = "the inputs of some acceleration structures",
        .reason = "the device could not make the pipeline that copies them"};
    const uint32_t group_mask = (1 << GROUP_BITS) - 1;
    struct recorder *recorder = user;
    struct vk_gathered *gathered = recorder->gathered;
    const struct stored_step stored = {step->source, step->indices,
                                       gathered->address + step->target, step->job};
    uint64_t address = gathered->address + gathered->steps_at;

    if (!recorder->bound || recorder->window != address >> WINDOW_BITS) {
        VkPipeline pipeline = pipeline_for(recorder->scene, address >> WINDOW_BITS);

        if (!pipeline) {
            gathered->build->gathered.level = LEVEL_UNKNOWN;
            session_list(&no_pipeline);
            return;
        }
        recorder->bound = pipeline;
        recorder->window = address >> WINDOW_BITS;
        recorder->scene->device->next.CmdBindPipeline(recorder->commands,
                                                      VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    }
    memcpy(gathered->bytes + gathered->steps_at, &stored, sizeof stored);
    gathered->steps_at += sizeof stored;
    recorder->scene->next.CmdDispatchBase(
        recorder->commands, 0, (uint32_t)(address >> STEP_SHIFT) & group_mask,
        (uint32_t)(address >> (STEP_SHIFT + GROUP_BITS)) & group_mask,
        step->job.threads / GATHER_GROUP_THREADS, 1, 1);
}

static void
wait_for_writes(const struct recorder *recorder, VkPipelineStageFlags before,
                VkPipelineStageFlags after)
{
    const VkMemoryBarrier barrier = {STRUCTURE_TYPE(MEMORY_BARRIER), NULL,
                                     VK_ACCESS_MEMORY_WRITE_BIT,
                                     VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};

    recorder->scene->device->next.CmdPipelineBarrier(recorder->commands, before, after, 0, 1,
                                                     &barrier, 0, NULL, 0, NULL);
}

/* Its steps follow its copies.  False, after listing why, if its inputs stay unknown. */
static bool
take_room(struct vk_recording *recording, struct vk_gathered *gathered)
{
    static struct omission strange = {.what = "the inputs of some acceleration structures",
                                      .reason = "they have micromaps, motion, a buffer of 2 GiB, "
                                                "or a shape or format that pixlog does not know"};
    struct scene_build *build = &gathered->build->gathered;
    struct gathering measured = {0};
    uint64_t offset = 0;

    gather_start(&measured, GATHER_MEASURE, build);
    build->level = vk_gather_inputs(&measured, &gathered->inputs, build);
    if (build->level == LEVEL_UNKNOWN) {
        session_list(&strange);
        return false;
    }

    struct chunk *chunk = chunks_take_room(
        &recording->device->scene->chunks, &recording->scene->chunks, gathered->build,
        measured.used + (measured.steps + 1) * sizeof(struct stored_step), 0, &offset);

    if (!chunk)
        return false;
    gathered->bytes = chunk->bytes + offset;
    gathered->address = chunk->address + offset;
    gathered->steps_at = measured.used;
    return true;
}

/* Returns whether it counted any vertices. */
static bool
record_pass(struct recorder *recorder, enum gather_pass pass, struct vk_gathered *builds,
            uint32_t count)
{
    struct gathering gathering = {.run = record_step, .user = recorder};

    for (struct vk_gathered *each = builds; each < builds + count; each++) {
        const struct gather_step stamp = gather_stamp();

        if (!each->build)
            continue;
        recorder->gathered = each;
        gathering.room = each->bytes;
        gather_start(&gathering, pass, &each->build->gathered);
        vk_gather_inputs(&gathering, &each->inputs, &each->build->gathered);
        if (pass == GATHER_COPY) /* the host looks only once all has run */
            record_step(recorder, &stamp);
    }
    return gathering.has_counted;
}

/* The application's barriers name only the stage of builds, before this and after it. */
bool
vk_gather(struct vk_recording *recording, struct vk_gathered *builds, uint32_t count)
{
    const VkPipelineStageFlags compute = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                               all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    struct recorder recorder = {.scene = recording->device->scene, .commands = recording->handle};
    bool has_any = false;

    for (struct vk_gathered *each = builds; each < builds + count; each++) {
        if (each->build && !take_room(recording, each))
            each->build = NULL;
        has_any |= each->build != NULL;
    }
    if (!has_any)
        return false;
    wait_for_writes(&recorder, all, compute);
    if (record_pass(&recorder, GATHER_COUNT_USED, builds, count))
        wait_for_writes(&recorder, compute, compute);
    record_pass(&recorder, GATHER_COPY, builds, count);
    wait_for_writes(&recorder, compute, all | VK_PIPELINE_STAGE_HOST_BIT);
    return recorder.bound;
}
