/* The debug pass.  Unlike DXC's, threads that are not selected write nothing, and a full buffer
 * keeps its first records. */
#include "instr/container/checksum.h"
#include "instr/dxil/tools_buffer.h"
#include "instr/passes/identity.h"
#include "instr/passes/passes.h"
#include "instr/passes/pipeline_code.h"
#include "instr/passes/step_records.h"

enum { LARGEST_RECORD = 1 << 14 };

struct step_log {
    struct dxil_shader *shader;
    const struct pixlog_options *options;
    const struct dxil_resource *buffer;
    uint32_t shader_id;
    struct ir_value *selected, *invocation; /* in the current function */
};

static struct ir_value *
is_selected(const struct step_log *log, struct ir_builder *b, enum dxil_stage stage)
{
    struct ir_value *axes[3], *all = ir_number(b->module, b->module->i1, true);

    identity_read(log->shader, b, log->options->position_row, axes);
    /* Every sample of a pixel is selected. */
    for (size_t axis = 0; axis < (stage == STAGE_PIXEL ? 2U : 3U); axis++) {
        if (axes[axis])
            all = ir_binary(b, IR_AND, all,
                            ir_compare_imm(b, IR_EQ, axes[axis], log->options->thread[axis]));
    }
    return all;
}

static struct ir_value *
reserve(const struct step_log *log, struct ir_builder *b, uint32_t bytes)
{
    return tools_atomic(log->shader, b, log->buffer, ATOMIC_ADD,
                        ir_u32(b->module, step_counter_offset(log->options->step_bytes)),
                        ir_u32(b->module, bytes));
}

/* What does not fit goes to the second quarter. */
static void
write_words(const struct step_log *log, struct ir_builder *b, struct ir_value *start,
            struct ir_value **words, size_t count)
{
    uint32_t quarter = log->options->step_bytes / 4;
    struct ir_value *fits = ir_compare_imm(b, IR_ULT, start, quarter);

    tools_store(log->shader, b, log->buffer, ir_select(b, fits, start, ir_u32(b->module, quarter)),
                0, words, count);
}

static void
write_start(struct step_log *log, struct ir_function *function)
{
    struct ir_builder b = ir_at_start(function);
    uint32_t signature = step_signature_offset(log->options->step_bytes);
    struct ir_value *zero = ir_u32(b.module, 0);

    log->selected = is_selected(log, &b, dxil_entry_of(log->shader, function)->stage);

    struct ir_if selected = ir_if(&b, log->selected);
    struct ir_value *start = reserve(log, &b, STEP_START_BYTES);

    write_words(log, &b, start, VALUES(zero, start));
    for (uint32_t i = 0; i < 2; i++)
        tools_atomic(log->shader, &b, log->buffer, ATOMIC_UMAX, ir_u32(b.module, signature + 4 * i),
                     ir_u32(b.module, i ? ~log->shader_id : log->shader_id));
    ir_endif(&b, &selected);
    log->invocation = ir_if_phi(&b, &selected, start, zero);
}

static struct ir_value *
lane_of(struct ir_builder *b, struct ir_value *value, uint32_t lane)
{
    if (value->type->kind == IR_POINTER)
        return ir_binary_imm(b, IR_ADD, step_leaf(b, value), lane);
    if (value->type->kind != IR_VECTOR)
        return value;
    return ir_emit(
        b, (struct ir_value){.op = IR_EXTRACT_ELEMENT,
                             .operands = (struct ir_value *[]){value, ir_u32(b->module, lane)},
                             .operand_count = 2});
}

static void
add_words(struct ir_builder *b, ir_values *words, struct ir_value *value)
{
    struct ir_module *module = b->module;
    bool is_float = value->type->kind == IR_FLOAT, is_wide = value->type->count == 64;
    struct ir_value *halves =
        is_float && is_wide ? dxop_call(b, DXOP_SPLIT_DOUBLE, value->type, VALUES(value)) : NULL;

    for (uint64_t half = 0; half <= is_wide; half++) {
        struct ir_value *word;

        if (halves)
            word = ir_emit(b, (struct ir_value){.op = IR_EXTRACT_VALUE,
                                                .operands = &halves,
                                                .operand_count = 1,
                                                .literals = &half,
                                                .literal_count = 1});
        else if (is_float)
            word = ir_cast(b, IR_BITCAST, ir_cast(b, IR_FPEXT, value, module->f32), module->i32);
        else
            word = ir_cast(b, is_wide ? IR_TRUNC : IR_ZEXT,
                           ir_binary_imm(b, IR_LSHR, value, 32 * half), module->i32);
        vec_push(module->cx, words, word);
    }
}

static void
write_record(const struct step_log *log, const struct step_record *record)
{
    struct ir_builder b = ir_before(record->before);
    struct ir_if selected = ir_if(&b, log->selected);
    struct context *cx = log->shader->cx;
    ir_values words = {0};

    vec_push(cx, &words,
             ir_u32(b.module, STEP_BLOCK_TAG | (uint32_t)record->values.count << STEP_COUNT_SHIFT));
    vec_push(cx, &words, log->invocation);
    vec_push(cx, &words, ir_u32(b.module, record->first));
    vec_for (const struct step_value, value, &record->values)
        add_words(&b, &words, lane_of(&b, value->value, value->lane));
    write_words(log, &b, reserve(log, &b, record->bytes), words.items, words.count);
    ir_endif(&b, &selected);
}

static void
instrument_function(struct step_log *log, struct annotation *annotation,
                    const struct annotated_function *range, blob *table)
{
    uint32_t size = log->options->step_bytes, room = size / 4 - 4;

    blob_print(log->shader->cx, table, STEP_TABLE_COUNTER "%u\nOverflowThreshold:%u\n",
               step_counter_offset(size), size / 4 - 1);

    step_records records =
        step_records_plan(annotation, range, room < LARGEST_RECORD ? room : LARGEST_RECORD, table);

    write_start(log, range->function);
    for (size_t i = records.count; i-- > 0;)
        write_record(log, &records.items[i]);
}

/* Differs for each shader, size and selection of information, as the table does. */
static uint32_t
identify(const struct dxil_shader *shader, const blob *table, uint32_t size)
{
    uint8_t program[DIGEST_BYTES], text[DIGEST_BYTES];

    dxbc_md5(dxbc_find(&shader->container, PART_PROGRAM), program);
    dxbc_md5(blob_span(table), text);
    return (load_le32(program) ^ load_le32(text) ^ size) | 1;
}

static void
remove_notes(struct ir_module *module)
{
    ir_for_functions (function, module) {
        ir_for_instrs (instr, function) {
            if (instr->op == IR_NOTE)
                ir_remove(instr);
        }
    }
}

static void
write_table(const struct step_log *log, struct pass *pass, const blob *code, const blob *registers)
{
    const struct pixlog_options *options = log->options;
    struct context *cx = log->shader->cx;

    blob_print(cx, &pass->table, STEP_TABLE_BEGIN "\n");
    blob_print(
        cx, &pass->table,
        "options bufferSize=%u space=%u parameters=%u thread=%u,%u,%u shader=%u optimized=%d\n",
        options->step_bytes, options->space, (unsigned)passes_buffers(options).count,
        options->thread[0], options->thread[1], options->thread[2], log->shader_id,
        debug_is_optimized(log->shader));
    blob_print(cx, &pass->table, "%s%s%s" STEP_TABLE_END "\n", blob_string(&pass->survivors),
               blob_string(code), blob_string(registers));
}

static void
number_traces(struct pass *pass, const ir_values *instrs)
{
    for (size_t i = 0; i < instrs->count; i++) {
        if (dxop_of(instrs->items[i]) == DXOP_TRACE_INLINE || is_pipeline_call(instrs->items[i]))
            cx_map_entry(pass->shader->cx, &pass->step_numbers, KEY_OF(instrs->items[i]))->number =
                i;
    }
}

static bool
is_eligible(const struct dxil_shader *shader, const struct ir_function *function)
{
    const struct dxil_entry *entry = dxil_entry_of(shader, function);

    return function->entry && entry && entry->stage != STAGE_LIBRARY;
}

void
pass_log_steps(struct pass *pass)
{
    struct dxil_shader *shader = pass->shader;
    const struct pixlog_options *options = pass->options;
    struct step_log log = {.shader = shader, .options = options};
    bool any = false;
    blob lines = {0};

    if (tools_buffer_find(shader, PIXLOG_U_STEPS) || tools_buffer_find(shader, PIXLOG_U_QUERIES))
        cx_fail(shader->cx, CONFLICT, "is instrumented already; start from the original shader");
    ir_for_functions (function, shader->module)
        any |= is_eligible(shader, function);
    if (!any) {
        pass->why_unchanged = "has no entry point to step through";
        remove_notes(shader->module);
        return;
    }

    struct annotation *annotation = annotate(shader);

    number_traces(pass, &annotation->instrs);
    annotation_write(annotation, &lines);
    log.shader_id = identify(shader, &lines, options->step_bytes);
    log.buffer = tools_buffer_add(shader, PIXLOG_U_STEPS, options->space, false);
    vec_for (const struct annotated_function, range, &annotation->functions) {
        if (is_eligible(shader, range->function))
            instrument_function(&log, annotation, range, &lines);
    }
    remove_notes(shader->module);
    write_table(&log, pass, &lines, &annotation->table);
}
