#include "decode/base/os.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>
#ifdef __linux__
#include <sys/xattr.h>
#endif

#include "decode/base/array.h"

struct os_file {
    int descriptor; /* -1: opened anew for each use */
    bool is_stream;
    struct stat status; /* when it was opened */
    char *temporary;    /* the path of a created file, until it is published */
    char *target;       /* what a created file's name leads to, if that exists */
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

/* Descriptors are numbered from the lowest that is free, so a high one means that many are in use.
 * Such a file gives its own back, and borrows one whenever it is used. */
static void
ration_descriptor(struct os_file *file)
{
    enum { MOST_KEPT = 128, SHARE_OF_LIMIT = 4 };
    struct rlimit limit;

    if (file->descriptor >= MOST_KEPT ||
        (getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
         (rlim_t)file->descriptor >= limit.rlim_cur / SHARE_OF_LIMIT)) {
        close(file->descriptor);
        file->descriptor = -1;
    }
}

/* Without O_NONBLOCK, opening a named pipe would wait for the other end. */
static int
open_existing(const struct os_file *file)
{
    return open(os_real_path(file), (file->temporary ? O_RDWR : O_RDONLY) | O_CLOEXEC | O_NONBLOCK);
}

/* A number can pass from a deleted file to a new one, so an input must also be as old as it was. */
static bool
is_still(const struct os_file *file, const struct stat *now)
{
    const struct stat *then = &file->status;

    return now->st_dev == then->st_dev && now->st_ino == then->st_ino &&
           (file->temporary || (now->st_mtime == then->st_mtime && now->st_size == then->st_size));
}

/* Returns -1 on failure. */
static int
borrow_descriptor(const struct os_file *file, error_report *error)
{
    if (file->descriptor >= 0)
        return file->descriptor;

    int descriptor = open_existing(file);
    struct stat status;

    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        (void)fail_errno(error, "open", file->name);
    else if (!is_still(file, &status))
        (void)fail(error, SYSTEM, "%s: changed while it was in use", file->name);
    else
        return descriptor;
    if (descriptor >= 0)
        close(descriptor);
    return -1;
}

/* Passes on `ok`.  A network drive may report a failed write only when the file is closed. */
static bool
return_descriptor(const struct os_file *file, int descriptor, bool ok, error_report *error)
{
    if (descriptor != file->descriptor && close(descriptor) != 0 && ok)
        return fail_errno(error, "close", file->name);
    return ok;
}

static bool
open_regular(struct os_file *file, error_report *error)
{
    file->descriptor = open_existing(file);
    if (file->descriptor < 0 || fstat(file->descriptor, &file->status) != 0)
        return fail_errno(error, "open", file->name);
    if (!S_ISREG(file->status.st_mode))
        return fail(error, MALFORMED, "%s: is a %s, not a file", file->name,
                    S_ISDIR(file->status.st_mode) ? "folder" : "pipe or device");
    ration_descriptor(file);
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

static const char *
destination(const struct os_file *file)
{
    return file->target ? file->target : file->name;
}

static bool
find_target(struct os_file *file, error_report *error)
{
    if (os_path_kind(file->name) != OS_REGULAR)
        return true;
    file->target = realpath(file->name, NULL);
    return file->target || fail_errno(error, "create", file->name);
}

static bool
create_temporary(struct os_file *file, error_report *error)
{
    const char *beside = destination(file);
    size_t size = strlen(beside) + 64;
    char *path = malloc(size);
    struct timespec now;

    if (!path)
        return fail_memory(error);
    /* Not mkstemp(): a new file should have the permissions that the umask gives.  Counting from
     * the clock keeps each file of a batch from trying the names of all before it. */
    timespec_get(&now, TIME_UTC);
    for (long attempt = now.tv_nsec; file->descriptor < 0; attempt++) {
        snprintf(path, size, "%.*s.pixlog-%ld-%ld.tmp", folder_length(beside), beside,
                 (long)getpid(), attempt);
        file->descriptor =
            open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, file->target ? 0600 : 0666);
        if (file->descriptor < 0 && errno != EEXIST) {
            (void)fail_errno(error, "create", file->name);
            free(path);
            return false;
        }
    }
    file->temporary = path;
    if (fstat(file->descriptor, &file->status) != 0)
        return fail_errno(error, "create", file->name);
    ration_descriptor(file);
    return true;
}

struct os_file *
os_create_beside(const char *path, error_report *error)
{
    struct os_file *file = file_new(path, error);

    if (file && find_target(file, error) && create_temporary(file, error))
        return file;
    os_close(file);
    return NULL;
}

struct os_file *
os_open_standard_output(error_report *error)
{
    struct os_file *file = file_new("standard output", error);

    if (file) {
        file->descriptor = STDOUT_FILENO;
        file->is_stream = true;
    }
    return file;
}

/* With an access control list, a mode's group bits are the most that the list may grant. */
static bool
copy_access_list(const char *from, int to)
{
#ifdef __linux__
    static const char name[] = "system.posix_acl_access";
    char list[4096];
    ssize_t size = getxattr(from, name, list, sizeof list);

    if (size >= 0)
        return fsetxattr(to, name, list, (size_t)size, 0) == 0;
    if (errno == ENODATA) /* The new file may have inherited one from its folder. */
        return fremovexattr(to, name) == 0 || errno == ENODATA;
    return errno == ENOTSUP;
#else
    (void)from, (void)to;
    return true;
#endif
}

/* What cannot be copied leaves the file more private.  FAT has nothing to copy. */
static void
copy_permissions(const char *from, int to)
{
    struct stat old;

    if (stat(from, &old) != 0)
        return;

    bool same_group =
        fchown(to, old.st_uid, old.st_gid) == 0 || fchown(to, (uid_t)-1, old.st_gid) == 0;

    fchmod(to, old.st_mode & (same_group && copy_access_list(from, to) ? 0777 : 0707));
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
    if (file->is_stream)
        return true;

    int descriptor = borrow_descriptor(file, error);

    if (descriptor < 0)
        return false;
    if (file->target)
        copy_permissions(file->target, descriptor);

    bool flushed = fsync(descriptor) == 0 || fail_errno(error, "write", file->name);

    if (!return_descriptor(file, descriptor, flushed, error))
        return false;
    if ((replace ? rename : rename_unless_taken)(file->temporary, destination(file)) != 0)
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
    if (file->descriptor >= 0 && !file->is_stream)
        close(file->descriptor);
    if (file->temporary)
        unlink(file->temporary);
    free(file->temporary);
    free(file->target);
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
    return file->temporary ? file->temporary : destination(file);
}

uint64_t
os_size(const struct os_file *file)
{
    return (uint64_t)file->status.st_size;
}

bool
os_read(const struct os_file *file, uint64_t offset, void *bytes, size_t size, error_report *error)
{
    int descriptor = borrow_descriptor(file, error);
    bool ok = true;

    if (descriptor < 0)
        return false;
    for (size_t done = 0; ok && done < size;) {
        ssize_t count =
            pread(descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));

        if (count > 0)
            done += (size_t)count;
        else if (count == 0)
            ok = fail(error, SYSTEM, "%s: became shorter while it was being read", file->name);
        else if (errno != EINTR)
            ok = fail_errno(error, "read", file->name);
    }
    return return_descriptor(file, descriptor, ok, error);
}

bool
os_write(struct os_file *file, uint64_t offset, const void *bytes, size_t size, error_report *error)
{
    int descriptor = borrow_descriptor(file, error);
    bool ok = true;

    if (descriptor < 0)
        return false;
    for (size_t done = 0; ok && done < size;) {
        const char *rest = (const char *)bytes + done;
        ssize_t count = file->is_stream
                            ? write(descriptor, rest, size - done)
                            : pwrite(descriptor, rest, size - done, (off_t)(offset + done));

        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR || file->is_stream) /* Ctrl-C must not wait for a pipe's reader. */
            ok = fail_errno(error, "write", file->name);
    }
    return return_descriptor(file, descriptor, ok, error);
}

void
os_write_behind(struct os_file *file, uint64_t offset, size_t size)
{
#ifdef SYNC_FILE_RANGE_WRITE
    if (file->descriptor >= 0)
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
os_identify(const char *path, struct os_identity *identity)
{
    struct stat status;

    if ((path ? stat(path, &status) : fstat(STDOUT_FILENO, &status)) == 0) {
        *identity = (struct os_identity){status.st_dev, status.st_ino, NULL};
        return true;
    }
    if (!path || !os_identify_folder_of(path, identity))
        return false;
    identity->name = os_base_name(path);
    return true;
}

bool
os_identify_folder_of(const char *path, struct os_identity *identity)
{
    char folder[FILENAME_MAX];
    struct stat status;

    snprintf(folder, sizeof folder, "%.*s.", folder_length(path), path);
    if (stat(folder, &status) != 0)
        return false;
    *identity = (struct os_identity){status.st_dev, status.st_ino, NULL};
    return true;
}

bool
os_same_file(const char *a, const char *b)
{
    struct stat first, second;

    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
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

static int
is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

/* alphasort() would follow the locale. */
static int
compare_entries(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

bool
os_list_folder(const char *path, bool (*visit)(void *user, const char *entry), void *user,
               error_report *error)
{
    struct dirent **entries;
    int count = scandir(path, &entries, is_visible, compare_entries);
    bool ok = true;

    if (count < 0)
        return fail_errno(error, "list", path);
    for (int i = 0; i < count; i++) {
        char entry[2 * FILENAME_MAX];

        snprintf(entry, sizeof entry, "%s%s%s", path, *os_base_name(path) ? "/" : "",
                 entries[i]->d_name);
        ok = ok && visit(user, entry);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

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
