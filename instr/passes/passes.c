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

void
passes_run(struct pass *pass)
{
    uint32_t chosen = pass->options->passes;
    bool notes = false;

    for (size_t i = 0; i < COUNT_OF(passes); i++)
        notes |= chosen & passes[i].bit && passes[i].kind->reads_variables;
    if (chosen)
        dxil_load_debug(pass->shader, notes);
    for (size_t i = COUNT_OF(passes); i-- > 0;) {
        if (chosen & passes[i].bit)
            passes[i].kind->run(pass);
    }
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
