#include "instr/passes/pipeline_code.h"

bool
is_pipeline_call(const struct ir_value *instr)
{
    return dxop_of(instr) == DXOP_TRACE_RAY || dxop_of(instr) == DXOP_HIT_OBJECT_TRACE_RAY;
}

static bool
is_invoke(const struct ir_value *instr)
{
    return dxop_of(instr) == DXOP_HIT_OBJECT_INVOKE;
}

static bool
is_decision(const struct dxil_entry *entry, const struct ir_value *instr)
{
    enum dxop op = dxop_of(instr);

    return op == DXOP_IGNORE_HIT || op == DXOP_ACCEPT_HIT || op == DXOP_REPORT_HIT ||
           (instr->op == IR_RETURN && entry && entry->stage == STAGE_ANY_HIT);
}

static bool
calls_out(const struct ir_value *instr)
{
    return instr->op == IR_CALL && !instr->function->entry && !dxop_is_function(instr->function) &&
           !ir_is_intrinsic(instr->function) && !value_marker_is_callee(instr->function);
}

static void
survey_code(struct dxil_shader *shader, bool offers, struct pipeline_code *code)
{
    ir_for_functions (function, shader->module) {
        const struct dxil_entry *entry = dxil_entry_of(shader, function);

        ir_for_instrs (instr, function) {
            code->calls_out |= calls_out(instr);
            code->makes_hit_objects |= makes_hit_object(dxop_of(instr));
            code->reports |= offers && dxop_of(instr) == DXOP_REPORT_HIT;
            if (offers && is_decision(entry, instr))
                vec_push(shader->cx, &code->decisions, instr);
        }
    }
}

struct pipeline_code
pipeline_code_find(struct dxil_shader *shader, bool candidates)
{
    struct pipeline_code code = {.calls = sites_find_in_pipeline(shader, is_pipeline_call),
                                 .invokes = sites_find_in_pipeline(shader, is_invoke)};
    bool offers = false;

    vec_for (struct trace_site, site, &code.calls)
        site->structure = dxil_trace_handle(shader, site->call->operands[CALL_STRUCTURE]);
    vec_for (const struct dxil_entry, entry, &shader->entries) {
        bool shades = entry->stage == STAGE_CLOSEST_HIT || entry->stage == STAGE_MISS;

        if (!entry->function || !(shades || (candidates && stage_offers(entry->stage))))
            continue;
        offers |= !shades;
        vec_push(shader->cx, &code.shaders,
                 ((struct trace_site){.call = ir_at_start(entry->function).before,
                                      .entry = entry,
                                      .entry_is_unique = true,
                                      .has_identity = true,
                                      .is_in_pipeline = true}));
    }
    if (offers || code.invokes.count)
        survey_code(shader, offers, &code);
    return code;
}
