/* A hit shader's attributes are a variable in SPIR-V, and its second parameter in DXIL. */
#include "instr/spirv/lift.h"

/* A triangle fills only the first two floats. */
enum { MAX_PARTS = 2, MAX_DEPTH = 4 };

static struct ir_type *
mirror(struct lifted *lifted, const struct spv_instr *type, unsigned depth)
{
    const struct spv_module *module = lifted->module;
    struct ir_module *ir = lifted->shader->module;
    struct ir_type *members[MAX_PARTS];
    uint32_t count = 0;

    if (type->op == SpvOpTypeFloat && spv_word(module, type, 2) == 32)
        return ir->f32;
    if (depth == MAX_DEPTH)
        return lifted->opaque;
    if (type->op == SpvOpTypeVector && spv_word(module, type, 3) - 2 < 3 &&
        mirror(lifted, spv_operand(module, type, 2), MAX_DEPTH) == ir->f32)
        return ir_type_of(ir, IR_VECTOR, type->words[3], ir->f32);
    if (type->op == SpvOpTypeArray && spv_constant(module, spv_word(module, type, 3), &count) &&
        count)
        return ir_type_of(ir, IR_ARRAY, count < MAX_PARTS ? count : MAX_PARTS,
                          mirror(lifted, spv_operand(module, type, 2), depth + 1));
    if (type->op != SpvOpTypeStruct || type->count == 2)
        return lifted->opaque;
    for (count = 0; count < MAX_PARTS && 2 + count < type->count; count++)
        members[count] = mirror(lifted, spv_operand(module, type, 2 + count), depth + 1);
    return ir_type_intern(
        ir, (struct ir_type){.kind = IR_STRUCT, .members = members, .member_count = count});
}

static bool
is_attributes(const struct spv_module *module, const struct spv_instr *instr)
{
    return instr->op == SpvOpVariable &&
           spv_word(module, instr, 3) == SpvStorageClassHitAttributeKHR;
}

/* An interface lists them only from version 1.4. */
static const struct spv_instr *
find_attributes(const struct spv_module *module, const struct spv_entry *entry)
{
    for (uint32_t i = entry->interface_at; i < entry->instr->count; i++) {
        if (is_attributes(module, spv_operand(module, entry->instr, i)))
            return spv_operand(module, entry->instr, i);
    }
    if (module->version >= SPV_VERSION_1(4) || module->entries.count > 1)
        return NULL;
    spv_for_globals (instr, module) {
        if (is_attributes(module, instr))
            return instr;
    }
    return NULL;
}

void
lift_attributes(struct lifted *lifted, struct lifted_function *function)
{
    const struct spv_instr *variable = find_attributes(lifted->module, function->entry);
    struct ir_module *module = lifted->shader->module;

    if (!variable)
        return;

    struct ir_type *types[] = {
        lifted->opaque, ir_type_of(module, IR_POINTER, 0,
                                   mirror(lifted, spv_pointee(lifted->module, variable), 0))};

    function->ir->type = ir_type_intern(module, (struct ir_type){.kind = IR_FUNCTION_TYPE,
                                                                 .element = lifted->opaque,
                                                                 .members = types,
                                                                 .member_count = COUNT_OF(types)});
    function->ir->arguments = cx_array(lifted->cx, struct ir_value *, COUNT_OF(types));
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        struct ir_value *argument = function->ir->arguments[i] =
            cx_new(lifted->cx, struct ir_value);

        *argument =
            (struct ir_value){.op = IR_ARGUMENT, .type = types[i], .function = function->ir};
        origin_add(lifted, argument)->id = i ? variable->result : 0;
    }
}
