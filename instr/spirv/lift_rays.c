/* The instructions about rays, as the DXIL operations that mean the same. */
#include "instr/spirv/lift.h"

enum { MAX_ARGUMENTS = 16 };

/* Each letter is an operand, in SPIR-V's order, which is also DXIL's: q a query, s a structure,
 * i a number, f a float, v three floats. */
static const struct ray_instr {
    SpvOp op;
    uint32_t pass;
    enum dxop as;
    const char *operands;
} ray_instrs[] = {
    {SpvOpRayQueryInitializeKHR, PIXLOG_PASS_RAYQUERY, DXOP_TRACE_INLINE, "qsiivfvf"},
    {SpvOpRayQueryProceedKHR, PIXLOG_PASS_RAYQUERY, DXOP_PROCEED, "q"},
    {SpvOpRayQueryTerminateKHR, PIXLOG_PASS_RAYQUERY, DXOP_ABORT, "q"},
    {SpvOpRayQueryConfirmIntersectionKHR, PIXLOG_PASS_RAYQUERY, DXOP_COMMIT_TRIANGLE, "q"},
    {SpvOpRayQueryGenerateIntersectionKHR, PIXLOG_PASS_RAYQUERY, DXOP_COMMIT_BOX, "qf"},
    {SpvOpDemoteToHelperInvocation, PIXLOG_PASS_RAYQUERY, DXOP_DISCARD, ""},
    {SpvOpTraceRayKHR, PIXLOG_PASS_TRACERAY, DXOP_TRACE_RAY, "siiiiivfvf"},
    {SpvOpReportIntersectionKHR, LOGGING_PASSES, DXOP_REPORT_HIT, "f"},
    {SpvOpIgnoreIntersectionKHR, PIXLOG_PASS_TRACERAY, DXOP_IGNORE_HIT, ""},
    {SpvOpTerminateRayKHR, PIXLOG_PASS_TRACERAY, DXOP_ACCEPT_HIT, ""},
    {SpvOpTraceNV, PIXLOG_PASS_TRACERAY, DXOP_TRACE_RAY, "siiiiivfvf"},
    {SpvOpIgnoreIntersectionNV, PIXLOG_PASS_TRACERAY, DXOP_IGNORE_HIT, ""},
    {SpvOpTerminateRayNV, PIXLOG_PASS_TRACERAY, DXOP_ACCEPT_HIT, ""},
};

/* The passes ask only whether a shader reads a candidate, so one getter stands for all. */
static const struct ray_instr candidate_getter = {SpvOpNop, PIXLOG_PASS_RAYQUERY, DXOP_CANDIDATE_T,
                                                  "q"};

static bool
reads_candidate(const struct spv_module *module, const struct spv_instr *instr)
{
    enum { INTERSECTION = 4 };
    uint32_t which;

    if (instr->op < SpvOpRayQueryGetIntersectionTKHR ||
        instr->op > SpvOpRayQueryGetIntersectionWorldToObjectKHR)
        return false;
    return instr->op == SpvOpRayQueryGetIntersectionCandidateAABBOpaqueKHR ||
           (instr->count > INTERSECTION &&
            spv_constant(module, instr->words[INTERSECTION], &which) &&
            which == SpvRayQueryIntersectionRayQueryCandidateIntersectionKHR);
}

static const struct ray_instr *
row_of(const struct spv_module *module, const struct spv_instr *instr)
{
    for (size_t i = 0; i < COUNT_OF(ray_instrs); i++) {
        if (ray_instrs[i].op == instr->op)
            return &ray_instrs[i];
    }
    return reads_candidate(module, instr) ? &candidate_getter : NULL;
}

static struct ir_value *
lift_float(struct lifted *lifted, struct ir_builder *b, uint32_t id, uint32_t component)
{
    return ir_cast(b, IR_BITCAST, lift_word(lifted, b, id, component), b->module->f32);
}

static void
lift_operation(struct lifted *lifted, struct ir_value *value, const struct ray_instr *row,
               const struct call_path *path)
{
    const struct spv_instr *instr = origin_of(lifted, value)->last;
    struct ir_builder b = ir_before(value);
    struct ir_value *arguments[MAX_ARGUMENTS];
    struct ir_type *type = value->type;
    uint32_t word = instr->result ? 3 : 1;
    size_t count = 0;

    for (const char *letter = row->operands; *letter; letter++) {
        uint32_t id = spv_word(lifted->module, instr, word++);

        if (*letter == 'q')
            arguments[count++] = lift_query(lifted, value, id);
        else if (*letter == 's')
            arguments[count++] = lift_structure(lifted, value, id, path);
        else if (*letter == 'i')
            arguments[count++] = lift_word(lifted, &b, id, 0);
        else
            for (uint32_t axis = 0; axis < (*letter == 'v' ? 3U : 1U); axis++)
                arguments[count++] = lift_float(lifted, &b, id, axis);
    }
    if (row->as == DXOP_PROCEED || row->as == DXOP_REPORT_HIT)
        type = b.module->i1;
    value->location = lift_location(lifted, value, path);
    if (ir_is_terminator(value)) { /* DXIL has a call, and then no way on */
        value = lift_stand_in(lifted, &b, 0);
        type = b.module->void_type;
    }
    lift_as(lifted, value, row->as, type, arguments, count);
}

static void
lift_instr(struct lifted *lifted, struct ir_value *value, const struct ray_instr *row)
{
    const struct lifted_function *function = lifted_function_of(lifted, value->block->function);
    bool ends_block = row->op == SpvOpIgnoreIntersectionKHR || row->op == SpvOpTerminateRayKHR;

    cx_require(lifted->cx, ir_is_terminator(value) == ends_block,
               "a block's terminator is not at its end");
    if (!strchr(row->operands, 's')) {
        lift_operation(lifted, value, row, NULL);
        return;
    }

    ir_values copies = lift_for_each_path(lifted, value);

    for (size_t i = 0; i < copies.count; i++)
        lift_operation(lifted, copies.items[i], row,
                       function->paths.count ? &function->paths.items[i] : NULL);
}

/* A hit or miss shader is listed with the line on which it starts. */
static void
locate_start(struct lifted *lifted, const struct ir_function *function)
{
    ir_for_instrs (instr, function) {
        instr->location = lift_location(lifted, instr, NULL);
        if (instr->location && !instr->location->inlined_at)
            return;
    }
}

/* From the end, since a trace may split its block. */
void
lift_rays(struct lifted *lifted, uint32_t passes)
{
    if (passes & PIXLOG_PASS_TRACERAY) {
        vec_for (struct lifted_function *, function, &lifted->functions) {
            if ((*function)->entry) {
                locate_start(lifted, (*function)->ir);
                lift_attributes(lifted, *function);
            }
        }
    }
    if (passes & PIXLOG_PASS_RAYQUERY)
        lift_queries_begin(lifted);
    for (size_t i = lifted->instrs.count; i-- > 0;) {
        struct ir_value *value = lifted->instrs.items[i];
        const struct ray_instr *row = row_of(lifted->module, origin_of(lifted, value)->last);

        if (row && row->pass & passes)
            lift_instr(lifted, value, row);
    }
    if (passes & PIXLOG_PASS_RAYQUERY)
        lift_queries_end(lifted);
}
