#include "instr/passes/notes.h"

#include "instr/ir/flow.h"
#include "instr/passes/rewriting.h"
#include "instr/passes/speculation.h"

enum { VARIABLE_ARGUMENT = 7 };

struct placed_note {
    struct ir_value *instr;
    const struct ir_location *before, *after; /* of the nearest code in its block */
};

typedef VEC(struct placed_note) placed_notes;

static void
follow_values(struct ir_function *function)
{
    const struct ir_flow_node *flow = ir_flow(function);
    ir_values notes = {0};

    ir_for_instrs (instr, function) {
        if (instr->op == IR_NOTE && instr->operands[0]->op > IR_NOTE)
            vec_push(function->module->cx, &notes, instr);
    }
    vec_for (struct ir_value *, item, &notes) {
        struct ir_value *note = *item, *value = note->operands[0];

        if (!ir_dominates(&flow[value->block->id], &flow[note->block->id])) {
            ir_remove(note);
        } else if (value->block == note->block && value->id > note->id) {
            ir_remove(note);
            ir_insert(value->block, ir_after(value).before, note);
        }
    }
}

static placed_notes
find_neighbours(struct ir_function *function)
{
    struct context *cx = function->module->cx;
    placed_notes notes = {0};

    ir_for_blocks (block, function) {
        const struct ir_location *latest = NULL;
        size_t waiting = notes.count;

        for (struct ir_value *instr = block->first; instr; instr = instr->next) {
            if (instr->op == IR_NOTE) {
                vec_push(cx, &notes, (struct placed_note){instr, latest, NULL});
            } else if (instr->location && instr->location->line) {
                for (latest = instr->location; waiting < notes.count; waiting++)
                    notes.items[waiting].after = latest;
            }
        }
    }
    return notes;
}

static bool
is_parameter(const struct ir_value *note)
{
    return debug_number(note->note->variable, VARIABLE_ARGUMENT);
}

/* A note's own location is the variable's declaration.  The assignment is the code before it. */
static const struct ir_location *
place_of_assignment(const struct placed_note *note, bool is_first)
{
    const struct ir_value *instr = note->instr, *value = instr->operands[0];
    const struct ir_location *declared = instr->location,
                             *before = location_within(note->before, declared->inlined_at);

    if (is_first && is_parameter(instr) && !declared->inlined_at)
        return declared;
    /* A phi only restates what an earlier block assigned. */
    if (!note->before && value->op == IR_PHI && value->block == instr->block)
        return NULL;
    return before && before->line >= declared->line ? before : declared;
}

/* Whether it is the first note of its piece of a variable, in one inlined call. */
static bool
is_first_of_piece(struct context *cx, struct map *pieces, const struct ir_value *note)
{
    const uint64_t piece[] = {(uintptr_t)note->note->variable,
                              (uintptr_t)note->location->inlined_at, note->note->bit_offset};

    return cx_map_entry(cx, pieces, KEY_OF(piece))->is_new;
}

/* Optimized code
 *
 * A note there is kept only if its value is still the variable's, and its assignment has run.  It
 * does not say where that assignment is, so nothing vouches for one that copies a constant or
 * another variable.
 */

struct evidence {
    const struct dxil_shader *shader;
    const struct speculation *facts;
    const bool *intact;
    const bool *late;  /* of each note: its value has been used already */
    struct map owners; /* of each value in each call: the first variable to get it */
};

static bool *
find_late_notes(struct ir_function *function)
{
    uint32_t count = ir_number_locals(function);
    bool *used = cx_array(function->module->cx, bool, count),
         *late = cx_array(function->module->cx, bool, count);

    ir_for_instrs (instr, function) {
        for (size_t i = 0; instr->op != IR_PHI && i < instr->operand_count; i++) {
            const struct ir_value *operand = instr->operands[i];

            if (operand->op > IR_NOTE && instr->op == IR_NOTE)
                late[instr->id] = used[operand->id];
            else if (operand->op > IR_NOTE)
                used[operand->id] = true;
        }
    }
    return late;
}

static bool
owns_value(struct evidence *evidence, const struct ir_value *note)
{
    const void *const key[] = {note->operands[0], note->location->inlined_at};
    struct map_entry *owner = cx_map_entry(evidence->shader->cx, &evidence->owners, KEY_OF(key));

    if (owner->is_new)
        owner->number = (uintptr_t)note->note->variable;
    return owner->number == (uintptr_t)note->note->variable;
}

static bool
was_declared(const struct evidence *evidence, const struct ir_value *note)
{
    return speculation_passed(evidence->shader, note->location, evidence->facts[note->id].anchor);
}

/* An argument comes from afar, so one that is arithmetic may have been regrouped unseen. */
static bool
is_sure_argument(const struct evidence *evidence, const struct ir_value *note)
{
    const struct ir_value *value = note->operands[0];

    /* An entry point's parameters are read from the system, however they are used. */
    if (!note->location->inlined_at && value->op == IR_CALL &&
        !(value->location && location_precedes(note->location, value->location)))
        return true;
    return value->op != IR_BINARY && evidence->intact[value->id] && was_declared(evidence, note);
}

static bool
is_loop_carried(const struct ir_value *phi)
{
    for (size_t i = 0; i < phi->target_count; i++) {
        if (phi->targets[i]->id >= phi->block->id)
            return true;
    }
    return false;
}

/* Where paths meet, a variable's phi has its note at once.  A phi with a location stands for an
 * expression instead. */
static bool
is_sure_merge(const struct evidence *evidence, const struct placed_note *placed)
{
    const struct ir_value *phi = placed->instr->operands[0];

    if (placed->before || phi->location)
        return false;
    return is_loop_carried(phi) ||
           (evidence->facts[phi->id].needed && was_declared(evidence, placed->instr));
}

/* For a note that is in the block of its value, and the first of its call to name it. */
static bool
is_sure_assignment(const struct evidence *evidence, const struct placed_note *placed, bool is_first)
{
    const struct ir_value *note = placed->instr, *value = note->operands[0];
    const struct ir_location *declared = note->location,
                             *made = location_within(value->location, declared->inlined_at),
                             *before = location_within(placed->before, declared->inlined_at),
                             *after = location_within(placed->after, declared->inlined_at);

    /* The value was made for this assignment, and not for an earlier statement. */
    if (!made || !before || made->line != before->line || evidence->late[note->id])
        return false;
    if (is_first && made->line == declared->line && made->scope == declared->scope &&
        location_precedes(declared, made))
        return was_declared(evidence, note);
    /* Nor for a later one, from which it would have moved up past the code that follows. */
    return evidence->facts[value->id].certain && was_declared(evidence, note) &&
           !(after && after->line < made->line);
}

static bool
is_sure(struct evidence *evidence, const struct placed_note *placed, bool is_first)
{
    const struct ir_value *note = placed->instr, *value = note->operands[0];

    if (value->op <= IR_NOTE)
        return false;

    bool is_owner = owns_value(evidence, note), is_near = value->block == note->block;

    if (is_near && value->id > note->id)
        return false;
    if (is_first && is_parameter(note))
        return is_sure_argument(evidence, note);
    if (!is_owner || !is_near || !evidence->intact[value->id])
        return false;
    return value->op == IR_PHI ? is_sure_merge(evidence, placed)
                               : is_sure_assignment(evidence, placed, is_first);
}

static void
remove_doubtful(const struct dxil_shader *shader, struct ir_function *function)
{
    struct evidence evidence = {.shader = shader, .facts = speculation_find(shader, function)};
    placed_notes notes = find_neighbours(function);
    struct map pieces = {0};

    evidence.intact = rewriting_find_intact(function);
    evidence.late = find_late_notes(function);
    vec_for (const struct placed_note, note, &notes) {
        if (!note->instr->location ||
            !is_sure(&evidence, note, is_first_of_piece(shader->cx, &pieces, note->instr)))
            ir_remove(note->instr);
    }
}

void
notes_settle(const struct dxil_shader *shader, struct ir_function *function)
{
    if (debug_is_optimized(shader))
        remove_doubtful(shader, function);
    follow_values(function);

    placed_notes notes = find_neighbours(function);
    struct map pieces = {0};

    vec_for (const struct placed_note, note, &notes) {
        struct ir_value *instr = note->instr;
        const struct ir_location *call = instr->location ? instr->location->inlined_at : NULL;

        /* An inout parameter goes on following its argument outside the call. */
        if (!instr->location ||
            (call && !location_within(note->before, call) && !location_within(note->after, call))) {
            ir_remove(instr);
            continue;
        }
        instr->note = cx_copy(shader->cx, instr->note, 1, sizeof *instr->note);
        instr->note->call = call;
        instr->location = place_of_assignment(note, is_first_of_piece(shader->cx, &pieces, instr));
    }
}
