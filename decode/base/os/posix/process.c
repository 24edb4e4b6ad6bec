#include "decode/base/process.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "decode/base/os/port.h"

const char process_library_name[] = "libpixlog-capture.so";

struct process {
    pid_t id;
    int library, folder; /* descriptors, or -1 */
    struct process_state state;
};

/* A path by which other processes can open one of our descriptors. */
static void
name_descriptor(int descriptor, char *name, size_t size)
{
    snprintf(name, size, "/proc/%ld/fd/%d", (long)getpid(), descriptor);
}

/* As a shell finds it.  Free the result. */
static char *
find_program(const char *name, error_report *error)
{
    const char *searched = getenv("PATH");
    const char *folders = strchr(name, '/') ? "" : searched ? searched : "/usr/bin";

    for (;;) {
        int length = (int)strcspn(folders, ":");
        char *path;

        if (asprintf(&path, "%.*s%s%s", length, folders, length ? "/" : "", name) < 0) {
            (void)fail_memory(error);
            return NULL;
        }
        if (strchr(name, '/') || (os_path_kind(path) == OS_REGULAR && access(path, X_OK) == 0))
            return path;
        free(path);
        if (!folders[length])
            break;
        folders += length + 1;
    }
    if (os_path_kind(name) == OS_REGULAR)
        (void)fail(error, BAD_OPTION, "%s: no such program in PATH; ./%s names the one here", name,
                   name);
    else
        (void)fail(error, BAD_OPTION, "%s: no such program in PATH", name);
    return NULL;
}

/* What cannot be read is left for the system to judge. */
static bool
can_take_library(const char *path, error_report *error)
{
    error_report ignored;
    struct os_file *file = os_open(path, &ignored);
    char start[EI_CLASS + 1] = {0};

    if (file)
        os_read(file, 0, start, sizeof start, &ignored);
    os_close(file);
    if (os_path_kind(path) == OS_FOLDER)
        return fail(error, BAD_OPTION, "%s: is a folder, not a program", path);
    if (memcmp(start, "MZ", 2) == 0)
        return fail(error, UNSUPPORTED, "%s: is a Windows program; capture it with pixlog.exe",
                    path);
    if (memcmp(start, ELFMAG, SELFMAG) == 0 && start[EI_CLASS] == ELFCLASS32)
        return fail(error, UNSUPPORTED, "%s: is a 32-bit program; pixlog captures 64-bit ones",
                    path);
    return true;
}

static bool
put_first(const char *variable, const char *item)
{
    const char *rest = getenv(variable);
    char *list;

    if (asprintf(&list, "%s%s%s", item, rest && *rest ? ":" : "", rest ? rest : "") < 0)
        return false;

    bool ok = setenv(variable, list, true) == 0;

    free(list);
    return ok;
}

/* These lists have no quotes, so a path with one of their `special` characters goes by another. */
static bool
put_path_first(const char *variable, const char *path, const char *special, int *descriptor,
               error_report *error)
{
    char alias[64];

    if (strpbrk(path, special)) {
        *descriptor = open(path, O_RDONLY | O_CLOEXEC);
        if (*descriptor < 0)
            return port_did(errno, "open", path, error);
        name_descriptor(*descriptor, alias, sizeof alias);
        path = alias;
    }
    return put_first(variable, path) || fail_memory(error);
}

static bool
enable_layer(struct process *process, const struct process_plan *plan, error_report *error)
{
    char *folder = strndup(plan->library, (size_t)os_folder_length(plan->library));
    bool ok = (folder && put_first(LAYERS_VARIABLE, plan->layer)) || fail_memory(error);

    ok = ok && put_path_first(layer_folders_variable(), folder, ":", &process->folder, error);
    free(folder);
    return ok;
}

/* A program built with AddressSanitizer refuses to start behind another library. */
static bool
set_environment(struct process *process, const struct process_plan *plan, error_report *error)
{
    return put_path_first("LD_PRELOAD", plan->library, " :$", &process->library, error) &&
           (!plan->layer || enable_layer(process, plan, error)) &&
           ((put_first("ASAN_OPTIONS", "verify_asan_link_order=0") &&
             setenv(plan->variable, plan->value, true) == 0) ||
            fail_memory(error));
}

const char *
process_why_no_layers(void)
{
    return NULL;
}

static bool
spawn(struct process *process, const char *path, struct pixlog_paths command, error_report *error)
{
    posix_spawnattr_t attributes;
    sigset_t ignored_here;

    signal(SIGCHLD, SIG_DFL);         /* If it were ignored, the exit status would be lost. */
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* What a launcher leaves running becomes our child. */
    sigemptyset(&ignored_here);
    sigaddset(&ignored_here, SIGXFSZ);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &ignored_here);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

    int cause =
        posix_spawn(&process->id, path, NULL, &attributes, (char *const *)command.items, environ);

    posix_spawnattr_destroy(&attributes);
    return port_did(cause, "start", path, error);
}

struct process *
process_start(const struct process_plan *plan, error_report *error)
{
    struct process *process = malloc(sizeof *process);

    if (!process) {
        (void)fail_memory(error);
        return NULL;
    }
    *process = (struct process){.library = -1, .folder = -1};

    char *path = find_program(plan->command.items[0], error);
    bool ok = path && can_take_library(path, error) && set_environment(process, plan, error) &&
              spawn(process, path, plan->command, error);

    free(path);
    if (ok)
        return process;
    process_release(process);
    return NULL;
}

void
process_release(struct process *process)
{
    if (process && process->library >= 0)
        close(process->library);
    if (process && process->folder >= 0)
        close(process->folder);
    free(process);
}

void
process_pause(void)
{
    nanosleep(&(struct timespec){.tv_nsec = PROCESS_PAUSE_MS * 1000000L}, NULL);
}

static void
note_ending(struct process_state *state, int status)
{
    state->has_ended = true;
    state->succeeded = WIFEXITED(status) && WEXITSTATUS(status) == 0;
    state->crashed = !WIFEXITED(status);
    if (WIFEXITED(status))
        snprintf(state->ending, sizeof state->ending, "exited with status %d", WEXITSTATUS(status));
    else
        snprintf(state->ending, sizeof state->ending, "was ended by signal %d (%s)",
                 WTERMSIG(status), strsignal(WTERMSIG(status)));
}

struct process_state
process_look(struct process *process)
{
    pid_t ended;

    for (int status; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
        if (ended == process->id && !process->state.has_ended)
            note_ending(&process->state, status);
    }
    process->state.has_survivors = ended == 0;
    return process->state;
}

bool
process_ask_to_end(struct process *process, uint32_t other)
{
    if (!process->state.has_ended)
        kill(process->id, SIGTERM);
    /* The number comes from another process, so it must not be one that means many. */
    if ((pid_t)other > 1 && (pid_t)other != process->id)
        kill((pid_t)other, SIGTERM);
    return true;
}

bool
process_is_running(uint32_t id)
{
    return (pid_t)id > 0 && kill((pid_t)id, 0) == 0;
}

char *
process_own_path(error_report *error)
{
    return os_absolute_path("/proc/self/exe", error);
}

bool
shared_memory_create(struct shared_memory *memory, size_t size, error_report *error)
{
    int descriptor = memfd_create("pixlog", MFD_CLOEXEC);
    void *bytes = descriptor >= 0 && ftruncate(descriptor, (off_t)size) == 0
                      ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
                      : MAP_FAILED;

    if (bytes == MAP_FAILED) {
        port_explain(errno, "create", "shared memory", error);
        if (descriptor >= 0)
            close(descriptor);
        return false;
    }
    *memory = (struct shared_memory){.bytes = bytes, .size = size, .native = descriptor};
    name_descriptor(descriptor, memory->name, sizeof memory->name);
    return true;
}

void
shared_memory_release(struct shared_memory *memory)
{
    if (!memory->bytes)
        return;
    munmap(memory->bytes, memory->size);
    close((int)memory->native);
}
