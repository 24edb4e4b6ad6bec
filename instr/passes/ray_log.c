/* The ray query pass.
 *
 * A query's record is written whole at TraceRayInline, marked `exited`, and only its result is
 * patched later.  So no exit needs code, and a ray survives whatever ends the shader.
 */
#include "instr/passes/ray_log.h"

#include "instr/dxil/tools_buffer.h"

enum { WANTED_AT = 0, STORED_AT = 4 };

#define STATE_OFFSET (4 * (QUERY_TAIL + TAIL_STATE))

/* One query operation being instrumented. */
struct point {
    struct ray_log *log;
    struct ir_builder b;
    struct ir_value *query;
};

static struct ir_value *
recall(struct point *at, enum query_state_word word)
{
    return ir_load(&at->b, query_word(at->log->state, &at->b, at->query, word));
}

static void
remember(struct point *at, enum query_state_word word, struct ir_value *value)
{
    ir_store(&at->b, query_word(at->log->state, &at->b, at->query, word), value);
}

static struct ir_value *
u32(const struct point *at, uint32_t value)
{
    return ir_u32(at->b.module, value);
}

static struct ir_value *
ask(struct point *at, enum dxop getter, struct ir_type *type)
{
    return dxop_call(&at->b, getter, type, &at->query, 1);
}

static struct ir_value *
as_word(struct point *at, struct ir_value *real)
{
    return ir_cast(&at->b, IR_BITCAST, real, at->b.module->i32);
}

/* `word` with `value` in a field that was 0.  The getters' results always fit. */
static struct ir_value *
with_field(struct point *at, struct ir_value *word, struct field field, struct ir_value *value)
{
    return ir_binary(&at->b, IR_OR, word, ir_binary_imm(&at->b, IR_SHL, value, field.shift));
}

static struct ir_value *
fits(struct point *at, struct ir_value *slot)
{
    return ir_compare_imm(&at->b, IR_ULT, slot, at->log->options->capacity);
}

/*   before = wanted++;
 *   slot = stored++;
 *   if (slot >= capacity) {
 *       stored = min(stored, capacity);   // so slots never wrap
 *       wanted = max(wanted, before);     // so it stays at 2^32 - 1
 *   } else {                              // left open for the caller
 */
static struct ir_value *
begin_record(struct point *at, const struct gpu_log *log, struct ir_if *full)
{
    struct dxil_shader *shader = at->log->shader;
    struct ir_builder *b = &at->b;
    struct ir_value *capacity = u32(at, at->log->options->capacity);
    struct ir_value *before =
        tools_atomic(shader, b, log->counters, ATOMIC_ADD, WANTED_AT, u32(at, 1));
    struct ir_value *slot =
        tools_atomic(shader, b, log->counters, ATOMIC_ADD, STORED_AT, u32(at, 1));

    *full = ir_if(b, ir_compare(b, IR_UGE, slot, capacity));
    tools_atomic(shader, b, log->counters, ATOMIC_UMIN, STORED_AT, capacity);
    tools_atomic(shader, b, log->counters, ATOMIC_UMAX, WANTED_AT, before);
    ir_else(b, full);
    return slot;
}

static void
patch_query(struct point *at, struct ir_value *slot, uint32_t offset, struct ir_value **words,
            size_t count)
{
    tools_store(at->log->shader, &at->b, at->log->queries.records,
                ir_binary_imm(&at->b, IR_MUL, slot, QUERY_BYTES), offset, words, count);
}

/* Whether no other trace can have used the query since its allocation. */
static bool
is_fresh(const struct ir_value *trace)
{
    enum { FAR_ENOUGH = 256 };
    const struct ir_value *instr = trace->previous;

    for (unsigned distance = 0; instr && distance < FAR_ENOUGH;
         distance++, instr = instr->previous) {
        if (instr == trace->operands[TRACE_QUERY])
            return query_is_allocation(instr);
        if (instr->op == IR_CALL && (instr->function->entry || dxop_of(instr) == DXOP_TRACE_INLINE))
            break;
    }
    return false;
}

/*   if (slot < capacity && !aborted)
 *       queries[slot].reason = RETRACED;
 */
static void
mark_retraced(struct point *at)
{
    struct ir_builder *b = &at->b;
    struct ir_value *slot = recall(at, STATE_SLOT), *bits = recall(at, STATE_BITS);
    struct ir_value *reason =
        ir_binary_imm(b, IR_AND, bits, field_max(FIELD_REASON) << FIELD_REASON.shift);
    struct ir_value *unfinished = ir_compare_imm(b, IR_EQ, reason, 0);
    struct ir_if open = ir_if(b, ir_binary(b, IR_AND, unfinished, fits(at, slot)));

    patch_query(at, slot, STATE_OFFSET,
                VALUES(with_field(at, bits, FIELD_REASON, u32(at, REASON_RETRACED))));
    ir_endif(b, &open);
}

static struct ir_value *
structure_index(struct point *at, const struct trace_site *site)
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

static struct ir_value *
count_trace(struct point *at)
{
    struct ir_value *counter = invocation_word(at->log->state, &at->b, INVOCATION_TRACES);
    struct ir_value *traces = ir_load(&at->b, counter);

    ir_store(&at->b, counter, ir_binary_imm(&at->b, IR_ADD, traces, 1));
    return traces;
}

/* Fills the record's tail, but for its result, and remembers what candidates and patches need. */
static void
describe_trace(struct point *at, const struct trace_site *site, const struct ray_thread *thread,
               struct ir_value **tail)
{
    const struct pixlog_options *options = at->log->options;
    struct ir_value *const *arguments = site->call->operands;
    uint32_t id = options->site_base + (uint32_t)(site - at->log->sites.items);
    uint32_t header = RECORD_QUERY | QUERY_VERSION << FIELD_VERSION.shift |
                      options->subcall << FIELD_SUBCALL.shift;
    struct ir_value *flags =
        query_is_allocation(at->query) ? at->query->operands[1] : recall(at, STATE_TEMPLATE_FLAGS);

    flags = ir_binary(&at->b, IR_OR, flags, arguments[TRACE_FLAGS]);
    tail[TAIL_IDENTITY_LOW] = thread->low;
    tail[TAIL_IDENTITY_HIGH] = thread->high;
    tail[TAIL_INSTANCE] = with_field(at, u32(at, 0), FIELD_MASK, arguments[TRACE_MASK]);
    tail[TAIL_PRIMITIVE] = u32(at, 0);
    tail[TAIL_STATE] = with_field(at, thread->bits, FIELD_REASON, u32(at, REASON_EXITED));
    tail[TAIL_SITE] = with_field(at, u32(at, id), FIELD_FLAGS, flags);
    tail[TAIL_STRUCTURE] = structure_index(at, site);
    tail[TAIL_HEADER] = with_field(at, u32(at, header), FIELD_INVOCATION, count_trace(at));

    remember(at, STATE_MASK, tail[TAIL_INSTANCE]);
    remember(at, STATE_BITS, thread->bits);
    if (!options->candidates)
        return;
    remember(at, STATE_IDENTITY_LOW, thread->low);
    remember(at, STATE_IDENTITY_HIGH, thread->high);
    remember(at, STATE_SITE, tail[TAIL_SITE]);
    remember(at, STATE_HEADER, tail[TAIL_HEADER]);
    if (options->record_version == CANDIDATE_VERSION_KEYED)
        remember(at, STATE_STRUCTURE, tail[TAIL_STRUCTURE]);
}

/*   mark_retraced();
 *   slot = CLOSED;
 *   if (wanted) {
 *       slot = begin_record(queries) {
 *           queries[slot] = the ray, exited;
 *       }
 *   }
 *   TraceRayInline(query, ray);
 */
static void
log_trace(struct point *at, const struct trace_site *site)
{
    struct ir_builder *b = &at->b;
    struct ir_value *record[QUERY_TAIL + TAIL_WORDS];
    struct ir_if filter = {0}, full;

    if (!is_fresh(site->call))
        mark_retraced(at);

    struct ray_thread thread = ray_thread_read(at->log, b, site);

    for (size_t i = 0; i < QUERY_TAIL; i++)
        record[i] = as_word(at, site->call->operands[TRACE_RAY + i]);
    describe_trace(at, site, &thread, record + QUERY_TAIL);

    struct ir_value *wanted = ray_is_wanted(at->log, b, site, &thread, record);
    bool always = wanted->op == IR_NUMBER && wanted->bits;

    if (!always) {
        remember(at, STATE_SLOT, u32(at, STATE_CLOSED));
        filter = ir_if(b, wanted);
    }

    struct ir_value *slot = begin_record(at, &at->log->queries, &full);

    patch_query(at, slot, 0, record, COUNT_OF(record));
    ir_endif(b, &full);
    remember(at, STATE_SLOT, slot);
    if (!always)
        ir_endif(b, &filter);
}

/*   if (slot < capacity) {
 *       queries[slot].status, reason = ...;
 *       if (hit)
 *           queries[slot].t, instance, primitive, geometry = ...;
 *   }
 */
static void
log_result(struct point *at, struct ir_value *slot, struct ir_value *bits)
{
    struct ir_builder *b = &at->b;
    struct ir_type *i32 = b->module->i32;
    struct ir_if stored = ir_if(b, fits(at, slot));
    struct ir_value *status = ask(at, DXOP_COMMITTED_STATUS, i32);
    struct ir_if hit = ir_if(b, ir_compare_imm(b, IR_NE, status, STATUS_NOTHING));
    struct ir_value *t = as_word(at, ask(at, DXOP_COMMITTED_T, b->module->f32)), *words[3];

    words[0] = recall(at, STATE_MASK);
    words[0] = with_field(at, words[0], FIELD_INSTANCE, ask(at, DXOP_COMMITTED_INSTANCE, i32));
    words[1] = ask(at, DXOP_COMMITTED_PRIMITIVE, i32);
    words[2] = with_field(at, bits, FIELD_STATUS, status);
    words[2] = with_field(at, words[2], FIELD_GEOMETRY, ask(at, DXOP_COMMITTED_GEOMETRY, i32));
    patch_query(at, slot, 4 * QUERY_T, &t, 1);
    patch_query(at, slot, 4 * (QUERY_TAIL + TAIL_INSTANCE), words, COUNT_OF(words));
    ir_else(b, &hit);
    patch_query(at, slot, STATE_OFFSET, &bits, 1);
    ir_endif(b, &hit);
    ir_endif(b, &stored);
}

/* Each kind has getters that are undefined for the other. */
static struct ir_value *
read_candidate_head(struct point *at, struct ir_value **head)
{
    struct ir_builder *b = &at->b;
    struct ir_module *module = b->module;
    struct ir_value *status =
        ir_binary_imm(b, IR_ADD, ask(at, DXOP_CANDIDATE_TYPE, module->i32), STATUS_TRIANGLE);
    struct ir_if triangle = ir_if(b, ir_compare_imm(b, IR_EQ, status, STATUS_TRIANGLE));

    head[CANDIDATE_T] = as_word(at, ask(at, DXOP_CANDIDATE_T, module->f32));
    for (uint8_t axis = 0; axis < 2; axis++)
        head[CANDIDATE_U + axis] =
            as_word(at, dxop_call(b, DXOP_CANDIDATE_BARYCENTRICS, module->f32,
                                  VALUES(at->query, ir_number(module, module->i8, axis))));
    head[CANDIDATE_KIND] = u32(at, STATUS_TRIANGLE);
    ir_else(b, &triangle);

    struct ir_value *procedural[] = {
        u32(at, PROCEDURAL_T), u32(at, PROCEDURAL_BARYCENTRIC), u32(at, PROCEDURAL_BARYCENTRIC),
        ir_select(b, ask(at, DXOP_CANDIDATE_NON_OPAQUE, module->i1),
                  u32(at, STATUS_PROCEDURAL | CANDIDATE_NON_OPAQUE), u32(at, STATUS_PROCEDURAL))};

    ir_endif(b, &triangle);
    for (size_t i = 0; i < CANDIDATE_TAIL; i++)
        head[i] = ir_if_phi(b, &triangle, head[i], procedural[i]);
    return status;
}

/*   if (slot != CLOSED) {
 *       own = begin_record(candidates) {
 *           candidates[own] = the candidate, its query's key and slot;
 *       }
 *   }
 */
static void
log_candidate(struct point *at, struct ir_value *slot, struct ir_value *bits)
{
    uint32_t version = at->log->options->record_version;
    uint32_t query_to_candidate = (RECORD_QUERY ^ RECORD_CANDIDATE) | (QUERY_VERSION ^ version)
                                                                          << FIELD_VERSION.shift;
    struct ir_builder *b = &at->b;
    struct ir_type *i32 = b->module->i32;
    struct ir_value *record[CANDIDATE_TAIL + TAIL_WORDS], **tail = record + CANDIDATE_TAIL;
    struct ir_if logged = ir_if(b, ir_compare_imm(b, IR_NE, slot, STATE_CLOSED)), full;
    struct ir_value *own = begin_record(at, &at->log->candidates, &full);

    tail[TAIL_STATE] = with_field(at, bits, FIELD_STATUS, read_candidate_head(at, record));
    tail[TAIL_STATE] =
        with_field(at, tail[TAIL_STATE], FIELD_GEOMETRY, ask(at, DXOP_CANDIDATE_GEOMETRY, i32));
    tail[TAIL_IDENTITY_LOW] = recall(at, STATE_IDENTITY_LOW);
    tail[TAIL_IDENTITY_HIGH] = recall(at, STATE_IDENTITY_HIGH);
    tail[TAIL_INSTANCE] = recall(at, STATE_MASK);
    tail[TAIL_INSTANCE] =
        with_field(at, tail[TAIL_INSTANCE], FIELD_INSTANCE, ask(at, DXOP_CANDIDATE_INSTANCE, i32));
    tail[TAIL_PRIMITIVE] = ask(at, DXOP_CANDIDATE_PRIMITIVE, i32);
    tail[TAIL_SITE] = recall(at, STATE_SITE);
    tail[TAIL_OWNER] = version == CANDIDATE_VERSION_OWNED ? slot : recall(at, STATE_STRUCTURE);
    tail[TAIL_HEADER] = ir_binary_imm(b, IR_XOR, recall(at, STATE_HEADER), query_to_candidate);
    tools_store(at->log->shader, b, at->log->candidates.records,
                ir_binary_imm(b, IR_MUL, own, CANDIDATE_BYTES), 0, record, COUNT_OF(record));
    ir_endif(b, &full);
    ir_endif(b, &logged);
}

/*   if (!Proceed(query)) {
 *       log_result();
 *       slot = CLOSED;
 *   } else {
 *       log_candidate();
 *   }
 */
static void
log_proceed(struct point *at, struct ir_value *more)
{
    struct ir_value *slot = recall(at, STATE_SLOT), *bits = recall(at, STATE_BITS);
    struct ir_if done = ir_if(&at->b, ir_binary_imm(&at->b, IR_XOR, more, true));

    log_result(at, slot, bits);
    remember(at, STATE_SLOT, u32(at, STATE_CLOSED));
    if (at->log->options->candidates) {
        ir_else(&at->b, &done);
        log_candidate(at, slot, bits);
    }
    ir_endif(&at->b, &done);
}

/* A shader may commit after it aborts, so the record stays open for the next Proceed to patch
 * again; Microsoft's pass closes it here. */
static void
log_abort(struct point *at)
{
    struct ir_value *slot = recall(at, STATE_SLOT);
    struct ir_value *bits =
        with_field(at, recall(at, STATE_BITS), FIELD_REASON, u32(at, REASON_ABORTED));

    log_result(at, slot, bits);
    if (at->log->options->record_version == CANDIDATE_VERSION_KEYED)
        remember(at, STATE_SLOT, u32(at, STATE_CLOSED));
    else
        remember(at, STATE_BITS, bits);
}

static void
log_allocation(struct point *at)
{
    remember(at, STATE_SLOT, u32(at, STATE_CLOSED));
    remember(at, STATE_BITS, u32(at, 0));
    remember(at, STATE_TEMPLATE_FLAGS, at->query->operands[1]);
}

static void
instrument_operations(struct ray_log *log)
{
    size_t site = log->sites.count;

    for (size_t i = log->operations.count; i-- > 0;) {
        struct ir_value *call = log->operations.items[i];
        enum dxop op = dxop_of(call);
        struct point at = {log, op == DXOP_TRACE_INLINE ? ir_before(call) : ir_after(call),
                           query_is_allocation(call) ? call : call->operands[1]};

        if (op == DXOP_TRACE_INLINE)
            log_trace(&at, &log->sites.items[--site]);
        else if (op == DXOP_PROCEED)
            log_proceed(&at, call);
        else if (op == DXOP_ABORT)
            log_abort(&at);
        else
            log_allocation(&at);
    }
}

static void
find_operations(struct ray_log *log)
{
    ir_for_functions (function, log->shader->module) {
        ir_for_instrs (instr, function) {
            enum dxop op = dxop_of(instr);

            if (query_is_allocation(instr) || op == DXOP_TRACE_INLINE || op == DXOP_PROCEED ||
                op == DXOP_ABORT)
                vec_push(log->shader->cx, &log->operations, instr);
        }
    }
}

static void
publish_identities(struct ray_log *log)
{
    bool needed = false;

    vec_for (const struct trace_site, site, &log->sites)
        needed |= site->entry && !dxil_entry_of(log->shader, site->call->block->function);
    ir_for_functions (function, log->shader->module) {
        if (needed && function->entry)
            ray_thread_publish(log, function);
    }
}

static struct gpu_log
add_log(struct ray_log *log, uint32_t counters_register, uint32_t records_register)
{
    struct gpu_log added = {tools_buffer_add(log->shader, counters_register, log->options->space),
                            NULL};

    added.records = tools_buffer_add(log->shader, records_register, log->options->space);
    return added;
}

uint32_t
pass_log_ray_queries(struct pass *pass)
{
    struct dxil_shader *shader = pass->shader;
    const struct pixlog_options *options = pass->options;
    struct ray_log log = {.shader = shader, .options = options, .sites = sites_find(shader)};

    if (tools_buffer_find(shader, PIXLOG_U_QUERIES))
        cx_fail(shader->cx, CONFLICT, "is instrumented already; start from the original shader");
    if (!log.sites.count || !options->capacity) {
        pass->why_unchanged = log.sites.count ? "the capacity is 0" : "has no ray queries";
        return 0;
    }
    if (log.sites.count > SITE_ID_COUNT - options->site_base)
        cx_fail(shader->cx, BAD_OPTION,
                "its %u sites do not fit between the site base, %u, and the last ID, 65535",
                (unsigned)log.sites.count, options->site_base);

    find_operations(&log);
    ray_table_write(&log, &pass->table);
    log.queries = add_log(&log, PIXLOG_U_QUERY_COUNTERS, PIXLOG_U_QUERIES);
    if (options->candidates)
        log.candidates = add_log(&log, PIXLOG_U_CANDIDATE_COUNTERS, PIXLOG_U_CANDIDATES);
    log.state = query_state_create(shader, &log.operations);
    instrument_operations(&log);
    publish_identities(&log);
    return (uint32_t)log.sites.count;
}
