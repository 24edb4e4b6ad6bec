/* The thread's part of a record, and the filters on it. */
#include "instr/format/stages.h"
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

static enum packing
packing_of(enum dxil_stage stage)
{
    for (size_t i = 0; i < COUNT_OF(record_stages); i++) {
        if (strcmp(record_stages[i].name, dxil_stage_name(stage)) == 0)
            return record_stages[i].packing;
    }
    return PACKING_UNKNOWN;
}

static uint32_t
axis_max(struct packed_axis axis)
{
    return UINT32_MAX >> (32 - axis.width);
}

/* round(u * the most that fits) */
static struct ir_value *
read_domain_axis(struct ir_builder *b, uint8_t component, struct packed_axis axis)
{
    struct ir_module *module = b->module;
    struct ir_value *value = dxop_call(b, DXOP_DOMAIN_LOCATION, module->f32,
                                       VALUES(ir_number(module, module->i8, component)));

    value = dxop_call(b, DXOP_SATURATE, module->f32, &value, 1);
    value = ir_binary_imm(b, IR_MUL, value, float_to_bits((float)axis_max(axis)));
    value = ir_binary_imm(b, IR_ADD, value, float_to_bits(0.5F));
    return ir_cast(b, IR_FPTOUI, value, module->i32);
}

/* An axis that is NULL stays 0, without its bias. */
static void
pack_identity(struct ir_builder *b, enum packing packing, struct ir_value *const axes[3],
              struct ir_value *identity[2])
{
    identity[0] = identity[1] = ir_u32(b->module, 0);
    for (size_t i = 0; i < 3; i++) {
        struct packed_axis axis = packed_axes[packing][i];
        unsigned word = axis.shift / 32, shift = axis.shift % 32;

        if (!axes[i])
            continue;

        struct ir_value *bits = ir_binary_imm(b, IR_ADD, axes[i], axis.bias);

        if (shift + axis.width < 32)
            bits = ir_binary_imm(b, IR_AND, bits, axis_max(axis));
        identity[word] = ir_binary(b, IR_OR, identity[word], ir_binary_imm(b, IR_SHL, bits, shift));
    }
}

static struct ray_thread
read_own_identity(struct ray_log *log, struct ir_builder *b)
{
    enum packing packing =
        packing_of(dxil_entry_of(log->shader, b->before->block->function)->stage);
    struct ir_value *axes[3];
    struct ray_thread thread = {0};

    identity_read(log->shader, b, log->options->position_row, axes);
    for (size_t axis = 0; axis < 3; axis++)
        thread.axes[axis] = axes[axis] ? axes[axis] : ir_u32(b->module, 0);
    if (packing == PACKING_PIXEL && !is_extended(log))
        axes[2] = NULL;
    for (uint8_t axis = 1; packing == PACKING_DOMAIN && axis < 3; axis++)
        axes[axis] = read_domain_axis(b, axis - 1, packed_axes[packing][axis]);
    pack_identity(b, packing, axes, thread.identity);
    return thread;
}

void
ray_thread_publish(struct ray_log *log, struct ir_function *function)
{
    if (!has_identity(log, function))
        return;

    struct ir_builder b = ir_at_start(function);
    struct ray_thread thread = read_own_identity(log, &b);

    for (unsigned axis = 0; axis < 3; axis++)
        ir_store(&b, invocation_word(log->state, &b, INVOCATION_X + axis), thread.axes[axis]);
    for (unsigned word = 0; word < 2; word++)
        ir_store(&b, invocation_word(log->state, &b, INVOCATION_IDENTITY_LOW + word),
                 thread.identity[word]);
    ir_store(&b, invocation_word(log->state, &b, INVOCATION_HAS_IDENTITY), ir_u32(b.module, 1));
}

static struct ray_thread
read_published_identity(struct ray_log *log, struct ir_builder *b)
{
    struct ray_thread thread = {0};

    for (unsigned axis = 0; axis < 3; axis++)
        thread.axes[axis] = ir_load(b, invocation_word(log->state, b, INVOCATION_X + axis));
    for (unsigned word = 0; word < 2; word++)
        thread.identity[word] =
            ir_load(b, invocation_word(log->state, b, INVOCATION_IDENTITY_LOW + word));
    return thread;
}

/* Pixels and domain locations always fit. */
static struct ir_value *
overflows(struct ir_builder *b, enum packing packing, struct ir_value *const axes[3])
{
    struct ir_value *excess = ir_u32(b->module, 0);

    for (size_t axis = 0; packing == PACKING_DISPATCH && axis < 3; axis++) {
        unsigned width = packed_axes[packing][axis].width;

        if (width < 32)
            excess = ir_binary(b, IR_OR, excess, ir_binary_imm(b, IR_LSHR, axes[axis], width));
    }
    return ir_compare_imm(b, IR_NE, excess, 0);
}

struct ray_thread
ray_thread_read(struct ray_log *log, const struct trace_site *site, struct record *record)
{
    const struct ir_function *function = site->call->block->function;
    enum dxil_stage stage = site_stage(site);
    enum packing packing = site->is_in_pipeline ? PACKING_DISPATCH : packing_of(stage);
    struct ir_builder *b = record->b;
    struct ir_value *zero = ir_u32(b->module, 0), *known = zero;
    struct ray_thread thread = {.axes = {zero, zero, zero}, .identity = {zero, zero}};

    if (site->is_in_pipeline) {
        identity_read_launch_index(b, thread.axes);
        pack_identity(b, packing, thread.axes, thread.identity);
        known = ir_u32(b->module, 1);
    } else if (has_identity(log, function)) {
        thread = read_own_identity(log, b);
        known = ir_u32(b->module, 1);
    } else if (site->has_identity && !dxil_entry_of(log->shader, function) &&
               (is_extended(log) || log->shader->stage != STAGE_LIBRARY)) {
        thread = read_published_identity(log, b);
        known = ir_load(b, invocation_word(log->state, b, INVOCATION_HAS_IDENTITY));
    }
    thread.is_unknown = ir_compare_imm(b, IR_EQ, known, 0);
    record_set(record, FIELD_IDENTITY_LOW, thread.identity[0]);
    record_set(record, FIELD_IDENTITY_HIGH, thread.identity[1]);
    if (field_is_in(FIELD_HELPER_UNKNOWN, record->kind))
        record_set_number(record, FIELD_HELPER_UNKNOWN,
                          stage == STAGE_PIXEL && log->shader->model < 6);
    record_set(record, FIELD_IDENTITY_INVALID, thread.is_unknown);
    record_set(record, FIELD_IDENTITY_OVERFLOWED, overflows(b, packing, thread.axes));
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
mix_ray(struct ir_value *hash, const struct record *query)
{
    static const enum field_id ray[] = {FIELD_ORIGIN_X, FIELD_ORIGIN_Y, FIELD_ORIGIN_Z, FIELD_DIR_X,
                                        FIELD_DIR_Y,    FIELD_DIR_Z,    FIELD_T_MIN};

    for (size_t i = 0; i < COUNT_OF(ray); i++)
        hash = mix(query->b, hash, record_word(query, ray[i]));
    return hash;
}

bool
ray_samples_threads(const struct ray_log *log)
{
    return is_extended(log);
}

/* Where single rays are sampled, a value is kept with the ray before it. */
static struct ir_value *
hash_of_owner(const struct record *value)
{
    struct ir_value *is_lone =
        ir_compare_imm(value->b, IR_EQ, record_word(value, FIELD_OWNER), OWNER_NONE);

    return ir_cast(value->b, IR_ZEXT, is_lone, value->b->module->i32);
}

/*   hash = mix(identity);        // a pixel's without its sample
 *   if (by ray || no identity)   // or else all threads would be kept, or none
 *       hash = mix(hash, ray);
 *   hash % rate == 0             // so a rate keeps all that its multiples keep
 */
static struct ir_value *
is_sampled(const struct ray_log *log, const struct trace_site *site,
           const struct ray_thread *thread, const struct record *record)
{
    struct ir_builder *b = record->b;
    struct ir_module *module = b->module;
    struct ir_value *by_ray =
        ray_samples_threads(log) ? thread->is_unknown : ir_number(module, module->i1, true);
    struct ir_value *hash = mix(b, ir_u32(module, 0x31415926), thread->identity[0]);

    hash = mix(b, hash, site_stage(site) == STAGE_PIXEL ? ir_u32(module, 0) : thread->identity[1]);
    if (by_ray->op != IR_NUMBER || by_ray->bits)
        hash =
            ir_select(b, by_ray, site->value ? hash_of_owner(record) : mix_ray(hash, record), hash);
    return ir_compare_imm(b, IR_EQ, ir_binary_imm(b, IR_UREM, hash, log->options->sample_rate), 0);
}

struct ir_value *
ray_is_wanted(struct ray_log *log, const struct trace_site *site, const struct ray_thread *thread,
              const struct record *record)
{
    const struct pixlog_options *options = log->options;
    struct ir_builder *b = record->b;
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
        wanted = ir_binary(b, IR_AND, wanted, is_sampled(log, site, thread, record));
    if (site_stage(site) == STAGE_PIXEL && log->shader->model >= 6) {
        struct ir_value *helper = dxop_call(b, DXOP_IS_HELPER_LANE, module->i1, NULL, 0);

        wanted = ir_binary(b, IR_AND, wanted, ir_binary_imm(b, IR_XOR, helper, true));
    }
    return wanted;
}
