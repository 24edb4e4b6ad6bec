#include "instr/capture/d3d12/hook/commands/queues.h"

#include <stdlib.h>

#include "instr/capture/d3d12/hook/com/enter.h"
#include "instr/capture/d3d12/hook/commands/lanes.h"
#include "instr/capture/d3d12/hook/commands/lists.h"
#include "instr/capture/d3d12/hook/commands/marker_text.h"
#include "instr/capture/d3d12/hook/commands/present.h"
#include "instr/capture/hook/session.h"
#include "instr/capture/hook/settings.h"

struct queue_state {
    struct system_lock lock; /* any thread may call a queue */
    struct markers markers;
    struct device_log *log; /* so that structures last as long as any queue; may be NULL */
    struct lane *lane;      /* NULL until it is given a launch that logs, or a build */
};

static void
destroy_state(void *state)
{
    lane_release(((struct queue_state *)state)->lane);
    device_log_release(((struct queue_state *)state)->log);
    free(state);
}

static const struct attached_kind state_kind = {destroy_state};

static struct queue_state *
enter(ID3D12CommandQueue *queue)
{
    struct queue_state *state = enter_attached(queue, &state_kind);

    if (state)
        system_lock(&state->lock);
    return state;
}

static void
leave(struct queue_state *state)
{
    if (state)
        system_unlock(&state->lock);
    leave_attached(state);
}

static const struct recording *
recording_of(ID3D12CommandList *list)
{
    static const struct recording nothing;
    const struct recording *recording = list_recording(list);

    return recording ? recording : &nothing;
}

/* How many of the lists can share a turn.  It ends before one that repeats a launch, so that each
 * run is a segment, or that the pool may have no room for; but never in a render pass. */
static UINT
count_turn(ID3D12CommandList *const *lists, UINT count)
{
    struct turn_plan plan = {0};
    enum last_pass last_pass = PASS_NONE;

    for (UINT i = 0; i < count; i++) {
        const struct recording *recording = recording_of(lists[i]);

        if (turn_plan_add(&plan, &recording->launches) != TURN_FITS && last_pass != PASS_SUSPENDED)
            return i;
        last_pass = recording->last_pass ? recording->last_pass : last_pass;
    }
    return count;
}

/* An idle frame's launches need no labels. */
static void
add_launches(struct launch_list *launches, const struct queue_state *state,
             ID3D12CommandQueue *queue, const struct recording *recording, uint32_t frame)
{
    const struct launch_list *recorded = &recording->launches;
    char owner[NAME_BYTES] = "";

    if (frame)
        object_name(queue, owner, sizeof owner);
    if (!launch_list_append(launches, recorded, frame ? &state->markers : NULL, owner)) {
        recording->log->structures.has_lost = true;
        session_list_no_memory();
    }
    hook_count(SEEN_LAUNCHES, recorded->count);
}

static void
submit(struct queue_state *state, ID3D12CommandQueue *queue, ID3D12CommandList *const *lists,
       UINT count, uint32_t frame)
{
    static struct omission escaped = {
        .what = "the end of a command list",
        .reason = "it was recorded through methods that pixlog had not intercepted"};
    struct launch_list launches = {.use = USE_IDLE};

    for (UINT i = 0; i < count; i++) {
        const struct recording *recording = recording_of(lists[i]);
        bool matters = recording->launches.count || recording->launches.build_count;

        if (recording->is_open)
            session_list(&escaped);
        if (matters && !state->lane)
            state->lane = lane_create(recording->log);
        if (matters && state->lane)
            add_launches(&launches, state, queue, recording, frame);
        if (matters && !state->lane) {
            recording->log->structures.has_lost = true;
            session_list_no_memory();
        }
        markers_follow(&state->markers, &recording->markers);
    }
    if (launches.count || launches.build_count) {
        lane_submit(state->lane, queue, lists, count, launches, launches.count ? frame : 0);
    } else {
        launch_list_clear(&launches);
        COM_REAL(queue, ExecuteCommandLists)(queue, count, lists);
    }
}

static void STDMETHODCALLTYPE
execute_lists(ID3D12CommandQueue *queue, UINT count, ID3D12CommandList *const *lists)
{
    struct queue_state *state = enter(queue);

    if (!state || !count || !lists) {
        COM_REAL(queue, ExecuteCommandLists)(queue, count, lists);
        leave(state);
        return;
    }

    uint32_t frame = session_captured_frame();

    if (!frame && !session_expects_turns())
        device_logs_shrink();
    for (UINT done = 0, more; done < count; done += more) {
        more = frame ? count_turn(lists + done, count - done) : count;
        submit(state, queue, lists + done, more, frame);
    }
    leave(state);
}

/* The lock keeps it out of another thread's turn. */
static HRESULT STDMETHODCALLTYPE
wait_for(ID3D12CommandQueue *queue, ID3D12Fence *fence, UINT64 value)
{
    struct queue_state *state = enter(queue);
    HRESULT result = COM_REAL(queue, Wait)(queue, fence, value);

    leave(state);
    return result;
}

static void STDMETHODCALLTYPE
begin_event(ID3D12CommandQueue *queue, UINT metadata, const void *data, UINT size)
{
    struct queue_state *state = enter(queue);
    char name[NAME_BYTES];

    if (state)
        markers_begin_event(&state->markers, marker_text(metadata, data, size, name));
    COM_REAL(queue, BeginEvent)(queue, metadata, data, size);
    leave(state);
}

static void STDMETHODCALLTYPE
end_event(ID3D12CommandQueue *queue)
{
    struct queue_state *state = enter(queue);

    if (state)
        markers_end_event(&state->markers);
    COM_REAL(queue, EndEvent)(queue);
    leave(state);
}

static void STDMETHODCALLTYPE
set_marker(ID3D12CommandQueue *queue, UINT metadata, const void *data, UINT size)
{
    struct queue_state *state = enter(queue);
    char name[NAME_BYTES];

    if (state)
        markers_set(&state->markers, marker_text(metadata, data, size, name));
    COM_REAL(queue, SetMarker)(queue, metadata, data, size);
    leave(state);
}

void
queue_adopt(void *object)
{
    static const struct com_method methods[] = {
        COM_METHOD(ID3D12CommandQueue, ExecuteCommandLists, execute_lists),
        COM_METHOD(ID3D12CommandQueue, Wait, wait_for),
        COM_METHOD(ID3D12CommandQueue, BeginEvent, begin_event),
        COM_METHOD(ID3D12CommandQueue, EndEvent, end_event),
        COM_METHOD(ID3D12CommandQueue, SetMarker, set_marker),
    };
    ID3D12CommandQueue *queue = com_as(object, &IID_ID3D12CommandQueue);

    if (!queue)
        return;

    struct queue_state *state = calloc(1, sizeof *state);

    if (state && hook_settings()->scene)
        state->log = device_log_open(device_of(queue));
    if (!state || !attach(queue, &state_kind, state) || !COM_INTERCEPT(queue, methods))
        session_list_no_memory();
    intercept_presents(queue);
}
