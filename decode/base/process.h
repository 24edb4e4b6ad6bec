/* The operating system's part in running another program with the capture library in it.  For
 * programs, not libraries: it takes over the caller's children and environment. */
#ifndef PIXLOG_BASE_PROCESS_H
#define PIXLOG_BASE_PROCESS_H

#include <stdlib.h>

#include "decode/base/error.h"

struct process;

struct process_plan {
    /* The program and its arguments.  They must be the last of the caller's own, since Windows
     * hands them on as they were typed: programs there read quotes in different ways. */
    struct pixlog_paths command;
    const char *library;          /* to load into it, as an absolute path */
    const char *variable, *value; /* to add to its environment */
    const char *layer;            /* the name of the library as a Vulkan layer, or NULL */
};

/* Vulkan's loader enables the layers that the first lists, and looks for them in the folders of
 * the second.  It heeds no additions to a path of the user's own. */
#define LAYERS_VARIABLE "VK_INSTANCE_LAYERS"

static inline const char *
layer_folders_variable(void)
{
    const char *own = getenv("VK_LAYER_PATH");

    return own && *own ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH";
}

/* Why the loader of a program that the caller starts will ignore those variables, or NULL. */
const char *process_why_no_layers(void);

/* The program shares the caller's standard streams and working folder. */
struct process *process_start(const struct process_plan *plan, error_report *error);

/* Leaves it running, if it is. */
void process_release(struct process *process);

struct process_state {
    bool has_ended, succeeded, crashed; /* or was killed */
    bool has_survivors;                 /* once it has ended: processes that it started still run */
    char ending[96];                    /* such as "exited with status 3" */
};

struct process_state process_look(struct process *process);

enum { PROCESS_PAUSE_MS = 20 }; /* less than a key stays down */

void process_pause(void);

/* It may refuse.  `other` is a second process to ask, or 0.  False if there is no way to ask. */
bool process_ask_to_end(struct process *process, uint32_t other);

bool process_is_running(uint32_t id);

extern const char process_library_name[];

/* The running program's file.  Free it. */
char *process_own_path(error_report *error);

/* Zeroed memory that other processes can map by its name, while the caller lives. */
struct shared_memory {
    void *bytes;
    size_t size;
    intptr_t native;
    char name[64];
};

bool shared_memory_create(struct shared_memory *memory, size_t size, error_report *error);
void shared_memory_release(struct shared_memory *memory); /* takes one that is all zeros */

#endif
