/* Like a record, a detail is written whole at first and patched later.
 *
 * A commit that may be the query's last logs the result early.  A Proceed takes that back, so that
 * a record without RESULT_READ is just as it would be without detail.
 */
#include "instr/passes/ray_detail.h"

#define NO_DISTANCE UINT32_C(0x7FC00000) /* a NaN */

static bool
may_log_early(const struct point *at)
{
    return last_commits_touch(&at->log->last_commits, at->query);
}

static bool
details_candidates(const struct point *at)
{
    return at->log->has_detail && at->log->logs[CANDIDATES].records;
}

static struct ir_if
if_not_zero(struct point *at, struct ir_value *word)
{
    return ir_if(&at->b, ir_compare_imm(&at->b, IR_NE, word, 0));
}

/*   if (wanted_before & DETAIL_OFFERED) {   // left open for the caller
 *       address = counters.detail_offset + slot * stride;
 */
static struct ir_value *
find_room(struct point *at, enum record_kind kind, const struct reservation *own,
          struct ir_if *offered)
{
    struct ir_builder *b = &at->b;

    if (own->address) { /* a cell of the pool always has it */
        *offered = (struct ir_if){.resume = b->before};
        return ir_binary_imm(b, IR_ADD, own->address, record_size(kind));
    }
    *offered = ir_if(b, ir_compare_imm(b, IR_UGE, own->wanted_before, DETAIL_OFFERED));

    struct ir_value *offset = point_read_counter(at, kind, COUNTER_DETAIL_OFFSET);

    return ir_binary(b, IR_ADD, offset,
                     ir_binary_imm(b, IR_MUL, own->slot, log_kinds[kind].detail_stride));
}

/* Starts a detail's word from what the trace or the Proceed put in it. */
static void
recall_word(struct point *at, struct record *detail, enum field_id id, enum query_state_word word)
{
    record_add_word(detail, field_word(id, detail->kind), point_recall(at, word));
}

void
detail_forget(struct point *at)
{
    if (at->log->has_detail)
        point_remember(at, STATE_DETAIL_ADDRESS, u32(at, 0));
    if (details_candidates(at))
        point_remember(at, STATE_CANDIDATE_ADDRESS, u32(at, 0));
    if (may_log_early(at))
        point_remember(at, STATE_EARLY_RESULT, u32(at, 0));
}

/* Direct3D on top of Vulkan need not have waves before the rasterizer, and a library's function may
 * run there. */
static bool
has_waves(enum dxil_stage stage)
{
    return stage == STAGE_PIXEL || GROUP_STAGES >> stage & 1 || stage_is_ray(stage);
}

/* Only lanes that have a slot come here, so the first one's names the wave. */
static void
describe_wave(struct point *at, struct ir_value *slot, struct record *detail)
{
    struct ir_builder *b = &at->b;
    struct ir_type *i32 = b->module->i32;
    struct ir_value *lanes = dxop_call(b, DXOP_LANE_COUNT, NULL, NULL, 0);

    record_set(detail, FIELD_WAVE_SIZE, dxop_call(b, DXOP_FIRST_BIT_LOW, i32, &lanes, 1));
    record_set(detail, FIELD_WAVE, dxop_call(b, DXOP_READ_FIRST_LANE, i32, &slot, 1));
    record_set(detail, FIELD_LANE, dxop_call(b, DXOP_LANE_INDEX, NULL, NULL, 0));
}

static void
describe_trace(struct point *at, const struct trace_site *site, const struct reservation *own,
               struct record *detail)
{
    record_set(detail, FIELD_GIVEN_T_MAX, site_ray(site)[RAY_T_MAX]);
    if (has_waves(site_stage(site)))
        describe_wave(at, own->slot, detail);
}

void
detail_write(struct point *at, const struct record *detail, const struct reservation *own)
{
    struct ir_if offered;

    if (!at->log->has_detail)
        return;
    point_write(at, detail, find_room(at, detail->kind, own, &offered));
    ir_endif(&at->b, &offered);
}

void
detail_log_call(struct point *at, const struct trace_site *site, const struct reservation *own)
{
    struct record detail = record_begin_detail(&at->b, QUERIES);

    if (at->log->has_detail)
        describe_trace(at, site, own, &detail);
    detail_write(at, &detail, own);
}

/*   address = find_room(queries) {
 *       *address = TMax, wave, lane;
 *   }
 */
void
detail_log_trace(struct point *at, const struct trace_site *site, const struct reservation *own)
{
    if (!at->log->has_detail)
        return;

    struct record detail = record_begin_detail(&at->b, QUERIES);
    struct ir_if offered;
    struct ir_value *address = find_room(at, QUERIES, own, &offered);

    describe_trace(at, site, own, &detail);
    point_write(at, &detail, address);
    point_remember(at, STATE_DETAIL_ADDRESS, address);
    point_remember(at, STATE_LANE, record_word(&detail, FIELD_LANE));
    if (may_log_early(at))
        point_remember(at, STATE_WAVE, record_word(&detail, FIELD_WAVE));
    if (may_log_early(at) || at->log->shader->is_vulkan)
        point_remember(at, STATE_T_MAX, record_word(&detail, FIELD_GIVEN_T_MAX));
    ir_endif(&at->b, &offered);
}

/*   if (address)
 *       address->instance_id, facing, u, v = ...;   // the last three only of a triangle
 */
void
detail_log_hit(struct point *at, struct ir_value *status)
{
    if (!at->log->has_detail)
        return;

    struct ir_builder *b = &at->b;
    struct ir_value *address = point_recall(at, STATE_DETAIL_ADDRESS);
    struct ir_if has_room = if_not_zero(at, address);
    struct record detail = record_begin_detail(b, QUERIES);

    recall_word(at, &detail, FIELD_LANE, STATE_LANE);
    record_set(&detail, FIELD_INSTANCE_ID,
               point_ask(at, DXOP_COMMITTED_INSTANCE_ID, b->module->i32));

    struct record box = detail;
    struct ir_if is_triangle = ir_if(b, ir_compare_imm(b, IR_EQ, status, STATUS_TRIANGLE));

    record_set(&detail, FIELD_FRONT_FACE, point_ask(at, DXOP_COMMITTED_FRONT_FACE, b->module->i1));
    record_set(&detail, FIELD_HIT_U, point_ask_axis(at, DXOP_COMMITTED_BARYCENTRICS, 0));
    record_set(&detail, FIELD_HIT_V, point_ask_axis(at, DXOP_COMMITTED_BARYCENTRICS, 1));
    ir_endif(b, &is_triangle);
    record_merge(&detail, &is_triangle, &box);
    point_patch(at, &detail, address);
    ir_endif(b, &has_room);
}

/*   candidate_address = find_room(candidates) {
 *       *candidate_address = InstanceID, and a triangle's facing;
 *   }
 */
void
detail_log_candidate(struct point *at, struct ir_value *status, const struct reservation *own)
{
    if (!at->log->has_detail)
        return;

    struct ir_builder *b = &at->b;
    struct record detail = record_begin_detail(b, CANDIDATES);
    struct ir_if offered;
    struct ir_value *address = find_room(at, CANDIDATES, own, &offered);

    record_set(&detail, FIELD_INSTANCE_ID,
               point_ask(at, DXOP_CANDIDATE_INSTANCE_ID, b->module->i32));

    struct record box = detail;
    struct ir_if is_triangle = ir_if(b, ir_compare_imm(b, IR_EQ, status, STATUS_TRIANGLE));

    record_set(&detail, FIELD_FRONT_FACE, point_ask(at, DXOP_CANDIDATE_FRONT_FACE, b->module->i1));
    ir_endif(b, &is_triangle);
    record_merge(&detail, &is_triangle, &box);
    point_write(at, &detail, address);
    point_remember(at, STATE_CANDIDATE_ADDRESS, address);
    point_remember(at, STATE_CANDIDATE_WORD, record_word(&detail, FIELD_COMMITTED));
    ir_endif(b, &offered);
}

/* Direct3D gives TMax until there is a hit; Vulkan leaves it undefined. */
static struct ir_value *
read_current_t(struct point *at)
{
    struct ir_builder *b = &at->b;

    if (!at->log->shader->is_vulkan)
        return point_ask(at, DXOP_COMMITTED_T, b->module->f32);

    struct ir_value *t_max = ir_cast(b, IR_BITCAST, point_recall(at, STATE_T_MAX), b->module->f32);
    struct ir_if is_hit = if_not_zero(at, point_ask(at, DXOP_COMMITTED_STATUS, b->module->i32));
    struct ir_value *t = point_ask(at, DXOP_COMMITTED_T, b->module->f32);

    ir_endif(b, &is_hit);
    return ir_if_phi(b, &is_hit, t, t_max);
}

/* False for a NaN. */
static struct ir_value *
is_in_range(struct point *at, struct ir_value *t, struct ir_value *current)
{
    struct ir_builder *b = &at->b;
    struct ir_value *after_start =
        ir_compare(b, IR_FLOAT_GE, t, point_ask(at, DXOP_QUERY_T_MIN, b->module->f32));

    return ir_binary(b, IR_AND, after_start, ir_compare(b, IR_FLOAT_LE, t, current));
}

/*   if (candidate_address) {
 *       candidate_address->committed, t, current_t = 1, t, CommittedRayT();
 *       if (t is out of range)
 *           candidate_address = 0;   // so that no later commit hides it
 *   }
 *   Commit(query, t);
 */
static void
mark_committed(struct point *at, const struct ir_value *commit)
{
    struct ir_builder *b = &at->b;
    struct ir_value *address = point_recall(at, STATE_CANDIDATE_ADDRESS);
    struct ir_if has_room = if_not_zero(at, address);
    struct record detail = record_begin_detail(b, CANDIDATES);
    struct ir_value *t = u32(at, NO_DISTANCE), *current = t;

    if (dxop_of(commit) == DXOP_COMMIT_BOX) {
        t = commit->operands[2];
        current = read_current_t(at);
        point_remember(at, STATE_CANDIDATE_ADDRESS,
                       ir_select(b, is_in_range(at, t, current), address, u32(at, 0)));
    }
    record_set_number(&detail, FIELD_COMMITTED, true);
    recall_word(at, &detail, FIELD_COMMITTED, STATE_CANDIDATE_WORD);
    record_set(&detail, FIELD_COMMITTED_T, t);
    record_set(&detail, FIELD_CURRENT_T, current);
    point_patch(at, &detail, address);
    ir_endif(b, &has_room);
}

/* Patches the record of a query that has not completed. */
static void
patch_open_query(struct point *at, struct record *changes, struct ir_value *slot)
{
    record_set(changes, FIELD_REASON,
               ir_select(&at->b, point_is_unfinished(at), u32(at, REASON_EXITED),
                         u32(at, REASON_ABORTED)));
    point_patch_query(at, changes, slot);
}

/* Its reason keeps the word from being 0 for a miss. */
static void
remember_early_result(struct point *at, struct record result)
{
    record_set_number(&result, FIELD_REASON, REASON_RETRACED);
    point_remember(at, STATE_EARLY_RESULT, record_word(&result, FIELD_REASON));
}

/*   Commit(query);
 *   if (address && slot < capacity) {
 *       if (hit)                     // the driver may have dropped the commit
 *           queries[slot], *address = the hit;
 *       address->result_read = 1;
 *   }
 */
static void
log_early_result(struct point *at)
{
    struct ir_builder *b = &at->b;
    struct ir_value *slot = point_recall(at, STATE_SLOT), *is_open = point_fits(at, slot);
    struct ir_value *address = point_recall(at, STATE_DETAIL_ADDRESS);
    struct ir_if has_room = if_not_zero(at, ir_select(b, is_open, address, u32(at, 0)));
    struct ir_value *status = point_ask(at, DXOP_COMMITTED_STATUS, b->module->i32);
    struct ir_if is_hit = if_not_zero(at, status);
    struct record hit = record_begin(b, QUERIES), detail = record_begin_detail(b, QUERIES);

    point_describe_hit(at, status, &hit);
    remember_early_result(at, hit);
    patch_open_query(at, &hit, slot);
    detail_log_hit(at, status);
    ir_else(b, &is_hit);
    remember_early_result(at, record_begin(b, QUERIES));
    ir_endif(b, &is_hit);
    record_set_number(&detail, FIELD_RESULT_READ, true);
    recall_word(at, &detail, FIELD_WAVE, STATE_WAVE);
    point_patch(at, &detail, address);
    ir_endif(b, &has_room);
}

void
detail_log_commit(struct point *at, struct ir_value *commit)
{
    if (last_commits_include(&at->log->last_commits, commit))
        log_early_result(at);
    at->b = ir_before(commit);
    if (details_candidates(at))
        mark_committed(at, commit);
}

/*   if (early_result) {
 *       queries[slot], *address = as the trace wrote them;
 *       early_result = 0;
 *   }
 */
static void
retract_early_result(struct point *at)
{
    static const enum field_id results[] = {FIELD_INSTANCE, FIELD_GEOMETRY, FIELD_PRIMITIVE};
    struct ir_builder *b = &at->b;
    struct ir_if logged = if_not_zero(at, point_recall(at, STATE_EARLY_RESULT));
    struct record query = record_begin(b, QUERIES), detail = record_begin_detail(b, QUERIES);
    struct ir_value *t_max = point_recall(at, STATE_T_MAX);

    for (size_t i = 0; i < COUNT_OF(results); i++)
        record_set_number(&query, results[i], 0);
    record_set(&query, FIELD_T_MAX, t_max);
    patch_open_query(at, &query, point_recall(at, STATE_SLOT));
    record_set(&detail, FIELD_GIVEN_T_MAX, t_max);
    recall_word(at, &detail, FIELD_LANE, STATE_LANE);
    recall_word(at, &detail, FIELD_WAVE, STATE_WAVE);
    point_write(at, &detail, point_recall(at, STATE_DETAIL_ADDRESS));
    point_remember(at, STATE_EARLY_RESULT, u32(at, 0));
    ir_endif(b, &logged);
}

void
detail_log_proceed(struct point *at)
{
    if (may_log_early(at))
        retract_early_result(at);
    if (details_candidates(at))
        point_remember(at, STATE_CANDIDATE_ADDRESS, u32(at, 0));
}

void
detail_keep_result(struct point *at, struct record *changes)
{
    if (may_log_early(at))
        record_add_word(changes, field_word(FIELD_STATUS, QUERIES),
                        point_recall(at, STATE_EARLY_RESULT));
}
