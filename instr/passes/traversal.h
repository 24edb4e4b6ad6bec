/* The code that runs for one trace: from it until its query is traced again. */
#ifndef PIXLOG_PASSES_TRAVERSAL_H
#define PIXLOG_PASSES_TRAVERSAL_H

#include "instr/dxil/shader.h"
#include "instr/ir/flow.h"

/* What the traversals of one function share. */
struct survey {
    struct context *cx;
    struct ir_flow_node *flow;
    ir_values *users; /* by ID; without notes */
    struct ir_value *
        *stops; /* by ID: the first from there on that is about a query or ends the block */
    struct block_marks *marks; /* by ID */
    uint32_t *earliest;        /* by ID: the least ID of the blocks that can run from there on */
    size_t *effort;            /* left for the whole shader, so that time stays linear */
};

struct traversal {
    const struct survey *survey;
    const struct ir_value *trace, *query;
    ir_values proceeds, commits, candidate_getters;
    bool loops;                  /* a Proceed can follow one that returned true */
    VEC(struct ir_block *) loop; /* the blocks on the way from one to the other */
};

struct survey survey_function(struct ir_function *function, size_t *effort);

/* False once no effort is left.  What was found since is then incomplete. */
static inline bool
survey_spend(const struct survey *survey, size_t steps)
{
    *survey->effort -= steps < *survey->effort ? steps : *survey->effort;
    return *survey->effort > 0;
}

/* Its query must come straight from an allocation.  It holds until the survey's next. */
struct traversal traversal_of(const struct survey *survey, const struct ir_value *trace);

bool traversal_loops_through(const struct traversal *traversal, const struct ir_block *block);

/* Where a block goes when the Proceed in it returns `result`; NULL if it does not branch on one. */
struct ir_block *traversal_target(const struct traversal *traversal, const struct ir_block *block,
                                  bool result);

/* gathering.c: whether candidates leave a mark on the shader's results other than by a commit. */
bool traversal_gathers(const struct traversal *traversal);

#endif
