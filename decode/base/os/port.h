/* What file.c and path.c need from each system.  posix/ and windows/ implement this and the rest
 * of os.h. */
#ifndef PIXLOG_OS_PORT_H
#define PIXLOG_OS_PORT_H

#include "decode/base/os.h"

#ifdef _WIN32
typedef intptr_t port_handle;
typedef unsigned long port_code;
#else
typedef int port_handle;
typedef int port_code; /* the system's reason for a failure, or 0 */
#endif

enum { PORT_CLOSED = -1 };

#define PORT_FAILURE "%s: cannot %s: %s"

void port_explain(port_code code, const char *action, const char *path, error_report *error);
bool port_means_taken(port_code code);
bool port_means_missing(port_code code);

static inline bool
port_did(port_code code, const char *action, const char *path, error_report *error)
{
    if (code)
        port_explain(code, action, path, error);
    return !code;
}

/* Open files.  Others can read, write, rename and remove them meanwhile. */

/* Only PORT_DRAIN waits for a pipe's writer. */
enum port_access { PORT_READ, PORT_UPDATE, PORT_DRAIN };

port_code port_open(const char *path, enum port_access access, port_handle *handle);

/* Fails if the name is taken.  The file is no less private than `replaced`, which may be NULL. */
port_code port_create(const char *path, const char *replaced, port_handle *handle);
port_code port_close(port_handle handle);
port_handle port_handle_of(FILE *stream);

/* Whether so many files are open that this one should be closed between uses. */
bool port_is_scarce(port_handle handle);

#define PORT_IN_ORDER UINT64_MAX /* an offset, for pipes and terminals */

/* These may do only a part.  A read does nothing only at the end. */
port_code port_read(port_handle handle, uint64_t offset, void *bytes, size_t size, size_t *done);
port_code port_write(port_handle handle, uint64_t offset, const void *bytes, size_t size,
                     size_t *done);

port_code port_truncate(port_handle handle, uint64_t size);
port_code port_flush(port_handle handle);
void port_copy_permissions(const char *from, port_handle to);

/* A flush in the background.  It is NULL if it could not start, or if the system needs none. */
struct port_flusher;

struct port_flusher *port_flusher_start(port_handle handle);
bool port_flusher_is_busy(const struct port_flusher *flusher);
port_code port_flusher_finish(struct port_flusher *flusher); /* waits, and frees it */

struct port_status {
    enum os_path_kind kind;
    struct os_identity identity;
    uint64_t size, modified;
};

port_code port_status_of(port_handle handle, struct port_status *status);

/* Paths */

port_code port_status_at(const char *path, struct port_status *status); /* follows links */
bool port_name_exists(const char *path);                                /* does not */

/* The full path of the file, at the end of any link.  Free `target`. */
port_code port_resolve(const char *path, char **target);

port_code port_rename(const char *from, const char *to, bool replace);
port_code port_make_folder(const char *path);

/* Calls `visit` with the names in a folder, until it returns false. */
port_code port_list(const char *path, bool (*visit)(void *user, const char *name), void *user);

unsigned port_process_number(void);

#endif
