/* The user's own values, which lie in the room that the queries' log offers. */
#include "instr/passes/ray_point.h"

/*   if (wanted & DETAIL_OFFERED)
 *       if (stored < capacity)   // or else the count may have got there by itself
 *           ...                  // left open for the caller
 */
static void
if_room_is_offered(struct point *at)
{
    struct ir_value *wanted = point_read_counter(at, QUERIES, COUNTER_WANTED);

    ir_if(&at->b, ir_compare_imm(&at->b, IR_UGE, wanted, DETAIL_OFFERED));
    ir_if(&at->b, point_fits(at, point_read_latest(at, QUERIES, COUNTER_STORED)));
}

/*   if (wanted && room is offered) {
 *       slot = reserve(values) {
 *           values[slot] = the words, and the slot of the invocation's latest query;
 *       }
 *   }
 */
static void
log_value(struct point *at, const struct trace_site *site)
{
    pool_skip_if_idle(at);

    struct ir_builder *b = &at->b;
    struct record value = point_new_record(at, USER_VALUES, log_kinds[USER_VALUES].newest_version);
    struct ir_value *latest = ir_load(b, invocation_word(at->log->state, b, INVOCATION_LATEST));

    record_set_number(&value, FIELD_SITE, ray_site_id(at->log, site));
    record_set(&value, FIELD_OWNER, ir_binary_imm(b, IR_ADD, latest, OWNER_NONE));
    for (unsigned word = 0; word < VALUE_WORDS; word++)
        record_set(&value, FIELD_VALUE_0 + word, site->call->operands[word]);

    struct ray_thread thread = ray_thread_read(at->log, site, &value);
    struct ir_value *wanted = ray_is_wanted(at->log, site, &thread, &value);

    if (wanted->op != IR_NUMBER || !wanted->bits)
        ir_if(b, wanted);
    if (!at->log->options->pooled)
        if_room_is_offered(at);

    struct reservation own = point_reserve(at, USER_VALUES);

    point_write(at, &value, point_address(at, USER_VALUES, &own));
}

void
ray_log_values(struct ray_log *log)
{
    for (size_t i = log->values.count; i-- > 0;) {
        struct point at = {log, ir_before(log->values.items[i].call), NULL};

        log_value(&at, &log->values.items[i]);
    }
}
