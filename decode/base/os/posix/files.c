#include "decode/base/os/port.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/xattr.h>
#endif

static port_code
code_of(bool done)
{
    return done ? 0 : errno;
}

void
port_explain(port_code code, const char *action, const char *path, error_report *error)
{
    (void)fail(error, SYSTEM, PORT_FAILURE, path, action, strerror(code));
}

bool
port_means_taken(port_code code)
{
    return code == EEXIST;
}

bool
port_means_missing(port_code code)
{
    return code == ENOENT;
}

port_code
port_open(const char *path, enum port_access access, port_handle *handle)
{
    /* Without O_NONBLOCK, opening a named pipe would wait for the other end. */
    int flags =
        (access == PORT_UPDATE ? O_RDWR : O_RDONLY) | (access == PORT_DRAIN ? 0 : O_NONBLOCK);

    *handle = open(path, flags | O_CLOEXEC);
    return code_of(*handle >= 0);
}

/* Not mkstemp(): a new file should have the permissions that the umask gives. */
port_code
port_create(const char *path, const char *replaced, port_handle *handle)
{
    *handle = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, replaced ? 0600 : 0666);
    return code_of(*handle >= 0);
}

port_code
port_close(port_handle handle)
{
    return code_of(close(handle) == 0);
}

port_handle
port_handle_of(FILE *stream)
{
    return fileno(stream);
}

/* Descriptors are numbered from the lowest that is free, so a high one means many are in use. */
bool
port_is_scarce(port_handle handle)
{
    enum { MOST_KEPT = 128, SHARE_OF_LIMIT = 4 };
    struct rlimit limit;

    return handle >= MOST_KEPT || (getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
                                   (rlim_t)handle >= limit.rlim_cur / SHARE_OF_LIMIT);
}

port_code
port_read(port_handle handle, uint64_t offset, void *bytes, size_t size, size_t *done)
{
    ssize_t count;

    if (offset == PORT_IN_ORDER)
        count = read(handle, bytes, size);
    else
        do
            count = pread(handle, bytes, size, (off_t)offset);
        while (count < 0 && errno == EINTR);
    *done = count < 0 ? 0 : (size_t)count;
    return code_of(count >= 0);
}

port_code
port_write(port_handle handle, uint64_t offset, const void *bytes, size_t size, size_t *done)
{
    ssize_t count;

    if (offset == PORT_IN_ORDER) /* Ctrl-C must not wait for a pipe's reader. */
        count = write(handle, bytes, size);
    else
        do
            count = pwrite(handle, bytes, size, (off_t)offset);
        while (count < 0 && errno == EINTR);
    *done = count < 0 ? 0 : (size_t)count;
    return code_of(count >= 0);
}

port_code
port_truncate(port_handle handle, uint64_t size)
{
    return code_of(ftruncate(handle, (off_t)size) == 0);
}

port_code
port_flush(port_handle handle)
{
    return code_of(fsync(handle) == 0);
}

static port_code
translate(int result, const struct stat *given, struct port_status *status)
{
    if (result != 0)
        return errno;
    *status = (struct port_status){
        .kind = S_ISDIR(given->st_mode)   ? OS_FOLDER
                : S_ISREG(given->st_mode) ? OS_REGULAR
                                          : OS_SPECIAL,
        .identity = {given->st_dev, given->st_ino, NULL},
        .size = (uint64_t)given->st_size,
        .modified = (uint64_t)given->st_mtime,
    };
    return 0;
}

port_code
port_status_of(port_handle handle, struct port_status *status)
{
    struct stat given;

    return translate(fstat(handle, &given), &given, status);
}

port_code
port_status_at(const char *path, struct port_status *status)
{
    struct stat given;

    return translate(stat(path, &given), &given, status);
}

bool
port_name_exists(const char *path)
{
    struct stat status;

    return lstat(path, &status) == 0;
}

port_code
port_resolve(const char *path, char **target)
{
    *target = realpath(path, NULL);
    return code_of(*target);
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
void
port_copy_permissions(const char *from, port_handle to)
{
    struct stat old;

    if (stat(from, &old) != 0)
        return;

    bool same_group =
        fchown(to, old.st_uid, old.st_gid) == 0 || fchown(to, (uid_t)-1, old.st_gid) == 0;

    fchmod(to, old.st_mode & (same_group && copy_access_list(from, to) ? 0777 : 0707));
}

port_code
port_rename(const char *from, const char *to, bool replace)
{
    if (!replace && link(from, to) == 0)
        return code_of(unlink(from) == 0);
    /* FAT and some network drives have no links. */
    return replace || !port_name_exists(to) ? code_of(rename(from, to) == 0) : EEXIST;
}

port_code
port_make_folder(const char *path)
{
    return code_of(mkdir(path, 0777) == 0);
}

port_code
port_list(const char *path, bool (*visit)(void *user, const char *name), void *user)
{
    DIR *folder = opendir(path);
    const struct dirent *entry;

    if (!folder)
        return errno;
    do {
        errno = 0;
        entry = readdir(folder);
    } while (entry && visit(user, entry->d_name));

    port_code code = code_of(entry);

    closedir(folder);
    return code;
}

unsigned
port_process_number(void)
{
    return (unsigned)getpid();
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

uint32_t
os_take_character(const char **name)
{
    return **name ? (uint8_t) * (*name)++ : 0;
}

char *
os_plain_path(const char *path)
{
    size_t size = strlen(path) + sizeof "./";
    char *plain = malloc(size);

    if (plain)
        snprintf(plain, size, "%s%s", *path == '/' ? "" : "./", path);
    return plain;
}
