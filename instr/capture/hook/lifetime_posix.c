#include "instr/capture/hook/lifetime.h"

#include <stdlib.h>

#include "instr/capture/hook/output.h"
#include "instr/capture/hook/session.h"
#include "instr/capture/hook/settings.h"
#include "instr/capture/hook/system.h"

static uint32_t device_owner;

static void
on_exit_of_program(void)
{
    if (device_owner != system_process_id()) /* after a fork */
        return;
    session_exit();
    hook_output_exit();
}

static void
watch(void)
{
    device_owner = system_process_id();
    atexit(on_exit_of_program);
}

void
lifetime_watch_for_exit(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, watch);
}

__attribute__((constructor)) static void
count_process(void)
{
    hook_channel();
}
