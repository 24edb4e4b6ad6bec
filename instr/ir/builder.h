/* Makes instructions at a cursor.  Constant operands are folded.
 *
 * C leaves the order of a call's arguments open, so give any call at most one argument that makes
 * instructions: otherwise the output would depend on the compiler.
 */
#ifndef PIXLOG_IR_BUILDER_H
#define PIXLOG_IR_BUILDER_H

#include "instr/ir/ir.h"

struct ir_builder {
    struct ir_module *module;
    struct ir_value *before; /* the cursor */
};

struct ir_builder ir_before(struct ir_value *instr);
struct ir_builder ir_after(struct ir_value *instr); /* past any phis; not for a terminator */
struct ir_builder ir_at_start(struct ir_function *function); /* past the leading allocas */

/* Copies `shape` and its arrays; a NULL type is worked out. */
struct ir_value *ir_emit(struct ir_builder *b, struct ir_value shape);

struct ir_value *ir_binary(struct ir_builder *b, enum ir_binary op, struct ir_value *left,
                           struct ir_value *right);
struct ir_value *ir_binary_imm(struct ir_builder *b, enum ir_binary op, struct ir_value *left,
                               uint64_t right);
struct ir_value *ir_compare(struct ir_builder *b, enum ir_predicate predicate,
                            struct ir_value *left, struct ir_value *right);
struct ir_value *ir_compare_imm(struct ir_builder *b, enum ir_predicate predicate,
                                struct ir_value *left, uint64_t right);
struct ir_value *ir_cast(struct ir_builder *b, enum ir_cast op, struct ir_value *value,
                         struct ir_type *type);
struct ir_value *ir_select(struct ir_builder *b, struct ir_value *condition,
                           struct ir_value *if_true, struct ir_value *if_false);
struct ir_value *ir_call(struct ir_builder *b, struct ir_function *callee,
                         struct ir_value **arguments, size_t count);

/* Goes to the start of the function, wherever the cursor is. */
struct ir_value *ir_alloca(struct ir_function *function, struct ir_type *type);
struct ir_value *ir_element(struct ir_builder *b, struct ir_value *array, struct ir_value *index);
struct ir_value *ir_load(struct ir_builder *b, struct ir_value *pointer);
void ir_store(struct ir_builder *b, struct ir_value *pointer, struct ir_value *value);

/* The place of a pointer in its variable, counted in leaves, given that of the GEP's base. */
struct ir_value *ir_gep_leaf(struct ir_builder *b, const struct ir_value *gep,
                             struct ir_value *base_leaf);

/* Structured control flow:
 *
 *     struct ir_if hit = ir_if(b, condition);
 *     ...
 *     ir_else(b, &hit);    // optional
 *     ...
 *     ir_endif(b, &hit);
 *     value = ir_if_phi(b, &hit, from_then, from_else);
 *
 * ir_if() moves the rest of the block, so to stay linear, instrument a function from its end.
 */
struct ir_if {
    struct ir_value *branch, *resume;
    struct ir_value *then_exit, *else_exit; /* the terminators that lead to `resume` */
};

struct ir_if ir_if(struct ir_builder *b, struct ir_value *condition);
void ir_else(struct ir_builder *b, struct ir_if *branch);
void ir_endif(struct ir_builder *b, const struct ir_if *branch);
struct ir_value *ir_if_phi(struct ir_builder *b, const struct ir_if *branch,
                           struct ir_value *from_then, struct ir_value *from_else);

/* Moves `instr` and what follows to a new block, and returns the branch that leads there. */
struct ir_value *ir_split_before(struct ir_value *instr);

#endif
