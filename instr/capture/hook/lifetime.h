/* Notices the program's end.  On Windows it also follows it into the processes that it starts. */
#ifndef PIXLOG_HOOK_LIFETIME_H
#define PIXLOG_HOOK_LIFETIME_H

/* Call it once there is a device, so that the last turns end before its driver is torn down. */
void lifetime_watch_for_exit(void);

#ifdef _WIN32
#include "instr/capture/hook/exports.h"

/* Before any of the hooks is in place.  `library` is this one's module. */
void lifetime_start(void *library);

extern struct export_hook create_process_a_hook, create_process_w_hook, create_process_as_user_hook,
    exit_process_hook;
#endif

#endif
