/* A pixel shader that writes a UAV runs before the depth test, and so for hidden pixels too.  One
 * that gains the log would trace rays that it never did, unless it asks for the test to be early.
 */
#include "instr/dxil/signature.h"
#include "instr/passes/ray_log.h"

#define FORCES_EARLY_DEPTH (UINT64_C(1) << 3)

static bool
writes_only_colours(const struct dxil_shader *shader)
{
    struct dxil_signature outputs = dxil_signature(shader, shader->entries.items, DXIL_OUTPUTS);

    vec_for (const struct dxil_element, output, &outputs.elements) {
        if (output->semantic != SV_TARGET)
            return false;
    }
    return true;
}

static bool
may_be_uav(const struct dxil_shader *shader, const struct ir_value *handle)
{
    const struct ir_value *properties = dxil_trace_handle(shader, handle).properties;

    return !properties || !properties->operand_count ||
           properties->operands[0]->bits & HANDLE_IS_UAV;
}

static bool
discards_or_has_uavs(const struct dxil_shader *shader)
{
    ir_for_functions (function, shader->module) {
        ir_for_instrs (instr, function) {
            if (dxop_of(instr) == DXOP_DISCARD ||
                (dxop_of(instr) == DXOP_ANNOTATE_HANDLE && may_be_uav(shader, instr)))
                return true;
        }
    }
    return shader->resources[CLASS_UAV].count > 0;
}

void
ray_keep_early_depth(struct dxil_shader *shader)
{
    struct ir_module *module = shader->module;

    if (shader->stage != STAGE_PIXEL || !writes_only_colours(shader) ||
        discards_or_has_uavs(shader))
        return;
    shader->flags |= FORCES_EARLY_DEPTH;
    dxil_set_property(shader, shader->entries.items, PROPERTY_FLAGS,
                      ir_md_number(module, module->i64, shader->flags));
}
