#include "instr/passes/notes.h"

#include "instr/ir/flow.h"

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

/* Lists, with its block, each value that a select chooses from or that only serves such values. */
static struct map
find_arms(struct ir_function *function)
{
    struct context *cx = function->module->cx;
    uint32_t *other_uses = cx_array(cx, uint32_t, ir_number_locals(function));
    struct map arms = {0};

    ir_for_instrs (instr, function) {
        for (size_t i = 0; instr->op != IR_NOTE && i < instr->operand_count; i++) {
            if (instr->operands[i]->op > IR_NOTE)
                other_uses[instr->operands[i]->id]++;
        }
    }
    ir_for_blocks (block, function) {
        for (const struct ir_value *instr = block->last; instr; instr = instr->previous) {
            const void *key[] = {block, instr};
            bool serves_arms = cx_map_find(&arms, KEY_OF(key)) && !other_uses[instr->id];

            for (size_t i = 0; i < instr->operand_count; i++) {
                const struct ir_value *operand = key[1] = instr->operands[i];
                bool is_arm = instr->op == IR_SELECT && i < 2;

                if (operand->op > IR_NOTE && (is_arm || serves_arms))
                    is_arm |= --other_uses[operand->id] == 0;
                if (is_arm)
                    cx_map_entry(cx, &arms, KEY_OF(key));
            }
        }
    }
    return arms;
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

/* Where `code` is within one inlined call; NULL if it is outside. */
static const struct ir_location *
within(const struct ir_location *code, const struct ir_location *call)
{
    while (code && code->inlined_at != call)
        code = code->inlined_at;
    return code;
}

static bool
is_parameter(const struct ir_value *note)
{
    return debug_number(note->note->variable, VARIABLE_ARGUMENT);
}

/* For a variable's first note: it has this value from its declaration on. */
static bool
is_initial(const struct ir_value *note)
{
    const struct ir_location *made =
        within(note->operands[0]->location, note->location->inlined_at);

    return is_parameter(note) || (made && made->line == note->location->line);
}

/* A note's own location is the variable's declaration.  The assignment is the code before it. */
static const struct ir_location *
place_of_assignment(const struct placed_note *note, bool is_first)
{
    const struct ir_value *instr = note->instr, *value = instr->operands[0];
    const struct ir_location *declared = instr->location,
                             *before = within(note->before, declared->inlined_at);

    if (is_first && is_parameter(instr) && !declared->inlined_at)
        return declared;
    /* A phi only restates what an earlier block assigned. */
    if (!note->before && value->op == IR_PHI && value->block == instr->block)
        return NULL;
    return before && before->line >= declared->line ? before : declared;
}

void
notes_settle(struct ir_function *function, bool optimized)
{
    struct context *cx = function->module->cx;

    follow_values(function);

    placed_notes notes = find_neighbours(function);
    struct map arms = optimized ? find_arms(function) : (struct map){0}, assigned = {0};

    vec_for (const struct placed_note, note, &notes) {
        struct ir_value *instr = note->instr;
        const struct ir_location *call = instr->location ? instr->location->inlined_at : NULL;
        const uint64_t piece[] = {(uintptr_t)instr->note->variable, (uintptr_t)call,
                                  instr->note->bit_offset};
        const void *const arm[] = {instr->block, instr->operands[0]};

        /* An inout parameter goes on following its argument outside the call. */
        if (!instr->location ||
            (call && !within(note->before, call) && !within(note->after, call))) {
            ir_remove(instr);
            continue;
        }

        bool is_first = cx_map_entry(cx, &assigned, KEY_OF(piece))->is_new;

        /* Where a branch became a select, the assignment of each arm runs every time. */
        if (cx_map_find(&arms, KEY_OF(arm)) && !(is_first && is_initial(instr)))
            ir_remove(instr);
        instr->note = cx_copy(cx, instr->note, 1, sizeof *instr->note);
        instr->note->call = call;
        instr->location = place_of_assignment(note, is_first);
    }
}
