/* The code that the ray query pass adds to each operation of a query.
 *
 * A query's record is written whole at TraceRayInline, marked `exited`, and only its result is
 * patched later.  So no exit needs code, and a ray survives whatever ends the shader.
 */
#include "instr/passes/ray_detail.h"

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
    struct ir_value *slot = point_recall(at, STATE_SLOT);
    struct ir_value *unfinished = point_is_unfinished(at);
    struct ir_if open = ir_if(b, ir_binary(b, IR_AND, unfinished, point_fits(at, slot)));
    struct record changes = record_begin(b, QUERIES);

    record_set_number(&changes, FIELD_REASON, REASON_RETRACED);
    detail_keep_result(at, &changes);
    point_patch_query(at, &changes, slot);
    ir_endif(b, &open);
}

/* The fields that a query's candidates share, but for the thread's. */
static void
describe_trace(struct point *at, const struct trace_site *site, struct record *shared)
{
    struct ir_value *const *arguments = site->call->operands;
    struct ir_value *flags = query_is_allocation(at->query)
                                 ? at->query->operands[1]
                                 : point_recall(at, STATE_TEMPLATE_FLAGS);

    record_set_number(shared, FIELD_SITE, ray_site_id(at->log, site));
    record_set(shared, FIELD_FLAGS, ir_binary(&at->b, IR_OR, flags, arguments[TRACE_FLAGS]));
    record_set(shared, FIELD_MASK, arguments[TRACE_MASK]);
    record_set(shared, FIELD_STRUCTURE, point_structure_index(at, site));
    record_set(shared, FIELD_INVOCATION, point_count_trace(at));
}

/*   mark_retraced();
 *   traces++;                             // wanted or not
 *   slot = CLOSED;
 *   if (wanted) {
 *       slot = reserve(queries) {
 *           queries[slot] = the ray, exited;
 *       }
 *   }
 *   TraceRayInline(query, ray);
 */
static void
log_trace(struct point *at, const struct trace_site *site)
{
    struct ir_builder *b = &at->b;
    struct record shared = record_begin(b, QUERIES),
                  query = point_new_record(at, QUERIES, QUERY_VERSION);
    struct ir_if filter = {0};
    bool fresh = is_fresh(site->call);

    pool_skip_if_idle(at);
    if (!fresh)
        mark_retraced(at);
    detail_forget(at);
    point_tell_values(at, u32(at, OWNER_NONE));

    struct ray_thread thread = ray_thread_read(at->log, site, &shared);

    describe_trace(at, site, &shared);
    point_remember_tail(at, &shared);
    point_describe_ray(site, &query);
    record_set_number(&query, FIELD_REASON, REASON_EXITED);
    record_add_all(&query, &shared);

    struct ir_value *wanted = ray_is_wanted(at->log, site, &thread, &query);
    bool always = wanted->op == IR_NUMBER && wanted->bits;

    if (!always) {
        point_remember(at, STATE_SLOT, u32(at, STATE_CLOSED));
        filter = ir_if(b, wanted);
    }

    struct reservation own = point_reserve(at, QUERIES);

    point_write(at, &query, point_address(at, QUERIES, &own));
    point_tell_values(at, own.slot);
    detail_log_trace(at, site, &own);
    point_remember(at, STATE_SLOT, point_end_reservation(at, &own));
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
    struct ir_if stored = ir_if(b, point_fits(at, slot));
    struct ir_value *status = point_ask(at, DXOP_COMMITTED_STATUS, i32);
    struct ir_if is_hit = ir_if(b, ir_compare_imm(b, IR_NE, status, STATUS_NOTHING));

    point_describe_hit(at, status, &hit);
    point_patch_query(at, &hit, slot);
    detail_log_hit(at, status);
    ir_else(b, &is_hit);
    record_set_number(&miss, FIELD_STATUS, STATUS_NOTHING);
    point_patch_query(at, &miss, slot);
    ir_endif(b, &is_hit);
    ir_endif(b, &stored);
}

static void
describe_triangle(struct point *at, struct record *record)
{
    record_set_number(record, FIELD_KIND, STATUS_TRIANGLE);
    record_set(record, FIELD_T, point_ask(at, DXOP_CANDIDATE_T, at->b.module->f32));
    record_set(record, FIELD_U, point_ask_axis(at, DXOP_CANDIDATE_BARYCENTRICS, 0));
    record_set(record, FIELD_V, point_ask_axis(at, DXOP_CANDIDATE_BARYCENTRICS, 1));
}

static void
describe_box(struct point *at, struct record *record)
{
    record_set_number(record, FIELD_KIND, STATUS_PROCEDURAL);
    record_set_number(record, FIELD_T, PROCEDURAL_T);
    record_set_number(record, FIELD_U, PROCEDURAL_BARYCENTRIC);
    record_set_number(record, FIELD_V, PROCEDURAL_BARYCENTRIC);
    record_set(record, FIELD_NON_OPAQUE_BOX,
               point_ask(at, DXOP_CANDIDATE_NON_OPAQUE, at->b.module->i1));
}

/* Each kind has getters that are undefined for the other.  Returns the status. */
static struct ir_value *
describe_candidate(struct point *at, struct record *record)
{
    struct ir_builder *b = &at->b;
    struct ir_type *i32 = b->module->i32;
    struct record box = *record;
    struct ir_value *status =
        ir_binary_imm(b, IR_ADD, point_ask(at, DXOP_CANDIDATE_TYPE, i32), STATUS_TRIANGLE);
    struct ir_if is_triangle = ir_if(b, ir_compare_imm(b, IR_EQ, status, STATUS_TRIANGLE));

    describe_triangle(at, record);
    ir_else(b, &is_triangle);
    describe_box(at, &box);
    ir_endif(b, &is_triangle);
    record_merge(record, &is_triangle, &box);
    record_set(record, FIELD_STATUS, status);
    record_set(record, FIELD_INSTANCE, point_ask(at, DXOP_CANDIDATE_INSTANCE, i32));
    record_set(record, FIELD_GEOMETRY, point_ask(at, DXOP_CANDIDATE_GEOMETRY, i32));
    record_set(record, FIELD_PRIMITIVE, point_ask(at, DXOP_CANDIDATE_PRIMITIVE, i32));
    return status;
}

/*   if (slot != CLOSED) {
 *       own = reserve(candidates) {
 *           candidates[own] = the candidate, its query's key and slot;
 *       }
 *   }
 */
static void
log_candidate(struct point *at, struct ir_value *slot)
{
    uint32_t version = at->log->options->record_version;
    struct ir_builder *b = &at->b;
    struct record candidate = point_new_record(at, CANDIDATES, version);
    struct ir_if logged = ir_if(b, ir_compare_imm(b, IR_NE, slot, STATE_CLOSED));
    struct reservation own = point_reserve(at, CANDIDATES);
    struct ir_value *status = describe_candidate(at, &candidate);

    if (version == CANDIDATE_VERSION_OWNED)
        record_set(&candidate, FIELD_OWNER, slot);
    point_recall_tail(at, &candidate, WHOLE_RECORD);
    point_write(at, &candidate, point_address(at, CANDIDATES, &own));
    detail_log_candidate(at, status, &own);
    ir_endif(b, &own.full);
    ir_endif(b, &logged);
}

/* An idle shader opens no record, so this is all that it runs of an operation's code. */
static void
skip_if_closed(struct point *at)
{
    if (at->log->options->pooled)
        ir_if(&at->b, ir_compare_imm(&at->b, IR_NE, point_recall(at, STATE_SLOT), STATE_CLOSED));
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
    skip_if_closed(at);
    detail_log_proceed(at);

    struct ir_value *slot = point_recall(at, STATE_SLOT);
    struct ir_if done = ir_if(&at->b, ir_binary_imm(&at->b, IR_XOR, more, true));

    log_result(at, slot);
    point_remember(at, STATE_SLOT, u32(at, STATE_CLOSED));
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
    point_recall_tail(at, &aborted, WORDS_BEGUN);
    point_remember(at, state_of(FIELD_REASON), record_word(&aborted, FIELD_REASON));
    log_result(at, point_recall(at, STATE_SLOT));
    if (at->log->options->record_version == CANDIDATE_VERSION_KEYED)
        point_remember(at, STATE_SLOT, u32(at, STATE_CLOSED));
}

static void
log_allocation(struct point *at)
{
    point_remember(at, STATE_SLOT, u32(at, STATE_CLOSED));
    point_remember(at, state_of(FIELD_REASON), u32(at, 0));
    point_remember(at, STATE_TEMPLATE_FLAGS, at->query->operands[1]);
    detail_forget(at);
}

/* Traces go last, when it is known what the others recall. */
void
ray_log_operations(struct ray_log *log)
{
    for (size_t i = log->operations.count; i-- > 0;) {
        struct ir_value *call = log->operations.items[i];
        struct point at = {log, ir_after(call),
                           query_is_allocation(call) ? call : call->operands[TRACE_QUERY]};

        if (dxop_of(call) == DXOP_PROCEED)
            log_proceed(&at, call);
        else if (dxop_of(call) == DXOP_ABORT)
            log_abort(&at);
        else if (query_is_commit(call))
            detail_log_commit(&at, call);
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
