/* Beside a hit object goes the slot of the call that made it: through phis and selects, but not
 * through memory. */
#include "instr/format/pipeline_rays.h"
#include "instr/passes/pipeline_code.h"

enum { FAR_ENOUGH = 32 };

static struct ir_value *follow(struct hit_object_slots *slots, struct ir_value *object, int depth);

static struct ir_value *
slot_after_call(struct hit_object_slots *slots, struct ir_value *call)
{
    struct ir_builder b = ir_after(call);
    struct ir_value *local = ir_alloca(call->block->function, b.module->i32);

    cx_map_entry(b.module->cx, &slots->locals, KEY_OF(call))->pointer = local;
    return ir_load(&b, local);
}

/* Its operands come last, since a loop may lead back to it. */
static struct ir_value *
slot_of_choice(struct hit_object_slots *slots, struct ir_value *choice, int depth)
{
    struct ir_builder b = ir_before(choice);
    struct ir_value *slot = ir_emit(&b, (struct ir_value){.op = choice->op,
                                                          .type = b.module->i32,
                                                          .operands = choice->operands,
                                                          .operand_count = choice->operand_count,
                                                          .targets = choice->targets,
                                                          .target_count = choice->target_count});

    cx_map_entry(b.module->cx, &slots->of_object, KEY_OF(choice))->pointer = slot;
    for (size_t i = 0; i < choice->operand_count; i++) {
        if (choice->operands[i]->type == choice->type)
            slot->operands[i] = follow(slots, choice->operands[i], depth + 1);
    }
    return slot;
}

static struct ir_value *
follow(struct hit_object_slots *slots, struct ir_value *object, int depth)
{
    struct ir_module *module = slots->module;
    const struct map_entry *known = cx_map_find(&slots->of_object, KEY_OF(object));
    enum dxop op = dxop_of(object);

    if (known)
        return known->pointer;
    if (op == DXOP_HIT_OBJECT_TRACE_RAY) {
        struct ir_value *slot = slot_after_call(slots, object);

        cx_map_entry(module->cx, &slots->of_object, KEY_OF(object))->pointer = slot;
        return slot;
    }
    if (makes_hit_object(op))
        return ir_u32(module, TRACED_NOWHERE);
    if (depth < FAR_ENOUGH && op == DXOP_HIT_OBJECT_SET_TABLE_INDEX)
        return follow(slots, dxop_argument(object, 1), depth + 1);
    if (depth < FAR_ENOUGH && (object->op == IR_PHI || object->op == IR_SELECT) &&
        object->type->kind == IR_STRUCT)
        return slot_of_choice(slots, object, depth);
    return ir_u32(module, slots->unfollowed);
}

struct ir_value *
hit_object_slot(struct hit_object_slots *slots, struct ir_value *object)
{
    return follow(slots, object, 0);
}

struct ir_value *
hit_object_local(const struct hit_object_slots *slots, const struct ir_value *call)
{
    const struct map_entry *local = cx_map_find(&slots->locals, KEY_OF(call));

    return local ? local->pointer : NULL;
}
