/* All that the hook keeps for a device.
 *
 * The pipelines, lists and queues that use it hold a reference.  They keep the device alive anyway,
 * so it never outlives the application's own objects.
 */
#ifndef PIXLOG_HOOK_DEVICE_LOG_H
#define PIXLOG_HOOK_DEVICE_LOG_H

#include "instr/capture/d3d12/hook/memory/pool.h"
#include "instr/capture/d3d12/hook/memory/store.h"
#include "instr/capture/hook/structures.h"

struct device_log {
    struct device_log *next;
    uint32_t references;

    struct pool pool;
    _Atomic enum { POOL_UNNEEDED, POOL_READY, POOL_FAILED } pool_state;
    struct lanes lanes;

    struct store store;
    struct structures structures;

    struct tickets tickets;
};

/* These add a reference.  The first makes the log, without its pool, if the device has none.  It
 * gives NULL without memory, and the second if there is none. */
struct device_log *device_log_open(ID3D12Device *device);
struct device_log *device_log_find(ID3D12Device *device);
struct device_log *device_log_hold(struct device_log *log);

/* The buffer that a device's shaders log to.  They read it even when idle, so hold a reference for
 * each pipeline that logs, and instrument none if this gives NULL.  The second takes NULL. */
struct device_log *device_log_acquire(ID3D12Device *device);
void device_log_release(struct device_log *log);

/* Has every pool give back its memory for cells. */
void device_logs_shrink(void);

/* How many of the device's references are the hook's. */
ULONG device_log_references(ID3D12Device *device);

#endif
