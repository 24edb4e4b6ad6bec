#include "instr/capture/hook/system.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

void
system_lock(struct system_lock *lock)
{
    pthread_mutex_lock(&lock->native);
}

void
system_unlock(struct system_lock *lock)
{
    pthread_mutex_unlock(&lock->native);
}

bool
system_wait(struct system_condition *condition, struct system_lock *lock, uint32_t milliseconds)
{
    uint64_t end = system_milliseconds() + milliseconds;
    struct timespec deadline = {(time_t)(end / 1000), (long)(end % 1000) * 1000000};

    return pthread_cond_clockwait(&condition->native, &lock->native, CLOCK_MONOTONIC, &deadline) ==
           0;
}

void
system_wake_all(struct system_condition *condition)
{
    pthread_cond_broadcast(&condition->native);
}

struct thread {
    void (*run)(void *user);
    void *user;
};

static void *
thread_main(void *argument)
{
    struct thread thread = *(struct thread *)argument;

    free(argument);
    thread.run(thread.user);
    return NULL;
}

bool
system_start_thread(void (*run)(void *user), void *user)
{
    struct thread *thread = malloc(sizeof *thread);
    sigset_t all, before;
    pthread_t handle;

    if (!thread)
        return false;
    *thread = (struct thread){run, user};
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);

    bool started = pthread_create(&handle, NULL, thread_main, thread) == 0;

    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (started)
        pthread_detach(handle);
    else
        free(thread);
    return started;
}

uint32_t
system_process_id(void)
{
    return (uint32_t)getpid();
}

uint64_t
system_milliseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

void
system_sleep(uint32_t milliseconds)
{
    nanosleep(&(struct timespec){milliseconds / 1000, (long)(milliseconds % 1000) * 1000000}, NULL);
}

/* The page stays writable: it may have been so before, and no call tells. */
bool
system_patch(void *slot, const void *value)
{
    uintptr_t into_page = (uintptr_t)slot % (uintptr_t)sysconf(_SC_PAGESIZE);

    if (mprotect((char *)slot - into_page, into_page + sizeof value, PROT_READ | PROT_WRITE) != 0)
        return false;
    __atomic_store_n((const void **)slot, value, __ATOMIC_RELEASE);
    return true;
}

/* The kernel says whether it could read each page into a pipe.  write() itself will not do, since a
 * sanitizer would check the bytes first. */
bool
system_copy_readable(void *to, const void *from, size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), rest = page - (uintptr_t)from % page;
    size_t first = rest < size ? rest : size;
    int ends[2];

    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return false;
    if (syscall(SYS_write, ends[1], from, first) > 0 && first < size)
        syscall(SYS_write, ends[1], (const char *)from + first, size - first);

    bool copied = read(ends[0], to, size) > 0;

    close(ends[0]);
    close(ends[1]);
    return copied;
}

void *
system_map_shared(const char *variable, size_t size)
{
    const char *path = getenv(variable);
    int descriptor = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    void *memory = MAP_FAILED;
    struct stat status;

    if (descriptor < 0)
        return NULL;
    if (fstat(descriptor, &status) == 0 && (uint64_t)status.st_size == size)
        memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    close(descriptor);
    return memory == MAP_FAILED ? NULL : memory;
}

void *
system_read_file(const char *path, size_t limit, size_t *size)
{
    struct stat status;

    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || (uint64_t)status.st_size > limit)
        return NULL;
    *size = (size_t)status.st_size;

    FILE *file = fopen(path, "rbe");
    void *bytes = file ? malloc(*size + 1) : NULL;

    if (bytes && fread(bytes, 1, *size, file) != *size) {
        free(bytes);
        bytes = NULL;
    }
    if (file)
        fclose(file);
    return bytes;
}

uint32_t
system_open_to_append(const char *path, struct system_file *file)
{
    file->native = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    return file->native < 0 ? (uint32_t)errno : 0;
}

/* A write past the limit on a file's size would end the program with a signal. */
static bool
passes_size_limit(int descriptor, size_t size)
{
    struct rlimit limit;
    struct stat status;

    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY &&
           fstat(descriptor, &status) == 0 && (uint64_t)status.st_size + size > limit.rlim_cur;
}

uint32_t
system_append(struct system_file file, const void *bytes, size_t size)
{
    if (passes_size_limit((int)file.native, size))
        return EFBIG;
    for (size_t done = 0; done < size;) {
        ssize_t count = write((int)file.native, (const char *)bytes + done, size - done);

        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return (uint32_t)errno;
    }
    return 0;
}

uint32_t
system_close(struct system_file file)
{
    return close((int)file.native) == 0 || errno == EINTR ? 0 : (uint32_t)errno;
}
