/* An image, a sampler or a structure must be used in the block that loads or makes it.  Where a
 * pass has split that block, the piece that uses it makes it again. */
#include "instr/spirv/lower.h"

enum { MAX_DEPTH = 8 };

struct repetition {
    struct lowering *lowering;
    const struct ir_block *piece;
    const struct spv_instr *label; /* of the block that was split */
};

/* Other words may be literals. */
static bool
may_be_handle(const struct spv_instr *instr, uint32_t word)
{
    switch (instr->op) {
    case SpvOpPhi: return false;
    case SpvOpImageWrite:
    case SpvOpTraceRayKHR:
    case SpvOpTraceNV: return word == 1;
    case SpvOpRayQueryInitializeKHR: return word == 2;
    case SpvOpSampledImage: return word == 3 || word == 4;
    case SpvOpFunctionCall: return word >= 3;
    default: return instr->type && word == 3;
    }
}

static bool
makes_handle(const struct spv_module *module, const struct spv_instr *instr)
{
    SpvOp type = spv_definition(module, instr->type)->op;

    if (type != SpvOpTypeImage && type != SpvOpTypeSampler && type != SpvOpTypeSampledImage &&
        type != SpvOpTypeAccelerationStructureKHR)
        return false;
    if (instr->op != SpvOpLoad)
        return instr->op == SpvOpSampledImage || instr->op == SpvOpImage ||
               instr->op == SpvOpCopyObject || instr->op == SpvOpCompositeExtract;

    /* Only that cannot have changed since. */
    const struct spv_instr *pointer = spv_definition(module, spv_operand(module, instr, 3)->type);

    return pointer->count > 2 && pointer->words[2] == SpvStorageClassUniformConstant;
}

static uint32_t repeat_handle(const struct repetition *at, uint32_t id, unsigned depth);

static const uint32_t *
operands_here(const struct repetition *at, const struct spv_instr *instr, unsigned depth)
{
    uint32_t *words = cx_copy(at->lowering->w->cx, instr->words, instr->count, sizeof *words);

    for (uint32_t i = 1; i < instr->count; i++) {
        if (may_be_handle(instr, i))
            words[i] = repeat_handle(at, words[i], depth);
    }
    return words;
}

/* Returns the ID itself unless it is a handle from an earlier piece. */
static uint32_t
repeat_handle(const struct repetition *at, uint32_t id, unsigned depth)
{
    struct spv_writer *w = at->lowering->w;
    const struct ir_value *own = lifted_value(at->lowering->lifted, id);
    const struct spv_instr *instr = spv_definition(w->module, id);

    if (!own || instr < at->label || own->block == at->piece || depth == MAX_DEPTH ||
        !makes_handle(w->module, instr))
        return id;

    struct spv_instr again = *instr;

    again.words = operands_here(at, instr, depth + 1);

    uint32_t copy = spv_copy_anew(w, &again);

    if (spv_decoration(w->module, id, SpvDecorationNonUniform) != SPV_NONE)
        spv_put(w, SPV_DECORATIONS, SpvOpDecorate, WORDS(copy, SpvDecorationNonUniform));
    return copy;
}

void
lower_own(struct lowering *lowering, const struct ir_value *value, const struct spv_instr *label)
{
    struct spv_instr instr = *origin_of(lowering->lifted, value)->last;

    if (!lifted_block_of(lowering->lifted, value->block))
        instr.words = operands_here(&(struct repetition){lowering, value->block, label}, &instr, 0);
    spv_copy(lowering->w, &instr);
}
