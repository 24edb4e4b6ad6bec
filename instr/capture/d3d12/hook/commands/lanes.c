#include "instr/capture/d3d12/hook/commands/lanes.h"

#include <stdlib.h>

#include "instr/capture/d3d12/hook/com/intercept.h"
#include "instr/capture/hook/session.h"

struct fenced_lane {
    struct lane lane;
    struct device_log *log;
    ID3D12Fence *progress, *gate;
};

static struct fenced_lane *
fenced(struct lane *lane)
{
    return (struct fenced_lane *)lane;
}

static uint64_t
read_progress(struct lane *lane)
{
    return COM_GET(fenced(lane)->progress, GetCompletedValue);
}

static void
await_progress(struct lane *lane, uint64_t value)
{
    fence_wait(fenced(lane)->progress, value);
}

static void
open_gate(struct lane *lane, uint64_t value)
{
    COM_CALL(fenced(lane)->gate, Signal, value);
}

static bool
switch_on(struct lane *lane, const struct launch_list *launches, struct room *room)
{
    return pool_switch_on(&fenced(lane)->log->pool, launches, room);
}

static bool
switch_off(struct lane *lane, const struct launch_list *launches, struct harvest *harvest)
{
    return pool_switch_off(&fenced(lane)->log->pool, launches, harvest);
}

static void
destroy(struct lane *lane)
{
    struct device_log *log = fenced(lane)->log;

    copier_disown(&log->pool.copier, fenced(lane)->progress);
    copier_disown(&log->pool.copier, fenced(lane)->gate);
    free(lane);
    device_log_release(log);
}

static void
mark_thread(bool is_ours)
{
    if (is_ours)
        com_enter();
    else
        com_leave();
}

struct lane *
lane_create(struct device_log *log)
{
    static const struct lane_calls calls = {read_progress, await_progress, open_gate,  switch_on,
                                            switch_off,    destroy,        mark_thread};
    struct fenced_lane *made = calloc(1, sizeof *made);

    if (!made)
        return NULL;
    made->log = device_log_hold(log);
    if (!copier_create_fence(&log->pool.copier, &made->progress) ||
        !copier_create_fence(&log->pool.copier, &made->gate)) {
        destroy(&made->lane);
        return NULL;
    }
    session_note_rays(HOOK_D3D12);
    lane_join(&made->lane, &log->lanes, &calls);
    return &made->lane;
}

static void
stop_at_gate(struct lane *lane, ID3D12CommandQueue *queue, UINT64 value)
{
    COM_REAL(queue, Signal)(queue, fenced(lane)->progress, value);
    COM_REAL(queue, Wait)(queue, fenced(lane)->gate, value);
}

void
lane_submit(struct lane *lane, ID3D12CommandQueue *queue, ID3D12CommandList *const *lists,
            UINT count, struct launch_list launches, uint32_t frame)
{
    struct passage passage = lane_admit(lane, launches, frame);

    if (passage.takes_turn)
        stop_at_gate(lane, queue, passage.arrived);
    COM_REAL(queue, ExecuteCommandLists)(queue, count, lists);
    if (passage.takes_turn)
        stop_at_gate(lane, queue, passage.finished);
    else if (passage.finished)
        COM_REAL(queue, Signal)(queue, fenced(lane)->progress, passage.finished);
}
