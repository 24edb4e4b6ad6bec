#include "instr/passes/ray_point.h"

#include "instr/dxil/tools_buffer.h"

struct ir_value *
point_recall(struct point *at, enum query_state_word word)
{
    at->log->recalled[word] = true;
    return ir_load(&at->b, query_word(at->log->state, &at->b, at->query, word));
}

void
point_remember(struct point *at, enum query_state_word word, struct ir_value *value)
{
    ir_store(&at->b, query_word(at->log->state, &at->b, at->query, word), value);
}

struct ir_value *
point_ask(struct point *at, enum dxop getter, struct ir_type *type)
{
    return dxop_call(&at->b, getter, type, &at->query, 1);
}

struct ir_value *
point_ask_axis(struct point *at, enum dxop getter, uint8_t axis)
{
    struct ir_module *module = at->b.module;

    return dxop_call(&at->b, getter, module->f32,
                     VALUES(at->query, ir_number(module, module->i8, axis)));
}

/* Where a word of a record is remembered.  Only those of the tail are: from STATE_TAIL on. */
static int
state_word(enum record_kind kind, unsigned word)
{
    return STATE_PLAIN_WORDS - (int)(record_size(kind) / sizeof(uint32_t) - word);
}

enum query_state_word
state_of(enum field_id id)
{
    return (enum query_state_word)state_word(QUERIES, field_word(id, QUERIES));
}

void
point_remember_tail(struct point *at, const struct record *shared)
{
    for (unsigned word = 0; word < record_word_count(shared); word++) {
        int state = state_word(shared->kind, word);

        if (state >= STATE_TAIL && at->log->recalled[state])
            point_remember(at, (enum query_state_word)state,
                           shared->words[word] ? shared->words[word] : u32(at, 0));
    }
}

void
point_recall_tail(struct point *at, struct record *record, enum extent extent)
{
    for (unsigned word = 0; word < record_word_count(record); word++) {
        int state = state_word(record->kind, word);

        if (state >= STATE_TAIL && record->set_bits[word] != UINT32_MAX &&
            (extent == WHOLE_RECORD || record->words[word]))
            record_add_word(record, word, point_recall(at, (enum query_state_word)state));
    }
}

struct ir_value *
point_is_unfinished(struct point *at)
{
    return record_word_has(&at->b, point_recall(at, state_of(FIELD_REASON)), FIELD_REASON,
                           REASON_COMPLETED);
}

struct ir_value *
point_fits(struct point *at, struct ir_value *slot)
{
    const struct pixlog_options *options = at->log->options;

    return ir_compare_imm(&at->b, IR_ULT, slot, options->pooled ? STATE_LOST : options->capacity);
}

static struct ir_value *
update_counter(struct point *at, enum record_kind kind, enum counter_word word,
               enum tools_atomic op, struct ir_value *operand)
{
    return tools_atomic(at->log->shader, &at->b, at->log->logs[kind].counters, op,
                        word_address(at, word), operand);
}

struct ir_value *
point_read_latest(struct point *at, enum record_kind kind, enum counter_word word)
{
    return update_counter(at, kind, word, ATOMIC_ADD, u32(at, 0));
}

/* A helper lane's atomics give it any number, so it may take room for offered and ask for a word
 * that is not there.  An atomic of its own then does nothing, where a load might fault. */
struct ir_value *
point_read_counter(struct point *at, enum record_kind kind, enum counter_word word)
{
    if (at->log->may_log_in_helper_lanes || !tools_can_load(at->log->shader))
        return point_read_latest(at, kind, word);
    return tools_load(at->log->shader, &at->b, at->log->logs[kind].counters,
                      word_address(at, word));
}

struct ir_value *
point_read_clock(struct point *at)
{
    return at->log->options->pooled ? pool_read_clock(at)
                                    : point_read_latest(at, QUERIES, COUNTER_STORED);
}

/*   before = wanted++;
 *   slot = stored++;
 *   if (slot >= capacity) {
 *       stored = min(stored, capacity);   // so slots never wrap
 *       wanted = max(wanted, before);     // so it stays at 2^32 - 1
 *   } else {                              // left open for the caller
 */
static struct reservation
reserve_in_log(struct point *at, enum record_kind kind)
{
    bool of_values = kind == USER_VALUES;
    enum counter_word wanted = of_values ? COUNTER_VALUES_WANTED : COUNTER_WANTED,
                      stored = of_values ? COUNTER_VALUES_STORED : COUNTER_STORED;
    struct ir_value *capacity = of_values ? point_read_counter(at, kind, COUNTER_VALUES_CAPACITY)
                                          : u32(at, at->log->options->capacity);
    struct reservation got = {0};

    got.wanted_before = update_counter(at, kind, wanted, ATOMIC_ADD, u32(at, 1));
    got.slot = update_counter(at, kind, stored, ATOMIC_ADD, u32(at, 1));
    got.full = ir_if(&at->b, ir_compare(&at->b, IR_UGE, got.slot, capacity));
    update_counter(at, kind, stored, ATOMIC_UMIN, capacity);
    update_counter(at, kind, wanted, ATOMIC_UMAX, got.wanted_before);
    ir_else(&at->b, &got.full);
    return got;
}

struct reservation
point_reserve(struct point *at, enum record_kind kind)
{
    return at->log->options->pooled ? pool_reserve(at, kind) : reserve_in_log(at, kind);
}

struct ir_value *
point_end_reservation(struct point *at, const struct reservation *own)
{
    ir_endif(&at->b, &own->full);
    return own->address ? ir_if_phi(&at->b, &own->full, u32(at, STATE_LOST), own->slot) : own->slot;
}

struct ir_value *
point_address(struct point *at, enum record_kind kind, const struct reservation *own)
{
    if (own->address)
        return own->address;
    if (kind != USER_VALUES)
        return ir_binary_imm(&at->b, IR_MUL, own->slot, record_size(kind));

    struct ir_value *offset = point_read_counter(at, QUERIES, COUNTER_VALUES_OFFSET);

    return ir_binary(&at->b, IR_ADD, offset, ir_binary_imm(&at->b, IR_MUL, own->slot, VALUE_BYTES));
}

struct record
point_new_record(struct point *at, enum record_kind kind, uint32_t version)
{
    struct record record = record_begin(&at->b, kind);

    record_set_number(&record, FIELD_TYPE, log_kinds[kind].type);
    record_set_number(&record, FIELD_VERSION, version);
    record_set_number(&record, FIELD_SUBCALL, at->log->options->subcall);
    return record;
}

void
point_describe_hit(struct point *at, struct ir_value *status, struct record *query)
{
    struct ir_module *module = at->b.module;

    record_set(query, FIELD_STATUS, status);
    record_set(query, FIELD_T_HIT, point_ask(at, DXOP_COMMITTED_T, module->f32));
    record_set(query, FIELD_INSTANCE, point_ask(at, DXOP_COMMITTED_INSTANCE, module->i32));
    record_set(query, FIELD_GEOMETRY, point_ask(at, DXOP_COMMITTED_GEOMETRY, module->i32));
    record_set(query, FIELD_PRIMITIVE, point_ask(at, DXOP_COMMITTED_PRIMITIVE, module->i32));
}

void
point_write(struct point *at, const struct record *record, struct ir_value *address)
{
    record_write(record, at->log->shader, at->log->logs[record->kind].records, address);
}

void
point_patch(struct point *at, const struct record *changes, struct ir_value *address)
{
    record_patch(changes, at->log->shader, at->log->logs[changes->kind].records, address);
}

void
point_patch_query(struct point *at, struct record *changes, struct ir_value *slot)
{
    point_recall_tail(at, changes, WORDS_BEGUN);
    if (at->log->options->pooled)
        point_patch(
            at, changes,
            ir_binary_imm(&at->b, IR_SUB, point_recall(at, STATE_DETAIL_ADDRESS), QUERY_BYTES));
    else
        point_patch(at, changes, ir_binary_imm(&at->b, IR_MUL, slot, QUERY_BYTES));
}

struct ir_value *
point_structure_index(struct point *at, const struct trace_site *site)
{
    const struct dxil_handle *structure = &site->structure;

    if (!site_has_dynamic_index(site) ||
        (structure->from_heap && at->log->options->record_version == CANDIDATE_VERSION_KEYED))
        return u32(at, STRUCTURE_UNKNOWN);
    if (!structure->index)
        return ir_gep_leaf(&at->b, structure->element, u32(at, 0));
    return ir_binary_imm(&at->b, IR_SUB, structure->index,
                         structure->from_heap ? 0 : structure->resource->first);
}

struct ir_value *
point_count_trace(struct point *at)
{
    struct ir_value *counter = invocation_word(at->log->state, &at->b, INVOCATION_TRACES);
    struct ir_value *traces = ir_load(&at->b, counter);

    ir_store(&at->b, counter, ir_binary_imm(&at->b, IR_ADD, traces, 1));
    return traces;
}

void
point_describe_ray(const struct trace_site *site, struct record *query)
{
    static const enum field_id arguments[] = {FIELD_ORIGIN_X, FIELD_ORIGIN_Y, FIELD_ORIGIN_Z,
                                              FIELD_T_MIN,    FIELD_DIR_X,    FIELD_DIR_Y,
                                              FIELD_DIR_Z,    FIELD_T_MAX};

    for (size_t i = 0; i < COUNT_OF(arguments); i++)
        record_set(query, arguments[i], site_ray(site)[i]);
}

void
point_tell_values(struct point *at, struct ir_value *slot)
{
    if (at->log->values.count) {
        struct ir_value *latest = ir_binary_imm(&at->b, IR_SUB, slot, OWNER_NONE);

        ir_store(&at->b, invocation_word(at->log->state, &at->b, INVOCATION_LATEST), latest);
    }
}
