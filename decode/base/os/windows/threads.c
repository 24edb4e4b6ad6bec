/* Memory, time and threads. */
#include <process.h>
#include <stdlib.h>

#include "decode/base/os/windows/wide.h"

/* Large pages need a privilege that users lack. */
void *
os_allocate_large(size_t count, size_t item_size)
{
    return calloc(count, item_size);
}

uint64_t
os_microseconds(void)
{
    LARGE_INTEGER ticks, per_second;

    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&per_second);
    return (uint64_t)((double)ticks.QuadPart * 1e6 / (double)per_second.QuadPart);
}

struct os_monitor {
    SRWLOCK lock;
    CONDITION_VARIABLE changed;
};

struct os_monitor *
os_monitor_create(void)
{
    struct os_monitor *monitor = malloc(sizeof *monitor);

    if (monitor)
        *monitor = (struct os_monitor){SRWLOCK_INIT, CONDITION_VARIABLE_INIT};
    return monitor;
}

void
os_monitor_destroy(struct os_monitor *monitor)
{
    free(monitor);
}

void
os_monitor_enter(struct os_monitor *monitor)
{
    AcquireSRWLockExclusive(&monitor->lock);
}

void
os_monitor_wait(struct os_monitor *monitor)
{
    SleepConditionVariableSRW(&monitor->changed, &monitor->lock, INFINITE, 0);
}

void
os_monitor_leave(struct os_monitor *monitor)
{
    WakeAllConditionVariable(&monitor->changed);
    ReleaseSRWLockExclusive(&monitor->lock);
}

unsigned
os_core_count(void)
{
    DWORD_PTR allowed, present;

    if (GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present) && allowed)
        return (unsigned)__builtin_popcountll(allowed);
    return GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

struct work {
    void (*run)(void *shared);
    void *shared;
};

static unsigned __stdcall thread_main(void *argument)
{
    const struct work *work = argument;

    work->run(work->shared);
    return 0;
}

void
os_run_threads(unsigned count, void (*run)(void *shared), void *shared)
{
    struct work work = {run, shared};
    HANDLE threads[OS_MAX_THREADS];
    unsigned started = 1;

    for (; started < count && started < OS_MAX_THREADS; started++) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        threads[started] = (HANDLE)_beginthreadex(NULL, 0, thread_main, &work, 0, NULL);
        if (!threads[started])
            break;
    }
    run(shared);
    while (--started > 0) {
        WaitForSingleObject(threads[started], INFINITE);
        CloseHandle(threads[started]);
    }
}
