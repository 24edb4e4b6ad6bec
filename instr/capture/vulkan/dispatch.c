/* Finds a handle's device, and functions by their names. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "instr/capture/vulkan/device.h"
#include "instr/capture/vulkan/instance.h"

/* Every draw reads these, so they are only ever added, and used again. */
struct seat {
    struct seat *next;
    _Atomic uint64_t key; /* 0 if it is free */
    struct vk_device *device;
};

static struct seat *_Atomic seats;
static struct system_lock seating;

static struct seat *
seat_with(uint64_t key)
{
    struct seat *seat = seats;

    while (seat && seat->key != key)
        seat = seat->next;
    return seat;
}

struct vk_device *
vk_device_of(const void *dispatchable)
{
    return seat_with(dispatch_key(dispatchable))->device;
}

bool
vk_device_enter(struct vk_device *device)
{
    system_lock(&seating);
    struct seat *seat = seat_with(0);

    if (!seat && (seat = calloc(1, sizeof *seat))) {
        seat->next = seats;
        seats = seat;
    }
    if (seat) {
        seat->device = device;
        seat->key = dispatch_key(device->handle);
    }
    system_unlock(&seating);
    return seat;
}

void
vk_device_leave(const struct vk_device *device)
{
    struct seat *seat = seat_with(dispatch_key(device->handle));

    seat->device = NULL;
    seat->key = 0;
}

/* An extension's name comes first, since a driver may have a core function that the application's
 * version does not allow. */
static const char *const suffixes[] = {"KHR", "EXT", "AMD", ""};

enum { SUFFIX_COUNT = sizeof suffixes / sizeof *suffixes };

PFN_vkVoidFunction
vk_device_function(const struct vk_device *device, const char *name)
{
    PFN_vkVoidFunction found = NULL;

    for (size_t i = 0; !found && i < SUFFIX_COUNT; i++) {
        char whole[VK_MAX_EXTENSION_NAME_SIZE];

        snprintf(whole, sizeof whole, "%s%s", name, suffixes[i]);
        found = device->next_function(device->handle, whole);
    }
    return found;
}

PFN_vkVoidFunction
vk_hook_find(const struct vk_hook *table, const char *name)
{
    for (const struct vk_hook *hook = table; hook->name; hook++) {
        size_t length = strlen(hook->name);

        if (strncmp(name, hook->name, length) != 0)
            continue;
        for (size_t i = 0; i < SUFFIX_COUNT; i++) {
            if (strcmp(name + length, suffixes[i]) == 0)
                return hook->function;
        }
    }
    return NULL;
}
