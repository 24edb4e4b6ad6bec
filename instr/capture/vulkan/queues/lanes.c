#include "instr/capture/vulkan/queues/lanes.h"

#include <stdlib.h>

struct timeline_lane {
    struct lane lane;
    struct vk_device *device;
    VkSemaphore progress, gate;
    VkCommandPool command_pool;
    VkCommandBuffer barrier; /* between the host and all else, in both directions */

    _Atomic uint64_t first_failed, last_failed; /* values that the queue will never signal */
    bool has_run;                               /* what the thread last waited for */
};

static struct timeline_lane *
timed(struct lane *lane)
{
    return (struct timeline_lane *)lane;
}

static uint64_t
read_progress(struct lane *lane)
{
    const struct vk_device *device = timed(lane)->device;
    uint64_t value;

    return device->next.GetSemaphoreCounterValue(device->handle, timed(lane)->progress, &value)
               ? UINT64_MAX
               : value;
}

VkResult
vk_lane_wait_a_slice(struct lane *lane, uint64_t value)
{
    const struct vk_device *device = timed(lane)->device;
    const VkSemaphoreWaitInfo info = {STRUCTURE_TYPE(SEMAPHORE_WAIT_INFO), .semaphoreCount = 1,
                                      .pSemaphores = &timed(lane)->progress, .pValues = &value};

    return device->next.WaitSemaphores(device->handle, &info, WAIT_SLICE_NANOSECONDS);
}

static void
await_progress(struct lane *base, uint64_t value)
{
    struct timeline_lane *lane = timed(base);
    VkResult result = VK_TIMEOUT;

    while (result == VK_TIMEOUT && (value > lane->last_failed || value < lane->first_failed))
        result = vk_lane_wait_a_slice(base, value);
    lane->has_run = result == VK_SUCCESS;
}

static void
open_gate(struct lane *lane, uint64_t value)
{
    const struct vk_device *device = timed(lane)->device;
    const VkSemaphoreSignalInfo info = {STRUCTURE_TYPE(SEMAPHORE_SIGNAL_INFO),
                                        .semaphore = timed(lane)->gate, .value = value};

    device->next.SignalSemaphore(device->handle, &info);
}

static bool
switch_on(struct lane *lane, const struct launch_list *launches, struct room *room)
{
    return vk_pool_switch_on(timed(lane)->device, launches, room);
}

static bool
switch_off(struct lane *lane, const struct launch_list *launches, struct harvest *harvest)
{
    return vk_pool_switch_off(timed(lane)->device, launches, timed(lane)->has_run ? harvest : NULL);
}

static void
destroy(struct lane *base)
{
    struct timeline_lane *lane = timed(base);
    struct vk_device *device = lane->device;

    device->next.DestroyCommandPool(device->handle, lane->command_pool, NULL);
    device->next.DestroySemaphore(device->handle, lane->progress, NULL);
    device->next.DestroySemaphore(device->handle, lane->gate, NULL);
    free(lane);
    device->lane_count--;
}

static VkSemaphore
create_timeline(const struct vk_device *device)
{
    const VkSemaphoreTypeCreateInfo type = {STRUCTURE_TYPE(SEMAPHORE_TYPE_CREATE_INFO),
                                            .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    const VkSemaphoreCreateInfo info = {STRUCTURE_TYPE(SEMAPHORE_CREATE_INFO), .pNext = &type};
    VkSemaphore made;

    return device->next.CreateSemaphore(device->handle, &info, NULL, &made) ? VK_NULL_HANDLE : made;
}

static bool
record_barrier(struct timeline_lane *lane, uint32_t family)
{
    const VkPipelineStageFlags stages =
        VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT;
    const VkMemoryBarrier barrier = {
        STRUCTURE_TYPE(MEMORY_BARRIER),
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_WRITE_BIT,
        .dstAccessMask =
            VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
    const VkCommandPoolCreateInfo pool_info = {STRUCTURE_TYPE(COMMAND_POOL_CREATE_INFO),
                                               .queueFamilyIndex = family};
    const VkCommandBufferBeginInfo begin = {STRUCTURE_TYPE(COMMAND_BUFFER_BEGIN_INFO),
                                            .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
    const struct vk_device *device = lane->device;
    VkCommandPool pool;

    if (device->next.CreateCommandPool(device->handle, &pool_info, NULL, &pool))
        return false;
    lane->command_pool = pool;

    const VkCommandBufferAllocateInfo info = {STRUCTURE_TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
                                              .commandPool = pool, .commandBufferCount = 1};

    if (device->next.AllocateCommandBuffers(device->handle, &info, &lane->barrier) ||
        device->adopt(device->handle, lane->barrier) ||
        device->next.BeginCommandBuffer(lane->barrier, &begin))
        return false;
    device->next.CmdPipelineBarrier(lane->barrier, stages, stages, 0, 1, &barrier, 0, NULL, 0,
                                    NULL);
    return device->next.EndCommandBuffer(lane->barrier) == VK_SUCCESS;
}

struct lane *
vk_lane_create(struct vk_device *device, uint32_t family)
{
    static const struct lane_calls calls = {read_progress, await_progress, open_gate, switch_on,
                                            switch_off,    destroy,        NULL};
    struct timeline_lane *lane = calloc(1, sizeof *lane);

    if (!lane)
        return NULL;
    device->lane_count++;
    lane->device = device;
    lane->progress = create_timeline(device);
    lane->gate = create_timeline(device);
    if (!lane->progress || !lane->gate || !record_barrier(lane, family)) {
        destroy(&lane->lane);
        return NULL;
    }
    lane_join(&lane->lane, &device->lanes, &calls);
    return &lane->lane;
}

void
vk_lanes_await_end(struct vk_device *device)
{
    while (device->lane_count)
        system_sleep(1);
}

static VkSemaphoreSubmitInfo
reaching(VkSemaphore semaphore, uint64_t value)
{
    return (VkSemaphoreSubmitInfo){STRUCTURE_TYPE(SEMAPHORE_SUBMIT_INFO), .semaphore = semaphore,
                                   .value = value,
                                   .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
}

#define BATCH(...) ((VkSubmitInfo2){STRUCTURE_TYPE(SUBMIT_INFO_2), __VA_ARGS__})
#define WAITS(count, first) .waitSemaphoreInfoCount = (count), .pWaitSemaphoreInfos = (first)
#define RUNS(first) .commandBufferInfoCount = 1, .pCommandBufferInfos = (first)
#define SIGNALS(count, first) .signalSemaphoreInfoCount = (count), .pSignalSemaphoreInfos = (first)

uint64_t
vk_lane_mark(struct lane *base, const struct submit_call *call)
{
    const VkSemaphoreSubmitInfo mark = reaching(timed(base)->progress, ++base->last_value);

    return submit_call_send(call, 1, &BATCH(SIGNALS(1, &mark)), VK_NULL_HANDLE) ? 0 : mark.value;
}

/* The application's signals come after ours, so whatever waits for them finds the builds done. */
static VkResult
run_freely(const struct timeline_lane *lane, const struct submit_call *call,
           const VkSubmitInfo2 *batch, VkFence fence, struct passage passage)
{
    const VkSemaphoreSubmitInfo finished = reaching(lane->progress, passage.finished);
    VkSubmitInfo2 batches[] = {
        *batch,
        BATCH(SIGNALS(1, &finished)),
        BATCH(SIGNALS(batch->signalSemaphoreInfoCount, batch->pSignalSemaphoreInfos)),
    };

    batches[0].signalSemaphoreInfoCount = 0;
    return submit_call_send(call, batch->signalSemaphoreInfoCount ? 3 : 2, batches, fence);
}

static VkResult
run_in_turn(const struct timeline_lane *lane, const struct submit_call *call,
            const VkSubmitInfo2 *batch, VkFence fence, struct passage passage)
{
    const VkSemaphoreSubmitInfo arrived = reaching(lane->progress, passage.arrived),
                                may_start = reaching(lane->gate, passage.arrived),
                                finished = reaching(lane->progress, passage.finished),
                                may_leave = reaching(lane->gate, passage.finished);
    const VkCommandBufferSubmitInfo barrier = {STRUCTURE_TYPE(COMMAND_BUFFER_SUBMIT_INFO),
                                               .commandBuffer = lane->barrier};
    uint32_t wait_count = batch->waitSemaphoreInfoCount;
    VkSemaphoreSubmitInfo *waits = calloc(wait_count + 1, sizeof *waits);
    VkSubmitInfo2 batches[] = {
        BATCH(WAITS(wait_count, waits), SIGNALS(1, &arrived)),
        BATCH(WAITS(1, &may_start), RUNS(&barrier)),
        *batch,
        BATCH(RUNS(&barrier), SIGNALS(1, &finished)),
        BATCH(WAITS(1, &may_leave),
              SIGNALS(batch->signalSemaphoreInfoCount, batch->pSignalSemaphoreInfos)),
    };

    if (!waits)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i < wait_count; i++) {
        waits[i] = batch->pWaitSemaphoreInfos[i];
        waits[i].stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT;
    }
    batches[2].waitSemaphoreInfoCount = batches[2].signalSemaphoreInfoCount = 0;

    VkResult result = submit_call_send(call, sizeof batches / sizeof *batches, batches, fence);

    free(waits);
    return result;
}

VkResult
vk_lane_submit(struct lane *base, const struct submit_call *call, const VkSubmitInfo2 *batch,
               VkFence fence, struct launch_list launches, uint32_t frame)
{
    struct timeline_lane *lane = timed(base);
    struct passage passage = lane_admit(base, launches, frame);

    if (!passage.finished)
        return submit_call_send(call, 1, batch, fence);

    VkResult result =
        (passage.takes_turn ? run_in_turn : run_freely)(lane, call, batch, fence, passage);

    if (result != VK_SUCCESS) {
        if (!lane->first_failed || lane->last_failed + 1 != passage.arrived)
            lane->first_failed = passage.arrived;
        lane->last_failed = passage.finished;
    }
    return result;
}
