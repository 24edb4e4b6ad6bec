/* The markers that PIXLOG_VALUE() leaves in SPIR-V; include/pixlog.glsl is their specification.
 *
 *   DebugPrintf("name", MARKER, value);
 */
#include "instr/spirv/lift.h"

#define MARKER UINT32_C(0x9C51F00D)

enum { NAME = SPV_EXTENDED_OPERANDS, TAG, VALUE, MARKER_WORDS };

static bool
is_marker(const struct spv_module *module, const struct spv_instr *instr)
{
    uint32_t tag;

    return spv_extended(module, instr, SPIRV_VALUE_SET) == NonSemanticDebugPrintfDebugPrintf &&
           instr->count == MARKER_WORDS && spv_constant(module, instr->words[TAG], &tag) &&
           tag == MARKER;
}

/* NULL for a type that records cannot hold. */
static const char *
type_name(const struct spv_module *module, const struct spv_instr *type)
{
    if (type->op == SpvOpTypeBool)
        return "bool";
    if ((type->op != SpvOpTypeInt && type->op != SpvOpTypeFloat) || spv_word(module, type, 2) > 32)
        return NULL;
    return type->op == SpvOpTypeFloat ? "float" : spv_word(module, type, 3) ? "int" : "uint";
}

static struct user_value
describe(const struct spv_module *module, const struct spv_instr *marker)
{
    const struct spv_instr *type = spv_definition(module, spv_operand(module, marker, VALUE)->type);
    struct user_value value = {spv_string(module, spv_operand(module, marker, NAME), 2), NULL, 1};

    if (type->op == SpvOpTypeVector) {
        value.components = spv_word(module, type, 3);
        type = spv_operand(module, type, 2);
    }
    value.type = type_name(module, type);
    if (!value.type || value.components - 1 >= VALUE_WORDS)
        cx_fail(module->cx, UNSUPPORTED,
                "the value %.100s is not a float, int, uint or bool of up to 32 bits, nor a vector "
                "of them",
                value.name);
    return value;
}

void
lift_values(struct lifted *lifted)
{
    vec_for (struct ir_value *, instr, &lifted->instrs) {
        struct origin *origin = origin_of(lifted, *instr);

        if (!is_marker(lifted->module, origin->last))
            continue;

        struct user_value value = describe(lifted->module, origin->last);
        struct ir_builder b = ir_after(*instr);
        struct ir_value *words[VALUE_WORDS];

        for (uint32_t i = 0; i < value.components; i++)
            words[i] = lift_word(lifted, &b, origin->last->words[VALUE], i);
        value_markers_add(&lifted->markers, &b, value, words, lift_location(lifted, *instr, NULL));
        origin_add(lifted, b.before->previous);
        origin->is_dropped = true;
        lifted->shader->modified = true;
    }
}
