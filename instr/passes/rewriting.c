#include "instr/passes/rewriting.h"

/* What a value's users do with it. */
struct uses {
    bool add, multiply, read_all_bits, read_some_bits;
};

static bool
is_binary(const struct ir_value *value, enum ir_binary operation)
{
    return value->op == IR_BINARY && value->literals[0] == operation;
}

static bool
is_sum(const struct ir_value *value)
{
    return is_binary(value, IR_ADD) || is_binary(value, IR_SUB);
}

static bool
is_float(const struct ir_value *value)
{
    const struct ir_type *type = value->type;

    return (type->kind == IR_VECTOR ? type->element : type)->kind == IR_FLOAT;
}

static bool
reads_all_bits(const struct ir_value *user)
{
    return user->op == IR_CALL || user->op == IR_STORE || user->op == IR_COMPARE ||
           user->op == IR_GEP || (user->op == IR_CAST && is_float(user));
}

/* Nothing is known of its bits, so a mask on it is never found to be idle and removed. */
static bool
is_opaque(const struct ir_value *value)
{
    return value->op == IR_CALL || value->op == IR_LOAD || value->op == IR_EXTRACT_VALUE ||
           (value->op == IR_CAST && is_float(value->operands[0]));
}

static bool
has_operand(const struct ir_value *instr, const struct ir_value *operand)
{
    for (size_t i = 0; i < instr->operand_count; i++) {
        if (instr->operands[i] == operand)
            return true;
    }
    return false;
}

/* A sum with an opaque term, or a loop's counter. */
static bool
is_open_sum(const struct ir_value *value)
{
    for (size_t i = 0; is_sum(value) && i < value->operand_count; i++) {
        const struct ir_value *term = value->operands[i];

        if (is_opaque(term) || (term->op == IR_PHI && has_operand(term, value)))
            return true;
    }
    return false;
}

static bool
has_open_input(const struct ir_value *phi)
{
    for (size_t i = 0; i < phi->operand_count; i++) {
        if (is_opaque(phi->operands[i]) || is_open_sum(phi->operands[i]))
            return true;
    }
    return false;
}

/* A phi that only starts from a constant and steps by a constant has no term to lose. */
static bool
is_plain_counter(const struct ir_value *phi)
{
    for (size_t i = 0; i < phi->operand_count; i++) {
        const struct ir_value *input = phi->operands[i];

        if (input->op != IR_NUMBER &&
            !(is_sum(input) && input->operands[0] == phi && input->operands[1]->op == IR_NUMBER))
            return false;
    }
    return true;
}

/* A product passes the neglect of its high bits on to its factors, but not through a phi. */
static bool
is_intact_integer(const struct uses *uses, const struct ir_value *value)
{
    if (value->op == IR_PHI)
        return has_open_input(value) &&
               (uses->read_all_bits || uses->multiply || is_plain_counter(value));
    return uses->read_all_bits &&
           (is_opaque(value) || (is_open_sum(value) && !uses->read_some_bits));
}

/* A term of a sum may have lost its sign, or a factor that it shared with another. */
static bool
is_intact_float(const struct uses *uses, const struct ir_value *value)
{
    return !uses->add || !(is_binary(value, IR_MUL) || is_binary(value, IR_DIV));
}

bool *
rewriting_find_intact(struct ir_function *function)
{
    uint32_t count = ir_number_locals(function);
    struct uses *uses = cx_array(function->module->cx, struct uses, count);
    bool *intact = cx_array(function->module->cx, bool, count);

    ir_for_instrs (user, function) {
        for (size_t i = 0; user->op != IR_NOTE && i < user->operand_count; i++) {
            if (user->operands[i]->op <= IR_NOTE)
                continue;

            struct uses *use = &uses[user->operands[i]->id];

            use->add |= is_sum(user);
            use->multiply |= is_binary(user, IR_MUL);
            use->read_all_bits |= reads_all_bits(user);
            use->read_some_bits |= !reads_all_bits(user) && user->op != IR_PHI;
        }
    }
    ir_for_instrs (instr, function)
        intact[instr->id] =
            (is_float(instr) ? is_intact_float : is_intact_integer)(&uses[instr->id], instr);
    return intact;
}
