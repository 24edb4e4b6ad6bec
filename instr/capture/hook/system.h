/* The hook's calls to the operating system.  Paths are UTF-8. */
#ifndef PIXLOG_HOOK_SYSTEM_H
#define PIXLOG_HOOK_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Locks and conditions start as zeros, and need no release.  A lock is not recursive. */

#ifdef _WIN32
struct system_lock {
    void *native;
};
struct system_condition {
    void *native;
};
#else
#include <pthread.h>

struct system_lock {
    pthread_mutex_t native;
};
struct system_condition {
    pthread_cond_t native;
};
#endif

void system_lock(struct system_lock *lock);
void system_unlock(struct system_lock *lock);

/* May wake for no reason.  False if the time ran out. */
bool system_wait(struct system_condition *condition, struct system_lock *lock,
                 uint32_t milliseconds);
void system_wake_all(struct system_condition *condition);

/* Threads and processes */

/* The thread is never joined, and takes none of the program's signals. */
bool system_start_thread(void (*run)(void *user), void *user);

uint32_t system_process_id(void);
uint64_t system_milliseconds(void); /* never runs backwards */
void system_sleep(uint32_t milliseconds);

/* Memory */

/* Stores a pointer, in one step, where the program may only read: in a table of functions. */
bool system_patch(void *slot, const void *value);

#ifdef _WIN32
bool system_overwrite(void *place, const void *bytes, size_t size); /* likewise, of 4 or 8 bytes */
#endif

/* Copies as many of the bytes, at most 4096, as can be read.  False if that is none. */
bool system_copy_readable(void *to, const void *from, size_t size);

/* Maps the shared memory that an environment variable names, for good.  NULL if there is none. */
void *system_map_shared(const char *variable, size_t size);

/* Files */

/* Free the result.  NULL if the file cannot be read, or is larger than `limit`. */
void *system_read_file(const char *path, size_t limit, size_t *size);

struct system_file {
    intptr_t native;
};

/* These three return 0, or the system's code for the error.  The file must exist. */
uint32_t system_open_to_append(const char *path, struct system_file *file);
uint32_t system_append(struct system_file file, const void *bytes, size_t size);
uint32_t system_close(struct system_file file);

#endif
