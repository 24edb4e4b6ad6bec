/* The nonuniform pass.  Without NonUniformResourceIndex, a GPU may take one lane's index into an
 * array of resources for its whole wave.  This logs a value where that would be wrong. */
#include "instr/passes/passes.h"

struct search {
    const struct ir_value *use;
    bool shares_constants;
    unsigned budget;
};

/* A wave may hold the hits of several shader records, each with local root arguments of its own. */
static bool
shares_constants(const struct dxil_shader *shader, const struct ir_function *function)
{
    const struct dxil_entry *entry = dxil_entry_of(shader, function);

    return shader->stage != STAGE_LIBRARY ||
           (entry && (!stage_is_ray(entry->stage) || entry->stage == STAGE_RAY_GENERATION));
}

/* Lanes that leave a loop in different rounds have had different first lanes, and a pipeline may
 * form new waves wherever it runs other shaders. */
static bool
is_same_wave(const struct ir_value *instr, const struct ir_value *later)
{
    for (; instr && instr != later; instr = instr->next) {
        enum dxop op = dxop_of(instr);

        if (op == DXOP_TRACE_RAY || op == DXOP_REPORT_HIT || op == DXOP_CALL_SHADER ||
            op == DXOP_HIT_OBJECT_TRACE_RAY || op == DXOP_HIT_OBJECT_INVOKE ||
            op == DXOP_REORDER_THREAD ||
            (instr->op == IR_CALL && op == DXOP_NONE && !ir_is_intrinsic(instr->function)))
            return false;
    }
    return instr;
}

/* Whether it is plainly the same in all lanes. */
static bool
is_uniform(const struct ir_value *value, struct search *search)
{
    enum dxop op = dxop_of(value);

    if (ir_is_constant(value) || value->op == IR_GLOBAL)
        return true;
    if (op == DXOP_READ_FIRST_LANE)
        return is_same_wave(value, search->use);

    bool follows_operands =
        value->op == IR_BINARY || value->op == IR_CAST || value->op == IR_COMPARE ||
        value->op == IR_SELECT || value->op == IR_EXTRACT_VALUE || value->op == IR_GEP ||
        (op == DXOP_CBUFFER_LOAD && search->shares_constants) || op == DXOP_ANNOTATE_HANDLE ||
        op == DXOP_CREATE_HANDLE || op == DXOP_HANDLE_FROM_BINDING || op == DXOP_HANDLE_FROM_HEAP;

    if (!search->budget)
        return false;
    search->budget--;
    /* A library loads its resources from globals, which no shader can write. */
    if (op == DXOP_CREATE_HANDLE_FOR_LIB && value->operands[1]->op == IR_LOAD)
        return is_uniform(value->operands[1]->operands[0], search);
    for (size_t i = 0; follows_operands && i < value->operand_count; i++)
        follows_operands = is_uniform(value->operands[i], search);
    return follows_operands;
}

/* Whether it makes a handle from an index that may vary, and is not marked so. */
static bool
is_suspect(const struct dxil_shader *shader, const struct ir_value *call)
{
    if (dxop_of(call) == DXOP_ANNOTATE_HANDLE)
        return false;

    struct dxil_handle handle = dxil_trace_handle(shader, call);

    if (!handle.index && !handle.resource)
        return false;

    struct search search = {call, shares_constants(shader, call->block->function), 64};

    if (handle.index) {
        const struct ir_value *mark = call->operands[call->operand_count - 1];

        return mark->op == IR_NUMBER && !mark->bits && !is_uniform(handle.index, &search);
    }
    return handle.element->op == IR_GEP &&
           !ir_md_attached(shader->module, handle.element, "dx.nonuniform") &&
           !is_uniform(handle.element, &search);
}

static const char *
name_of(struct context *cx, const struct dxil_handle *handle)
{
    static const char letters[] = "tubs";
    const struct dxil_resource *array = handle->resource;

    if (handle->from_heap)
        return "index(heap)";
    if (!array || array->first == UINT32_MAX)
        return "index()";
    return cx_format(cx, "index(%c%u,space%u)", letters[array->class], array->first, array->space);
}

/*   first = WaveReadLaneFirst(index);
 *   if (index != first)
 *       PIXLOG_VALUE(the array, uint2(index, first));
 */
static void
check(struct pass *pass, struct ir_value *call)
{
    struct ir_module *module = pass->shader->module;
    struct dxil_handle handle = dxil_trace_handle(pass->shader, call);
    struct ir_builder b = ir_before(call);
    struct ir_value *index =
        handle.index
            ? ir_binary_imm(&b, IR_SUB, handle.index, handle.resource ? handle.resource->first : 0)
            : ir_gep_leaf(&b, handle.element, ir_u32(module, 0));
    struct ir_value *both[] = {index, dxop_call(&b, DXOP_READ_FIRST_LANE, module->i32, &index, 1)};
    struct ir_if differs = ir_if(&b, ir_compare(&b, IR_NE, both[0], both[1]));
    struct user_value value = {name_of(module->cx, &handle), "uint", COUNT_OF(both)};

    value_markers_add(&pass->markers, &b, value, both, call->location);
    ir_endif(&b, &differs);
}

static void
run(struct pass *pass)
{
    ir_values calls = {0};

    ir_for_functions (function, pass->shader->module) {
        ir_for_instrs (instr, function) {
            if (is_suspect(pass->shader, instr))
                vec_push(pass->shader->cx, &calls, instr);
        }
    }
    for (size_t i = calls.count; i-- > 0;) {
        pass_prepare_values(pass);
        check(pass, calls.items[i]);
    }
}

const struct pass_kind pass_nonuniform = {.run = run, .feeds_log = true};
