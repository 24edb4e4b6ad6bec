/* glslang and dxil-spirv make every query private, also one that the source has in a function.  If
 * no call of that function can go on with a query of an earlier one, it is as good as a local.
 */
#include "instr/spirv/lift.h"

enum { MAX_TRACES = 64, MAX_DEPTH = 32 };

/* What a function does with the queries behind a pointer. */
enum treatment {
    MAY_GO_ON,  /* with what they held before */
    MAY_TRACE,  /* before any other use */
    WILL_TRACE, /* likewise, and on every way to a return */
};

struct pointer {
    ir_values users;
    bool is_judged;
    enum treatment treatment;
};

struct use {
    const struct ir_value *instr;
    uint64_t element; /* its constant indices; 0 for none */
    enum treatment treatment;
};

typedef VEC(struct use) uses;

/* These take no queries, and have literals that might look like them. */
static bool
may_take_queries(const struct spv_instr *instr)
{
    switch (instr->op) {
    case SpvOpCompositeExtract:
    case SpvOpCompositeInsert:
    case SpvOpVectorShuffle:
    case SpvOpExtInst:
    case SpvOpLoad:
    case SpvOpStore:
    case SpvOpSwitch: return false;
    default: return true;
    }
}

static struct pointer *
pointer_of(struct lifted *lifted, uint32_t id)
{
    struct map_entry *known = cx_map_entry(lifted->cx, &lifted->pointers, KEY_OF(id));

    if (known->is_new)
        known->pointer = cx_new(lifted->cx, struct pointer);
    return known->pointer;
}

void
lift_find_query_users(struct lifted *lifted)
{
    vec_for (struct ir_value *, user, &lifted->instrs) {
        const struct spv_instr *instr = origin_of(lifted, *user)->last;

        for (uint32_t i = instr->result ? 3 : 1; may_take_queries(instr) && i < instr->count; i++) {
            if (lift_query_type(lifted, spv_operand(lifted->module, instr, i)->type)) {
                struct pointer *pointer = pointer_of(lifted, instr->words[i]);

                vec_push(lifted->cx, &pointer->users, *user);
            }
        }
    }
}

const ir_values *
lift_query_users(struct lifted *lifted, uint32_t id)
{
    return &pointer_of(lifted, id)->users;
}

static enum treatment judge(struct lifted *lifted, uint32_t id, unsigned depth);

static enum treatment
judge_call(struct lifted *lifted, const struct ir_value *call, uint32_t id, unsigned depth)
{
    const struct spv_instr *instr = origin_of(lifted, call)->last;
    const uint32_t *arguments = instr->words + instr->count - call->operand_count;
    enum treatment least = WILL_TRACE;

    for (size_t i = 0; i < call->operand_count; i++) {
        uint32_t parameter = origin_of(lifted, call->function->arguments[i])->id;
        enum treatment own = arguments[i] == id ? judge(lifted, parameter, depth + 1) : least;

        least = own < least ? own : least;
    }
    return call->function->entry ? least : MAY_GO_ON;
}

/* Returns false if an index is not constant. */
static bool
find_uses(struct lifted *lifted, uint32_t id, uint64_t element, unsigned depth, uses *found)
{
    enum { FIRST_INDEX = 4, INDEX_BITS = 11 };

    vec_for (struct ir_value *, user, lift_query_users(lifted, id)) {
        const struct spv_instr *instr = origin_of(lifted, *user)->last;
        struct use use = {*user, element, MAY_GO_ON};
        uint32_t index;

        if (instr->op == SpvOpRayQueryInitializeKHR)
            use.treatment = WILL_TRACE;
        else if (instr->op == SpvOpFunctionCall)
            use.treatment = judge_call(lifted, *user, id, depth);
        if (instr->op != SpvOpAccessChain && instr->op != SpvOpInBoundsAccessChain) {
            vec_push(lifted->cx, found, use);
            continue;
        }
        if (!lift_query_type(lifted, instr->type))
            continue;
        for (uint32_t i = FIRST_INDEX; i < instr->count; i++) {
            if (!spv_constant(lifted->module, instr->words[i], &index) ||
                use.element >> (64 - INDEX_BITS))
                return false;
            use.element = use.element << INDEX_BITS | (index + 1);
        }
        if (use.element == element || depth >= MAX_DEPTH ||
            !find_uses(lifted, instr->result, use.element, depth + 1, found))
            return false;
    }
    return true;
}

static bool
comes_before(const struct lifted *lifted, const struct ir_value *first,
             const struct ir_value *second)
{
    struct lifted_function *function = lifted_function_of(lifted, first->block->function);

    if (second->block->function != function->ir)
        return false;
    if (first->block == second->block)
        return origin_of(lifted, first)->last < origin_of(lifted, second)->last;
    if (!function->flow)
        function->flow = ir_flow(function->ir);
    return ir_dominates(&function->flow[first->block->id], &function->flow[second->block->id]);
}

static bool
follows_a_trace(const struct lifted *lifted, const uses *traces, const struct ir_value *instr,
                uint64_t element)
{
    vec_for (const struct use, trace, traces) {
        if (trace->element == element && comes_before(lifted, trace->instr, instr))
            return true;
    }
    return false;
}

static enum treatment
judge_uses(struct lifted *lifted, const uses *all)
{
    uses traces = {0};

    vec_for (const struct use, use, all) {
        if (use->treatment == WILL_TRACE && traces.count < MAX_TRACES)
            vec_push(lifted->cx, &traces, *use);
    }
    vec_for (const struct use, use, all) {
        if (use->treatment == MAY_GO_ON &&
            !follows_a_trace(lifted, &traces, use->instr, use->element))
            return MAY_GO_ON;
    }
    if (!traces.count)
        return MAY_TRACE;
    ir_for_blocks (block, traces.items->instr->block->function) {
        if (block->last->op == IR_RETURN && !follows_a_trace(lifted, &traces, block->last, 0))
            return MAY_TRACE;
    }
    return WILL_TRACE;
}

static enum treatment
judge(struct lifted *lifted, uint32_t id, unsigned depth)
{
    struct pointer *pointer = pointer_of(lifted, id);
    uses all = {0};

    if (!pointer->is_judged && depth < MAX_DEPTH) {
        pointer->is_judged = true;
        if (find_uses(lifted, id, 0, depth, &all))
            pointer->treatment = judge_uses(lifted, &all);
    }
    return pointer->treatment;
}

bool
lift_query_is_local(struct lifted *lifted, uint32_t variable)
{
    const ir_values *users = lift_query_users(lifted, variable);

    if (!users->count)
        return false;

    const struct ir_function *function = users->items[0]->block->function;

    vec_for (struct ir_value *, user, users) {
        if ((*user)->block->function != function)
            return false;
    }
    return lifted_function_of(lifted, function)->entry || judge(lifted, variable, 0) != MAY_GO_ON;
}
