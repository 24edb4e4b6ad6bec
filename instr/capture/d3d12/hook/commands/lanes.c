#include "instr/capture/d3d12/hook/commands/lanes.h"

#include <stdlib.h>

#include "instr/capture/d3d12/hook/com/intercept.h"
#include "instr/capture/hook/output.h"
#include "instr/capture/hook/session.h"
#include "instr/capture/hook/settings.h"

struct submission {
    struct submission *next;
    struct launch_list launches;
    uint32_t frame;           /* 0 if idle */
    UINT64 arrived, finished; /* values of both fences */
    uint64_t number;          /* among the device's */
};

struct backlog {
    struct submission *first, *last;
};

struct lane {
    struct lane *next;
    struct device_log *log;
    ID3D12Fence *progress, *gate; /* the queue signals the first, and the thread the second */
    UINT64 last_value, reached;
    struct backlog free_runs;
    struct backlog turns; /* a thread serves these for as long as there are any */
    bool is_released;
};

static void
push(struct backlog *backlog, struct submission *submission)
{
    *(backlog->first ? &backlog->last->next : &backlog->first) = submission;
    backlog->last = submission;
}

static void
pop(struct backlog *backlog)
{
    struct submission *submission = backlog->first;

    backlog->first = submission->next;
    launch_list_clear(&submission->launches);
    free(submission);
}

/* Until the fences stand still, so that whatever a finished run waited for is seen to be finished.
 */
static void
read_progress(struct device_log *log)
{
    for (bool moved = true; moved;) {
        moved = false;
        for (struct lane *lane = log->lanes; lane; lane = lane->next) {
            UINT64 before = lane->reached;

            if (lane->free_runs.first)
                lane->reached = COM_GET(lane->progress, GetCompletedValue);
            moved |= lane->reached != before;
        }
    }
}

static void
finish_free_run(struct lane *lane)
{
    const struct launch_list *launches = &lane->free_runs.first->launches;

    if (launches->build_count)
        structures_build(&lane->log->structures, launches, 0, launches->build_count);
    pop(&lane->free_runs);
}

/* Those that finished since the last look are taken in the order of their submission. */
static void
forget_finished_runs(struct device_log *log)
{
    read_progress(log);
    for (;;) {
        struct lane *first = NULL;

        for (struct lane *lane = log->lanes; lane; lane = lane->next) {
            const struct submission *run = lane->free_runs.first;

            if (run && run->finished <= lane->reached &&
                (!first || run->number < first->free_runs.first->number))
                first = lane;
        }
        if (!first)
            return;
        finish_free_run(first);
    }
}

static void
destroy(struct lane *lane)
{
    struct device_log *log = lane->log;

    while (lane->free_runs.first)
        finish_free_run(lane);
    copier_disown(&log->pool.copier, lane->progress);
    copier_disown(&log->pool.copier, lane->gate);
    free(lane);
    device_log_release(log);
}

struct lane *
lane_create(struct device_log *log)
{
    struct lane *lane = calloc(1, sizeof *lane);

    if (!lane)
        return NULL;
    lane->log = device_log_hold(log);
    if (!copier_create_fence(&log->pool.copier, &lane->progress) ||
        !copier_create_fence(&log->pool.copier, &lane->gate)) {
        destroy(lane);
        return NULL;
    }
    system_lock(&log->lanes_lock);
    lane->next = log->lanes;
    log->lanes = lane;
    system_unlock(&log->lanes_lock);
    return lane;
}

/* Unlocks the lanes, and ends this one if nothing needs it. */
static void
unlock_and_retire(struct lane *lane)
{
    bool is_over = lane->is_released && !lane->turns.first;

    if (is_over)
        forget_finished_runs(lane->log);
    for (struct lane **link = &lane->log->lanes; is_over; link = &(*link)->next) {
        if (*link == lane) {
            *link = lane->next;
            break;
        }
    }
    system_unlock(&lane->log->lanes_lock);
    if (is_over)
        destroy(lane);
}

void
lane_release(struct lane *lane)
{
    if (!lane)
        return;
    system_lock(&lane->log->lanes_lock);
    lane->is_released = true;
    unlock_and_retire(lane);
}

/* The thread */

static void
catch_up(struct device_log *log)
{
    system_lock(&log->lanes_lock);
    forget_finished_runs(log);
    system_unlock(&log->lanes_lock);
}

/* Another queue may still have to run one of the same bundles for an idle frame, and would log with
 * it.  That queue may be waiting for this one, so the wait is bounded. */
static bool
wait_for_free_runs(struct device_log *log, const struct launch_list *launches)
{
    enum { PATIENCE_MILLISECONDS = 2000 };
    static struct omission shared = {
        .what = "a submission",
        .reason = "another queue had yet to run some of its commands for an earlier frame, and "
                  "the two could not be told apart"};
    uint64_t start = system_milliseconds();

    while (launch_list_is_used(launches, USE_IDLE)) {
        if (system_milliseconds() - start > PATIENCE_MILLISECONDS) {
            session_list(&shared);
            return false;
        }
        system_sleep(1);
        catch_up(log);
    }
    return true;
}

static void
take_turn(struct lane *lane, struct submission *turn)
{
    static struct omission unread = {
        .what = "a submission", .reason = "the device was lost, or there was no memory to read it"};
    struct device_log *log = lane->log;
    struct harvest harvest;
    size_t built = 0;

    fence_wait(lane->progress, turn->arrived);
    session_start_turn();
    catch_up(log);

    bool wanted = session_wants(turn->frame) && wait_for_free_runs(log, &turn->launches);

    system_lock(&log->pool_lock);
    if (wanted && structures_would_lose(&log->structures, &turn->launches)) {
        structures_flush(&log->structures, hook_output_begin());
        hook_output_end(0);
    }

    bool is_on =
        wanted && launch_list_merge(&turn->launches) && pool_switch_on(&log->pool, &turn->launches);

    COM_CALL(lane->gate, Signal, turn->arrived);
    fence_wait(lane->progress, turn->finished);
    if (is_on && pool_switch_off(&log->pool, &turn->launches, &harvest)) {
        built = session_save(&harvest, hook_settings()->scene ? &log->structures : NULL,
                             turn->frame, log->pool.is_short);
        harvest_release(&harvest);
    } else if (wanted) {
        session_list(&unread);
    }
    structures_build(&log->structures, &turn->launches, built, turn->launches.build_count);
    log->may_shrink = true;
    system_unlock(&log->pool_lock);
}

/* The application may release everything as soon as the last gate opens.  The lock holds it back
 * until this thread is done with the lane. */
static void
serve(void *user)
{
    struct lane *lane = user;

    com_enter();
    system_lock(&lane->log->lanes_lock);
    for (;;) {
        struct submission *turn = lane->turns.first;

        system_unlock(&lane->log->lanes_lock);
        take_turn(lane, turn);
        system_lock(&lane->log->lanes_lock);
        COM_CALL(lane->gate, Signal, turn->finished);
        pop(&lane->turns);
        session_end_turn();
        if (!lane->turns.first)
            break;
    }
    unlock_and_retire(lane);
    com_leave();
}

/* Submitting */

/* An idle submission needs a turn too if its tickets may be switched on for another. */
static bool
enlist(struct lane *lane, struct submission *submission)
{
    static struct omission no_thread = {.what = "a submission",
                                        .reason = "no thread could be started to read it"};
    bool takes_turn = submission->frame || launch_list_is_used(&submission->launches, USE_TURN);

    if (takes_turn && !lane->turns.first && !system_start_thread(serve, lane)) {
        session_list(&no_thread);
        takes_turn = false;
    }
    if (takes_turn) {
        launch_list_set_use(&submission->launches, USE_TURN);
        session_expect_turn();
    }
    push(takes_turn ? &lane->turns : &lane->free_runs, submission);
    return takes_turn;
}

static void
stop_at_gate(struct lane *lane, ID3D12CommandQueue *queue, UINT64 value)
{
    COM_REAL(queue, Signal)(queue, lane->progress, value);
    COM_REAL(queue, Wait)(queue, lane->gate, value);
}

void
lane_submit(struct lane *lane, ID3D12CommandQueue *queue, ID3D12CommandList *const *lists,
            UINT count, struct launch_list launches, uint32_t frame)
{
    struct device_log *log = lane->log;
    struct submission *submission = malloc(sizeof *submission);
    UINT64 arrived = ++lane->last_value, finished = ++lane->last_value;

    if (!submission) {
        session_list_no_memory();
        log->structures.has_lost = true;
        launch_list_clear(&launches);
        COM_REAL(queue, ExecuteCommandLists)(queue, count, lists);
        return;
    }
    *submission = (struct submission){NULL, launches, frame, arrived, finished, 0};
    system_lock(&log->lanes_lock);
    forget_finished_runs(log);
    submission->number = ++log->submissions;

    bool takes_turn = enlist(lane, submission);

    system_unlock(&log->lanes_lock);
    if (takes_turn)
        stop_at_gate(lane, queue, arrived);
    COM_REAL(queue, ExecuteCommandLists)(queue, count, lists);
    if (takes_turn)
        stop_at_gate(lane, queue, finished);
    else
        COM_REAL(queue, Signal)(queue, lane->progress, finished);
}
