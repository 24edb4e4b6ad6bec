#include "instr/passes/last_commits.h"

#include "instr/passes/query_state.h"
#include "instr/passes/sites.h"

static bool
logs_result(const struct ir_value *instr, const struct ir_value *handle)
{
    return (dxop_of(instr) == DXOP_PROCEED || dxop_of(instr) == DXOP_ABORT) &&
           instr->operands[TRACE_QUERY] == handle;
}

/* Whether the function or the invocation may end here, or the handle stand for another ray. */
static bool
may_leave(const struct ir_value *instr, const struct ir_value *handle)
{
    switch (dxop_of(instr)) {
    case DXOP_DISCARD:
    case DXOP_IGNORE_HIT:
    case DXOP_ACCEPT_HIT:
    case DXOP_REPORT_HIT:
    case DXOP_TRACE_INLINE: return true;
    default:
        return instr == handle || (ir_is_terminator(instr) && !instr->target_count) ||
               (instr->op == IR_CALL && !dxop_is_function(instr->function) &&
                !ir_is_intrinsic(instr->function) && !value_marker_is_callee(instr->function));
    }
}

/* `visits` has, for each block, the commit whose search came there last. */
static bool
may_be_last(struct context *cx, struct map *visits, struct ir_value *commit)
{
    enum { FAR_ENOUGH = 1024 }; /* keeps the pass linear; giving up only costs code */
    const struct ir_value *handle = commit->operands[TRACE_QUERY], *pending[FAR_ENOUGH];
    size_t count = 0;

    pending[count++] = commit->next;
    for (unsigned steps = 0; count; steps++) {
        const struct ir_value *instr = pending[--count];

        if (logs_result(instr, handle))
            continue;
        if (may_leave(instr, handle) || steps == FAR_ENOUGH ||
            count + instr->target_count >= FAR_ENOUGH)
            return true;
        if (instr->next)
            pending[count++] = instr->next;
        for (size_t i = 0; !instr->next && i < instr->target_count; i++) {
            struct map_entry *visit = cx_map_entry(cx, visits, KEY_OF(instr->targets[i]));

            if (visit->is_new || visit->pointer != commit)
                pending[count++] = instr->targets[i]->first;
            visit->pointer = commit;
        }
    }
    return false;
}

struct last_commits
last_commits_find(const struct dxil_shader *shader, const ir_values *operations)
{
    struct last_commits commits = {0};
    struct map visits = {0};

    vec_for (struct ir_value *, call, operations) {
        if (!query_is_commit(*call) || !may_be_last(shader->cx, &visits, *call))
            continue;

        const struct ir_value *handle = (*call)->operands[TRACE_QUERY];

        cx_map_entry(shader->cx, &commits.members, KEY_OF(*call));
        cx_map_entry(shader->cx, &commits.members, KEY_OF(handle));
        commits.any = true;
        commits.any_mixed |= !query_is_allocation(handle);
    }
    return commits;
}

bool
last_commits_include(const struct last_commits *commits, const struct ir_value *commit)
{
    return cx_map_find(&commits->members, KEY_OF(commit)) != NULL;
}

bool
last_commits_touch(const struct last_commits *commits, const struct ir_value *handle)
{
    if (!query_is_allocation(handle))
        return commits->any;
    return commits->any_mixed || cx_map_find(&commits->members, KEY_OF(handle));
}
