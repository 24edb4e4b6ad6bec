#include "tests/capture/standin/standin.h"

#ifdef _WIN32
static SRWLOCK mutex;
static CONDITION_VARIABLE change;
#define EITHER(windows, posix) windows
#else
#include <pthread.h>
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t change = PTHREAD_COND_INITIALIZER;
#define EITHER(windows, posix) posix
#endif

void
lock(void)
{
    EITHER(AcquireSRWLockExclusive, pthread_mutex_lock)(&mutex);
}

void
unlock(void)
{
    EITHER(ReleaseSRWLockExclusive, pthread_mutex_unlock)(&mutex);
}

void
await_change(void)
{
    EITHER(SleepConditionVariableSRW(&change, &mutex, INFINITE, 0),
           pthread_cond_wait(&change, &mutex));
}

void
announce_change(void)
{
    EITHER(WakeAllConditionVariable, pthread_cond_broadcast)(&change);
}
