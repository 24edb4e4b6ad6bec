/* A command that makes an acceleration structure, as a list recorded it.  It may run many times. */
#ifndef PIXLOG_HOOK_BUILD_H
#define PIXLOG_HOOK_BUILD_H

#include <stdatomic.h>

#include "instr/capture/scene/builds.h"

/* The application's resource that a structure is in. */
struct home {
    _Atomic size_t holders;
    atomic_bool is_gone;
};

struct build {
    _Atomic size_t holders;
    struct scene_build gathered; /* only what the graphics API's side fills in, and the name */
    uint64_t source;             /* the address that an update or a copy reads, or 0 */
    struct home *home;           /* NULL if unknown */
    uint64_t latest_run;         /* a moment; each run gathers over the one before */
    void (*release_storage)(void *storage);
};

/* Both have one holder, and are NULL without memory.  The build's level is unknown. */
struct home *home_create(void);
struct build *build_create(uint32_t geometry_count);

/* How many homes have ended, in all. */
uint64_t homes_ended(void);

/* These take NULL.  The first is for when the application releases it, and drops it too. */
void home_end(struct home *home);
void home_drop(struct home *home);
struct build *build_hold(struct build *build);
void build_drop(struct build *build);

#endif
