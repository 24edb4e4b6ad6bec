/* The debugbreak pass: each DebugBreak() becomes a value, so the GPU no longer stops there. */
#include "instr/passes/passes.h"

static void
run(struct pass *pass)
{
    static const struct user_value value = {"DebugBreak()", "bool", 1};
    struct ir_module *module = pass->shader->module;
    struct ir_value *reached = ir_u32(module, true);
    ir_values calls = {0};

    ir_for_functions (function, module) {
        ir_for_instrs (instr, function) {
            if (dxop_of(instr) == DXOP_DEBUG_BREAK && !ir_has_result(instr))
                vec_push(module->cx, &calls, instr);
        }
    }
    vec_for (struct ir_value *, call, &calls) {
        struct ir_builder b = ir_before(*call);

        pass_prepare_values(pass);
        value_markers_add(&pass->markers, &b, value, &reached, (*call)->location);
        ir_remove(*call);
    }
}

const struct pass_kind pass_debugbreak = {.run = run, .feeds_log = true};
