#include "instr/passes/passes.h"

#include "instr/dxil/debug_info.h"

static const struct {
    uint32_t bit;
    const struct pass_kind *kind;
} passes[] = {
#define PASS_ROW(constant, value, name, summary) {constant, &pass_##name},
    PIXLOG_PASSES(PASS_ROW)
#undef PASS_ROW
};

bool
passes_are_switched_off(const struct pixlog_options *options)
{
    return (options->passes | options->other_passes) == PIXLOG_PASS_RAYQUERY && !options->capacity;
}

void
passes_run(struct pass *pass)
{
    uint32_t chosen = pass->options->passes;
    bool notes = false;

    for (size_t i = 0; i < COUNT_OF(passes); i++)
        notes |= chosen & passes[i].bit && passes[i].kind->reads_variables;
    if (chosen)
        dxil_load_debug(pass->shader, notes);
    if (chosen && !passes_are_switched_off(pass->options))
        pass->markers = value_markers_lower(pass->shader);
    for (size_t i = COUNT_OF(passes); i-- > 0;) {
        if (chosen & passes[i].bit)
            passes[i].kind->run(pass);
    }
    value_markers_remove(pass->shader, &pass->markers);
}

struct root_uavs
passes_buffers(const struct pixlog_options *options)
{
    struct root_uavs uavs = {.space = options->space};

    for (size_t i = 0; i < COUNT_OF(passes); i++) {
        if ((options->passes | options->other_passes) & passes[i].bit)
            passes[i].kind->list_buffers(options, &uavs);
    }
    return uavs;
}
