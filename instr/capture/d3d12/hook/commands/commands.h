/* Command lists and queues. */
#ifndef PIXLOG_HOOK_COMMANDS_H
#define PIXLOG_HOOK_COMMANDS_H

#include "instr/capture/d3d12/com.h"

/* Intercepts the lists and queues that the device makes from now on.  A second call does nothing.
 */
void commands_intercept_device(ID3D12Device *device);

#endif
