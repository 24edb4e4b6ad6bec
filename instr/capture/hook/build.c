#include "instr/capture/hook/build.h"

#include <stdio.h>
#include <stdlib.h>

#include "instr/capture/copy.h"
#include "instr/capture/hook/system.h"

static _Atomic uint64_t ended_homes;
static struct system_lock naming;

struct home *
home_create(void)
{
    struct home *home = calloc(1, sizeof *home);

    if (home)
        home->holders = 1;
    return home;
}

uint64_t
homes_ended(void)
{
    return ended_homes;
}

void
home_end(struct home *home)
{
    if (home)
        home->is_gone = true;
    ended_homes++;
    home_drop(home);
}

struct home *
home_hold(struct home *home)
{
    if (home)
        home->holders++;
    return home;
}

void
home_drop(struct home *home)
{
    if (!home || --home->holders)
        return;
    free(home->name);
    free(home);
}

void
home_set_name(struct home *home, const char *name)
{
    if (!home)
        return;
    system_lock(&naming);
    free(home->name);
    home->name = copy_string(name);
    system_unlock(&naming);
}

void
home_read_name(const struct home *home, char name[NAME_BYTES])
{
    system_lock(&naming);
    snprintf(name, NAME_BYTES, "%s", home && home->name ? home->name : "");
    system_unlock(&naming);
}

void
build_set_source(struct build *build, uint64_t address, struct home *home)
{
    build->source = address;
    build->source_home = home_hold(home);
    if (home)
        home->readers++;
}

void
build_leave_source(struct build *build)
{
    struct home *home = build->source_home;

    if (home && --home->readers == 0 && home->is_gone)
        ended_homes++;
    home_drop(home);
    build->source_home = NULL;
}

struct build *
build_create(uint32_t geometry_count)
{
    struct build *build =
        calloc(1, sizeof *build + geometry_count * sizeof(struct gathered_geometry));

    if (build) {
        build->holders = 1;
        build->gathered.level = LEVEL_UNKNOWN;
        build->gathered.geometries = (void *)(build + 1);
        build->gathered.geometry_count = geometry_count;
    }
    return build;
}

struct build *
build_hold(struct build *build)
{
    if (build)
        build->holders++;
    return build;
}

void
build_drop(struct build *build)
{
    if (!build || --build->holders)
        return;
    if (build->gathered.storage)
        build->release_storage(build->gathered.storage);
    build_leave_source(build);
    home_drop(build->home);
    free(build->gathered.name);
    free(build);
}
