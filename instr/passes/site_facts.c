#include "instr/passes/site_facts.h"

#include "instr/passes/query_state.h"
#include "instr/passes/sites.h"
#include "instr/passes/traversal.h"

/* Steps for a whole shader: enough for some thousand sites in one function. */
enum { EFFORT = 1 << 25 };

static int64_t
constant_argument(const struct ir_value *call, size_t index)
{
    return call->operands[index]->op == IR_NUMBER ? (int64_t)call->operands[index]->bits
                                                  : FACT_UNKNOWN;
}

/* Otherwise the query may be used under another handle. */
static bool
stays_in_sight(const struct survey *survey, const struct ir_value *allocation)
{
    vec_for (struct ir_value *, user, &survey->users[allocation->id]) {
        if (!survey_spend(survey, 1) || !query_is_used_by(*user))
            return false;
    }
    return true;
}

static bool
has_commit(const struct traversal *traversal, enum dxop kind)
{
    vec_for (struct ir_value *, commit, &traversal->commits) {
        if (dxop_of(*commit) == kind)
            return true;
    }
    return false;
}

static void
describe(const struct survey *survey, const struct ir_value *trace, int64_t facts[FACT_COUNT])
{
    const struct ir_value *query = trace->operands[TRACE_QUERY];

    for (enum site_fact fact = 0; fact < FACT_COUNT; fact++)
        facts[fact] = FACT_UNKNOWN;
    if (!query_is_allocation(query))
        return;
    facts[FACT_TEMPLATE_FLAGS] = constant_argument(query, 1);
    facts[FACT_QUERY_FLAGS] =
        dxop_of(query) == DXOP_ALLOCATE_QUERY_2 ? constant_argument(query, 2) : 0;
    if (!stays_in_sight(survey, query))
        return;

    struct traversal traversal = traversal_of(survey, trace);
    bool gathers = traversal_gathers(&traversal);

    if (!survey_spend(survey, 0))
        return;
    facts[FACT_LOOPS] = traversal.loops;
    facts[FACT_COMMITS_TRIANGLES] = has_commit(&traversal, DXOP_COMMIT_TRIANGLE);
    facts[FACT_COMMITS_BOXES] = has_commit(&traversal, DXOP_COMMIT_BOX);
    facts[FACT_READS_CANDIDATES] = gathers;
}

/* Its queries have no template.  A store to a mere local looks like any other effect. */
static void
limit_to_vulkan(int64_t facts[FACT_COUNT])
{
    facts[FACT_TEMPLATE_FLAGS] = facts[FACT_QUERY_FLAGS] = FACT_UNKNOWN;
    if (facts[FACT_READS_CANDIDATES])
        facts[FACT_READS_CANDIDATES] = FACT_UNKNOWN;
}

struct site_facts *
site_facts_find(struct dxil_shader *shader)
{
    struct site_facts *all = cx_new(shader->cx, struct site_facts);
    size_t effort = EFFORT;

    ir_for_functions (function, shader->module) {
        struct survey survey = {0};

        ir_for_instrs (instr, function) {
            if (dxop_of(instr) != DXOP_TRACE_INLINE)
                continue;
            if (!survey.flow)
                survey = survey_function(function, &effort);

            int64_t *facts = cx_array(shader->cx, int64_t, FACT_COUNT);

            describe(&survey, instr, facts);
            if (shader->is_vulkan)
                limit_to_vulkan(facts);
            cx_map_entry(shader->cx, &all->of_trace, KEY_OF(instr))->pointer = facts;
        }
    }
    return all;
}

int64_t
site_fact(const struct site_facts *facts, const struct ir_value *trace, enum site_fact fact)
{
    const struct map_entry *found = cx_map_find(&facts->of_trace, KEY_OF(trace));

    return found ? ((const int64_t *)found->pointer)[fact] : FACT_UNKNOWN;
}
