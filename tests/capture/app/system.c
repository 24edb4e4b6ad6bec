/* What differs between Linux and Windows, but for windows. */
#include "tests/capture/app/app.h"

#ifndef _WIN32
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <time.h>
#endif

enum { MAX_THREADS = 8 };

struct task {
    void (*work)(void *);
    void *item;
};

#ifdef _WIN32

typedef HANDLE thread;

static void *
find_function(const char *library, const char *name)
{
    return (void *)GetProcAddress(LoadLibraryA(library), name);
}

static DWORD WINAPI
run_task(void *data)
{
    const struct task *task = data;

    task->work(task->item);
    return 0;
}

static bool
start_thread(thread *started, struct task *task)
{
    *started = CreateThread(NULL, 0, run_task, task, 0, NULL);
    return *started;
}

static void
join_thread(thread started)
{
    WaitForSingleObject(started, INFINITE);
    CloseHandle(started);
}

double
seconds_now(void)
{
    LARGE_INTEGER now, frequency;

    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&frequency);
    return (double)now.QuadPart / (double)frequency.QuadPart;
}

static LONG WINAPI
end_without_debugger(EXCEPTION_POINTERS *exception)
{
    return EXCEPTION_EXECUTE_HANDLER;
}

void
crash(void)
{
    SetUnhandledExceptionFilter(end_without_debugger);
    RaiseException(EXCEPTION_ACCESS_VIOLATION, EXCEPTION_NONCONTINUABLE, 0, NULL);
    abort();
}

#else

typedef pthread_t thread;

static void *
find_function(const char *library, const char *name)
{
    void *loaded = dlopen(library, RTLD_NOW);

    return loaded ? dlsym(loaded, name) : NULL;
}

static void *
run_task(void *data)
{
    const struct task *task = data;

    task->work(task->item);
    return NULL;
}

static bool
start_thread(thread *started, struct task *task)
{
    return pthread_create(started, NULL, run_task, task) == 0;
}

static void
join_thread(thread started)
{
    pthread_join(started, NULL);
}

double
seconds_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Past any handler, such as a sanitizer's. */
void
crash(void)
{
    signal(SIGSEGV, SIG_DFL);
    raise(SIGSEGV);
    abort();
}

#endif

void *
library_function(const char *library, const char *name)
{
    void *function = find_function(library, name);

    if (!function)
        die(name, E_NOINTERFACE);
    return function;
}

void
run_together(void (*work)(void *), void *items, size_t count, size_t size)
{
    struct task tasks[MAX_THREADS];
    thread threads[MAX_THREADS];

    for (size_t i = 0; i < count; i++) {
        tasks[i] = (struct task){work, (char *)items + i * size};
        if (!start_thread(&threads[i], &tasks[i]))
            die("starting a thread", E_FAIL);
    }
    for (size_t i = 0; i < count; i++)
        join_thread(threads[i]);
}
