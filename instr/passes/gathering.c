/* A loop that dims a light, counts its candidates or stops at the first solid one needs no commit.
 * One that is empty, or only decides whether to commit, does.  What a shader does along with a
 * commit, such as keeping the hit's normal, belongs to that commit.
 */
#include "instr/passes/query_state.h"
#include "instr/passes/traversal.h"
#include "instr/passes/value_markers.h"

struct search {
    const struct traversal *traversal;
    struct map seen;
    ir_values pending;
};

static void
visit(struct search *search, struct ir_value *value)
{
    struct context *cx = search->traversal->survey->cx;

    if (survey_spend(search->traversal->survey, 1) &&
        cx_map_entry(cx, &search->seen, KEY_OF(value))->is_new)
        vec_push(cx, &search->pending, value);
}

static const ir_values *
users_of(const struct traversal *traversal, const struct ir_value *value)
{
    return &traversal->survey->users[value->id];
}

static bool
goes_with_commit(const struct traversal *traversal, const struct ir_block *block)
{
    const struct ir_flow_node *flow = traversal->survey->flow;

    vec_for (struct ir_value *, commit, &traversal->commits) {
        if (!survey_spend(traversal->survey, 1) ||
            ir_dominates(&flow[(*commit)->block->id], &flow[block->id]))
            return true;
    }
    return false;
}

static bool
has_effect(const struct ir_value *instr)
{
    enum dxop op = dxop_of(instr);

    if (instr->op == IR_FOREIGN)
        return !ir_has_result(instr);
    if (instr->op != IR_CALL)
        return instr->op == IR_STORE || instr->op == IR_ATOMIC_RMW ||
               instr->op == IR_COMPARE_EXCHANGE || instr->op == IR_RETURN;
    if (op == DXOP_NONE)
        return !ir_is_intrinsic(instr->function) && !value_marker_is_callee(instr->function);
    if (query_is_used_by(instr) || op == DXOP_BARRIER || op == DXOP_BARRIER_BY_TYPE)
        return false;
    return !ir_has_result(instr) || op == DXOP_ATOMIC || op == DXOP_ATOMIC_COMPARE_EXCHANGE ||
           op == DXOP_UPDATE_COUNTER;
}

static bool
any_has_effect(const struct ir_block *block)
{
    for (const struct ir_value *instr = block->first; instr; instr = instr->next) {
        if (has_effect(instr))
            return true;
    }
    return false;
}

static bool
is_in_loop(const struct traversal *traversal, const struct ir_value *value)
{
    return value->op > IR_NOTE && traversal_loops_through(traversal, value->block);
}

static bool
comes_round(const struct traversal *traversal, const struct ir_value *phi, size_t edge)
{
    const struct ir_flow_node *flow = traversal->survey->flow;

    return ir_dominates(&flow[phi->block->id], &flow[phi->targets[edge]->id]);
}

/* Visits what a phi may get from a turn without a commit; not what it has before the first. */
static void
visit_sources(struct search *search, const struct ir_value *phi)
{
    const struct traversal *traversal = search->traversal;
    bool is_head = false;

    for (size_t i = 0; i < phi->operand_count; i++)
        is_head |= comes_round(traversal, phi, i);
    for (size_t i = 0; i < phi->operand_count; i++) {
        bool is_initial =
            is_head && !comes_round(traversal, phi, i) && !is_in_loop(traversal, phi->operands[i]);

        if (!is_initial && traversal_loops_through(traversal, phi->targets[i]) &&
            !goes_with_commit(traversal, phi->targets[i]))
            visit(search, phi->operands[i]);
    }
}

static bool
is_used_later(const struct traversal *traversal, const struct ir_value *value)
{
    vec_for (struct ir_value *, user, users_of(traversal, value)) {
        if (!is_in_loop(traversal, *user) && !goes_with_commit(traversal, (*user)->block))
            return true;
    }
    return false;
}

/* Whether the code after the loop uses what a turn without a commit worked out. */
static bool
hands_on_a_value(const struct traversal *traversal)
{
    struct search search = {.traversal = traversal};

    vec_for (struct ir_block *, block, &traversal->loop) {
        for (struct ir_value *instr = (*block)->first; instr; instr = instr->next) {
            if (is_used_later(traversal, instr) && !goes_with_commit(traversal, *block))
                visit(&search, instr);
        }
    }
    while (search.pending.count) {
        const struct ir_value *value = search.pending.items[--search.pending.count];

        if (value->op == IR_PHI && is_in_loop(traversal, value))
            visit_sources(&search, value);
        else if (dxop_of(value) != DXOP_PROCEED)
            return true;
    }
    return false;
}

/* Whether a `break` or `return` to this block differs from any other way out of the loop. */
static bool
exit_matters(const struct traversal *traversal, const struct ir_block *block)
{
    while (survey_spend(traversal->survey, 1) && !goes_with_commit(traversal, block)) {
        if (traversal->survey->flow[block->id].predecessors.count > 1)
            return block->first->op == IR_PHI;
        if (any_has_effect(block) || block->last->target_count != 1)
            return true;
        block = block->last->targets[0];
    }
    return false;
}

/* Where the loop's own condition ends it: a Proceed, or a Proceed and a bound. */
static const struct ir_block *
regular_exit(const struct traversal *traversal, const struct ir_block *block)
{
    const struct ir_value *branch = block->last;

    if (branch->op != IR_BRANCH || branch->target_count != 2)
        return NULL;

    const struct ir_value *condition = branch->operands[0];

    for (size_t i = 0; condition->op == IR_PHI && i < condition->operand_count; i++) {
        if (dxop_of(condition->operands[i]) == DXOP_PROCEED ||
            traversal_target(traversal, condition->targets[i], false))
            return branch->targets[1];
    }
    return traversal_target(traversal, block, false);
}

static bool
block_gathers(const struct traversal *traversal, const struct ir_block *block)
{
    const struct ir_block *finished = regular_exit(traversal, block);

    if (goes_with_commit(traversal, block))
        return false;
    for (size_t i = 0; i < block->last->target_count; i++) {
        const struct ir_block *target = block->last->targets[i];

        if (target != finished && !traversal_loops_through(traversal, target) &&
            exit_matters(traversal, target))
            return true;
    }
    return any_has_effect(block);
}

/* For the getters outside the loop, as after a lone Proceed.  A branch on one is taken to decide
 * about a commit, if there is any. */
static bool
reads_outside_loop(const struct traversal *traversal)
{
    struct search search = {.traversal = traversal};

    vec_for (struct ir_value *, getter, &traversal->candidate_getters) {
        if (!is_in_loop(traversal, *getter))
            visit(&search, *getter);
    }
    while (search.pending.count) {
        const struct ir_value *value = search.pending.items[--search.pending.count];

        if (goes_with_commit(traversal, value->block))
            continue;
        if (has_effect(value) || (ir_is_terminator(value) && !traversal->commits.count))
            return true;
        vec_for (struct ir_value *, user, users_of(traversal, value))
            visit(&search, *user);
    }
    return false;
}

bool
traversal_gathers(const struct traversal *traversal)
{
    vec_for (struct ir_block *, block, &traversal->loop) {
        if (block_gathers(traversal, *block))
            return true;
    }
    return hands_on_a_value(traversal) || reads_outside_loop(traversal);
}
