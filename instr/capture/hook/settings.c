#include "instr/capture/hook/settings.h"

#include <stdio.h>
#include <string.h>

#include "instr/capture/hook/system.h"

struct channel *
hook_channel(void)
{
    static struct system_lock lock;
    static struct channel *channel;
    static atomic_bool looked;

    if (looked)
        return channel;
    system_lock(&lock);
    if (!looked) {
        struct channel *found = system_map_shared(CHANNEL_VARIABLE, sizeof *found);

        if (found && found->version == CHANNEL_VERSION) {
            channel = found;
            channel->seen[SEEN_PROCESSES]++;
        }
        looked = true;
    }
    system_unlock(&lock);
    return channel;
}

bool
hook_captures(enum hook_api api)
{
    return hook_channel() && (hook_settings()->api == HOOK_ANY || hook_settings()->api == api);
}

static atomic_bool has_met_direct3d;

void
hook_meet_direct3d(void)
{
    has_met_direct3d = true;
}

bool
hook_has_met_direct3d(void)
{
    return has_met_direct3d;
}

const struct hook_settings *
hook_settings(void)
{
    return &hook_channel()->settings;
}

struct pixlog_options
hook_chosen_options(void)
{
    const struct hook_settings *settings = hook_settings();
    struct pixlog_options options = PIXLOG_DEFAULT_OPTIONS;

    options.passes |= PIXLOG_PASS_TRACERAY | PIXLOG_PASS_DEBUGBREAK |
                      (settings->nonuniform ? PIXLOG_PASS_NONUNIFORM : 0);
    options.candidates = settings->candidates;
    options.sample_rate = settings->sample_rate;
    memcpy(options.region_min, settings->region_min, sizeof options.region_min);
    memcpy(options.region_max, settings->region_max, sizeof options.region_max);
    return options;
}

void
hook_count(enum seen what, uint64_t count)
{
    hook_channel()->seen[what] += count;
}

void
hook_count_lineless(const char *shader, const char *why)
{
    struct channel *channel = hook_channel();

    if (channel->seen[SEEN_LINELESS]++ == 0)
        snprintf(channel->why_lineless, sizeof channel->why_lineless, "%s: %s", shader, why);
}

/* Each process keeps its own tally, so that a launcher's window takes no request from the game. */
bool
hook_take_request(void)
{
    static _Atomic uint32_t taken;
    uint32_t made = hook_channel()->requests;

    return atomic_exchange(&taken, made) != made;
}
