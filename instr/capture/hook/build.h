/* A command that makes an acceleration structure, as a list recorded it.  It may run many times. */
#ifndef PIXLOG_HOOK_BUILD_H
#define PIXLOG_HOOK_BUILD_H

#include <stdatomic.h>

#include "instr/capture/hook/markers.h"
#include "instr/capture/scene/builds.h"

/* The application's resource or object that a structure is in. */
struct home {
    _Atomic size_t holders;
    _Atomic size_t readers; /* updates and copies of it that have yet to run */
    atomic_bool is_gone;
    char *name;
};

struct build {
    _Atomic size_t holders;
    struct scene_build gathered; /* only what the graphics API's side fills in, and the name */
    uint64_t source;             /* the address that an update or a copy reads, or 0 */
    struct home *home;           /* NULL if unknown */
    struct home *source_home;    /* that it is a reader of, until it has run */
    size_t last_place;           /* in the submission that is being gone through */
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
struct home *home_hold(struct home *home);
void home_drop(struct home *home);
void home_set_name(struct home *home, const char *name);
void home_read_name(const struct home *home, char name[NAME_BYTES]); /* "" if it has none */
struct build *build_hold(struct build *build);
void build_drop(struct build *build);

/* The application may release a source once the GPU is done, which the hook learns only later.  So
 * its home, which may be NULL, does not count as ended between these two calls. */
void build_set_source(struct build *build, uint64_t address, struct home *home);
void build_leave_source(struct build *build);

static inline bool
home_has_ended(const struct home *home)
{
    return home && home->is_gone && !home->readers;
}

#endif
