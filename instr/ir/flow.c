/* Dominators by the iterative method of Cooper, Harvey and Kennedy. */
#include "instr/ir/flow.h"

struct visit {
    struct ir_block *block;
    size_t next_target;
};

/* Returns how many blocks are reachable. */
static uint32_t
find_postorder(struct ir_function *function, struct ir_flow_node *nodes, size_t count,
               struct ir_flow_node **order)
{
    struct visit *stack = cx_array(function->module->cx, struct visit, count);
    bool *seen = cx_array(function->module->cx, bool, count);
    uint32_t depth = 1, ranked = 0;

    stack[0].block = function->entry;
    seen[0] = true;
    while (depth) {
        struct visit *top = &stack[depth - 1];

        if (top->next_target == top->block->last->target_count) {
            nodes[top->block->id].rank = ranked;
            order[ranked++] = &nodes[top->block->id];
            depth--;
            continue;
        }

        struct ir_block *target = top->block->last->targets[top->next_target++];

        if (!seen[target->id])
            stack[depth++] = (struct visit){target, 0};
        seen[target->id] = true;
    }
    return ranked;
}

static struct ir_flow_node *
common_dominator(struct ir_flow_node *a, struct ir_flow_node *b)
{
    while (a != b) {
        if (a->rank < b->rank)
            a = a->dominator;
        else
            b = b->dominator;
    }
    return a;
}

static bool
improve_dominator(struct ir_flow_node *nodes, struct ir_flow_node *node)
{
    struct ir_flow_node *before = node->dominator, *best = NULL;

    vec_for (struct ir_block *, block, &node->predecessors) {
        struct ir_flow_node *predecessor = &nodes[(*block)->id];

        if (predecessor->dominator)
            best = best ? common_dominator(best, predecessor) : predecessor;
    }
    node->dominator = best;
    return best != before;
}

struct ir_flow_node *
ir_flow(struct ir_function *function)
{
    struct context *cx = function->module->cx;
    size_t count = 0;

    ir_number_locals(function);
    ir_for_blocks (block, function)
        count++;

    struct ir_flow_node *nodes = cx_array(cx, struct ir_flow_node, count);
    struct ir_flow_node **order = cx_array(cx, struct ir_flow_node *, count);
    uint32_t *next_free = cx_array(cx, uint32_t, count);

    ir_for_blocks (block, function) {
        for (size_t i = 0; i < block->last->target_count; i++)
            vec_push(cx, &nodes[block->last->targets[i]->id].predecessors, block);
    }

    uint32_t root = find_postorder(function, nodes, count, order) - 1;

    nodes[0].dominator = &nodes[0];
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t rank = root; rank-- > 0;)
            changed |= improve_dominator(nodes, order[rank]);
    }
    /* NOLINTBEGIN(clang-analyzer-core.NullDereference): each of these is reachable, so has one */
    for (uint32_t rank = 0; rank < root; rank++)
        order[rank]->dominator->size += ++order[rank]->size;
    nodes[0].size++;
    next_free[root] = 1;
    for (uint32_t rank = root; rank-- > 0;) {
        uint32_t *next = &next_free[order[rank]->dominator->rank];

        order[rank]->first = *next;
        next_free[rank] = *next + 1;
        *next += order[rank]->size;
    }
    /* NOLINTEND(clang-analyzer-core.NullDereference) */
    return nodes;
}

bool
ir_dominates(const struct ir_flow_node *a, const struct ir_flow_node *b)
{
    return !b->dominator || b->first - a->first < a->size;
}
