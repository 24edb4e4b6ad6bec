/* The acceleration structures that a launch's shaders can reach, each under the name that a side
 * table gives the binding of a site. */
#ifndef PIXLOG_HOOK_BINDINGS_H
#define PIXLOG_HOOK_BINDINGS_H

#include <stdatomic.h>

#include "instr/format/compiler.h"
#include "instr/format/scene.h"

/* For a binding whose contents only the GPU knows. */
#define ADDRESS_UNKNOWN UINT64_MAX

/* For one with a structure that has never been built.  No real address is odd. */
#define ADDRESS_UNRECORDED UINT64_C(1)

struct binding {
    char name[SCENE_MAX_BINDING_BYTES + 1];
    uint64_t address; /* 0 for a null structure */
};

/* Starts as zeros.  It may lack some, as when memory runs out. */
struct bindings {
    struct binding *items;
    size_t count, capacity;
    bool has_addresses; /* its shaders may also make a structure from any address */
};

void bindings_add(struct bindings *bindings, uint64_t address, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Adds those that it lacks.  A name may then have several addresses. */
void bindings_merge(struct bindings *bindings, const struct bindings *more);

void bindings_release(struct bindings *bindings);

/* What a list had bound at a launch.  Descriptors may change until the list is submitted, so they
 * are read then.  Each graphics API extends this, and makes it with one holder. */
struct binder {
    _Atomic size_t holders;
    void (*read)(const struct binder *binder, struct bindings *bindings);
    void (*destroy)(struct binder *binder);
};

/* These take NULL. */
struct binder *binder_hold(struct binder *binder);
void binder_drop(struct binder *binder);

#endif
