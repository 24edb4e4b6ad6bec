/* What the rest of the hook asks of command lists and queues. */
#ifndef PIXLOG_HOOK_COMMANDS_H
#define PIXLOG_HOOK_COMMANDS_H

#include "instr/capture/d3d12/com.h"

/* Intercepts the lists and queues that the device makes from now on.  A second call does nothing.
 */
void commands_intercept_device(ID3D12Device *device);

/* The buffer that a device's shaders log to.  They read it even when idle, so hold a reference for
 * each pipeline that logs, and instrument none if this gives NULL.  The second takes NULL. */
struct device_log *device_log_acquire(ID3D12Device *device);
void device_log_release(struct device_log *log);

#endif
