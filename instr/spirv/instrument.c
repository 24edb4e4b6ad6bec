#include "instr/spirv/instrument.h"

#include "instr/passes/passes.h"
#include "instr/spirv/lower.h"

static void
check_options(struct context *cx, const struct pixlog_options *options)
{
    if (options->passes & PIXLOG_PASS_DEBUG)
        cx_fail(cx, UNSUPPORTED, "is SPIR-V, and stepping is for DXIL only");
    if (options->passes & ~(uint32_t)LOGGING_PASSES)
        cx_fail(cx, UNSUPPORTED,
                "is SPIR-V, and the nonuniform and debugbreak passes are for DXIL only");
    if (options->pooled && (!options->ticket_address || options->ticket_address % sizeof(uint32_t)))
        cx_fail(cx, BAD_OPTION, "is SPIR-V, so the pool needs the address of its ticket");
}

static void
refuse_instrumented(const struct spv_module *module)
{
    spv_for_globals (instr, module) {
        if (instr->op == SpvOpSourceExtension &&
            strcmp(spv_string(module, instr, 1), SPIRV_INSTRUMENTED) == 0)
            cx_fail(module->cx, CONFLICT,
                    "is instrumented already; start from the original shader");
    }
}

/* These stay as they are, so their rays must not be missing without a word. */
static const char *
find_other_traces(const struct spv_module *module)
{
    bool has_hit_objects = spv_has_extension(module, "SPV_EXT_shader_invocation_reorder");

    spv_for (instr, module->instrs, module->end) {
        has_hit_objects |= instr->op == SpvOpHitObjectTraceRayNV ||
                           instr->op == SpvOpHitObjectTraceRayMotionNV ||
                           instr->op == SpvOpHitObjectExecuteShaderNV;
        if (instr->op == SpvOpTraceMotionNV || instr->op == SpvOpTraceRayMotionNV)
            return "its rays with motion blur are not logged, as no record holds their time";
    }
    return has_hit_objects
               ? "any rays of its hit objects are not logged, which pixlog can do only in DXIL"
               : NULL;
}

struct spirv_product
spirv_instrument(struct context *cx, struct span file, const struct pixlog_options *given)
{
    struct pixlog_options options = *given;

    if (options.pooled) /* the hook has one set of passes for both its APIs */
        options.passes &= LOGGING_PASSES;
    check_options(cx, &options);
    if (options.space == PIXLOG_DEFAULT_SPACE)
        options.space = PIXLOG_DEFAULT_SET;
    options.keeps_early_depth = false; /* which lowering sees to */

    struct lifted *lifted = spirv_lift(cx, file, options.capacity ? options.passes : 0);
    struct pass pass = {.shader = lifted->shader, .options = &options, .markers = lifted->markers};
    const char *omission =
        options.passes & PIXLOG_PASS_TRACERAY ? find_other_traces(lifted->module) : NULL;

    if (options.passes) {
        refuse_instrumented(lifted->module);
        the_log.run(&pass);
        if (!lifted->shader->modified)
            return (struct spirv_product){
                .code = file, .why_unchanged = pass.why_unchanged, .omission = omission};
    }
    options.keeps_early_depth = given->keeps_early_depth;

    struct lowered lowered = spirv_lower(lifted, &options);

    return (struct spirv_product){
        lowered.code, pass.table, pass.site_count, spirv_stage_flags(lowered.logging_stages),
        NULL,         omission};
}
