#include "instr/capture/hook/build.h"

#include <stdlib.h>

static _Atomic uint64_t ended_homes;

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

void
home_drop(struct home *home)
{
    if (home && --home->holders == 0)
        free(home);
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
    home_drop(build->home);
    free(build->gathered.name);
    free(build);
}
