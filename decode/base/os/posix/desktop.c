#include "decode/base/desktop.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "decode/base/os/port.h"

desktop_function *
desktop_find_function(const char *library, const char *name, error_report *error)
{
    void *loaded = dlopen(library, RTLD_NOW);
    void *found = loaded ? dlsym(loaded, name) : NULL;

    if (!found)
        (void)fail(error, SYSTEM, "cannot load a library that the viewer needs: %s", dlerror());
    return __extension__(desktop_function *) found;
}

bool
desktop_random(uint8_t *bytes, size_t size, error_report *error)
{
    return port_did(getentropy(bytes, size) ? errno : 0, "read", "the source of randomness", error);
}

/* In a session of its own, so that Ctrl-C does not reach it, and away from our streams. */
static int
start_apart(const char *program, const char *argument)
{
    const char *const words[] = {program, argument, NULL};
    posix_spawn_file_actions_t streams;
    posix_spawnattr_t attributes;
    pid_t child;

    posix_spawn_file_actions_init(&streams);
    for (int stream = 0; stream <= STDERR_FILENO; stream++)
        posix_spawn_file_actions_addopen(&streams, stream, "/dev/null", O_RDWR, 0);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);

    int cause = posix_spawnp(&child, program, &streams, &attributes, (char *const *)words, environ);

    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&streams);
    return cause;
}

/* Where $BROWSER is more than a program's name, xdg-open makes sense of it. */
bool
desktop_open_browser(const char *address, error_report *error)
{
    const char *chosen = getenv("BROWSER");

    return (chosen && start_apart(chosen, address) == 0) ||
           port_did(start_apart("xdg-open", address), "start", "xdg-open", error);
}

bool
desktop_peer_has_left(intptr_t socket)
{
    char next;
    ssize_t size = recv((int)socket, &next, 1, MSG_PEEK | MSG_DONTWAIT);

    return size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR);
}

char *
desktop_make_private_folder(error_report *error)
{
    const char *chosen = getenv(OS_TEMPORARY_VARIABLE);
    const char *parent = chosen && *chosen ? chosen : "/tmp";
    char *path = os_join(parent, "pixlog-XXXXXX");

    if ((path || fail_memory(error)) &&
        port_did(mkdtemp(path) ? 0 : errno, "make a folder in it", parent, error))
        return path;
    free(path);
    return NULL;
}

void
desktop_remove_empty_folder(const char *path)
{
    rmdir(path);
}
