/* Memory, time and threads. */
#include "decode/base/os.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

void *
os_allocate_large(size_t count, size_t item_size)
{
    char *items = calloc(count, item_size);
#ifdef MADV_HUGEPAGE
    const size_t page = 1 << 21, size = count * item_size, before = -(uintptr_t)items % page;

    if (items && size >= before + page)
        madvise(items + before, (size - before) / page * page, MADV_HUGEPAGE);
#endif
    return items;
}

uint64_t
os_microseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

struct os_monitor {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
};

struct os_monitor *
os_monitor_create(void)
{
    struct os_monitor *monitor = malloc(sizeof *monitor);

    if (monitor) {
        pthread_mutex_init(&monitor->mutex, NULL);
        pthread_cond_init(&monitor->changed, NULL);
    }
    return monitor;
}

void
os_monitor_destroy(struct os_monitor *monitor)
{
    if (!monitor)
        return;
    pthread_cond_destroy(&monitor->changed);
    pthread_mutex_destroy(&monitor->mutex);
    free(monitor);
}

void
os_monitor_enter(struct os_monitor *monitor)
{
    pthread_mutex_lock(&monitor->mutex);
}

void
os_monitor_wait(struct os_monitor *monitor)
{
    pthread_cond_wait(&monitor->changed, &monitor->mutex);
}

void
os_monitor_leave(struct os_monitor *monitor)
{
    pthread_cond_broadcast(&monitor->changed);
    pthread_mutex_unlock(&monitor->mutex);
}

unsigned
os_core_count(void)
{
#ifdef CPU_COUNT
    cpu_set_t allowed;

    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (unsigned)CPU_COUNT(&allowed);
#endif
    long count = sysconf(_SC_NPROCESSORS_ONLN);

    return count > 0 ? (unsigned)count : 1;
}

struct thread {
    pthread_t handle;
    void (*run)(void *shared);
    void *shared;
};

static void *
thread_main(void *argument)
{
    const struct thread *thread = argument;

    thread->run(thread->shared);
    return NULL;
}

void
os_run_threads(unsigned count, void (*run)(void *shared), void *shared)
{
    struct thread threads[OS_MAX_THREADS];
    unsigned started = 1;

    for (; started < count && started < OS_MAX_THREADS; started++) {
        struct thread *thread = &threads[started];

        *thread = (struct thread){.run = run, .shared = shared};
        if (pthread_create(&thread->handle, NULL, thread_main, thread) != 0)
            break;
    }
    run(shared);
    while (--started > 0)
        pthread_join(threads[started].handle, NULL);
}
