/* Which instructions of an optimized function still compute what they did in the source.
 *
 * The optimizer may change an instruction in place if its users make up for that, and leaves its
 * notes pointing at it.  It regroups sums and products, moves signs, inverts comparisons, and drops
 * the bits of an integer that no one reads.
 */
#ifndef PIXLOG_PASSES_REWRITING_H
#define PIXLOG_PASSES_REWRITING_H

#include "instr/ir/ir.h"

/* Numbers the function's locals; the result is indexed by ID.  It does not cover the inner terms
 * of a regrouped sum or product, which show themselves by having moved down past their notes. */
bool *rewriting_find_intact(struct ir_function *function);

#endif
