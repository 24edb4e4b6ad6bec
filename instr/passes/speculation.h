/* Which code of an optimized function the source really asked for.
 *
 * The optimizer turns short branches into selects, and then runs their arithmetic, and their notes,
 * whichever way the branch went.  It leaves no mark of that.  But it never runs a call, a store or
 * a jump that the source would not: these are anchors, and what is near one can be placed by it.
 */
#ifndef PIXLOG_PASSES_SPECULATION_H
#define PIXLOG_PASSES_SPECULATION_H

#include "instr/dxil/debug_info.h"

struct speculation {
    const struct ir_location *anchor; /* of the next one in its block; may be NULL */
    bool needed;                      /* an anchor in its block uses it, and not through a select */
    bool certain;                     /* the source ran it too, at its location */
};

/* Numbers the function's locals; the result is indexed by ID. */
struct speculation *speculation_find(const struct dxil_shader *shader,
                                     struct ir_function *function);

/* Whether the source must have passed `place` on its way to `anchor`. */
bool speculation_passed(const struct dxil_shader *shader, const struct ir_location *place,
                        const struct ir_location *anchor);

/* Where `code` is within one inlined call; NULL if it is outside. */
static inline const struct ir_location *
location_within(const struct ir_location *code, const struct ir_location *call)
{
    while (code && code->inlined_at != call)
        code = code->inlined_at;
    return code;
}

static inline bool
location_precedes(const struct ir_location *a, const struct ir_location *b)
{
    return a->line != b->line ? a->line < b->line : a->column < b->column;
}

#endif
