/* The ray query pass.
 *
 * A query's record is written whole at TraceRayInline, marked `exited`, and only its result is
 * patched later.  So no exit needs code, and a ray survives whatever ends the shader.
 */
#include "instr/passes/ray_log.h"

#include "instr/dxil/tools_buffer.h"

enum { WANTED_AT = 0, STORED_AT = COUNTER_BYTES / 2 };

/* One query operation being instrumented. */
struct point {
    struct ray_log *log;
    struct ir_builder b;
    struct ir_value *query;
};

static struct ir_value *
recall(struct point *at, enum query_state_word word)
{
    at->log->recalled[word] = true;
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

/* Where a word of a record is remembered.  Only those of the tail are: from STATE_TAIL on. */
static int
state_word(enum record_kind kind, unsigned word)
{
    return STATE_WORDS - (int)(record_size(kind) / sizeof(uint32_t) - word);
}

static enum query_state_word
state_of(enum field_id id)
{
    return (enum query_state_word)state_word(QUERIES, field_word(id, QUERIES));
}

static void
remember_tail(struct point *at, const struct record *shared)
{
    for (unsigned word = 0; word < record_word_count(shared); word++) {
        int state = state_word(shared->kind, word);

        if (state >= STATE_TAIL && at->log->recalled[state])
            remember(at, (enum query_state_word)state,
                     shared->words[word] ? shared->words[word] : u32(at, 0));
    }
}

enum extent { WHOLE_RECORD, WORDS_BEGUN };

/* Takes from the trace the fields that `record` does not set itself. */
static void
recall_tail(struct point *at, struct record *record, enum extent extent)
{
    for (unsigned word = 0; word < record_word_count(record); word++) {
        int state = state_word(record->kind, word);

        if (state >= STATE_TAIL && record->set_bits[word] != UINT32_MAX &&
            (extent == WHOLE_RECORD || record->words[word]))
            record_add_word(record, word, recall(at, (enum query_state_word)state));
    }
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
reserve_slot(struct point *at, enum record_kind kind, struct ir_if *full)
{
    const struct gpu_log *log = &at->log->logs[kind];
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

static struct record
new_record(struct point *at, enum record_kind kind, uint32_t version)
{
    struct record record = record_begin(&at->b, kind);

    record_set_number(&record, FIELD_TYPE, log_kinds[kind].type);
    record_set_number(&record, FIELD_VERSION, version);
    record_set_number(&record, FIELD_SUBCALL, at->log->options->subcall);
    return record;
}

static void
write_record(struct point *at, const struct record *record, struct ir_value *slot)
{
    record_write(record, at->log->shader, at->log->logs[record->kind].records, slot);
}

static void
patch_query(struct point *at, struct record *changes, struct ir_value *slot)
{
    recall_tail(at, changes, WORDS_BEGUN);
    record_patch(changes, at->log->shader, at->log->logs[QUERIES].records, slot);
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
    struct ir_value *slot = recall(at, STATE_SLOT);
    struct ir_value *unfinished =
        record_word_has(b, recall(at, state_of(FIELD_REASON)), FIELD_REASON, REASON_COMPLETED);
    struct ir_if open = ir_if(b, ir_binary(b, IR_AND, unfinished, fits(at, slot)));
    struct record changes = record_begin(b, QUERIES);

    record_set_number(&changes, FIELD_REASON, REASON_RETRACED);
    patch_query(at, &changes, slot);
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

/* The fields that a query's candidates share, but for the thread's. */
static void
describe_trace(struct point *at, const struct trace_site *site, struct record *shared)
{
    struct ir_value *const *arguments = site->call->operands;
    struct ir_value *flags =
        query_is_allocation(at->query) ? at->query->operands[1] : recall(at, STATE_TEMPLATE_FLAGS);

    record_set_number(shared, FIELD_SITE, ray_site_id(at->log, site));
    record_set(shared, FIELD_FLAGS, ir_binary(&at->b, IR_OR, flags, arguments[TRACE_FLAGS]));
    record_set(shared, FIELD_MASK, arguments[TRACE_MASK]);
    record_set(shared, FIELD_STRUCTURE, structure_index(at, site));
    record_set(shared, FIELD_INVOCATION, count_trace(at));
}

static void
describe_ray(const struct trace_site *site, struct record *query)
{
    static const enum field_id arguments[] = {FIELD_ORIGIN_X, FIELD_ORIGIN_Y, FIELD_ORIGIN_Z,
                                              FIELD_T_MIN,    FIELD_DIR_X,    FIELD_DIR_Y,
                                              FIELD_DIR_Z,    FIELD_T_MAX};

    for (size_t i = 0; i < COUNT_OF(arguments); i++)
        record_set(query, arguments[i], site->call->operands[TRACE_RAY + i]);
}

/*   mark_retraced();
 *   traces++;                             // wanted or not
 *   slot = CLOSED;
 *   if (wanted) {
 *       slot = reserve_slot(queries) {
 *           queries[slot] = the ray, exited;
 *       }
 *   }
 *   TraceRayInline(query, ray);
 */
static void
log_trace(struct point *at, const struct trace_site *site)
{
    struct ir_builder *b = &at->b;
    struct record shared = record_begin(b, QUERIES), query = new_record(at, QUERIES, QUERY_VERSION);
    struct ir_if filter = {0}, full;

    if (!is_fresh(site->call))
        mark_retraced(at);

    struct ray_thread thread = ray_thread_read(at->log, site, &shared);

    describe_trace(at, site, &shared);
    remember_tail(at, &shared);
    describe_ray(site, &query);
    record_set_number(&query, FIELD_REASON, REASON_EXITED);
    record_add_all(&query, &shared);

    struct ir_value *wanted = ray_is_wanted(at->log, site, &thread, &query);
    bool always = wanted->op == IR_NUMBER && wanted->bits;

    if (!always) {
        remember(at, STATE_SLOT, u32(at, STATE_CLOSED));
        filter = ir_if(b, wanted);
    }

    struct ir_value *slot = reserve_slot(at, QUERIES, &full);

    write_record(at, &query, slot);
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
log_result(struct point *at, struct ir_value *slot)
{
    struct ir_builder *b = &at->b;
    struct ir_type *i32 = b->module->i32;
    struct record hit = record_begin(b, QUERIES), miss = hit;
    struct ir_if stored = ir_if(b, fits(at, slot));
    struct ir_value *status = ask(at, DXOP_COMMITTED_STATUS, i32);
    struct ir_if is_hit = ir_if(b, ir_compare_imm(b, IR_NE, status, STATUS_NOTHING));

    record_set(&hit, FIELD_STATUS, status);
    record_set(&hit, FIELD_T_HIT, ask(at, DXOP_COMMITTED_T, b->module->f32));
    record_set(&hit, FIELD_INSTANCE, ask(at, DXOP_COMMITTED_INSTANCE, i32));
    record_set(&hit, FIELD_GEOMETRY, ask(at, DXOP_COMMITTED_GEOMETRY, i32));
    record_set(&hit, FIELD_PRIMITIVE, ask(at, DXOP_COMMITTED_PRIMITIVE, i32));
    patch_query(at, &hit, slot);
    ir_else(b, &is_hit);
    record_set_number(&miss, FIELD_STATUS, STATUS_NOTHING);
    patch_query(at, &miss, slot);
    ir_endif(b, &is_hit);
    ir_endif(b, &stored);
}

static struct ir_value *
ask_barycentric(struct point *at, uint8_t axis)
{
    struct ir_module *module = at->b.module;

    return dxop_call(&at->b, DXOP_CANDIDATE_BARYCENTRICS, module->f32,
                     VALUES(at->query, ir_number(module, module->i8, axis)));
}

static void
describe_triangle(struct point *at, struct record *record)
{
    record_set_number(record, FIELD_KIND, STATUS_TRIANGLE);
    record_set(record, FIELD_T, ask(at, DXOP_CANDIDATE_T, at->b.module->f32));
    record_set(record, FIELD_U, ask_barycentric(at, 0));
    record_set(record, FIELD_V, ask_barycentric(at, 1));
}

static void
describe_box(struct point *at, struct record *record)
{
    record_set_number(record, FIELD_KIND, STATUS_PROCEDURAL);
    record_set_number(record, FIELD_T, PROCEDURAL_T);
    record_set_number(record, FIELD_U, PROCEDURAL_BARYCENTRIC);
    record_set_number(record, FIELD_V, PROCEDURAL_BARYCENTRIC);
    record_set(record, FIELD_NON_OPAQUE_BOX, ask(at, DXOP_CANDIDATE_NON_OPAQUE, at->b.module->i1));
}

/* Each kind has getters that are undefined for the other. */
static void
describe_candidate(struct point *at, struct record *record)
{
    struct ir_builder *b = &at->b;
    struct ir_type *i32 = b->module->i32;
    struct record box = *record;
    struct ir_value *status =
        ir_binary_imm(b, IR_ADD, ask(at, DXOP_CANDIDATE_TYPE, i32), STATUS_TRIANGLE);
    struct ir_if is_triangle = ir_if(b, ir_compare_imm(b, IR_EQ, status, STATUS_TRIANGLE));

    describe_triangle(at, record);
    ir_else(b, &is_triangle);
    describe_box(at, &box);
    ir_endif(b, &is_triangle);
    record_merge(record, &is_triangle, &box);
    record_set(record, FIELD_STATUS, status);
    record_set(record, FIELD_INSTANCE, ask(at, DXOP_CANDIDATE_INSTANCE, i32));
    record_set(record, FIELD_GEOMETRY, ask(at, DXOP_CANDIDATE_GEOMETRY, i32));
    record_set(record, FIELD_PRIMITIVE, ask(at, DXOP_CANDIDATE_PRIMITIVE, i32));
}

/*   if (slot != CLOSED) {
 *       own = reserve_slot(candidates) {
 *           candidates[own] = the candidate, its query's key and slot;
 *       }
 *   }
 */
static void
log_candidate(struct point *at, struct ir_value *slot)
{
    uint32_t version = at->log->options->record_version;
    struct ir_builder *b = &at->b;
    struct record candidate = new_record(at, CANDIDATES, version);
    struct ir_if logged = ir_if(b, ir_compare_imm(b, IR_NE, slot, STATE_CLOSED)), full;
    struct ir_value *own = reserve_slot(at, CANDIDATES, &full);

    describe_candidate(at, &candidate);
    if (version == CANDIDATE_VERSION_OWNED)
        record_set(&candidate, FIELD_OWNER, slot);
    recall_tail(at, &candidate, WHOLE_RECORD);
    write_record(at, &candidate, own);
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
    struct ir_value *slot = recall(at, STATE_SLOT);
    struct ir_if done = ir_if(&at->b, ir_binary_imm(&at->b, IR_XOR, more, true));

    log_result(at, slot);
    remember(at, STATE_SLOT, u32(at, STATE_CLOSED));
    if (at->log->options->candidates) {
        ir_else(&at->b, &done);
        log_candidate(at, slot);
    }
    ir_endif(&at->b, &done);
}

/* A shader may commit after it aborts, so the record stays open for the next Proceed to patch
 * again; Microsoft's pass closes it here. */
static void
log_abort(struct point *at)
{
    struct record aborted = record_begin(&at->b, QUERIES);

    record_set_number(&aborted, FIELD_REASON, REASON_ABORTED);
    recall_tail(at, &aborted, WORDS_BEGUN);
    remember(at, state_of(FIELD_REASON), record_word(&aborted, FIELD_REASON));
    log_result(at, recall(at, STATE_SLOT));
    if (at->log->options->record_version == CANDIDATE_VERSION_KEYED)
        remember(at, STATE_SLOT, u32(at, STATE_CLOSED));
}

static void
log_allocation(struct point *at)
{
    remember(at, STATE_SLOT, u32(at, STATE_CLOSED));
    remember(at, state_of(FIELD_REASON), u32(at, 0));
    remember(at, STATE_TEMPLATE_FLAGS, at->query->operands[1]);
}

/* Traces go last, when it is known what the others recall. */
static void
instrument_operations(struct ray_log *log)
{
    for (size_t i = log->operations.count; i-- > 0;) {
        struct ir_value *call = log->operations.items[i];
        struct point at = {log, ir_after(call),
                           query_is_allocation(call) ? call : call->operands[TRACE_QUERY]};

        if (dxop_of(call) == DXOP_PROCEED)
            log_proceed(&at, call);
        else if (dxop_of(call) == DXOP_ABORT)
            log_abort(&at);
        else if (query_is_allocation(call))
            log_allocation(&at);
    }
    log->recalled[state_of(FIELD_REASON)] = true; /* by any later trace */
    for (size_t i = log->sites.count; i-- > 0;) {
        const struct trace_site *site = &log->sites.items[i];
        struct point at = {log, ir_before(site->call), site->call->operands[TRACE_QUERY]};

        log_trace(&at, site);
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

static bool
is_logged(const struct pixlog_options *options, enum record_kind kind)
{
    return kind != CANDIDATES || options->candidates;
}

static void
list_buffers(const struct pixlog_options *options, struct root_uavs *uavs)
{
    for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++) {
        if (is_logged(options, kind)) {
            root_uavs_add(uavs, log_kinds[kind].counter_register);
            root_uavs_add(uavs, log_kinds[kind].record_register);
        }
    }
}

static void
add_log(struct ray_log *log, enum record_kind kind)
{
    uint32_t space = log->options->space;

    log->logs[kind].counters =
        tools_buffer_add(log->shader, log_kinds[kind].counter_register, space);
    log->logs[kind].records = tools_buffer_add(log->shader, log_kinds[kind].record_register, space);
}

static void
run(struct pass *pass)
{
    struct dxil_shader *shader = pass->shader;
    const struct pixlog_options *options = pass->options;
    struct ray_log log = {.shader = shader, .options = options, .sites = sites_find(shader)};

    if (tools_buffer_find(shader, log_kinds[QUERIES].record_register))
        cx_fail(shader->cx, CONFLICT, "is instrumented already; start from the original shader");
    if (!log.sites.count || !options->capacity) {
        pass->why_unchanged = log.sites.count ? "the capacity is 0" : "has no ray queries";
        return;
    }
    if (log.sites.count > SITE_ID_COUNT - options->site_base)
        cx_fail(shader->cx, BAD_OPTION,
                "its %u sites do not fit between the site base, %u, and the last ID, %u",
                (unsigned)log.sites.count, options->site_base, field_max(FIELD_SITE));

    find_operations(&log);
    ray_table_write(&log, &pass->table);
    for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++) {
        if (is_logged(options, kind))
            add_log(&log, kind);
    }
    log.state = query_state_create(shader, &log.operations);
    instrument_operations(&log);
    publish_identities(&log);
    pass->site_count = (uint32_t)log.sites.count;
}

const struct pass_kind pass_rayquery = {.run = run, .list_buffers = list_buffers};
