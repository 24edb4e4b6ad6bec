/* Interprets scalar DXIL, one thread at a time.  In memory, each scalar takes one union value. */
#include <math.h>

#include "tests/capture/standin/shader.h"

enum { MEMORY_VALUES = 1 << 14, MAX_PHIS = 256 };

struct interpreter {
    struct ir_module *module;
    operation_handler *handler;
    void *data;
    uint32_t *local_counts; /* by function */
    union value *memory;    /* globals, and then the stack */
    size_t global_values, used;
};

static union value *
reserve(struct interpreter *in, size_t count)
{
    demand(count <= MEMORY_VALUES - in->used, "so much memory in a shader is not supported");
    in->used += count;
    return in->memory + in->used - count;
}

static uint64_t
truncated(uint64_t bits, const struct ir_type *type)
{
    return type->count < 64 ? bits & ((UINT64_C(1) << type->count) - 1) : bits;
}

static int64_t
extended(uint64_t bits, const struct ir_type *type)
{
    return (int64_t)(bits << (64 - type->count)) >> (64 - type->count);
}

static union value
real_value(float real)
{
    union value value = {0};

    value.real = real;
    return value;
}

static union value
integer_value(uint64_t bits, const struct ir_type *type)
{
    union value value = {0};

    value.bits = truncated(bits, type);
    return value;
}

static union value value_of(struct interpreter *in, const union value *locals,
                            const struct ir_value *value);

static union value
address(struct interpreter *in, const union value *locals, const struct ir_value *gep)
{
    union value result = value_of(in, locals, gep->operands[0]);
    const struct ir_type *type = gep->operands[0]->type->element;
    uint64_t offset = value_of(in, locals, gep->operands[1]).bits * type->leaves;

    for (size_t i = 2; i < gep->operand_count; i++) {
        uint64_t index = value_of(in, locals, gep->operands[i]).bits;

        demand(type->kind == IR_STRUCT || index < type->count, "a shader indexed past an array");
        offset += ir_leaf_offset(type, index);
        type = ir_member(in->module, type, index);
    }
    result.pointer = (union value *)result.pointer + offset;
    return result;
}

static union value
value_of(struct interpreter *in, const union value *locals, const struct ir_value *value)
{
    switch (value->op) {
    case IR_NUMBER: return integer_value(value->bits, value->type);
    case IR_GLOBAL: return (union value){.pointer = in->memory + value->id};
    case IR_CONSTANT_GEP: return address(in, locals, value);
    case IR_CONSTANT_CAST: return value_of(in, locals, value->operands[0]);
    default: return ir_is_constant(value) ? (union value){0} : locals[value->id];
    }
}

static void
initialize(struct interpreter *in, union value *memory, const struct ir_value *constant)
{
    if (constant->op == IR_NUMBER)
        *memory = value_of(in, NULL, constant);
    for (size_t i = 0; constant->op == IR_DATA && i < constant->literal_count; i++)
        memory[i].bits = constant->literals[i];
    for (size_t i = 0; constant->op == IR_AGGREGATE && i < constant->operand_count; i++)
        initialize(in, memory + ir_leaf_offset(constant->type, i), constant->operands[i]);
}

static float
real_binary(enum ir_binary op, float a, float b)
{
    switch (op) {
    case IR_ADD: return a + b;
    case IR_SUB: return a - b;
    case IR_MUL: return a * b;
    case IR_DIV: return a / b;
    default: return fmodf(a, b);
    }
}

static uint64_t
integer_binary(enum ir_binary op, uint64_t a, uint64_t b, const struct ir_type *type)
{
    demand(b || op < IR_UDIV || op > IR_REM, "a shader divided by zero");
    switch (op) {
    case IR_ADD: return a + b;
    case IR_SUB: return a - b;
    case IR_MUL: return a * b;
    case IR_UDIV: return a / b;
    case IR_DIV: return (uint64_t)(extended(a, type) / extended(b, type));
    case IR_UREM: return a % b;
    case IR_REM: return (uint64_t)(extended(a, type) % extended(b, type));
    case IR_SHL: return a << b % type->count;
    case IR_LSHR: return a >> b % type->count;
    case IR_ASHR: return (uint64_t)(extended(a, type) >> b % type->count);
    case IR_AND: return a & b;
    case IR_OR: return a | b;
    default: return a ^ b;
    }
}

/* A predicate on floats has a bit for each of equal, greater, less and unordered.  Those on
 * integers run eq, ne, then gt, ge, lt and le, unsigned and then signed. */
static bool
compare(uint64_t predicate, union value a, union value b, const struct ir_type *type)
{
    enum { EQUAL = 1, GREATER = 2, LESS = 4, UNORDERED = 8 };

    if (predicate < IR_EQ)
        return predicate & (a.real == b.real  ? EQUAL
                            : a.real > b.real ? GREATER
                            : a.real < b.real ? LESS
                                              : UNORDERED);
    if (predicate <= IR_NE)
        return (a.bits == b.bits) == (predicate == IR_EQ);

    bool less =
        predicate > IR_ULE ? extended(a.bits, type) < extended(b.bits, type) : a.bits < b.bits;

    return (GREATER + (predicate - IR_UGT) % 4) & (a.bits == b.bits ? EQUAL
                                                   : less           ? LESS
                                                                    : GREATER);
}

static union value
cast(enum ir_cast op, union value a, const struct ir_type *from, const struct ir_type *to)
{
    switch (op) {
    case IR_TRUNC:
    case IR_ZEXT: return integer_value(a.bits, to);
    case IR_SEXT: return integer_value((uint64_t)extended(a.bits, from), to);
    case IR_FPTOUI:
    case IR_FPTOSI: return integer_value((uint64_t)llroundf(truncf(a.real)), to);
    case IR_UITOFP: return real_value((float)a.bits);
    case IR_SITOFP: return real_value((float)extended(a.bits, from));
    case IR_BITCAST: return a;
    default: refuse("cast %d is not supported", op);
    }
}

static union value run(struct interpreter *in, const struct ir_function *function,
                       const union value *arguments);

static union value
call(struct interpreter *in, const union value *locals, const struct ir_value *instr)
{
    union value values[CALLER_SLOT + 1];

    values[0] = (union value){0};
    if (ir_is_intrinsic(instr->function))
        return values[0];
    for (size_t i = 0; i < instr->operand_count; i++)
        values[1 + i] = value_of(in, locals, instr->operands[i]);
    if (instr->function->entry)
        return run(in, instr->function, values + 1);
    in->handler(in->data, instr, values);
    return values[0];
}

static union value
evaluate(struct interpreter *in, const union value *locals, const struct ir_value *instr)
{
    if (instr->op == IR_CALL)
        return call(in, locals, instr);

    const struct ir_type *type = instr->type, *first_type = instr->operands[0]->type;
    union value a = value_of(in, locals, instr->operands[0]);
    union value b = instr->operand_count > 1 ? value_of(in, locals, instr->operands[1]) : a;
    uint64_t literal = instr->literal_count ? instr->literals[0] : 0;

    switch (instr->op) {
    case IR_BINARY:
        return type->kind == IR_FLOAT
                   ? real_value(real_binary(literal, a.real, b.real))
                   : integer_value(integer_binary(literal, a.bits, b.bits, type), type);
    case IR_COMPARE: return integer_value(compare(literal, a, b, first_type), type);
    case IR_CAST: return cast(literal, a, first_type, type);
    case IR_SELECT: return value_of(in, locals, instr->operands[2]).bits ? a : b;
    case IR_EXTRACT_VALUE: return integer_value(a.slot.words[literal % 4], type);
    case IR_ALLOCA: return (union value){.pointer = reserve(in, type->element->leaves)};
    case IR_GEP: return address(in, locals, instr);
    case IR_LOAD: return *(union value *)a.pointer;
    case IR_STORE: return *(union value *)a.pointer = b;
    default: refuse("%s is not supported", ir_instr_text(in->module, instr));
    }
}

static const struct ir_block *
successor(struct interpreter *in, const union value *locals, const struct ir_value *end)
{
    demand(end->op != IR_UNREACHABLE, "a shader reached the unreachable");

    uint64_t selector = end->operand_count ? value_of(in, locals, end->operands[0]).bits : 1;

    if (end->op == IR_BRANCH)
        return end->targets[!selector];
    for (size_t i = 1; i < end->operand_count; i++) {
        if (value_of(in, locals, end->operands[i]).bits == selector)
            return end->targets[i];
    }
    return end->targets[0];
}

/* Sets a block's phis all at once, and returns the instruction after them. */
static const struct ir_value *
enter(struct interpreter *in, union value *locals, const struct ir_block *from,
      const struct ir_block *to)
{
    union value incoming[MAX_PHIS];
    const struct ir_value *instr;
    size_t count = 0;

    for (instr = to->first; instr->op == IR_PHI; instr = instr->next) {
        size_t edge = 0;

        while (instr->targets[edge] != from)
            edge++;
        demand(count < MAX_PHIS, "so many phis are not supported");
        incoming[count++] = value_of(in, locals, instr->operands[edge]);
    }
    instr = to->first;
    for (size_t i = 0; i < count; i++, instr = instr->next)
        locals[instr->id] = incoming[i];
    return instr;
}

static union value
run(struct interpreter *in, const struct ir_function *function, const union value *arguments)
{
    size_t used = in->used;
    union value *locals = reserve(in, in->local_counts[function->index]);
    const struct ir_value *instr = function->entry->first;

    for (size_t i = 0; arguments && i < function->type->member_count; i++)
        locals[function->arguments[i]->id] = arguments[i];
    while (instr->op != IR_RETURN) {
        if (ir_is_terminator(instr)) {
            instr = enter(in, locals, instr->block, successor(in, locals, instr));
            continue;
        }

        union value result = instr->op == IR_NOTE ? (union value){0} : evaluate(in, locals, instr);

        if (ir_has_result(instr))
            locals[instr->id] = result;
        instr = instr->next;
    }
    in->used = used;
    return instr->operand_count ? value_of(in, locals, instr->operands[0]) : (union value){0};
}

struct interpreter *
interpreter_new(struct ir_module *module, operation_handler *handler, void *data)
{
    struct interpreter *in = cx_new(module->cx, struct interpreter);

    *in = (struct interpreter){module, handler, data};
    in->local_counts = cx_array(module->cx, uint32_t, ir_index_functions(module));
    in->memory = cx_array(module->cx, union value, MEMORY_VALUES);
    ir_for_functions (function, module)
        in->local_counts[function->index] = function->entry ? ir_number_locals(function) : 0;
    vec_for (struct ir_value *, global, &module->globals)
        (*global)->id = (uint32_t)(reserve(in, (*global)->type->element->leaves) - in->memory);
    in->global_values = in->used;
    return in;
}

void
interpreter_invoke(struct interpreter *in, const struct ir_function *entry,
                   const union value *arguments)
{
    memset(in->memory, 0, in->global_values * sizeof *in->memory);
    vec_for (struct ir_value *, global, &in->module->globals) {
        if ((*global)->operand_count)
            initialize(in, in->memory + (*global)->id, (*global)->operands[0]);
    }
    run(in, entry, arguments);
}
