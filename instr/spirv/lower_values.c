/* Types, constants and plain instructions.  An i32 is unsigned, and an i1 a bool. */
#include "instr/spirv/lower.h"

static _Noreturn void
fail_unexpected(const struct lowering *lowering, const char *what, unsigned number)
{
    cx_fail(lowering->lifted->cx, BUG, "a pass used %s %u, which has no SPIR-V", what, number);
}

uint32_t
lower_type(struct lowering *lowering, const struct ir_type *type)
{
    const struct ir_module *ir = lowering->lifted->shader->module;
    struct spv_writer *w = lowering->w;

    if (type == ir->i1)
        return spv_bool_type(w);
    if (type == ir->i32)
        return spv_uint_type(w);
    if (type == ir->f32)
        return spv_float_type(w);
    if (type->kind != IR_VECTOR && type->kind != IR_ARRAY)
        fail_unexpected(lowering, "the kind of type", type->kind);

    uint32_t element = lower_type(lowering, type->element);

    if (type->kind == IR_VECTOR)
        return spv_vector_type(w, element, type->count);
    return spv_type(w, SpvOpTypeArray, WORDS(element, spv_uint(w, type->count)));
}

static bool
is_newly_listed(struct lowering *lowering, const void *owner, uint32_t variable)
{
    const uintptr_t key[] = {(uintptr_t)owner, variable};

    return cx_map_entry(lowering->w->cx, &lowering->listed, KEY_OF(key))->is_new;
}

/* Before 1.4 an interface may list only inputs and outputs. */
uint32_t
lower_use_variable(struct lowering *lowering, uint32_t variable)
{
    if (lowering->module->version < SPV_VERSION_1(4) ||
        !is_newly_listed(lowering, lowering->function, variable))
        return variable;
    vec_for (const struct spv_entry *, entry, lift_runners(lowering->lifted, lowering->function)) {
        if (is_newly_listed(lowering, *entry, variable))
            spv_add_to_interface(lowering->w, *entry, variable);
    }
    return variable;
}

static uint32_t
lower_global(struct lowering *lowering, const struct ir_value *global)
{
    struct map_entry *known = cx_map_entry(lowering->w->cx, &lowering->globals, KEY_OF(global));

    if (known->is_new)
        known->number = spv_add_variable(lowering->w, SpvStorageClassPrivate,
                                         lower_type(lowering, global->type->element));
    return lower_use_variable(lowering, (uint32_t)known->number);
}

uint32_t
lower_id(struct lowering *lowering, const struct ir_value *value)
{
    const struct origin *origin = origin_of(lowering->lifted, value);
    struct spv_writer *w = lowering->w;

    if (origin && !origin->is_import)
        return origin->id;
    if (value->op == IR_GLOBAL)
        return lower_global(lowering, value);
    if (value->op == IR_NUMBER && value->type->count == 1)
        return spv_value(w, value->bits ? SpvOpConstantTrue : SpvOpConstantFalse, spv_bool_type(w),
                         NULL, 0);
    if (value->op == IR_NUMBER)
        return spv_value(w, SpvOpConstant, lower_type(lowering, value->type),
                         WORDS((uint32_t)value->bits));
    if (!value->block)
        fail_unexpected(lowering, "the kind of constant", value->op);
    cx_require(w->cx, lowering->ids[value->id], "a value is used before it is defined");
    return lowering->ids[value->id];
}

static uint32_t
word_of_bool(struct spv_writer *w, uint32_t id)
{
    uint32_t one = spv_uint(w, 1), zero = spv_uint(w, 0);

    return spv_op(w, SpvOpSelect, spv_uint_type(w), WORDS(id, one, zero));
}

uint32_t
lower_word(struct lowering *lowering, uint32_t id, const struct spv_instr *type, uint32_t word)
{
    const struct spv_module *module = lowering->module;
    struct spv_writer *w = lowering->w;
    uint32_t uint_type = spv_uint_type(w);

    if (type->op == SpvOpTypeVector) {
        type = spv_operand(module, type, 2);
        id = spv_op(w, SpvOpCompositeExtract, type->result, WORDS(id, word));
    }
    if (type->op == SpvOpTypeBool)
        return word_of_bool(w, id);
    cx_require(w->cx, type->op == SpvOpTypeInt || type->op == SpvOpTypeFloat,
               "an operand is not a number");

    uint32_t width = spv_word(module, type, 2);

    if (width == 64) {
        id = spv_op(w, SpvOpBitcast, spv_vector_type(w, uint_type, 2), &id, 1);
        return spv_op(w, SpvOpCompositeExtract, uint_type, WORDS(id, word));
    }
    if (width < 32 && type->op == SpvOpTypeInt)
        return spv_op(w, spv_word(module, type, 3) ? SpvOpSConvert : SpvOpUConvert, uint_type, &id,
                      1);
    if (width < 32)
        id = spv_op(w, SpvOpFConvert, spv_float_type(w), &id, 1);
    return type->result == uint_type ? id : spv_op(w, SpvOpBitcast, uint_type, &id, 1);
}

static uint32_t
lower_import(struct lowering *lowering, const struct origin *origin)
{
    uint32_t type = spv_definition(lowering->module, origin->id)->type;

    return lower_word(lowering, origin->id, spv_definition(lowering->module, type), origin->word);
}

static SpvOp
binary_op(const struct lowering *lowering, const struct ir_value *instr)
{
    /* Of words, floats and bools */
    static const SpvOp ops[IR_XOR + 1][3] = {
        [IR_ADD] = {SpvOpIAdd, SpvOpFAdd},
        [IR_SUB] = {SpvOpISub, SpvOpFSub},
        [IR_MUL] = {SpvOpIMul, SpvOpFMul},
        [IR_UDIV] = {SpvOpUDiv},
        [IR_UREM] = {SpvOpUMod},
        [IR_SHL] = {SpvOpShiftLeftLogical},
        [IR_LSHR] = {SpvOpShiftRightLogical},
        [IR_AND] = {SpvOpBitwiseAnd, SpvOpNop, SpvOpLogicalAnd},
        [IR_OR] = {SpvOpBitwiseOr, SpvOpNop, SpvOpLogicalOr},
        [IR_XOR] = {SpvOpBitwiseXor, SpvOpNop, SpvOpLogicalNotEqual},
    };
    SpvOp op = ops[instr->literals[0]][instr->type->kind == IR_FLOAT ? 1
                                       : instr->type->count == 1     ? 2
                                                                     : 0];

    if (op == SpvOpNop)
        fail_unexpected(lowering, "the binary operation", (unsigned)instr->literals[0]);
    return op;
}

static SpvOp
comparison(const struct ir_value *instr)
{
    static const SpvOp ops[] = {
        [IR_FLOAT_GE] = SpvOpFOrdGreaterThanEqual,
        [IR_FLOAT_LE] = SpvOpFOrdLessThanEqual,
        [IR_EQ] = SpvOpIEqual,
        [IR_NE] = SpvOpINotEqual,
        [IR_UGT] = SpvOpUGreaterThan,
        [IR_UGE] = SpvOpUGreaterThanEqual,
        [IR_ULT] = SpvOpULessThan,
        [IR_ULE] = SpvOpULessThanEqual,
    };

    return ops[instr->literals[0]];
}

/* With its operands in their order. */
static uint32_t
lower_as(struct lowering *lowering, const struct ir_value *instr, SpvOp op)
{
    uint32_t operands[2];

    for (size_t i = 0; i < instr->operand_count; i++)
        operands[i] = lower_id(lowering, instr->operands[i]);
    return spv_op(lowering->w, op, lower_type(lowering, instr->type), operands,
                  instr->operand_count);
}

static uint32_t
lower_cast(struct lowering *lowering, const struct ir_value *instr)
{
    switch (instr->literals[0]) {
    case IR_BITCAST: return lower_as(lowering, instr, SpvOpBitcast);
    case IR_FPTOUI: return lower_as(lowering, instr, SpvOpConvertFToU);
    case IR_ZEXT: return word_of_bool(lowering->w, lower_id(lowering, instr->operands[0]));
    default: fail_unexpected(lowering, "the cast", (unsigned)instr->literals[0]);
    }
}

static uint32_t
lower_choice(struct lowering *lowering, const struct ir_value *instr)
{
    uint32_t first = lower_id(lowering, instr->operands[0]);
    uint32_t second = lower_id(lowering, instr->operands[1]);
    uint32_t type = lower_type(lowering, instr->type);

    if (instr->op == IR_SELECT)
        return spv_op(lowering->w, SpvOpSelect, type,
                      WORDS(lower_id(lowering, instr->operands[2]), first, second));
    return spv_op(lowering->w, SpvOpPhi, type,
                  WORDS(first, lowering->exits[instr->targets[0]->id], second,
                        lowering->exits[instr->targets[1]->id]));
}

/* Into a static array, or a hit shader's attributes. */
static uint32_t
lower_element(struct lowering *lowering, const struct ir_value *gep)
{
    const struct ir_value *base = gep->operands[0];
    spv_words operands = {0};

    for (size_t i = 0; i < gep->operand_count; i++) {
        uint32_t id = i == 1 ? 0 : lower_id(lowering, gep->operands[i]);

        if (id)
            vec_push(lowering->w->cx, &operands, id);
    }

    uint32_t type = spv_pointer_type(lowering->w,
                                     base->op == IR_GLOBAL ? SpvStorageClassPrivate
                                                           : SpvStorageClassHitAttributeKHR,
                                     lower_type(lowering, gep->type->element));

    return spv_op(lowering->w, SpvOpAccessChain, type, operands.items, operands.count);
}

uint32_t
lower_instr(struct lowering *lowering, const struct ir_value *instr)
{
    if (instr->type->kind == IR_STRUCT && dxop_of(instr) != DXOP_RAW_BUFFER_LOAD)
        return 0; /* a step towards a buffer's handle */
    switch (instr->op) {
    case IR_FOREIGN: return lower_import(lowering, origin_of(lowering->lifted, instr));
    case IR_BINARY: return lower_as(lowering, instr, binary_op(lowering, instr));
    case IR_COMPARE: return lower_as(lowering, instr, comparison(instr));
    case IR_CAST: return lower_cast(lowering, instr);
    case IR_SELECT:
    case IR_PHI: return lower_choice(lowering, instr);
    case IR_GEP: return lower_element(lowering, instr);
    case IR_LOAD: return lower_as(lowering, instr, SpvOpLoad);
    case IR_EXTRACT_ELEMENT: return lower_as(lowering, instr, SpvOpVectorExtractDynamic);
    case IR_EXTRACT_VALUE: return lower_id(lowering, instr->operands[0]); /* a load's one word */
    case IR_CALL: return lower_operation(lowering, instr);
    case IR_STORE: {
        uint32_t pointer = lower_id(lowering, instr->operands[0]);

        spv_put(lowering->w, SPV_CODE, SpvOpStore,
                WORDS(pointer, lower_id(lowering, instr->operands[1])));
        return 0;
    }
    default: fail_unexpected(lowering, "the instruction", instr->op);
    }
}
