/* What a shader's stage says about its records. */
#ifndef PIXLOG_FORMAT_STAGES_H
#define PIXLOG_FORMAT_STAGES_H

#include <stdbool.h>
#include <stdint.h>

/* Traces store these numbers. */
enum packing { PACKING_UNKNOWN, PACKING_DISPATCH, PACKING_PIXEL, PACKING_DOMAIN, PACKING_COUNT };

/* Where x, y and z lie in the identity, whose high word is bits 32 to 63.  An axis is recorded
 * plus its bias, which leaves 0 to mean "not recorded". */
struct packed_axis {
    unsigned shift, width, bias;
};

static const struct packed_axis packed_axes[PACKING_COUNT][3] = {
    [PACKING_DISPATCH] = {{0, 32, 0}, {32, 20, 0}, {52, 12, 0}},
    [PACKING_PIXEL] = {{0, 16, 0}, {16, 16, 0}, {32, 16, 1}},
    [PACKING_DOMAIN] = {{0, 32, 0}, {32, 16, 0}, {48, 16, 0}},
};

/* When a stage runs for a ray of a pipeline. */
enum stage_role { RUNS_ALONE, RUNS_IN_TRAVERSAL, RUNS_AFTER_TRAVERSAL, RUNS_ON_CALL };

struct stage {
    const char *name, *alias; /* side tables have the name; users may type either */
    enum packing packing;
    bool sequential; /* one identity runs one invocation at a time */
    enum stage_role role;
};

/* Of a TraceRay in a function that several stages call, or another library. */
#define STAGE_OF_ANY_RAY "raytracing"

/* Mesh groups launched by different amplification groups share thread IDs, so `ms` is not
 * sequential; nor is `as`, since draws overlap. */
static const struct stage record_stages[] = {
    {"cs", "compute", PACKING_DISPATCH, true, RUNS_ALONE},
    {"ps", "pixel", PACKING_PIXEL, false, RUNS_ALONE},
    {"vs", "vertex", PACKING_DISPATCH, false, RUNS_ALONE},
    {"gs", "geometry", PACKING_DISPATCH, false, RUNS_ALONE},
    {"hs", "hull", PACKING_DISPATCH, false, RUNS_ALONE},
    {"ds", "domain", PACKING_DOMAIN, false, RUNS_ALONE},
    {"as", "amplification", PACKING_DISPATCH, false, RUNS_ALONE},
    {"ms", "mesh", PACKING_DISPATCH, false, RUNS_ALONE},
    {"raygeneration", "raygen", PACKING_DISPATCH, true, RUNS_ALONE},
    {"intersection", "intersection", PACKING_DISPATCH, false, RUNS_IN_TRAVERSAL},
    {"anyhit", "anyhit", PACKING_DISPATCH, false, RUNS_IN_TRAVERSAL},
    {"closesthit", "closesthit", PACKING_DISPATCH, false, RUNS_AFTER_TRAVERSAL},
    {"miss", "miss", PACKING_DISPATCH, false, RUNS_AFTER_TRAVERSAL},
    {"callable", "callable", PACKING_DISPATCH, false, RUNS_ON_CALL},
    {STAGE_OF_ANY_RAY, STAGE_OF_ANY_RAY, PACKING_DISPATCH, false, RUNS_ALONE},
    {"node", "node", PACKING_DISPATCH, false, RUNS_ALONE},
};

#endif
