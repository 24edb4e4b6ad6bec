#include "instr/capture/d3d12/hook/memory/device_log.h"

#include <stdlib.h>

#include "instr/capture/d3d12/hook/com/intercept.h"

/* A device's Release() takes `listing`, so that is never held over a call to Direct3D. */
static struct system_lock listing, creating;
static struct device_log *logs;

static struct device_log *
listed(const ID3D12Device *device)
{
    struct device_log *log = logs;

    while (log && log->pool.copier.device != device)
        log = log->next;
    return log;
}

ULONG
device_log_references(ID3D12Device *device)
{
    system_lock(&listing);
    const struct device_log *log = listed(device);
    ULONG count = log ? log->pool.copier.object_count : 0;

    system_unlock(&listing);
    return count;
}

struct device_log *
device_log_find(ID3D12Device *device)
{
    system_lock(&listing);
    struct device_log *log = listed(device);

    if (log)
        log->references++;
    system_unlock(&listing);
    return log;
}

struct device_log *
device_log_hold(struct device_log *log)
{
    system_lock(&listing);
    log->references++;
    system_unlock(&listing);
    return log;
}

static void
destroy(struct device_log *log)
{
    structures_release(&log->structures);
    store_release(&log->store);
    if (log->pool_state == POOL_READY)
        pool_destroy(&log->pool);
    free(log);
}

struct device_log *
device_log_open(ID3D12Device *device)
{
    system_lock(&listing);
    struct device_log *log = listed(device);

    if (!log && (log = calloc(1, sizeof *log))) {
        log->pool.copier.device = device;
        store_init(&log->store, &log->pool.copier, &log->structures);
        log->lanes.structures = &log->structures;
        log->next = logs;
        logs = log;
    }
    if (log)
        log->references++;
    system_unlock(&listing);
    return log;
}

static void
create_pool(struct device_log *log)
{
    bool entered = com_enter(), created = pool_create(&log->pool);

    if (!created)
        pool_destroy(&log->pool);
    log->pool_state = created ? POOL_READY : POOL_FAILED;
    if (entered)
        com_leave();
}

struct device_log *
device_log_acquire(ID3D12Device *device)
{
    struct device_log *log = device_log_open(device);

    system_lock(&creating);
    if (log && log->pool_state == POOL_UNNEEDED)
        create_pool(log);
    system_unlock(&creating);
    if (log && log->pool_state == POOL_READY)
        return log;
    device_log_release(log);
    return NULL;
}

void
device_log_release(struct device_log *log)
{
    if (!log)
        return;
    system_lock(&listing);
    bool is_last = --log->references == 0;

    for (struct device_log **link = &logs; is_last; link = &(*link)->next) {
        if (*link == log) {
            *link = log->next;
            break;
        }
    }
    system_unlock(&listing);
    if (is_last)
        destroy(log);
}

static struct device_log *
find_grown(void)
{
    system_lock(&listing);
    struct device_log *log = logs;

    while (log && !atomic_exchange(&log->lanes.may_shrink, false))
        log = log->next;
    if (log)
        log->references++;
    system_unlock(&listing);
    return log;
}

void
device_logs_shrink(void)
{
    for (struct device_log *log; (log = find_grown()); device_log_release(log)) {
        system_lock(&log->lanes.pool_lock);
        pool_shrink(&log->pool);
        system_unlock(&log->lanes.pool_lock);
    }
}
