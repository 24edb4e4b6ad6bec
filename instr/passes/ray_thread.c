/* The thread's part of a record, and the filters on it. */
#include "instr/passes/identity.h"
#include "instr/passes/ray_log.h"

static bool
is_extended(const struct ray_log *log)
{
    return log->options->record_version == CANDIDATE_VERSION_OWNED;
}

/* Microsoft's pass has none for nodes, nor for other stages in a library. */
static bool
has_identity(const struct ray_log *log, const struct ir_function *function)
{
    return identity_exists(log->shader, function) &&
           (is_extended(log) || log->shader->stage != STAGE_LIBRARY ||
            stage_is_ray(dxil_entry_of(log->shader, function)->stage));
}

/* round(65535 u) */
static struct ir_value *
read_domain_axis(struct ir_builder *b, uint8_t axis)
{
    struct ir_module *module = b->module;
    struct ir_value *value = dxop_call(b, DXOP_DOMAIN_LOCATION, module->f32,
                                       VALUES(ir_number(module, module->i8, axis)));

    value = dxop_call(b, DXOP_SATURATE, module->f32, &value, 1);
    value = ir_binary_imm(b, IR_MUL, value, float_to_bits(65535.0F));
    value = ir_binary_imm(b, IR_ADD, value, float_to_bits(0.5F));
    return ir_cast(b, IR_FPTOUI, value, module->i32);
}

static struct ir_value *
pack(struct ir_builder *b, struct ir_value *low, struct ir_value *high, unsigned low_bits)
{
    low = ir_binary_imm(b, IR_AND, low, (1U << low_bits) - 1);
    return ir_binary(b, IR_OR, low, ir_binary_imm(b, IR_SHL, high, low_bits));
}

/* Fills the axes and the high word. */
static void
read_own_identity(struct ray_log *log, struct ir_builder *b, struct ray_thread *thread)
{
    const struct ir_function *function = b->before->block->function;
    enum dxil_stage stage = dxil_entry_of(log->shader, function)->stage;
    struct ir_value *zero = ir_u32(b->module, 0), **axes = thread->axes;

    identity_read(log->shader, b, log->options->position_row, axes);

    bool has_sample = stage == STAGE_PIXEL && axes[2] && is_extended(log);

    for (size_t axis = 0; axis < 3; axis++)
        axes[axis] = axes[axis] ? axes[axis] : zero;
    if (stage == STAGE_PIXEL) {
        thread->high = has_sample ? ir_binary_imm(b, IR_ADD, axes[2], 1) : zero;
    } else if (stage == STAGE_DOMAIN) {
        struct ir_value *u = read_domain_axis(b, 0);

        thread->high = pack(b, u, read_domain_axis(b, 1), 16);
    } else {
        thread->high = pack(b, axes[1], axes[2], IDENTITY_Y_BITS);
    }
}

void
ray_thread_publish(struct ray_log *log, struct ir_function *function)
{
    struct ir_builder b = ir_at_start(function);
    struct ray_thread thread;

    if (!has_identity(log, function))
        return;
    read_own_identity(log, &b, &thread);
    for (unsigned axis = 0; axis < 3; axis++)
        ir_store(&b, invocation_word(log->state, &b, INVOCATION_X + axis), thread.axes[axis]);
    ir_store(&b, invocation_word(log->state, &b, INVOCATION_IDENTITY_HIGH), thread.high);
    ir_store(&b, invocation_word(log->state, &b, INVOCATION_HAS_IDENTITY), ir_u32(b.module, 1));
}

static struct ir_value *
bit_if(struct ir_builder *b, struct ir_value *condition, struct field field)
{
    return ir_select(b, condition, ir_u32(b->module, 1U << field.shift), ir_u32(b->module, 0));
}

static struct ir_value *
overflow_bit(struct ir_builder *b, struct ir_value *const *axes)
{
    struct ir_value *y = ir_binary_imm(b, IR_LSHR, axes[1], IDENTITY_Y_BITS);
    struct ir_value *excess =
        ir_binary(b, IR_OR, y, ir_binary_imm(b, IR_LSHR, axes[2], 32 - IDENTITY_Y_BITS));

    return bit_if(b, ir_compare_imm(b, IR_NE, excess, 0), FIELD_IDENTITY_OVERFLOWED);
}

struct ray_thread
ray_thread_read(struct ray_log *log, struct ir_builder *b, const struct trace_site *site)
{
    const struct ir_function *function = site->call->block->function;
    enum dxil_stage stage = site_stage(site);
    struct ir_value *zero = ir_u32(b->module, 0), *known = zero;
    struct ray_thread thread = {.axes = {zero, zero, zero}, .high = zero};

    if (has_identity(log, function)) {
        read_own_identity(log, b, &thread);
        known = ir_u32(b->module, 1);
    } else if (site->entry && !dxil_entry_of(log->shader, function) &&
               (is_extended(log) || log->shader->stage != STAGE_LIBRARY)) {
        for (unsigned axis = 0; axis < 3; axis++)
            thread.axes[axis] = ir_load(b, invocation_word(log->state, b, INVOCATION_X + axis));
        thread.high = ir_load(b, invocation_word(log->state, b, INVOCATION_IDENTITY_HIGH));
        known = ir_load(b, invocation_word(log->state, b, INVOCATION_HAS_IDENTITY));
    }
    thread.low =
        stage == STAGE_PIXEL ? pack(b, thread.axes[0], thread.axes[1], 16) : thread.axes[0];
    thread.hashed[0] = stage == STAGE_NODE ? zero : thread.low;
    thread.hashed[1] = stage == STAGE_NODE || stage == STAGE_PIXEL ? zero : thread.high;
    thread.bits = bit_if(b, ir_compare_imm(b, IR_EQ, known, 0), FIELD_IDENTITY_INVALID);
    thread.bits = ir_binary(b, IR_OR, thread.bits, overflow_bit(b, thread.axes));
    if (stage == STAGE_PIXEL && log->shader->model < 6)
        thread.bits = ir_binary_imm(b, IR_OR, thread.bits, 1U << FIELD_HELPER_UNKNOWN.shift);
    return thread;
}

/* The PCG hash of `hash` XOR `word`. */
static struct ir_value *
mix(struct ir_builder *b, struct ir_value *hash, struct ir_value *word)
{
    struct ir_value *state = ir_binary(b, IR_XOR, hash, word);

    state = ir_binary_imm(b, IR_ADD, ir_binary_imm(b, IR_MUL, state, 747796405U), 2891336453U);

    struct ir_value *shift = ir_binary_imm(b, IR_ADD, ir_binary_imm(b, IR_LSHR, state, 28), 4);

    state = ir_binary_imm(
        b, IR_MUL, ir_binary(b, IR_XOR, ir_binary(b, IR_LSHR, state, shift), state), 277803737U);
    return ir_binary(b, IR_XOR, ir_binary_imm(b, IR_LSHR, state, 22), state);
}

static struct ir_value *
is_sampled(struct ir_builder *b, const struct ray_thread *thread, struct ir_value *const *ray,
           uint32_t rate)
{
    struct ir_value *const *origin = ray + QUERY_ORIGIN, *const *direction = ray + QUERY_DIRECTION;
    struct ir_value *words[] = {thread->hashed[0], thread->hashed[1], origin[0],
                                origin[1],         origin[2],         direction[0],
                                direction[1],      direction[2],      ray[QUERY_T_MIN]};
    struct ir_value *hash = ir_u32(b->module, 0x31415926);

    for (size_t i = 0; i < COUNT_OF(words); i++)
        hash = mix(b, hash, words[i]);
    return ir_compare_imm(b, IR_EQ, ir_binary_imm(b, IR_UREM, hash, rate), 0);
}

struct ir_value *
ray_is_wanted(struct ray_log *log, struct ir_builder *b, const struct trace_site *site,
              const struct ray_thread *thread, struct ir_value *const *ray)
{
    const struct pixlog_options *options = log->options;
    struct ir_module *module = b->module;
    struct ir_value *wanted = ir_number(module, module->i1, true);

    for (size_t axis = 0; axis < 3; axis++) {
        uint32_t span = options->region_max[axis] - options->region_min[axis];

        if (span != UINT32_MAX) {
            struct ir_value *offset =
                ir_binary_imm(b, IR_SUB, thread->axes[axis], options->region_min[axis]);

            wanted = ir_binary(b, IR_AND, wanted, ir_compare_imm(b, IR_ULE, offset, span));
        }
    }
    if (options->sample_rate > 1)
        wanted = ir_binary(b, IR_AND, wanted, is_sampled(b, thread, ray, options->sample_rate));
    if (site_stage(site) == STAGE_PIXEL && log->shader->model >= 6) {
        struct ir_value *helper = dxop_call(b, DXOP_IS_HELPER_LANE, module->i1, NULL, 0);

        wanted = ir_binary(b, IR_AND, wanted, ir_binary_imm(b, IR_XOR, helper, true));
    }
    return wanted;
}
