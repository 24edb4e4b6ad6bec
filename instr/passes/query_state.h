/* What the ray query pass remembers of each RayQuery object, and of the invocation.
 *
 * Where every handle comes straight from its allocation in an entry function, each word is a local
 * that the driver keeps in a register.  Otherwise all live in one static array, and beside each
 * handle goes its object's place in that array: through phis, selects, memory and calls, always as
 * an integer.
 */
#ifndef PIXLOG_PASSES_QUERY_STATE_H
#define PIXLOG_PASSES_QUERY_STATE_H

#include "instr/dxil/shader.h"
#include "instr/format/records.h"

enum query_state_word {
    STATE_SLOT, /* of its open record; STATE_CLOSED if it has none */
    STATE_TEMPLATE_FLAGS,
    STATE_TAIL, /* the last words of its record, with only the fields that candidates share */
    STATE_PLAIN_WORDS = STATE_TAIL - TAIL(0),

    /* Only with detail.  An address is 0 where no room was offered. */
    STATE_DETAIL_ADDRESS = STATE_PLAIN_WORDS,
    STATE_LANE, /* these two as the words of its detail were at the trace */
    STATE_WAVE,
    STATE_T_MAX,
    STATE_EARLY_RESULT, /* the status word to keep at a retrace; 0 unless a commit logged one */
    STATE_CANDIDATE_ADDRESS, /* of the current candidate's detail */
    STATE_CANDIDATE_WORD,    /* the one that a commit marks */
    STATE_WORDS,
};

#define STATE_CLOSED UINT32_MAX
#define STATE_LOST (STATE_CLOSED - 1) /* open, but the pool had no room for it */

/* All 0 at first. */
enum invocation_word {
    INVOCATION_TRACES,

    /* Set by an entry function for the functions that it calls */
    INVOCATION_X,
    INVOCATION_Y,
    INVOCATION_Z,
    INVOCATION_HAS_IDENTITY,
    INVOCATION_IDENTITY_LOW,
    INVOCATION_IDENTITY_HIGH,
    INVOCATION_PLAIN_WORDS,

    /* Only with values: 1 more than the slot of its latest query, or 0 if that has no record. */
    INVOCATION_LATEST = INVOCATION_PLAIN_WORDS,
    INVOCATION_DETAILED_WORDS,

    /* Only for the traceray pass */
    INVOCATION_CALLER = INVOCATION_DETAILED_WORDS,
    INVOCATION_OFFER_END,
    INVOCATION_ANY_ACCEPTED,
    INVOCATION_REPORTED_T,
    INVOCATION_WORDS,
};

struct query_state;

static inline bool
query_is_allocation(const struct ir_value *value)
{
    return dxop_of(value) == DXOP_ALLOCATE_QUERY || dxop_of(value) == DXOP_ALLOCATE_QUERY_2;
}

/* Whether it is an operation whose first argument is a query. */
static inline bool
query_is_used_by(const struct ir_value *value)
{
    enum dxop op = dxop_of(value);

    return ((op >= DXOP_TRACE_INLINE && op <= DXOP_COMMITTED_CONTRIBUTION &&
             op != DXOP_GEOMETRY_INDEX) ||
            op == DXOP_CANDIDATE_CLUSTER || op == DXOP_COMMITTED_CLUSTER ||
            op == DXOP_CANDIDATE_POSITIONS || op == DXOP_COMMITTED_POSITIONS) &&
           value->operand_count > 1;
}

static inline bool
query_is_commit(const struct ir_value *value)
{
    return dxop_of(value) == DXOP_COMMIT_TRIANGLE || dxop_of(value) == DXOP_COMMIT_BOX;
}

struct state_needs {
    bool detail;
    bool sharing; /* a function that is no entry point uses the invocation's words */
    bool pipeline;
};

/* `operations` are the allocations, and the calls whose first argument is a query.  Fails for a
 * query that comes from outside the module.  Adds instructions, but no blocks. */
struct query_state *query_state_create(struct dxil_shader *shader, const ir_values *operations,
                                       struct state_needs needs);

/* These give the address of a word, at the cursor. */
struct ir_value *query_word(struct query_state *state, struct ir_builder *b,
                            struct ir_value *handle, enum query_state_word word);
struct ir_value *invocation_word(struct query_state *state, struct ir_builder *b,
                                 enum invocation_word word);

#endif
