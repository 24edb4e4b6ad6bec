#include "instr/passes/passes.h"

#include "instr/dxil/debug_info.h"
#include "instr/passes/pipeline_code.h"

static const struct {
    uint32_t bit;
    const struct pass_kind *kind;
} passes[] = {
#define PASS_ROW(constant, value, name, summary) {constant, &pass_##name},
    PIXLOG_PASSES(PASS_ROW)
#undef PASS_ROW
};

bool
passes_feed_log(uint32_t chosen)
{
    for (size_t i = 0; i < COUNT_OF(passes); i++) {
        if (chosen & passes[i].bit && passes[i].kind->feeds_log)
            return true;
    }
    return false;
}

bool
passes_are_switched_off(const struct pixlog_options *options)
{
    uint32_t all = options->passes | options->other_passes;

    return all && !(all & PIXLOG_PASS_DEBUG) && !options->capacity;
}

void
pass_prepare_values(struct pass *pass)
{
    if (!pass->facts)
        pass->facts = site_facts_find(pass->shader);
    pass->shader->modified = true;
}

static void
run_all_but_log(struct pass *pass)
{
    uint32_t chosen = pass->options->passes;

    if (chosen && !passes_are_switched_off(pass->options))
        pass->markers = value_markers_lower(pass->shader);
    for (size_t i = COUNT_OF(passes); i-- > 0;) {
        const struct pass_kind *kind = passes[i].kind;

        if (chosen & passes[i].bit && kind->run && (pass->options->capacity || !kind->feeds_log))
            kind->run(pass);
    }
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
    run_all_but_log(pass);
    if (passes_feed_log(chosen))
        the_log.run(pass);
    value_markers_remove(pass->shader, &pass->markers);
}

size_t
passes_count_ids(struct dxil_shader *shader, const struct pixlog_options *options)
{
    struct pass pass = {.shader = shader, .options = options};
    struct pipeline_code pipeline = {0};

    run_all_but_log(&pass);
    if (options->passes & PIXLOG_PASS_TRACERAY)
        pipeline = pipeline_code_find(shader, options->candidates);
    return pipeline.calls.count + pipeline.shaders.count +
           (options->passes & PIXLOG_PASS_RAYQUERY ? sites_find(shader).count : 0) +
           sites_find_values(shader, &pass.markers).count;
}

struct root_uavs
passes_buffers(const struct pixlog_options *options)
{
    uint32_t all = options->passes | options->other_passes;
    struct root_uavs uavs = {.space = options->space};

    if (passes_feed_log(all))
        the_log.list_buffers(options, &uavs);
    for (size_t i = 0; i < COUNT_OF(passes); i++) {
        if (all & passes[i].bit && passes[i].kind->list_buffers)
            passes[i].kind->list_buffers(options, &uavs);
    }
    return uavs;
}
