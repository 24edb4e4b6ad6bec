/* Makes turns of a batch. */
#include <stdlib.h>

#include "instr/capture/hook/listed.h"
#include "instr/capture/hook/session.h"
#include "instr/capture/hook/settings.h"
#include "instr/capture/vulkan/queues/lanes.h"
#include "instr/capture/vulkan/queues/queues.h"
#include "instr/capture/vulkan/recording.h"

static const struct vk_recording *
recording_of(VkCommandBuffer commands)
{
    static const struct vk_recording nothing;
    const struct vk_recording *recording = vk_recording_of(commands);

    return recording ? recording : &nothing;
}

static bool
has_work(const struct submit_call *call, uint32_t place, bool launches_count)
{
    VkCommandBuffer commands;

    for (uint32_t i = 0; (commands = submit_call_commands(call, place, i)); i++) {
        const struct launch_list *launches = &recording_of(commands)->launches;

        if ((launches_count && launches->count) || launches->build_count)
            return true;
    }
    return false;
}

bool
vk_batch_matters(const struct submit_call *call, uint32_t place)
{
    return has_work(call, place, true);
}

static void
follow_labels(struct vk_queue *queue, const struct vk_recording *recording)
{
    markers_follow(&queue->spanning, &recording->markers);
    queue->spanning.ended_outside = 0;
}

void
vk_batch_follow(struct vk_queue *queue, const struct submit_call *call, uint32_t place)
{
    VkCommandBuffer commands;

    for (uint32_t i = 0; (commands = submit_call_commands(call, place, i)); i++)
        follow_labels(queue, recording_of(commands));
}

/* How many of the buffers can share a turn.  Nothing may come between the parts of a render pass,
 * so it ends only outside one. */
static uint32_t
count_turn(const VkCommandBufferSubmitInfo *buffers, uint32_t count, uint32_t *frame)
{
    struct turn_plan plan = {0};
    enum vk_pass pass = PASS_ENDED;

    for (uint32_t i = 0; i < count; i++) {
        const struct vk_recording *recording = recording_of(buffers[i].commandBuffer);
        enum turn_fit fit = turn_plan_add(&plan, &recording->launches);

        if (fit != TURN_FITS && pass != PASS_SUSPENDED)
            return i;
        if (fit == TURN_REPEATS || recording->repeats_tickets) {
            list_once("a submission", "it runs a command buffer twice, once within a "
                                      "suspended render pass");
            *frame = 0;
        }
        pass = recording->pass == PASS_UNSEEN ? pass : recording->pass;
    }
    return count;
}

/* An idle frame's launches need no labels. */
static bool
add_launches(struct launch_list *launches, struct vk_queue *queue,
             const struct vk_recording *recording, uint32_t frame)
{
    char owner[NAME_BYTES];

    hook_count(SEEN_LAUNCHES, recording->launches.count);
    if (!recording->device)
        return true;
    if (!frame)
        return launch_list_append(launches, &recording->launches, NULL, "");

    struct markers outer = queue->labels;

    markers_follow(&outer, &queue->spanning);
    vk_device_read_name(queue->device, queue->name, owner);
    return launch_list_append(launches, &recording->launches, &outer, owner);
}

/* What a launch logs stays in its live ticket until something saves that.  So one that saves
 * nothing shares the ticket of the next that does, or else is found in the live ticket itself. */
static bool
share_tickets(struct launch_list *launches)
{
    uint32_t last = 0;

    for (size_t i = 0; i < launches->count; i++)
        last = launches->items[i].live_ticket > last ? launches->items[i].live_ticket : last;

    uint32_t *saved_in = calloc(last + 1, sizeof *saved_in);

    if (!saved_in)
        return false;
    for (size_t i = launches->count; i-- > 0;) {
        uint32_t live = launches->items[i].live_ticket;

        if (launches->items[i].ticket == IDLE_TICKET)
            launch_list_set_ticket(launches, i, saved_in[live] ? saved_in[live] : live);
        saved_in[live] = launches->items[i].ticket;
    }
    free(saved_in);
    return true;
}

static VkResult
submit_turn(struct vk_queue *queue, const struct submit_call *call, const VkSubmitInfo2 *batch,
            VkFence fence, uint32_t frame)
{
    struct launch_list launches = {.use = USE_IDLE};
    bool has_all = true;

    for (uint32_t i = 0; i < batch->commandBufferInfoCount; i++) {
        const struct vk_recording *recording =
            recording_of(batch->pCommandBufferInfos[i].commandBuffer);

        has_all &= add_launches(&launches, queue, recording, frame);
        follow_labels(queue, recording);
    }
    if (!has_all || (frame && !share_tickets(&launches))) {
        queue->device->structures.has_lost = true;
        session_list_no_memory();
        frame = 0;
    }
    return vk_lane_submit(queue->lane, call, batch, fence, launches, launches.count ? frame : 0);
}

/* The first turn has the batch's waits, and the last its signals and its frame boundary. */
static VkResult
submit_turns(struct vk_queue *queue, const struct submit_call *call, const VkSubmitInfo2 *batch,
             VkFence fence)
{
    uint32_t captured = session_captured_frame();
    struct chain unmarked = {.first = batch->pNext};
    VkSubmitInfo2 rest = *batch;
    VkResult result = VK_SUCCESS;

    if (!captured && !session_expects_turns())
        vk_pool_shrink(queue->device);
    while (rest.commandBufferInfoCount && result == VK_SUCCESS) {
        VkSubmitInfo2 turn = rest;
        uint32_t frame = captured;

        if (frame)
            turn.commandBufferInfoCount =
                count_turn(rest.pCommandBufferInfos, rest.commandBufferInfoCount, &frame);
        rest.waitSemaphoreInfoCount = 0;
        rest.pCommandBufferInfos += turn.commandBufferInfoCount;
        rest.commandBufferInfoCount -= turn.commandBufferInfoCount;
        if (rest.commandBufferInfoCount) {
            chain_remove(&unmarked, STRUCTURE_TYPE(FRAME_BOUNDARY_EXT));
            turn.pNext = unmarked.first;
            turn.signalSemaphoreInfoCount = 0;
        }
        result = submit_turn(queue, call, &turn,
                             rest.commandBufferInfoCount ? VK_NULL_HANDLE : fence, frame);
        if (result != VK_SUCCESS && turn.pCommandBufferInfos != batch->pCommandBufferInfos)
            result = FAILED_HALFWAY;
    }
    chain_release(&unmarked);
    return result;
}

VkResult
vk_batch_submit(struct vk_queue *queue, const struct submit_call *call, uint32_t place,
                VkFence fence)
{
    static struct omission untracked = {
        .what = "a submission",
        .reason =
            "it has a keyed mutex or a Direct3D fence, or there was no memory to keep track of it"};
    struct batch batch;
    VkResult result;

    session_note_rays(HOOK_VULKAN);
    if (batch_read(&batch, call, place) && vk_queue_lane(queue)) {
        result = submit_turns(queue, call, &batch.info, fence);
    } else {
        if (has_work(call, place, false))
            queue->device->structures.has_lost = true;
        session_list(&untracked);
        vk_batch_follow(queue, call, place);
        result = submit_call_pass(call, place, 1, fence);
    }
    batch_release(&batch);
    return result;
}
