/* The code that the traceray pass adds: the records of format/pipeline_rays.h.
 *
 * A record that is patched later is remembered by where it ends, which is 0 only if there is none.
 * A shader may resume on another core, so a fence keeps the stores to one word in their order.
 */
#include "instr/dxil/tools_buffer.h"
#include "instr/format/pipeline_rays.h"
#include "instr/passes/pipeline_getters.h"
#include "instr/passes/ray_detail.h"

static struct record
begin_record(struct point *at, enum pipeline_record type)
{
    struct record record = record_begin(&at->b, type == RECORD_OFFER ? CANDIDATES : QUERIES);

    record_set_number(&record, FIELD_TYPE, type);
    record_set_number(&record, FIELD_VERSION, PIPELINE_RECORD_VERSION);
    record_set_number(&record, FIELD_SUBCALL, at->log->options->subcall);
    return record;
}

/*   if (wanted) {
 *       slot = reserve() {   // both left open for the caller
 */
static struct reservation
reserve_if_wanted(struct point *at, const struct trace_site *site, struct record *record)
{
    struct ray_thread thread = ray_thread_read(at->log, site, record);
    struct ir_value *wanted = ray_is_wanted(at->log, site, &thread, record);

    if (wanted->op != IR_NUMBER || !wanted->bits)
        ir_if(&at->b, wanted);
    return point_reserve(at, record->kind);
}

static void
write_and_remember(struct point *at, const struct record *record, const struct reservation *own,
                   struct ir_value *end)
{
    struct ir_value *address = point_address(at, record->kind, own);

    point_write(at, record, address);
    ir_store(&at->b, end, ir_binary_imm(&at->b, IR_ADD, address, record_size(record->kind)));
}

/*   if (end) {   // left open for the caller
 * Returns the record's address.
 */
static struct ir_value *
if_written(struct point *at, enum record_kind kind, struct ir_value *end)
{
    end = ir_load(&at->b, end);
    ir_if(&at->b, ir_compare_imm(&at->b, IR_NE, end, 0));
    return ir_binary_imm(&at->b, IR_SUB, end, record_size(kind));
}

static struct ir_value *
new_local(struct point *at, uint32_t value)
{
    struct ir_value *local = ir_alloca(at->b.before->block->function, at->b.module->i32);

    ir_store(&at->b, local, u32(at, value));
    return local;
}

static void
describe_hit(struct point *at, struct record *record, struct record *detail)
{
    detail = at->log->has_detail ? detail : NULL;
    getters_describe_primitive(at, record, detail);
    getters_describe_surface(at, record, detail);
}

static void
describe_hit_object(struct point *at, struct record *result, struct record *detail)
{
    struct ir_builder *b = &at->b;

    record_set_number(result, FIELD_OF_HIT_OBJECT, true);
    record_set(result, FIELD_GIVEN_TABLE_INDEX,
               point_ask(at, DXOP_HIT_OBJECT_TABLE_INDEX, b->module->i32));

    struct record miss = *result, no_detail = *detail;
    struct ir_if is_hit = ir_if(b, point_ask(at, DXOP_HIT_OBJECT_IS_HIT, b->module->i1));

    describe_hit(at, result, detail);
    ir_endif(b, &is_hit);
    record_merge(result, &is_hit, &miss);
    record_merge(detail, &is_hit, &no_detail);
}

/*   if (wanted)
 *       queries[reserve()] = the ray, and what it hit;
 */
static void
log_result(struct point at, const struct trace_site *site)
{
    struct record result = begin_record(&at, RECORD_RESULT),
                  detail = record_begin_detail(&at.b, QUERIES);
    struct reservation own = reserve_if_wanted(&at, site, &result);

    record_set_number(&result, FIELD_SITE, ray_site_id(at.log, site));
    getters_describe_ray(&at, &result);
    if (at.query)
        describe_hit_object(&at, &result, &detail);
    else if (site_stage(site) == STAGE_CLOSEST_HIT)
        describe_hit(&at, &result, &detail);
    point_write(&at, &result, point_address(&at, QUERIES, &own));
    point_tell_values(&at, own.slot);
    detail_write(&at, &detail, &own);
}

/*   if (end) {
 *       log_result(hit object);
 *       record->returned_at = clock;
 *   }
 */
static void
log_return(struct ray_log *log, const struct trace_site *site, struct ir_value *end)
{
    struct point at = {log, ir_after(site->call), NULL};
    struct ir_value *address = if_written(&at, QUERIES, end);
    struct record changes = record_begin(&at.b, QUERIES);

    if (dxop_of(site->call) == DXOP_HIT_OBJECT_TRACE_RAY)
        log_result((struct point){log, at.b, site->call}, site);
    record_set(&changes, FIELD_RETURNED_AT, point_read_clock(&at));
    point_patch(&at, &changes, address);
}

static enum caller
caller_of(enum dxil_stage stage)
{
    if (stage == STAGE_RAY_GENERATION)
        return CALLER_RAY_GENERATION;
    return stage == STAGE_CLOSEST_HIT || stage == STAGE_MISS ? CALLER_HIT_OR_MISS : CALLER_UNKNOWN;
}

void
ray_publish_callers(struct ray_log *log)
{
    vec_for (const struct dxil_entry, entry, &log->shader->entries) {
        if (!entry->function || !caller_of(entry->stage))
            continue;

        struct ir_builder b = ir_at_start(entry->function);

        ir_store(&b, invocation_word(log->state, &b, INVOCATION_CALLER),
                 ir_u32(b.module, caller_of(entry->stage)));
    }
}

static struct record
begin_span(struct point *at, const struct trace_site *site, enum pipeline_record type)
{
    struct record record = begin_record(at, type);

    record_set(&record, FIELD_CALLER,
               dxil_entry_of(at->log->shader, site->call->block->function)
                   ? u32(at, caller_of(site_stage(site)))
                   : ir_load(&at->b, invocation_word(at->log->state, &at->b, INVOCATION_CALLER)));
    return record;
}

static void
describe_call(struct point *at, const struct trace_site *site, struct record *call)
{
    static const enum field_id arguments[] = {FIELD_FLAGS, FIELD_MASK, FIELD_GIVEN_GROUP_OFFSET,
                                              FIELD_GIVEN_GROUP_STRIDE, FIELD_GIVEN_MISS_INDEX};

    record_set_number(call, FIELD_SITE, ray_site_id(at->log, site));
    record_set_number(call, FIELD_OF_HIT_OBJECT, dxop_of(site->call) == DXOP_HIT_OBJECT_TRACE_RAY);
    /* The system, too, takes only as many bits as each field has. */
    for (size_t i = 0; i < COUNT_OF(arguments); i++)
        record_set(call, arguments[i],
                   ir_binary_imm(&at->b, IR_AND,
                                 record_bits(&at->b, site->call->operands[CALL_FLAGS + i]),
                                 field_max(arguments[i])));
    point_describe_ray(site, call);
    record_set(call, FIELD_STRUCTURE, point_structure_index(at, site));
    record_set(call, FIELD_INVOCATION, point_count_trace(at));
}

/*   traces++;
 *   if (wanted)
 *       queries[slot = reserve()] = the call;
 *   TraceRay();
 *   log_return();
 *
 * `slot` is a local, or NULL.
 */
static void
log_call(struct ray_log *log, const struct trace_site *site, struct ir_value *slot)
{
    struct point at = {log, ir_before(site->call), NULL};
    struct ir_value *end = new_local(&at, 0);

    log_return(log, site, end);
    if (slot)
        ir_store(&at.b, slot, u32(&at, TRACED_NOWHERE));
    pool_skip_if_idle(&at);
    point_tell_values(&at, u32(&at, OWNER_NONE));

    struct record call = begin_span(&at, site, RECORD_CALL);

    describe_call(&at, site, &call);

    struct reservation own = reserve_if_wanted(&at, site, &call);

    write_and_remember(&at, &call, &own, end);
    if (slot)
        ir_store(&at.b, slot, own.slot);
    point_tell_values(&at, own.slot);
    detail_log_call(&at, site, &own);
    tools_fence(&at.b);
}

/*   if (!hit_object.IsNop() && wanted)
 *       queries[reserve()] = its ray, and where that was traced;
 *   Invoke(hit_object);
 *   log_return();
 */
static void
log_invoke(struct ray_log *log, const struct trace_site *site, struct hit_object_slots *slots)
{
    struct point at = {log, ir_before(site->call), site->call->operands[1]};
    struct ir_builder *b = &at.b;
    struct ir_value *end = new_local(&at, 0);

    log_return(log, site, end);
    pool_skip_if_idle(&at);
    ir_if(b, ir_binary_imm(b, IR_XOR, point_ask(&at, DXOP_HIT_OBJECT_IS_NOP, b->module->i1), true));

    struct record invoke = begin_span(&at, site, RECORD_INVOKE);
    struct reservation own = reserve_if_wanted(&at, site, &invoke);

    getters_describe_ray(&at, &invoke);
    record_set(&invoke, FIELD_TRACED_AT, hit_object_slot(slots, at.query));
    record_set(&invoke, FIELD_GIVEN_TABLE_INDEX,
               point_ask(&at, DXOP_HIT_OBJECT_TABLE_INDEX, b->module->i32));
    write_and_remember(&at, &invoke, &own, end);
    tools_fence(b);
}

static struct ir_value *
offer_word(struct point *at, enum invocation_word word)
{
    return invocation_word(at->log->state, &at->b, word);
}

/* What an intersection shader has decided, unless code elsewhere may have reported more. */
static enum decision
as_far_as_seen(const struct ray_log *log, enum decision decision)
{
    return log->pipeline.calls_out ? DECISION_UNKNOWN : decision;
}

static void
describe_box(struct point *at, struct record *offer, struct record *detail)
{
    record_set_number(offer, FIELD_GIVEN_DECISION, as_far_as_seen(at->log, DECISION_UNREPORTED));
    record_set_number(offer, FIELD_IN_INTERSECTION, true);
    record_set_number(offer, FIELD_STATUS, STATUS_PROCEDURAL);
    record_set_number(offer, FIELD_T, PROCEDURAL_T);
    record_set(offer, FIELD_T_BEFORE, getters_current_t(at));
    getters_describe_primitive(at, offer, at->log->has_detail ? detail : NULL);
}

/*   if (wanted)
 *       candidates[reserve()] = the primitive, the ray's fingerprint and the clock;
 */
static void
log_offer(struct point at, const struct trace_site *site)
{
    struct record offer = begin_record(&at, RECORD_OFFER),
                  detail = record_begin_detail(&at.b, CANDIDATES);
    struct reservation own = reserve_if_wanted(&at, site, &offer);

    record_set_number(&offer, FIELD_SITE, ray_site_id(at.log, site));
    record_set(&offer, FIELD_OFFERED_AT, point_read_clock(&at));
    getters_identify_ray(&at, &offer);
    if (site_stage(site) == STAGE_INTERSECTION) {
        describe_box(&at, &offer, &detail);
    } else {
        record_set(&offer, FIELD_T, getters_current_t(&at));
        describe_hit(&at, &offer, &detail);
    }
    write_and_remember(&at, &offer, &own, offer_word(&at, INVOCATION_OFFER_END));
    if (at.log->values.count)
        point_tell_values(&at, ir_binary_imm(&at.b, IR_OR, own.slot, OWNER_IS_OFFER));
    detail_write(&at, &detail, &own);
}

/* `t` may be NULL. */
static void
patch_offer(struct point *at, struct ir_value *address, struct ir_value *decision,
            struct ir_value *t)
{
    struct record changes = begin_record(at, RECORD_OFFER);

    record_set(&changes, FIELD_GIVEN_DECISION, decision);
    if (t)
        record_set(&changes, FIELD_T, t);
    point_patch(at, &changes, address);
}

static void
decide_before(struct ray_log *log, struct ir_value *instr, enum decision decision,
              struct ir_value *t)
{
    struct point at = {log, ir_before(instr), NULL};
    struct ir_value *address = if_written(&at, CANDIDATES, offer_word(&at, INVOCATION_OFFER_END));

    patch_offer(&at, address, u32(&at, decision), t);
    if (dxop_of(instr) == DXOP_REPORT_HIT)
        tools_fence(&at.b);
}

/*   offer->decision, t = ENDED, t;   // which stays if the call does not return
 *   accepted = ReportHit(t);
 *   if (accepted || !any_accepted)
 *       reported_t = t;
 *   any_accepted |= accepted;
 *   offer->decision, t = any_accepted ? ACCEPTED : IGNORED, reported_t;
 */
static void
log_report(struct ray_log *log, struct ir_value *report)
{
    struct point at = {log, ir_after(report), NULL};
    struct ir_builder *b = &at.b;
    struct ir_value *address = if_written(&at, CANDIDATES, offer_word(&at, INVOCATION_OFFER_END));
    struct ir_value *any_accepted = offer_word(&at, INVOCATION_ANY_ACCEPTED);
    struct ir_value *reported_t = offer_word(&at, INVOCATION_REPORTED_T);
    struct ir_value *before = ir_compare_imm(b, IR_NE, ir_load(b, any_accepted), 0);
    struct ir_value *t = record_bits(b, report->operands[1]);
    struct ir_value *now = ir_binary(b, IR_OR, before, report);

    t = ir_select(b, report, t, ir_select(b, before, ir_load(b, reported_t), t));
    ir_store(b, reported_t, t);
    ir_store(b, any_accepted, ir_cast(b, IR_ZEXT, now, b->module->i32));
    patch_offer(&at, address,
                ir_select(b, now, u32(&at, DECISION_ACCEPTED),
                          u32(&at, as_far_as_seen(log, DECISION_IGNORED))),
                t);
    decide_before(log, report, DECISION_ENDED, report->operands[1]);
}

static void
log_decision(struct ray_log *log, struct ir_value *instr)
{
    switch (dxop_of(instr)) {
    case DXOP_REPORT_HIT: log_report(log, instr); break;
    case DXOP_IGNORE_HIT: decide_before(log, instr, DECISION_IGNORED, NULL); break;
    case DXOP_ACCEPT_HIT: decide_before(log, instr, DECISION_ENDED, NULL); break;
    default: decide_before(log, instr, DECISION_ACCEPTED, NULL);
    }
}

/* A shader's start goes first, so that it comes before any other code for its first instruction. */
void
ray_log_pipeline(struct ray_log *log)
{
    const struct pipeline_code *code = &log->pipeline;
    struct hit_object_slots slots = {.module = log->shader->module,
                                     .unfollowed = code->makes_hit_objects ? TRACED_NOWHERE
                                                                           : TRACED_SOMEWHERE};

    vec_for (const struct trace_site, site, &code->shaders) {
        struct point at = {log, ir_before(site->call), NULL};

        pool_skip_if_idle(&at);
        (stage_offers(site_stage(site)) ? log_offer : log_result)(at, site);
    }
    for (size_t i = code->decisions.count; i-- > 0;)
        log_decision(log, code->decisions.items[i]);
    for (size_t i = code->invokes.count; i-- > 0;)
        log_invoke(log, &code->invokes.items[i], &slots);
    for (size_t i = code->calls.count; i-- > 0;) {
        const struct trace_site *site = &code->calls.items[i];

        log_call(log, site, hit_object_local(&slots, site->call));
    }
}

const struct pass_kind pass_traceray = {.feeds_log = true};
