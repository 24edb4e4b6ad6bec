/* Open files, on any system. */
#include <stdlib.h>
#include <string.h>

#include "decode/base/array.h"
#include "decode/base/os/port.h"

struct os_file {
    port_handle handle; /* PORT_CLOSED: opened anew for each use */
    bool is_stream;
    struct port_status status; /* when it was opened */
    char *temporary;           /* the path of a created file, until it is published */
    char *target;              /* what a created file's name leads to, if that exists */
    struct port_flusher *flusher;
    port_code flush_failure;
    uint64_t unflushed; /* bytes written behind since that started */
    char name[];
};

static struct os_file *
file_new(const char *name, error_report *error)
{
    size_t size = strlen(name) + 1;
    struct os_file *file = calloc(1, sizeof *file + size);

    if (!file) {
        (void)fail_memory(error);
        return NULL;
    }
    file->handle = PORT_CLOSED;
    memcpy(file->name, name, size);
    return file;
}

/* One of many files gives its handle back, and borrows one whenever it is used. */
static void
ration_handle(struct os_file *file)
{
    if (port_is_scarce(file->handle)) {
        port_close(file->handle);
        file->handle = PORT_CLOSED;
    }
}

static bool
open_existing(const struct os_file *file, port_handle *handle, struct port_status *status,
              error_report *error)
{
    port_code code =
        port_open(os_real_path(file), file->temporary ? PORT_UPDATE : PORT_READ, handle);

    return port_did(code ? code : port_status_of(*handle, status), "open", file->name, error);
}

/* A number can pass from a deleted file to a new one, so an input must also be as old as it was. */
static bool
is_still(const struct os_file *file, const struct port_status *now)
{
    const struct port_status *then = &file->status;

    return os_same_identity(now->identity, then->identity) &&
           (file->temporary || (now->modified == then->modified && now->size == then->size));
}

/* Passes on `ok`.  A network drive may report a failed write only when the file is closed. */
static bool
return_handle(const struct os_file *file, port_handle handle, bool ok, error_report *error)
{
    port_code code = handle == file->handle ? 0 : port_close(handle);

    return ok && port_did(code, "close", file->name, error);
}

/* Return the handle even if this fails. */
static bool
borrow_handle(const struct os_file *file, port_handle *handle, error_report *error)
{
    struct port_status now;

    *handle = file->handle;
    if (*handle != PORT_CLOSED)
        return true;
    return open_existing(file, handle, &now, error) &&
           (is_still(file, &now) ||
            fail(error, SYSTEM, "%s: changed while it was in use", file->name));
}

static bool
open_regular(struct os_file *file, error_report *error)
{
    if (!open_existing(file, &file->handle, &file->status, error))
        return false;
    if (file->status.kind != OS_REGULAR)
        return fail(error, MALFORMED, "%s: is a %s, not a file", file->name,
                    file->status.kind == OS_FOLDER ? "folder" : "pipe or device");
    ration_handle(file);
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

static const char *
destination(const struct os_file *file)
{
    return file->target ? file->target : file->name;
}

/* Also refuses a name that no file can have, before any work is done for it. */
static bool
find_target(struct os_file *file, error_report *error)
{
    struct port_status status;
    port_code code = port_status_at(file->name, &status);

    if (!code && status.kind == OS_REGULAR)
        code = port_resolve(file->name, &file->target);
    return port_means_missing(code) || port_did(code, "create", file->name, error);
}

static bool
create_temporary(struct os_file *file, error_report *error)
{
    const char *beside = destination(file);
    size_t size = strlen(beside) + 64;
    char *path = malloc(size);
    /* Counting from the clock keeps each file of a batch from trying the names of all before it. */
    unsigned attempt = (unsigned)os_microseconds();
    port_code code;

    if (!path)
        return fail_memory(error);
    do {
        snprintf(path, size, "%.*s.pixlog-%u-%u.tmp", os_folder_length(beside), beside,
                 port_process_number(), attempt++);
        code = port_create(path, file->target, &file->handle);
    } while (port_means_taken(code));
    if (code)
        free(path);
    else
        file->temporary = path;
    if (!port_did(code ? code : port_status_of(file->handle, &file->status), "create", file->name,
                  error))
        return false;
    ration_handle(file);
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

static const char *
stream_name(const FILE *stream)
{
    return stream == stderr ? "standard error" : "standard output";
}

struct os_file *
os_open_standard_output(error_report *error)
{
    struct os_file *file = file_new(stream_name(stdout), error);

    if (file) {
        file->handle = port_handle_of(stdout);
        file->is_stream = true;
    }
    return file;
}

/* The system tells of a failed write once only, so a later flush would not. */
static bool
finish_flusher(struct os_file *file, error_report *error)
{
    port_code code = port_flusher_finish(file->flusher);

    file->flusher = NULL;
    file->flush_failure = code ? code : file->flush_failure;
    return port_did(file->flush_failure, "write", file->name, error);
}

bool
os_publish(struct os_file *file, bool replace, error_report *error)
{
    if (file->is_stream)
        return true;

    port_handle handle;
    bool ok = borrow_handle(file, &handle, error);

    if (ok && file->target)
        port_copy_permissions(file->target, handle);
    ok = ok && finish_flusher(file, error) &&
         port_did(port_flush(handle), "write", file->name, error);
    if (!return_handle(file, handle, ok, error) ||
        !port_did(port_rename(file->temporary, destination(file), replace), "create", file->name,
                  error))
        return false;
    free(file->temporary);
    file->temporary = NULL;
    return true;
}

void
os_close(struct os_file *file)
{
    if (!file)
        return;
    if (file->temporary) /* first, as the flush may take long */
        os_remove(file->temporary);
    port_flusher_finish(file->flusher);
    if (file->handle != PORT_CLOSED && !file->is_stream)
        port_close(file->handle);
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
os_version(const struct os_file *file)
{
    return file->status.modified + file->status.size + file->status.identity.number;
}

uint64_t
os_size(const struct os_file *file)
{
    return file->status.size;
}

bool
os_read(const struct os_file *file, uint64_t offset, void *bytes, size_t size, error_report *error)
{
    port_handle handle;
    bool ok = borrow_handle(file, &handle, error);

    for (size_t done = 0, count = 0; ok && done < size; done += count) {
        port_code code =
            port_read(handle, offset + done, (char *)bytes + done, size - done, &count);

        ok = port_did(code, "read", file->name, error) &&
             (count ||
              fail(error, SYSTEM, "%s: became shorter while it was being read", file->name));
    }
    return return_handle(file, handle, ok, error);
}

static port_code
write_all(port_handle handle, uint64_t offset, const char *bytes, size_t size)
{
    port_code code = 0;

    for (size_t done = 0, count = 0; !code && done < size; done += count)
        code = port_write(handle, offset == PORT_IN_ORDER ? offset : offset + done, bytes + done,
                          size - done, &count);
    return code;
}

bool
os_write(struct os_file *file, uint64_t offset, const void *bytes, size_t size, error_report *error)
{
    port_handle handle;
    bool ok = borrow_handle(file, &handle, error) &&
              port_did(write_all(handle, file->is_stream ? PORT_IN_ORDER : offset, bytes, size),
                       "write", file->name, error);

    return return_handle(file, handle, ok, error);
}

bool
os_truncate(struct os_file *file, uint64_t size, error_report *error)
{
    port_handle handle;
    bool ok = borrow_handle(file, &handle, error) &&
              port_did(port_truncate(handle, size), "write", file->name, error);

    if (ok)
        file->status.size = size;
    return return_handle(file, handle, ok, error);
}

bool
os_flush_behind(struct os_file *file, error_report *error)
{
    if (file->is_stream || file->handle == PORT_CLOSED || port_flusher_is_busy(file->flusher))
        return true;
    if (!finish_flusher(file, error))
        return false;
    file->flusher = port_flusher_start(file->handle);
    file->unflushed = 0;
    return true;
}

bool
os_write_behind(struct os_file *file, uint64_t offset, const void *bytes, size_t size,
                error_report *error)
{
    enum { WORTH_FLUSHING = 16 << 20 };

    file->unflushed += size;
    return os_write(file, offset, bytes, size, error) &&
           (file->unflushed < WORTH_FLUSHING || os_flush_behind(file, error));
}

bool
os_print(FILE *stream, const char *text, size_t size, error_report *error)
{
    fflush(stream);
    return port_did(write_all(port_handle_of(stream), PORT_IN_ORDER, text, size), "write",
                    stream_name(stream), error);
}

char *
os_read_all(const char *path, size_t limit, size_t *size, error_report *error)
{
    enum { BLOCK = 1 << 14 };
    const char *name = path ? path : "standard input";
    port_handle handle = port_handle_of(stdin);
    ARRAY(char) text = {0};

    if (path && !port_did(port_open(path, PORT_DRAIN, &handle), "open", name, error))
        return NULL;

    bool ok = true;

    for (size_t count = 1; ok && count; text.count += count) {
        ok = (array_reserve(&text, text.count + BLOCK + 1) || fail_memory(error)) &&
             port_did(port_read(handle, PORT_IN_ORDER, text.items + text.count, BLOCK, &count),
                      "read", name, error);
        if (ok && text.count + count > limit)
            ok = fail(error, UNSUPPORTED, "%s: is larger than the limit of %zu MiB", name,
                      limit >> 20);
    }
    if (path)
        port_close(handle);
    if (!ok) {
        free(text.items);
        return NULL;
    }
    text.items[text.count] = '\0';
    *size = text.count;
    return text.items;
}
