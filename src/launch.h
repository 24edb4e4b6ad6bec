/* Runs the user's program under the capture library, until there is no more to wait for. */
#ifndef PIXLOG_SRC_LAUNCH_H
#define PIXLOG_SRC_LAUNCH_H

#include "decode/base/process.h"
#include "decode/include/pixlog_recording.h"

/* `state` is the program's when pixlog stopped waiting. */
bool launch_and_wait(struct pixlog_paths command, const struct pixlog_recording *recording,
                     struct process_state *state, error_report *error);

#endif
