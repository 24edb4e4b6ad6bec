/* Checks what passes rely on and must keep: blocks, phis, dominance and operand types. */
#include "instr/ir/flow.h"

struct verifier {
    struct ir_module *module;
    struct ir_function *function;
    enum pixlog_status status;
    struct ir_flow_node *flow;
    size_t *edges; /* scratch, by block ID; all 0 between uses */
};

static void
check(const struct verifier *verifier, const struct ir_value *instr, bool holds, const char *rule)
{
    if (!holds)
        cx_raise(verifier->module->cx, verifier->status, "invalid code in %s: %s: %s",
                 verifier->function->value.name, rule, ir_instr_text(verifier->module, instr));
}

static bool
points_to(const struct ir_value *pointer, const struct ir_type *type)
{
    return pointer->type->kind == IR_POINTER && pointer->type->element == type;
}

static bool
all_have_type(const struct ir_value *instr, size_t from, const struct ir_type *type)
{
    for (size_t i = from; i < instr->operand_count; i++) {
        if (instr->operands[i]->type != type)
            return false;
    }
    return true;
}

static bool
call_fits(const struct ir_value *call)
{
    const struct ir_type *type = call->function->type;

    for (size_t i = 0; i < call->operand_count && i < type->member_count; i++) {
        if (call->operands[i]->type != type->members[i])
            return false;
    }
    return call->operand_count == type->member_count && call->type == type->element;
}

static bool
indices_are_integers(const struct ir_value *gep)
{
    for (size_t i = 1; i < gep->operand_count; i++) {
        if (gep->operands[i]->type->kind != IR_INTEGER)
            return false;
    }
    return true;
}

static bool
cases_are_numbers(const struct ir_value *instr)
{
    for (size_t i = 1; i < instr->operand_count; i++) {
        if (instr->operands[i]->op != IR_NUMBER)
            return false;
    }
    return true;
}

static bool
types_fit(const struct verifier *verifier, const struct ir_value *instr)
{
    struct ir_value *const *operands = instr->operands;
    const struct ir_type *returned = verifier->function->type->element;

    switch (instr->op) {
    case IR_BINARY:
    case IR_COMPARE: return operands[0]->type == operands[1]->type && instr->literal_count;
    case IR_SELECT:
        return operands[0]->type == operands[1]->type &&
               (operands[2]->type == verifier->module->i1 || instr->type->kind == IR_VECTOR);
    case IR_LOAD: return points_to(operands[0], instr->type);
    case IR_STORE:
    case IR_ATOMIC_RMW: return points_to(operands[0], operands[1]->type);
    case IR_GEP: return indices_are_integers(instr);
    case IR_ALLOCA: return operands[0]->op == IR_NUMBER;
    case IR_PHI: return all_have_type(instr, 0, instr->type);
    case IR_CALL: return call_fits(instr);
    case IR_BRANCH: return all_have_type(instr, 0, verifier->module->i1);
    case IR_SWITCH: return all_have_type(instr, 1, operands[0]->type) && cases_are_numbers(instr);
    case IR_RETURN:
        return instr->operand_count == (returned->kind != IR_VOID) &&
               all_have_type(instr, 0, returned);
    default: return true;
    }
}

static bool
is_available(const struct verifier *verifier, const struct ir_value *instr, size_t index)
{
    const struct ir_value *value = instr->operands[index];
    const struct ir_block *user = instr->op == IR_PHI ? instr->targets[index] : instr->block;

    if (value->op == IR_ARGUMENT)
        return value->function == verifier->function;
    if (value->op < IR_NOTE || instr->op == IR_NOTE)
        return true;
    if (value->block->function != verifier->function || !ir_has_result(value))
        return false;
    if (value->block == user && instr->op != IR_PHI)
        return value->id < instr->id;
    return ir_dominates(&verifier->flow[value->block->id], &verifier->flow[user->id]);
}

static bool
phi_matches_edges(const struct verifier *verifier, const struct ir_value *phi)
{
    const struct ir_flow_node *node = &verifier->flow[phi->block->id];
    bool matches = phi->target_count == node->predecessors.count;

    vec_for (struct ir_block *, block, &node->predecessors)
        verifier->edges[(*block)->id]++;
    for (size_t i = 0; matches && i < phi->target_count; i++)
        matches = verifier->edges[phi->targets[i]->id]-- > 0;
    return matches;
}

static void
verify_function(struct verifier *verifier)
{
    struct ir_function *function = verifier->function;

    verifier->edges = cx_array(verifier->module->cx, size_t, ir_number_locals(function));
    ir_for_instrs (instr, function) {
        check(verifier, instr, ir_is_terminator(instr) == !instr->next,
              "a block must end in its only terminator");
        check(verifier, instr,
              instr->op != IR_PHI || !instr->previous || instr->previous->op == IR_PHI,
              "phis must come first");
    }
    verifier->flow = ir_flow(function);
    check(verifier, function->entry->first, !verifier->flow[0].predecessors.count,
          "nothing may branch to the entry block");
    ir_for_instrs (instr, function) {
        check(verifier, instr, types_fit(verifier, instr), "the operands' types do not fit");
        check(verifier, instr, instr->op != IR_PHI || phi_matches_edges(verifier, instr),
              "a phi needs one value for each edge");
        for (size_t i = 0; i < instr->operand_count; i++)
            check(verifier, instr, is_available(verifier, instr, i),
                  "an operand's definition does not dominate it");
    }
}

void
ir_verify(struct ir_module *module, enum pixlog_status status)
{
    ir_for_functions (function, module) {
        struct verifier verifier = {.module = module, .function = function, .status = status};

        if (function->entry)
            verify_function(&verifier);
    }
}
