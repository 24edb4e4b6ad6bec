/* What a shader's stage says about its records. */
#ifndef PIXLOG_INPUT_STAGE_H
#define PIXLOG_INPUT_STAGE_H

#include "decode/base/text.h"

/* How the two identity words hold x, y and z.  The schema knows these numbers. */
enum packing { PACKING_UNKNOWN, PACKING_DISPATCH, PACKING_PIXEL, PACKING_DOMAIN };

struct stage {
    const char *name;
    enum packing packing;
    bool sequential; /* one identity runs one invocation at a time */
};

#define STAGE_NAMES                                                                                \
    "cs, ps, vs, gs, hs, ds, as, ms, raygeneration, intersection, anyhit, closesthit, miss, "      \
    "callable, node"

/* NULL if there is no such stage. */
const struct stage *stage_find(struct text name);

#endif
