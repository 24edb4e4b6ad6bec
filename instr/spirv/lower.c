/* Functions and blocks.  A block that a pass has split keeps its label on the first piece, so that
 * the module's own branches and merges still hold. */
#include "instr/spirv/lower.h"

static void
copy_range(struct lowering *lowering, const struct spv_instr *first, const struct spv_instr *end)
{
    spv_for (instr, first, end)
        spv_copy(lowering->w, instr);
}

static uint32_t *
last_copy(struct lowering *lowering, const struct spv_instr *instr)
{
    spv_words *code = &lowering->w->sections[SPV_CODE];

    return code->items + code->count - instr->count;
}

static uint32_t
label_of(const struct lowering *lowering, const struct ir_block *block)
{
    return lowering->labels[block->id];
}

static bool
is_split(const struct lifted_block *own, const struct ir_block *head)
{
    return own->terminator->block != head;
}

/* It must stay in its function's first block. */
static bool
is_definition(const struct lowering *lowering, const struct spv_instr *instr)
{
    return spirv_debug_number(lowering->module, instr) ==
           NonSemanticShaderDebugInfo100DebugFunctionDefinition;
}

/* The block being written, and the one of the module's own that it is a piece of. */
struct piece {
    const struct ir_block *block, *head;
    const struct lifted_block *own;
    bool has_place; /* the source line has been given, which a block's end takes away */
};

static bool
has_moved(const struct lowering *lowering, const struct piece *piece, const struct spv_instr *instr)
{
    return is_split(piece->own, piece->head) &&
           (instr == piece->own->loop_merge ||
            (piece->head == lowering->function->ir->entry && is_definition(lowering, instr)));
}

static void
repeat_place(struct lowering *lowering, struct source_place place)
{
    if (place.scope)
        spv_copy_anew(lowering->w, place.scope);
    if (place.line && place.line->result)
        spv_copy_anew(lowering->w, place.line);
    else if (place.line)
        spv_copy(lowering->w, place.line);
}

static void
write_own(struct lowering *lowering, struct piece *piece, const struct ir_value *value,
          const struct origin *origin)
{
    const struct spv_instr *instr = origin->last;

    if (!piece->has_place)
        repeat_place(lowering, origin->place);
    piece->has_place = true;
    spv_for (before, origin->first, instr) {
        if (!has_moved(lowering, piece, before))
            spv_copy(lowering->w, before);
    }
    if (origin->is_dropped)
        return;
    lower_own(lowering, value, piece->own->label);
    for (size_t i = 0; value->op == IR_PHI && i < value->target_count; i++)
        last_copy(lowering, instr)[4 + 2 * i] = label_of(lowering, value->targets[i]);
    if (!value->next) {
        const struct spv_instr *end = instr + 1;

        while (end->op != SpvOpLabel && end->op != SpvOpFunctionEnd)
            end++;
        copy_range(lowering, instr + 1, end);
    }
}

/* Passes add no branches but those of ir_if(), whose first arm ends with a jump to where they meet.
 */
static const struct ir_block *
join_of(const struct ir_value *branch)
{
    const struct ir_block *block = branch->targets[0];

    while (block->last->target_count == 2)
        block = join_of(block->last);
    return block->last->targets[0];
}

static void
write_branch(struct lowering *lowering, const struct ir_value *branch)
{
    struct spv_writer *w = lowering->w;
    uint32_t first = label_of(lowering, branch->targets[0]);

    if (branch->target_count == 1) {
        spv_put(w, SPV_CODE, SpvOpBranch, &first, 1);
        return;
    }
    spv_put(w, SPV_CODE, SpvOpSelectionMerge,
            WORDS(label_of(lowering, join_of(branch)), SpvSelectionControlMaskNone));
    spv_put(w, SPV_CODE, SpvOpBranchConditional,
            WORDS(lower_id(lowering, branch->operands[0]), first,
                  label_of(lowering, branch->targets[1])));
}

/* A loop's header cannot head a selection too, so it keeps only its phis.  If it was its own
 * continue target, the rest of it is that now. */
static void
leave_loop_header(struct lowering *lowering, struct piece *piece)
{
    enum { CONTINUE_TARGET = 2 };
    const struct spv_instr *merge = piece->own->loop_merge;
    uint32_t rest = spv_new_id(lowering->w);

    spv_copy(lowering->w, merge);
    if (spv_word(lowering->module, merge, CONTINUE_TARGET) == piece->own->label->result)
        last_copy(lowering, merge)[CONTINUE_TARGET] = rest;
    spv_put(lowering->w, SPV_CODE, SpvOpBranch, &rest, 1);
    spv_put(lowering->w, SPV_CODE, SpvOpLabel, &rest, 1);
    lowering->exits[piece->block->id] = rest;
    piece->has_place = false;
}

static void
write_variables(struct lowering *lowering, const struct piece *piece)
{
    const struct lifted_function *function = lowering->function;

    for (const struct ir_value *instr = piece->block->first; instr; instr = instr->next) {
        if (instr->op == IR_ALLOCA && !origin_of(lowering->lifted, instr)) {
            uint32_t type = spv_pointer_type(lowering->w, SpvStorageClassFunction,
                                             lower_type(lowering, instr->type->element));

            lowering->ids[instr->id] =
                spv_op(lowering->w, SpvOpVariable, type, WORDS(SpvStorageClassFunction));
        }
    }
    copy_range(lowering, function->label + 1, function->body);
    spv_for (instr, function->body, origin_of(lowering->lifted, piece->own->terminator)->last) {
        if (instr != piece->own->loop_merge && has_moved(lowering, piece, instr))
            spv_copy(lowering->w, instr);
    }
}

static void
write_block(struct lowering *lowering, struct piece *piece)
{
    const struct ir_block *block = piece->block;
    bool must_leave =
        block == piece->head && piece->own->loop_merge && is_split(piece->own, piece->head);

    spv_put(lowering->w, SPV_CODE, SpvOpLabel, WORDS(label_of(lowering, block)));
    lowering->exits[block->id] = label_of(lowering, block);
    if (block == lowering->function->ir->entry)
        write_variables(lowering, piece);
    for (const struct ir_value *instr = block->first; instr; instr = instr->next) {
        const struct origin *origin = origin_of(lowering->lifted, instr);

        if (must_leave && instr->op != IR_PHI) {
            leave_loop_header(lowering, piece);
            must_leave = false;
        }
        if (origin && origin->last)
            write_own(lowering, piece, instr, origin);
        else if (ir_is_terminator(instr))
            write_branch(lowering, instr);
        else if (instr->op != IR_ALLOCA && (!origin || origin->is_import))
            lowering->ids[instr->id] = lower_instr(lowering, instr);
    }
}

static void
write_blocks(struct lowering *lowering, struct ir_function *function)
{
    struct context *cx = lowering->lifted->cx;
    uint32_t count = ir_number_locals(function); /* each block has an instruction */
    struct piece piece = {function->entry, function->entry,
                          lifted_block_of(lowering->lifted, function->entry), true};

    lowering->ids = cx_array(cx, uint32_t, count);
    lowering->labels = cx_array(cx, uint32_t, count);
    lowering->exits = cx_array(cx, uint32_t, count);
    ir_for_blocks (block, function) {
        const struct lifted_block *own = lifted_block_of(lowering->lifted, block);

        lowering->labels[block->id] = own ? own->label->result : spv_new_id(lowering->w);
    }
    ir_for_blocks (block, function) {
        const struct lifted_block *own = lifted_block_of(lowering->lifted, block);

        piece = own ? (struct piece){block, block, own, true}
                    : (struct piece){block, piece.head, piece.own, false};
        write_block(lowering, &piece);
    }
}

struct lowered
spirv_lower(const struct lifted *lifted, const struct pixlog_options *options)
{
    const struct spv_module *module = lifted->module;
    struct lowering lowering = {
        .lifted = lifted, .module = module, .options = options, .w = spv_writer_create(module)};
    const struct spv_instr *rest = module->functions;

    vec_for (struct lifted_function *, at, &lifted->functions) {
        const struct lifted_function *function = lowering.function = *at;

        copy_range(&lowering, rest, function->label);
        if (function->ir->entry)
            write_blocks(&lowering, function->ir);
        rest = function->end;
    }
    copy_range(&lowering, rest, module->end);
    if (lowering.logs)
        spv_put_string(lowering.w, SPV_SOURCES, SpvOpSourceExtension, SPIRV_INSTRUMENTED);
    if (options->keeps_early_depth && lowering.logging_stages & STAGE(PIXEL))
        lower_keep_early_tests(&lowering);
    return (struct lowered){spv_write(lowering.w), lowering.logging_stages};
}
