#include "instr/passes/speculation.h"

/* Fields of a lexical block */
enum { BLOCK_PARENT = 1, BLOCK_LINE = 3, BLOCK_COLUMN };

static bool
is_function_scope(const struct ir_md *scope)
{
    return scope && scope->code == DEBUG_SUBPROGRAM;
}

static const struct ir_md *
enclosing_scope(const struct dxil_shader *shader, const struct ir_md *scope)
{
    return is_function_scope(scope) ? NULL : debug_node(shader, scope, BLOCK_PARENT);
}

/* HLSL has no goto, and each `if` and `for` is a scope, so within a scope there is no way around a
 * statement to a later one. */
bool
speculation_passed(const struct dxil_shader *shader, const struct ir_location *place,
                   const struct ir_location *anchor)
{
    anchor = location_within(anchor, place->inlined_at);
    if (!anchor || !location_precedes(place, anchor))
        return false;

    const struct ir_md *scope = anchor->scope;

    for (unsigned depth = 0; scope && scope != place->scope && depth < IR_MAX_NESTING; depth++)
        scope = enclosing_scope(shader, scope);
    return scope && scope == place->scope;
}

static bool
is_never_speculated(const struct ir_value *instr)
{
    return instr->op == IR_CALL || instr->op == IR_STORE || instr->op == IR_ATOMIC_RMW ||
           instr->op == IR_COMPARE_EXCHANGE || ir_is_terminator(instr);
}

static const struct ir_location *
location_of(const struct ir_value *instr)
{
    return instr->location && instr->location->line ? instr->location : NULL;
}

/* The test of an `if` is where its scope opens. */
static bool
opens_scope(const struct ir_location *place)
{
    return place->scope && place->scope->code == DEBUG_BLOCK &&
           debug_number(place->scope, BLOCK_LINE) == place->line &&
           debug_number(place->scope, BLOCK_COLUMN) == place->column;
}

/* A select that an `if` became belongs outside that `if`. */
static struct ir_location
place_of(const struct dxil_shader *shader, const struct ir_value *instr)
{
    struct ir_location place = *instr->location;

    if (instr->op == IR_SELECT && opens_scope(&place))
        place.scope = enclosing_scope(shader, place.scope);
    return place;
}

/* A select of constants or of conditions turns into `and` or `or`. */
static bool
needs_operand(const struct ir_value *instr, size_t index)
{
    if (instr->op == IR_BINARY)
        return instr->literals[0] != IR_AND && instr->literals[0] != IR_OR;
    return instr->op == IR_SELECT ? index == 2 : instr->op != IR_PHI;
}

/* Whether `code` is on the line of `place`, or inlined there. */
static bool
share_line(const struct ir_location *place, const struct ir_location *code)
{
    code = place ? location_within(code, place->inlined_at) : NULL;
    return code && code->line == place->line && code->scope == place->scope;
}

static void
need_operands(struct speculation *facts, const struct ir_value *user)
{
    for (size_t i = 0; i < user->operand_count; i++) {
        const struct ir_value *operand = user->operands[i];

        if (operand->op <= IR_NOTE || operand->block != user->block || !needs_operand(user, i))
            continue;
        facts[operand->id].needed = true;
        facts[operand->id].certain |=
            facts[user->id].certain && share_line(location_of(operand), location_of(user));
    }
}

/* A value that goes on to a phi is needed, unless a choice of branch may leave it behind.  A loop's
 * last turn does so too, but its code has still run. */
static void
need_phi_inputs(struct speculation *facts, const struct ir_value *phi)
{
    for (size_t i = 0; i < phi->operand_count; i++) {
        const struct ir_value *input = phi->operands[i];
        const struct ir_block *from = phi->targets[i];

        if (input->op > IR_NOTE && input->block == from &&
            (from->last->target_count == 1 || from->id >= phi->block->id))
            facts[input->id].needed = true;
    }
}

/* An arm without braces ends in a jump from the start of its one statement. */
static bool
is_bare_arm(const struct ir_value *instr)
{
    const struct ir_value *jump = instr->block->last;

    return jump->target_count == 1 && share_line(instr->location, location_of(jump)) &&
           !opens_scope(jump->location);
}

/* Being needed is not enough.  An equal expression further on may have been merged into it, and a
 * call that both arms of a branch make is moved up with the location of one. */
static bool
ran_in_place(const struct dxil_shader *shader, const struct ir_value *instr,
             const struct ir_location *anchor)
{
    if (!location_of(instr) || is_bare_arm(instr))
        return true;

    struct ir_location place = place_of(shader, instr);

    while (!speculation_passed(shader, &place, anchor)) {
        /* No anchor follows a helper's last call, which counts as its caller's. */
        if (instr->op != IR_CALL || !place.inlined_at || !is_function_scope(place.scope))
            return false;
        place = *place.inlined_at;
    }
    return true;
}

static void
judge_block(const struct dxil_shader *shader, struct speculation *facts,
            const struct ir_block *block)
{
    const struct ir_location *anchor = NULL;

    for (const struct ir_value *instr = block->last; instr; instr = instr->previous) {
        struct speculation *fact = &facts[instr->id];

        fact->anchor = anchor;
        fact->needed |= is_never_speculated(instr);
        fact->certain |= instr->op == IR_PHI && !location_of(instr);
        if (!fact->needed)
            continue;
        fact->certain =
            fact->certain || !ir_has_result(instr) || ran_in_place(shader, instr, anchor);
        need_operands(facts, instr);
        if (fact->certain && is_never_speculated(instr) && location_of(instr))
            anchor = instr->location;
    }
}

struct speculation *
speculation_find(const struct dxil_shader *shader, struct ir_function *function)
{

    struct speculation *facts =
        cx_array(shader->cx, struct speculation, ir_number_locals(function));

    ir_for_instrs (instr, function) {
        if (instr->op == IR_PHI)
            need_phi_inputs(facts, instr);
    }
    ir_for_blocks (block, function)
        judge_block(shader, facts, block);
    return facts;
}
