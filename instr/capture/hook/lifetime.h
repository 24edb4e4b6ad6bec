/* On Windows: follows the program into the processes that it starts, and notices its end. */
#ifndef PIXLOG_HOOK_LIFETIME_H
#define PIXLOG_HOOK_LIFETIME_H

#include "instr/capture/hook/exports.h"

/* Before any of the hooks is in place.  `library` is this one's module. */
void lifetime_start(void *library);

extern struct export_hook create_process_a_hook, create_process_w_hook, create_process_as_user_hook,
    exit_process_hook;

#endif
