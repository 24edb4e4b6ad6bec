/* A fragment shader that stores runs before the depth test, and so for hidden fragments too.  One
 * that gains the log would trace rays that it never did, unless it asks for the test to be early.
 */
#include "instr/spirv/lower.h"

static bool
stays_in_invocation(const struct spv_module *module, const struct spv_instr *pointer)
{
    const struct spv_instr *type = spv_definition(module, pointer->type);
    uint32_t storage = type->op == SpvOpTypePointer ? spv_word(module, type, 2) : SPV_NONE;

    return storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate ||
           storage == SpvStorageClassOutput;
}

/* Whether it may discard, or leave a mark that the test would now prevent. */
static bool
needs_late_tests(const struct spv_module *module, const struct spv_instr *instr)
{
    uint32_t extended = spv_extended(module, instr, "GLSL.std.450");

    if (extended == GLSLstd450Modf || extended == GLSLstd450Frexp)
        return !stays_in_invocation(module, spv_operand(module, instr, SPV_EXTENDED_OPERANDS + 1));
    switch (instr->op) {
    case SpvOpStore:
    case SpvOpCopyMemory: return !stays_in_invocation(module, spv_operand(module, instr, 1));
    case SpvOpBranch:
    case SpvOpBranchConditional:
    case SpvOpSwitch:
    case SpvOpReturn:
    case SpvOpReturnValue:
    case SpvOpUnreachable:
    case SpvOpRayQueryInitializeKHR:
    case SpvOpRayQueryTerminateKHR:
    case SpvOpRayQueryConfirmIntersectionKHR:
    case SpvOpRayQueryGenerateIntersectionKHR: return false;
    default: return spirv_has_effect(instr);
    }
}

static bool
writes_only_colours(const struct spv_module *module, const struct spv_entry *entry)
{
    static const SpvBuiltIn others[] = {SpvBuiltInFragDepth, SpvBuiltInSampleMask,
                                        SpvBuiltInFragStencilRefEXT};

    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (spv_built_in(module, entry, others[i], SpvStorageClassOutput))
            return false;
    }
    return true;
}

static bool
is_settled(const struct spv_module *module, const struct spv_entry *entry)
{
    return spv_execution_mode(module, entry, SpvExecutionModeEarlyFragmentTests) ||
           spv_execution_mode(module, entry, SpvExecutionModeEarlyAndLateFragmentTestsAMD) ||
           spv_execution_mode(module, entry, SpvExecutionModeDepthReplacing);
}

/* It would see the depth that its own fragment has just written. */
static bool
may_read_depth(const struct spv_module *module)
{
    return spv_has_capability(module, SpvCapabilityInputAttachment) ||
           spv_has_extension(module, "SPV_EXT_shader_tile_image");
}

void
lower_keep_early_tests(struct lowering *lowering)
{
    const struct lifted *lifted = lowering->lifted;
    const struct spv_module *module = lowering->module;

    if (may_read_depth(module))
        return;
    vec_for (struct ir_value *, instr, &lifted->instrs) {
        if (lifted_function_of(lifted, (*instr)->block->function)->stages & STAGE(PIXEL) &&
            needs_late_tests(module, origin_of(lifted, *instr)->last))
            return;
    }
    vec_for (struct lifted_function *, function, &lifted->functions) {
        const struct spv_entry *entry = (*function)->entry;

        if (entry && entry->model == SpvExecutionModelFragment && !is_settled(module, entry) &&
            writes_only_colours(module, entry))
            spv_put(lowering->w, SPV_MODES, SpvOpExecutionMode,
                    WORDS(entry->function, SpvExecutionModeEarlyFragmentTests));
    }
}
