#include "instr/capture/hook/lanes.h"

#include <stdlib.h>

#include "instr/capture/hook/output.h"
#include "instr/capture/hook/session.h"
#include "instr/capture/hook/settings.h"

struct submission {
    struct submission *next;
    struct launch_list launches;
    uint32_t frame; /* 0 if idle */
    struct passage passage;
    uint64_t number; /* among the device's */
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

/* Until the counters stand still, so that whatever a finished run waited for is seen to be
 * finished.
 */
static void
read_progress(struct lanes *all)
{
    for (bool moved = true; moved;) {
        moved = false;
        for (struct lane *lane = all->first; lane; lane = lane->next) {
            uint64_t before = lane->reached;

            if (lane->free_runs.first)
                lane->reached = lane->calls->read_progress(lane);
            moved |= lane->reached != before;
        }
    }
}

static void
finish_free_run(struct lane *lane)
{
    const struct launch_list *launches = &lane->free_runs.first->launches;

    if (launches->build_count)
        structures_build(lane->all->structures, launches, 0, launches->build_count);
    pop(&lane->free_runs);
}

/* Those that finished since the last look are taken in the order of their submission. */
static void
forget_finished_runs(struct lanes *all)
{
    read_progress(all);
    for (;;) {
        struct lane *first = NULL;

        for (struct lane *lane = all->first; lane; lane = lane->next) {
            const struct submission *run = lane->free_runs.first;

            if (run && run->passage.finished <= lane->reached &&
                (!first || run->number < first->free_runs.first->number))
                first = lane;
        }
        if (!first)
            return;
        finish_free_run(first);
    }
}

void
lane_join(struct lane *lane, struct lanes *all, const struct lane_calls *calls)
{
    lane->all = all;
    lane->calls = calls;
    system_lock(&all->lock);
    lane->next = all->first;
    all->first = lane;
    system_unlock(&all->lock);
}

static void
destroy(struct lane *lane)
{
    while (lane->free_runs.first)
        finish_free_run(lane);
    lane->calls->destroy(lane);
}

/* Unlocks the lanes, and ends this one if nothing needs it. */
static void
unlock_and_retire(struct lane *lane)
{
    bool is_over = lane->is_released && !lane->turns.first;

    if (is_over)
        forget_finished_runs(lane->all);
    for (struct lane **link = &lane->all->first; is_over; link = &(*link)->next) {
        if (*link == lane) {
            *link = lane->next;
            break;
        }
    }
    system_unlock(&lane->all->lock);
    if (is_over)
        destroy(lane);
}

void
lane_release(struct lane *lane)
{
    if (!lane)
        return;
    system_lock(&lane->all->lock);
    lane->is_released = true;
    unlock_and_retire(lane);
}

/* The thread */

static void
catch_up(struct lanes *all)
{
    system_lock(&all->lock);
    forget_finished_runs(all);
    system_unlock(&all->lock);
}

/* Another queue may still have to run one of the same commands for an idle frame, and would log
 * with it.  That queue may be waiting for this one, so the wait is bounded. */
static bool
wait_for_free_runs(struct lanes *all, const struct launch_list *launches)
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
        catch_up(all);
    }
    return true;
}

static struct room
room_for(const struct lanes *all, const struct launch_list *launches)
{
    uint64_t chosen = (uint64_t)hook_settings()->capacity * cell_size(QUERIES);

    return (struct room){chosen ? chosen : launch_list_room(launches, all->most_wanted), chosen > 0,
                         false};
}

static void
take_turn(struct lane *lane, struct submission *turn)
{
    static struct omission unread = {
        .what = "a submission", .reason = "the device was lost, or there was no memory to read it"};
    struct lanes *all = lane->all;
    const struct lane_calls *calls = lane->calls;
    struct harvest harvest;
    size_t built = 0;

    calls->await_progress(lane, turn->passage.arrived);
    session_start_turn();
    catch_up(all);

    bool wanted = session_wants(turn->frame) && wait_for_free_runs(all, &turn->launches);

    system_lock(&all->pool_lock);
    if (wanted && structures_would_lose(all->structures, &turn->launches)) {
        structures_flush(all->structures, hook_output_begin());
        hook_output_end(0);
    }

    bool is_merged = wanted && launch_list_merge(&turn->launches);
    struct room room = room_for(all, &turn->launches);
    bool is_on = is_merged && calls->switch_on(lane, &turn->launches, &room);

    calls->open_gate(lane, turn->passage.arrived);
    calls->await_progress(lane, turn->passage.finished);
    if (is_on && calls->switch_off(lane, &turn->launches, &harvest)) {
        built = session_save(&harvest, hook_settings()->scene ? all->structures : NULL, turn->frame,
                             room.is_short);
        if (harvest.bytes_wanted > all->most_wanted)
            all->most_wanted = harvest.bytes_wanted;
        harvest_release(&harvest);
    } else if (wanted) {
        session_list(&unread);
    }
    structures_build(all->structures, &turn->launches, built, turn->launches.build_count);
    all->may_shrink = true;
    system_unlock(&all->pool_lock);
}

/* The application may release everything as soon as the last gate opens.  The lock holds it back
 * until this thread is done with the lane. */
static void
serve(void *user)
{
    struct lane *lane = user;
    const struct lane_calls *calls = lane->calls;

    if (calls->mark_thread)
        calls->mark_thread(true);
    system_lock(&lane->all->lock);
    for (;;) {
        struct submission *turn = lane->turns.first;

        system_unlock(&lane->all->lock);
        take_turn(lane, turn);
        system_lock(&lane->all->lock);
        calls->open_gate(lane, turn->passage.finished);
        pop(&lane->turns);
        session_end_turn();
        if (!lane->turns.first)
            break;
    }
    unlock_and_retire(lane);
    if (calls->mark_thread)
        calls->mark_thread(false);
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

struct passage
lane_admit(struct lane *lane, struct launch_list launches, uint32_t frame)
{
    struct lanes *all = lane->all;
    struct submission *submission = malloc(sizeof *submission);
    struct passage passage = {false, lane->last_value + 1, lane->last_value + 2};

    if (!submission) {
        session_list_no_memory();
        all->structures->has_lost = true;
        launch_list_clear(&launches);
        return (struct passage){0};
    }
    lane->last_value = passage.finished;
    *submission = (struct submission){NULL, launches, frame, passage, 0};
    system_lock(&all->lock);
    forget_finished_runs(all);
    submission->number = ++all->submissions;
    passage.takes_turn = enlist(lane, submission);
    system_unlock(&all->lock);
    return passage;
}

enum turn_fit
turn_plan_add(struct turn_plan *plan, const struct launch_list *launches)
{
    uint64_t before = plan->estimate, more = launch_list_estimate(launches);

    plan->estimate += more;
    if (launch_list_mark(launches, &plan->tickets))
        return TURN_REPEATS;
    return before && more && plan->estimate > POOL_MAX_BYTES ? TURN_IS_FULL : TURN_FITS;
}
