/* A function's predecessors and dominators, until its blocks next change. */
#ifndef PIXLOG_IR_FLOW_H
#define PIXLOG_IR_FLOW_H

#include "instr/ir/ir.h"

struct ir_flow_node {
    VEC(struct ir_block *) predecessors; /* one for each edge */
    struct ir_flow_node *dominator;      /* NULL if the block is unreachable */
    uint32_t rank;                       /* in postorder */
    uint32_t first, size;                /* its span in a walk of the dominator tree */
};

/* Numbers the function's locals; the result is indexed by block ID. */
struct ir_flow_node *ir_flow(struct ir_function *function);

/* Everything dominates an unreachable block. */
bool ir_dominates(const struct ir_flow_node *a, const struct ir_flow_node *b);

#endif
