#include "decode/base/os.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wchar.h>

#include "decode/base/array.h"

struct os_file {
    int descriptor;
    uint64_t size;
    char *temporary; /* the real path of a created file, until it is published */
    char name[];
};

#define fail_errno(error, action, path)                                                            \
    fail(error, SYSTEM, "%s: cannot %s: %s", path, action, strerror(errno))

static struct os_file *
file_new(const char *name, error_report *error)
{
    size_t size = strlen(name) + 1;
    struct os_file *file = calloc(1, sizeof *file + size);

    if (!file) {
        (void)fail_memory(error);
        return NULL;
    }
    file->descriptor = -1;
    memcpy(file->name, name, size);
    return file;
}

static bool
open_regular(struct os_file *file, error_report *error)
{
    struct stat status;

    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    file->descriptor = open(file->name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file->descriptor < 0 || fstat(file->descriptor, &status) != 0)
        return fail_errno(error, "open", file->name);
    if (!S_ISREG(status.st_mode))
        return fail(error, MALFORMED, "%s: is a %s, not a file", file->name,
                    S_ISDIR(status.st_mode) ? "folder" : "pipe or device");
    file->size = (uint64_t)status.st_size;
    return true;
}

struct os_file *
os_open(const char *path, error_report *error)
{
    struct os_file *file = file_new(path, error);

    if (file && open_regular(file, error))
        return file;
    os_close(file);
    return NULL;
}

static int
folder_length(const char *path)
{
    return (int)(os_base_name(path) - path);
}

static bool
create_temporary(struct os_file *file, error_report *error)
{
    size_t size = strlen(file->name) + 64;
    char *path = malloc(size);

    if (!path)
        return fail_memory(error);
    /* Not mkstemp(): the published file should have the permissions that the umask gives. */
    for (unsigned attempt = 0; file->descriptor < 0; attempt++) {
        snprintf(path, size, "%.*s.pixlog-%ld-%u.tmp", folder_length(file->name), file->name,
                 (long)getpid(), attempt);
        file->descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file->descriptor < 0 && errno != EEXIST) {
            (void)fail_errno(error, "create", file->name);
            free(path);
            return false;
        }
    }
    file->temporary = path;
    return true;
}

struct os_file *
os_create_beside(const char *path, error_report *error)
{
    struct os_file *file = file_new(path, error);

    if (file && create_temporary(file, error))
        return file;
    os_close(file);
    return NULL;
}

static int
rename_unless_taken(const char *from, const char *to)
{
    if (link(from, to) == 0)
        return unlink(from);
    if (os_path_kind(to) == OS_MISSING)
        return rename(from, to); /* FAT and some network drives have no links. */
    errno = EEXIST;
    return -1;
}

bool
os_publish(struct os_file *file, bool replace, error_report *error)
{
    if (fsync(file->descriptor) != 0)
        return fail_errno(error, "write", file->name);
    if ((replace ? rename : rename_unless_taken)(file->temporary, file->name) != 0)
        return fail_errno(error, "create", file->name);
    free(file->temporary);
    file->temporary = NULL;
    return true;
}

void
os_close(struct os_file *file)
{
    if (!file)
        return;
    if (file->descriptor >= 0)
        close(file->descriptor);
    if (file->temporary)
        unlink(file->temporary);
    free(file->temporary);
    free(file);
}

const char *
os_name(const struct os_file *file)
{
    return file->name;
}

const char *
os_real_path(const struct os_file *file)
{
    return file->temporary ? file->temporary : file->name;
}

uint64_t
os_size(const struct os_file *file)
{
    return file->size;
}

bool
os_read(const struct os_file *file, uint64_t offset, void *bytes, size_t size, error_report *error)
{
    for (size_t done = 0; done < size;) {
        ssize_t count =
            pread(file->descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));

        if (count > 0)
            done += (size_t)count;
        else if (count == 0)
            return fail(error, SYSTEM, "%s: became shorter while it was being read", file->name);
        else if (errno != EINTR)
            return fail_errno(error, "read", file->name);
    }
    return true;
}

bool
os_write(struct os_file *file, uint64_t offset, const void *bytes, size_t size, error_report *error)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = pwrite(file->descriptor, (const char *)bytes + done, size - done,
                               (off_t)(offset + done));

        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return fail_errno(error, "write", file->name);
    }
    return true;
}

void
os_write_behind(struct os_file *file, uint64_t offset, size_t size)
{
#ifdef SYNC_FILE_RANGE_WRITE
    sync_file_range(file->descriptor, (off_t)offset, (off_t)size, SYNC_FILE_RANGE_WRITE);
#else
    (void)file, (void)offset, (void)size;
#endif
}

char *
os_read_all(const char *path, size_t limit, size_t *size, error_report *error)
{
    const char *name = path ? path : "standard input";
    FILE *stream = path ? fopen(path, "rb") : stdin;
    ARRAY(char) text = {0};
    bool ok = stream || fail_errno(error, "open", name);

    while (ok && (!text.items || !feof(stream))) {
        ok = array_reserve(&text, text.count + BUFSIZ + 1) || fail_memory(error);
        if (ok)
            text.count += fread(text.items + text.count, 1, BUFSIZ, stream);
        if (ok && ferror(stream))
            ok = fail_errno(error, "read", name);
        if (ok && text.count > limit)
            ok = fail(error, UNSUPPORTED, "%s: is larger than the limit of %zu MiB", name,
                      limit >> 20);
    }
    if (path && stream)
        fclose(stream);
    if (!ok) {
        free(text.items);
        return NULL;
    }
    text.items[text.count] = '\0';
    *size = text.count;
    return text.items;
}

enum os_path_kind
os_path_kind(const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0)
        return lstat(path, &status) == 0 ? OS_SPECIAL : OS_MISSING;
    if (S_ISDIR(status.st_mode))
        return OS_FOLDER;
    return S_ISREG(status.st_mode) ? OS_REGULAR : OS_SPECIAL;
}

bool
os_same_file(const char *a, const char *b)
{
    struct stat first, second;

    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool
os_same_folder(const char *a, const char *b)
{
    char first[FILENAME_MAX], second[FILENAME_MAX];

    snprintf(first, sizeof first, "%.*s.", folder_length(a), a);
    snprintf(second, sizeof second, "%.*s.", folder_length(b), b);
    return os_same_file(first, second);
}

const char *
os_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

void
os_remove(const char *path)
{
    unlink(path);
}

bool
os_make_folder(const char *path, error_report *error)
{
    if (os_path_kind(path) != OS_FOLDER && mkdir(path, 0777) != 0)
        return fail_errno(error, "create the folder", path);
    return true;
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

bool
os_is_terminal(int stream)
{
    return isatty(stream);
}

void
os_on_interrupt(void (*handler)(int signal))
{
    static const int requests[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};

    for (size_t i = 0; i < sizeof requests / sizeof requests[0]; i++) {
        struct sigaction action = {.sa_handler = handler ? handler : SIG_DFL}, before;

        /* What the parent ignores, as nohup does, stays ignored. */
        if (sigaction(requests[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(requests[i], &action, NULL);
    }
    signal(SIGXFSZ, SIG_IGN);
}

int
os_character_width(uint32_t code_point)
{
    return wcwidth((wchar_t)code_point);
}
