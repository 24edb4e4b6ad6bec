#include "decode/input/stage.h"

#include "instr/format/bytes.h"

/* Mesh groups launched by different amplification groups share thread IDs, so `ms` is not
 * sequential; nor is `as`, since draws overlap. */
static const struct {
    struct stage stage;
    const char *alias;
} stages[] = {
    {{"cs", PACKING_DISPATCH, true}, "compute"},
    {{"raygeneration", PACKING_DISPATCH, true}, "raygen"},
    {{"ps", PACKING_PIXEL, false}, "pixel"},
    {{"vs", PACKING_DISPATCH, false}, "vertex"},
    {{"gs", PACKING_DISPATCH, false}, "geometry"},
    {{"hs", PACKING_DISPATCH, false}, "hull"},
    {{"ds", PACKING_DOMAIN, false}, "domain"},
    {{"as", PACKING_DISPATCH, false}, "amplification"},
    {{"ms", PACKING_DISPATCH, false}, "mesh"},
    {{"intersection", PACKING_DISPATCH, false}, NULL},
    {{"anyhit", PACKING_DISPATCH, false}, NULL},
    {{"closesthit", PACKING_DISPATCH, false}, NULL},
    {{"miss", PACKING_DISPATCH, false}, NULL},
    {{"callable", PACKING_DISPATCH, false}, NULL},
    {{"node", PACKING_DISPATCH, false}, NULL},
};

const struct stage *
stage_find(struct text name)
{
    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        if (text_is(name, stages[i].stage.name) ||
            (stages[i].alias && text_is(name, stages[i].alias)))
            return &stages[i].stage;
    }
    return NULL;
}
