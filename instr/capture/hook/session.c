#include "instr/capture/hook/session.h"

#include <stdatomic.h>

#include "instr/capture/hook/output.h"
#include "instr/capture/hook/settings.h"
#include "instr/capture/hook/structures.h"
#include "instr/capture/hook/system.h"

/* How long to wait for a turn to start.  Its queue may be held by a fence that the program signals
 * only after we return, and nothing tells that from a slow queue. */
enum { START_MILLISECONDS = 1000 };

/* A turn that has started needs no more from the program, so this is only for a GPU that hangs. */
enum { FINISH_MILLISECONDS = 60000 };

#define NOT_FOUND UINT32_MAX

static struct {
    struct system_lock lock;
    struct system_condition progress;
    uint32_t frames_ended;
    uint32_t expected_turns, started_turns; /* that have not ended */
    bool signals_late;                      /* so waiting for a turn to start is in vain */

    /* The latest search for a frame that traces rays.  All frames from `first` are captured until
     * one does, since only the GPU knows. */
    uint32_t first, found; /* both 0 before any */
    uint32_t valued;       /* its first frame that logged anything, or 0 */
    uint32_t rayless;      /* the last frame whose values were passed over */
    bool is_requested, has_begun;

    enum hook_api presenter; /* HOOK_ANY before the first */
    atomic_bool has_rays[HOOK_VULKAN + 1];
} session;

static uint32_t
current_frame(void)
{
    return session.frames_ended + 1;
}

static void
search_from_here(void)
{
    session.first = current_frame();
    session.found = NOT_FOUND;
    session.valued = 0;
    session.is_requested = false;
}

static void
lock_session(void)
{
    system_lock(&session.lock);
    if (!session.has_begun && !hook_settings()->first_frame)
        search_from_here();
    session.has_begun = true;
}

struct pixlog_options
hook_shader_options(void)
{
    struct pixlog_options options = hook_chosen_options();

    options.pooled = true;
    return options;
}

static bool
wait_for_turns(uint32_t milliseconds_to_start)
{
    while (session.expected_turns) {
        uint32_t limit = session.started_turns ? FINISH_MILLISECONDS : milliseconds_to_start;

        if (!limit || !system_wait(&session.progress, &session.lock, limit))
            break;
    }
    return !session.expected_turns;
}

void
session_end_frame(void)
{
    lock_session();
    session.frames_ended++;
    hook_output_progress(session.frames_ended, session.expected_turns > 0);
    if (!wait_for_turns(session.signals_late ? 0 : START_MILLISECONDS))
        session.signals_late = true;

    /* A new search would disown the turns that the last one still expects. */
    if (session.is_requested && !session.expected_turns)
        search_from_here();
    system_unlock(&session.lock);
}

void
session_take_next_frame(void)
{
    lock_session();
    session.is_requested = true;
    system_unlock(&session.lock);
}

bool
session_ends_frames(enum hook_api api)
{
    lock_session();
    if (!session.presenter || (session.has_rays[api] && !session.has_rays[session.presenter]))
        session.presenter = api;

    bool ends = session.presenter == api;

    system_unlock(&session.lock);
    return ends;
}

void
session_note_rays(enum hook_api api)
{
    session.has_rays[api] = true;
}

void
session_present(enum hook_api api)
{
    if (!session_ends_frames(api))
        return;
    if (hook_take_request())
        session_take_next_frame();
    hook_count(SEEN_FRAMES, 1);
    session_end_frame();
}

void
session_exit(void)
{
    static struct omission unfinished = {.what = "the last submissions",
                                         .reason = "the program ended before the GPU had run them"};

    lock_session();
    bool finished = wait_for_turns(START_MILLISECONDS);

    system_unlock(&session.lock);
    if (!finished)
        session_list(&unfinished);
}

static bool
is_chosen(uint32_t frame)
{
    return frame >= hook_settings()->first_frame && frame <= hook_settings()->last_frame;
}

static bool
is_searched(uint32_t frame)
{
    return frame >= session.first && frame <= session.found;
}

bool
session_wants(uint32_t frame)
{
    lock_session();
    bool wanted = frame && (is_chosen(frame) || is_searched(frame));

    system_unlock(&session.lock);
    return wanted && !hook_output_is_lost();
}

uint32_t
session_captured_frame(void)
{
    lock_session();
    uint32_t frame = current_frame();

    system_unlock(&session.lock);
    return session_wants(frame) ? frame : 0;
}

/* No frame may ever trace, so a search also keeps the first that logs only values. */
static bool
keeps(uint32_t frame, bool has_rays)
{
    static struct omission early_values = {
        .what = "values from before the frame's first ray",
        .reason = "the frame was not yet known to trace; choose it with --frames"};

    lock_session();
    if (has_rays && is_searched(frame) && session.found == NOT_FOUND)
        session.found = frame;
    if (is_searched(frame) && !session.valued)
        session.valued = frame;

    bool kept = is_chosen(frame) ||
                (is_searched(frame) && (session.found != NOT_FOUND || frame == session.valued));
    bool lacks_values = kept && frame == session.rayless;

    if (!kept)
        session.rayless = frame;
    system_unlock(&session.lock);
    if (lacks_values)
        session_list(&early_values);
    return kept;
}

static void
explain_losses(const struct harvest *harvest, bool is_short)
{
    static struct omission damaged = {.what = "the rays of a submission",
                                      .reason = "something else wrote over their log on the GPU"},
                           unread = {.what = "the rays of a submission",
                                     .reason = "there was no memory to read them, or the device "
                                               "was lost"},
                           cramped = {.what = "the last rays of a submission",
                                      .reason = "the GPU had no more memory for the log"};

    if (harvest->is_damaged)
        session_list(&damaged);
    else if (!harvest_is_whole(harvest))
        session_list(&unread);
    else if (harvest->has_losses && is_short)
        session_list(&cramped);
}

/* Each turn is kept at once, since a program may end in the middle of a frame. */
size_t
session_save(const struct harvest *harvest, struct structures *structures, uint32_t frame,
             bool is_short)
{
    const struct launch_list *launches = harvest->launches;
    size_t built = 0;

    if (!harvest->bytes_wanted || !keeps(frame, harvest->has_rays))
        return built;
    explain_losses(harvest, is_short);

    struct dump_writer *writer = hook_output_begin();

    for (size_t i = 0; i < launches->count; i++) {
        if (!harvest_has_records(harvest, i))
            continue;
        if (structures) {
            structures_build(structures, launches, built, launches->items[i].builds_before);
            built = launches->items[i].builds_before;
            structures_put(structures, &launches->items[i], writer);
        }
        harvest_put(harvest, i, frame, hook_settings()->candidates, writer);
    }
    hook_output_end(frame);
    return built;
}

static void
count_turns(int expected, int started)
{
    lock_session();
    session.expected_turns += (uint32_t)expected;
    session.started_turns += (uint32_t)started;
    hook_output_progress(session.frames_ended, session.expected_turns > 0);
    system_wake_all(&session.progress);
    system_unlock(&session.lock);
}

void
session_expect_turn(void)
{
    count_turns(1, 0);
}

void
session_start_turn(void)
{
    count_turns(0, 1);
}

void
session_end_turn(void)
{
    count_turns(-1, -1);
}

bool
session_expects_turns(void)
{
    lock_session();
    bool any = session.expected_turns;

    system_unlock(&session.lock);
    return any;
}

void
session_list(struct omission *omission)
{
    if (!atomic_exchange(&omission->is_listed, true))
        hook_output_unlogged(omission->what, omission->reason);
}

void
session_list_no_memory(void)
{
    static struct omission no_memory = {.what = "some launches",
                                        .reason = "there was no memory to keep track of them"};

    session_list(&no_memory);
}
