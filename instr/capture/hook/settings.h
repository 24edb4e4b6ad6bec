/* What `pixlog capture` asks of the hook, and what the hook tells it has seen.  Any thread may
 * call these. */
#ifndef PIXLOG_HOOK_SETTINGS_H
#define PIXLOG_HOOK_SETTINGS_H

#include "instr/format/channel.h"
#include "instr/include/pixlog_instr.h"

/* NULL unless `pixlog capture` started this process.  The hook then does nothing, and so calls
 * nothing below but the next. */
struct channel *hook_channel(void);

/* Whether there is a channel, and the user has not chosen another API. */
bool hook_captures(enum hook_api api);

/* The first is for just before a call that may make a Direct3D 12 device. */
void hook_meet_direct3d(void);
bool hook_has_met_direct3d(void);

const struct hook_settings *hook_settings(void);

/* The default options, with the user's choice of candidates, sampling and region. */
struct pixlog_options hook_chosen_options(void);

void hook_count(enum seen what, uint64_t count);
void hook_count_lineless(const char *shader, const char *why);

/* Whether the user asked for the next frame since the last call. */
bool hook_take_request(void);

#endif
