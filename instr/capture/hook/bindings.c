#include "instr/capture/hook/bindings.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A heap that is used as a ring may hold any number of old descriptors. */
enum { MOST_BINDINGS = 1024 };

void
bindings_add(struct bindings *bindings, uint64_t address, const char *format, ...)
{
    if (bindings->count == bindings->capacity) {
        size_t capacity = bindings->capacity ? 2 * bindings->capacity : 4;
        struct binding *items =
            capacity <= MOST_BINDINGS ? realloc(bindings->items, capacity * sizeof *items) : NULL;

        if (!items)
            return;
        bindings->items = items;
        bindings->capacity = capacity;
    }

    struct binding *added = &bindings->items[bindings->count++];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(added->name, sizeof added->name, format, arguments);
    va_end(arguments);
    added->address = address;
}

static bool
has_binding(const struct bindings *bindings, const struct binding *wanted)
{
    for (size_t i = 0; i < bindings->count; i++) {
        if (bindings->items[i].address == wanted->address &&
            strcmp(bindings->items[i].name, wanted->name) == 0)
            return true;
    }
    return false;
}

void
bindings_merge(struct bindings *bindings, const struct bindings *more)
{
    bindings->has_addresses |= more->has_addresses;
    for (size_t i = 0; i < more->count; i++) {
        if (!has_binding(bindings, &more->items[i]))
            bindings_add(bindings, more->items[i].address, "%s", more->items[i].name);
    }
}

void
bindings_release(struct bindings *bindings)
{
    free(bindings->items);
    *bindings = (struct bindings){0};
}

struct binder *
binder_hold(struct binder *binder)
{
    if (binder)
        binder->holders++;
    return binder;
}

void
binder_drop(struct binder *binder)
{
    if (binder && --binder->holders == 0)
        binder->destroy(binder);
}
