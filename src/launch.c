#include "src/launch.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

#include "decode/base/os.h"
#include "decode/base/trigger.h"
#include "src/output/console.h"

#ifndef HOOK_FOLDER
#define HOOK_FOLDER "../lib/pixlog/"
#endif

/* In pauses.  Ctrl-C reaches the program too, so it first gets the time to end by itself. */
enum {
    SECOND = 1000 / PROCESS_PAUSE_MS,
    ASK_TO_END_AFTER = SECOND,
    LEAVE_AFTER = 3 * SECOND,
    MENTION_SURVIVORS_AFTER = SECOND,
};

struct watch {
    const char *name;
    struct process *process;
    struct channel *channel;
    uint64_t since_interrupt, since_end;
    uint32_t frame_told;
    bool trigger_was_held, told_of_trigger;
};

/* Beside pixlog in the zip, under it in the build tree, or where `make install` puts it, even if
 * the whole prefix has been moved since.  Free the result. */
static char *
find_library(error_report *error)
{
    static const char *const folders[] = {"", ".libs/", HOOK_FOLDER};
    char *self = process_own_path(error), *found = NULL;

    if (!self)
        return NULL;
    (void)fail(error, SYSTEM, "%s is neither beside %s nor in " HOOK_FOLDER " from there",
               process_library_name, self);
    for (size_t i = 0; !found && i < sizeof folders / sizeof *folders; i++) {
        char *path = sqlite3_mprintf("%.*s%s%s", os_folder_length(self), self, folders[i],
                                     process_library_name);

        if (!path)
            (void)fail_memory(error);
        else if (os_path_kind(path) == OS_REGULAR)
            found = os_absolute_path(path, error);
        sqlite3_free(path);
    }
    free(self);
    return found;
}

/* The library has a layer only if it was built with Vulkan's headers. */
static bool
choose_layer(struct process_plan *plan, enum hook_api api, error_report *error)
{
    char *manifest =
        sqlite3_mprintf("%.*s" LAYER_MANIFEST, os_folder_length(plan->library), plan->library);
    bool ok = manifest || fail_memory(error);

    if (ok && api != HOOK_D3D12 && os_path_kind(manifest) == OS_REGULAR)
        plan->layer = LAYER_NAME;
    else if (ok && api == HOOK_VULKAN)
        ok = fail(error, SYSTEM, "%s: is missing; building it takes Vulkan's headers", manifest);
    sqlite3_free(manifest);
    return ok;
}

static void
serve_user(struct watch *watch)
{
    struct channel *channel = watch->channel;
    uint32_t window_owner = channel->ended_frame ? channel->writer : 0;
    bool is_held = trigger_is_held(window_owner);

    if (is_held && !watch->trigger_was_held) {
        channel->requests++;
        console_note("asked for the next frame");
    }
    watch->trigger_was_held = is_held;
    if (window_owner && !watch->told_of_trigger) {
        console_note("%s takes the next frame. The dump is written when the program ends, or on "
                     "Ctrl-C.",
                     trigger_name);
        watch->told_of_trigger = true;
    }

    uint32_t frame = channel->kept_frame;

    if (frame > watch->frame_told && frame <= channel->whole_frame) {
        console_note("captured up to frame %u", frame);
        watch->frame_told = frame;
    }
}

/* A launcher may end before the game that it started has traced a ray. */
static bool
must_wait(struct watch *watch, const struct process_state *state)
{
    uint32_t writer = watch->channel->writer;

    if (state->has_ended && !(writer ? process_is_running(writer) : state->has_survivors))
        return false;
    if (state->has_ended && ++watch->since_end == MENTION_SURVIVORS_AFTER)
        console_note("%s has ended; waiting for what it started, or for Ctrl-C", watch->name);
    if (console_interrupted() && ++watch->since_interrupt == ASK_TO_END_AFTER)
        return process_ask_to_end(watch->process, writer);
    return watch->since_interrupt < LEAVE_AFTER;
}

bool
launch_and_wait(struct pixlog_paths command, const struct pixlog_recording *recording,
                struct process_state *state, error_report *error)
{
    char *library = find_library(error);
    struct process_plan plan = {command, library, CHANNEL_VARIABLE,
                                pixlog_recording_channel_name(recording), NULL};
    struct watch watch = {.name = command.items[0], .channel = pixlog_recording_channel(recording)};

    trigger_arm();
    if (library && choose_layer(&plan, watch.channel->settings.api, error))
        watch.process = process_start(&plan, error);
    free(library);
    if (!watch.process)
        return false;
    do {
        serve_user(&watch);
        process_pause();
        *state = process_look(watch.process);
    } while (must_wait(&watch, state));
    process_release(watch.process);
    return true;
}
