#include "instr/passes/traversal.h"

#include "instr/passes/query_state.h"
#include "instr/passes/sites.h"

enum mark { AFTER_TRACE, AFTER_CANDIDATE, ENDS_TRAVERSAL, IN_LOOP, MARK_COUNT };

/* Each is the trace that set it last, so that none needs clearing. */
struct block_marks {
    const struct ir_value *by[MARK_COUNT];
};

static uint32_t *
find_earliest(struct context *cx, struct ir_function *function, const struct ir_flow_node *flow,
              uint32_t locals)
{
    uint32_t *earliest = cx_array(cx, uint32_t, locals);
    bool *is_found = cx_array(cx, bool, locals);
    VEC(const struct ir_block *) pending = {0};

    ir_for_blocks (goal, function) {
        for (vec_push(cx, &pending, goal); pending.count;) {
            uint32_t id = pending.items[--pending.count]->id;

            if (is_found[id])
                continue;
            is_found[id] = true;
            earliest[id] = goal->id;
            vec_for (struct ir_block *, block, &flow[id].predecessors)
                vec_push(cx, &pending, *block);
        }
    }
    return earliest;
}

struct survey
survey_function(struct ir_function *function, size_t *effort)
{
    struct context *cx = function->module->cx;
    struct survey survey = {.cx = cx, .flow = ir_flow(function)};
    uint32_t locals = ir_number_locals(function);

    survey.effort = effort;
    survey.users = cx_array(cx, ir_values, locals);
    survey.marks = cx_array(cx, struct block_marks, locals); /* each block has an instruction */
    survey.stops = cx_array(cx, struct ir_value *, locals);
    survey.earliest = find_earliest(cx, function, survey.flow, locals);
    ir_for_instrs (instr, function) {
        if (!instr->next || query_is_used_by(instr) || query_is_allocation(instr)) {
            for (const struct ir_value *at = instr; at && !survey.stops[at->id]; at = at->previous)
                survey.stops[at->id] = instr;
        }
        for (size_t i = 0; instr->op != IR_NOTE && i < instr->operand_count; i++) {
            if (instr->operands[i]->op > IR_NOTE)
                vec_push(cx, &survey.users[instr->operands[i]->id], instr);
        }
    }
    return survey;
}

static bool
has_mark(const struct traversal *traversal, const struct ir_block *block, enum mark mark)
{
    return traversal->survey->marks[block->id].by[mark] == traversal->trace;
}

/* Returns whether it is new. */
static bool
set_mark(const struct traversal *traversal, const struct ir_block *block, enum mark mark)
{
    bool is_new = !has_mark(traversal, block, mark);

    traversal->survey->marks[block->id].by[mark] = traversal->trace;
    return is_new;
}

bool
traversal_loops_through(const struct traversal *traversal, const struct ir_block *block)
{
    return has_mark(traversal, block, IN_LOOP);
}

/* DXOP_NONE unless it is an operation of this traversal's query. */
static enum dxop
operation_of(const struct traversal *traversal, const struct ir_value *instr)
{
    return instr->operand_count > TRACE_QUERY && instr->operands[TRACE_QUERY] == traversal->query &&
                   query_is_used_by(instr)
               ? dxop_of(instr)
               : DXOP_NONE;
}

struct ir_block *
traversal_target(const struct traversal *traversal, const struct ir_block *block, bool result)
{
    const struct ir_value *branch = block->last;

    if (branch->op != IR_BRANCH || branch->target_count != 2 ||
        branch->operands[0]->block != block ||
        operation_of(traversal, branch->operands[0]) != DXOP_PROCEED)
        return NULL;
    return branch->targets[!result];
}

/* CandidateType() is left out: it only tells the kinds apart. */
static bool
is_candidate_getter(enum dxop op)
{
    return op == DXOP_CANDIDATE_TO_WORLD || op == DXOP_CANDIDATE_FROM_WORLD ||
           op == DXOP_CANDIDATE_NON_OPAQUE || op == DXOP_CANDIDATE_FRONT_FACE ||
           op == DXOP_CANDIDATE_BARYCENTRICS || op == DXOP_CANDIDATE_T ||
           (op >= DXOP_CANDIDATE_INSTANCE && op < DXOP_COMMITTED_INSTANCE) ||
           op == DXOP_CANDIDATE_CONTRIBUTION || op == DXOP_CANDIDATE_CLUSTER ||
           op == DXOP_CANDIDATE_POSITIONS;
}

static void
note_operation(struct traversal *traversal, struct ir_value *instr, enum mark walk)
{
    struct context *cx = traversal->survey->cx;
    enum dxop op = operation_of(traversal, instr);

    if (walk == AFTER_CANDIDATE) {
        traversal->loops |= op == DXOP_PROCEED;
        if (op == DXOP_PROCEED && has_mark(traversal, instr->block, AFTER_CANDIDATE) &&
            set_mark(traversal, instr->block, IN_LOOP))
            vec_push(cx, &traversal->loop, instr->block);
    } else if (op == DXOP_PROCEED) {
        vec_push(cx, &traversal->proceeds, instr);
    } else if (op == DXOP_COMMIT_TRIANGLE || op == DXOP_COMMIT_BOX) {
        vec_push(cx, &traversal->commits, instr);
    } else if (is_candidate_getter(op)) {
        vec_push(cx, &traversal->candidate_getters, instr);
    }
}

static bool
may_reach_query(const struct traversal *traversal, const struct ir_block *block)
{
    const ir_values *users = &traversal->survey->users[traversal->query->id];

    return traversal->survey->earliest[block->id] <= users->items[users->count - 1]->block->id;
}

/* Visits what can follow `start`.  After a candidate, a Proceed is taken to return true. */
static void
walk_from(struct traversal *traversal, const struct ir_value *start, enum mark walk)
{
    struct context *cx = traversal->survey->cx;
    ir_values pending = {0};

    vec_push(cx, &pending, start->next);
    while (pending.count && survey_spend(traversal->survey, 1)) {
        struct ir_value *instr = traversal->survey->stops[pending.items[--pending.count]->id];

        if (instr == traversal->query || operation_of(traversal, instr) == DXOP_TRACE_INLINE) {
            set_mark(traversal, instr->block, ENDS_TRAVERSAL);
            continue;
        }
        note_operation(traversal, instr, walk);
        if (instr->next) {
            vec_push(cx, &pending, instr->next);
            continue;
        }

        const struct ir_block *only =
            walk == AFTER_CANDIDATE ? traversal_target(traversal, instr->block, true) : NULL;

        for (size_t i = 0; i < instr->target_count; i++) {
            if ((!only || instr->targets[i] == only) &&
                may_reach_query(traversal, instr->targets[i]) &&
                set_mark(traversal, instr->targets[i], walk))
                vec_push(cx, &pending, instr->targets[i]->first);
        }
    }
}

/* The loop so far is the blocks with a Proceed; adds those that lead to them. */
static void
close_loop(struct traversal *traversal)
{
    const struct survey *survey = traversal->survey;

    for (size_t i = 0; i < traversal->loop.count; i++) {
        const struct ir_flow_node *node = &survey->flow[traversal->loop.items[i]->id];

        vec_for (struct ir_block *, block, &node->predecessors) {
            if (has_mark(traversal, *block, AFTER_CANDIDATE) &&
                !has_mark(traversal, *block, ENDS_TRAVERSAL) &&
                set_mark(traversal, *block, IN_LOOP))
                vec_push(survey->cx, &traversal->loop, *block);
        }
    }
}

struct traversal
traversal_of(const struct survey *survey, const struct ir_value *trace)
{
    struct traversal traversal = {
        .survey = survey, .trace = trace, .query = trace->operands[TRACE_QUERY]};

    walk_from(&traversal, trace, AFTER_TRACE);
    vec_for (struct ir_value *, proceed, &traversal.proceeds)
        walk_from(&traversal, *proceed, AFTER_CANDIDATE);
    close_loop(&traversal);
    return traversal;
}
