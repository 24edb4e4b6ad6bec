/* SPIR-V names a query by a pointer to its variable; DXIL by a handle from an allocation.  So each
 * variable gets allocations where its life begins, and the handles go wherever its pointers do.
 * None of that is written again: the passes only follow it to find each query's state.
 */
#include "instr/spirv/lift.h"

enum { MAX_QUERIES = 1024, MAX_STEPS = 32 };

/* One that is outside all functions. */
struct query_variable {
    bool is_local;
    struct ir_value *global;
};

static struct ir_type *handles_of(struct lifted *lifted, const struct spv_instr *type,
                                  unsigned depth);

static struct ir_type *
handles_of_array(struct lifted *lifted, const struct spv_instr *type, unsigned depth)
{
    struct ir_type *element = handles_of(lifted, spv_operand(lifted->module, type, 2), depth);
    uint32_t length;

    if (!element)
        return NULL;
    if (!spv_constant(lifted->module, spv_word(lifted->module, type, 3), &length))
        cx_fail(lifted->cx, UNSUPPORTED,
                "has an array of ray queries whose length is a specialization constant");
    cx_require(lifted->cx, length, "an array has no elements");
    return ir_type_of(lifted->shader->module, IR_ARRAY, length, element);
}

static struct ir_type *
handles_of_struct(struct lifted *lifted, const struct spv_instr *type, unsigned depth)
{
    struct ir_type shape = {.kind = IR_STRUCT, .member_count = type->count - 2};
    bool has_any = false;

    shape.members = cx_array(lifted->cx, struct ir_type *, shape.member_count);
    for (uint32_t i = 0; i < shape.member_count; i++) {
        struct ir_type *member =
            handles_of(lifted, spv_operand(lifted->module, type, 2 + i), depth);

        shape.members[i] = member ? member : lifted->opaque;
        has_any |= member != NULL;
    }
    return has_any ? ir_type_intern(lifted->shader->module, shape) : NULL;
}

/* The same shape with an i32 for each query; NULL if it has none. */
static struct ir_type *
handles_of(struct lifted *lifted, const struct spv_instr *type, unsigned depth)
{
    if (type->op == SpvOpTypeRayQueryKHR)
        return lifted->shader->module->i32;
    if ((type->op != SpvOpTypeArray && type->op != SpvOpTypeStruct) || depth == MAX_STEPS)
        return NULL;
    if (!cx_map_entry(lifted->cx, &lifted->query_types, KEY_OF(type))->is_new)
        return map_get(&lifted->query_types, KEY_OF(type));

    struct ir_type *handles = type->op == SpvOpTypeArray
                                  ? handles_of_array(lifted, type, depth + 1)
                                  : handles_of_struct(lifted, type, depth + 1);

    if (handles && handles->leaves > MAX_QUERIES)
        cx_fail(lifted->cx, UNSUPPORTED, "has a variable of more than %d ray queries", MAX_QUERIES);
    map_put(lifted->cx, &lifted->query_types, KEY_OF(type), handles);
    return handles;
}

static bool
is_aggregate(const struct ir_type *type)
{
    return type->kind == IR_ARRAY || type->kind == IR_STRUCT;
}

struct ir_type *
lift_query_type(struct lifted *lifted, uint32_t pointer_type)
{
    const struct spv_instr pointer = {.type = pointer_type};
    struct ir_type *type = handles_of(lifted, spv_pointee(lifted->module, &pointer), 0);

    return type && is_aggregate(type) ? ir_type_of(lifted->shader->module, IR_POINTER, 0, type)
                                      : type;
}

/* A query's state could not follow such a copy, which SPIR-V forbids too. */
static void
refuse_copy(struct lifted *lifted, const struct spv_instr *instr)
{
    const struct spv_module *module = lifted->module;

    if ((instr->op == SpvOpStore || instr->op == SpvOpCopyMemory) &&
        lift_query_type(lifted, spv_operand(module, instr, 1)->type))
        cx_fail(lifted->cx, UNSUPPORTED, "copies a ray query, which SPIR-V does not allow");
}

void
lift_queries_begin(struct lifted *lifted)
{
    vec_for (struct ir_value *, instr, &lifted->instrs)
        refuse_copy(lifted, origin_of(lifted, *instr)->last);
    lift_find_query_users(lifted);
    spv_for_globals (instr, lifted->module) {
        if (instr->op == SpvOpVariable && lift_query_type(lifted, instr->type)) {
            struct query_variable *variable = cx_new(lifted->cx, struct query_variable);

            variable->is_local = lift_query_is_local(lifted, instr->result);
            map_put(lifted->cx, &lifted->queries, KEY_OF(instr->result), variable);
        }
    }
}

static struct ir_value *
unwritten(struct lifted *lifted, struct ir_value *value, uint32_t id)
{
    origin_add(lifted, value)->id = id;
    return value;
}

static struct ir_value *
allocate(struct lifted *lifted, struct ir_builder *b, uint32_t id)
{
    struct ir_value *handle = lift_stand_in(lifted, b, id);

    lift_as(lifted, handle, DXOP_ALLOCATE_QUERY, b->module->i32, VALUES(ir_u32(b->module, 0)));
    return handle;
}

static void
allocate_all(struct lifted *lifted, struct ir_builder *b, struct ir_value *place)
{
    const struct ir_type *type = place->type->element;

    if (type == b->module->i32) {
        ir_store(b, place, allocate(lifted, b, 0));
        unwritten(lifted, b->before->previous, 0);
    }
    for (uint32_t i = 0; i < (type->kind == IR_ARRAY ? type->count : type->member_count); i++)
        allocate_all(lifted, b, unwritten(lifted, ir_element(b, place, ir_u32(b->module, i)), 0));
}

static struct ir_value *
handle_or_holder(struct lifted *lifted, struct ir_builder *b, struct ir_value *place, uint32_t id)
{
    return is_aggregate(place->type->element) ? place : unwritten(lifted, ir_load(b, place), id);
}

static struct ir_value *
from_variable(struct lifted *lifted, struct ir_function *function, const struct spv_instr *instr)
{
    struct query_variable *shared = map_get(&lifted->queries, KEY_OF(instr->result));
    struct ir_type *type = handles_of(lifted, spv_pointee(lifted->module, instr), 0);
    struct ir_builder b = ir_at_start(function);

    if (!type)
        return NULL;
    if (shared && !shared->is_local) {
        if (!shared->global)
            shared->global = unwritten(
                lifted, ir_add_global(b.module, "pixlog.queries", type, true), instr->result);
        return handle_or_holder(lifted, &b, shared->global, instr->result);
    }
    if (!is_aggregate(type))
        return allocate(lifted, &b, instr->result);

    struct ir_value *array = unwritten(lifted, ir_alloca(function, type), instr->result);

    allocate_all(lifted, &b, array);
    return array;
}

static struct ir_value *follow(struct lifted *lifted, struct ir_function *function, uint32_t id,
                               unsigned steps);

static struct ir_value *
from_element(struct lifted *lifted, struct ir_function *function, const struct spv_instr *chain,
             unsigned steps)
{
    enum { BASE = 3 };
    struct ir_value *own = lifted_value(lifted, chain->result);
    struct ir_value *place = follow(lifted, function, spv_word(lifted->module, chain, BASE), steps);

    if (!place || !own || own->block->function != function)
        return NULL;
    if (chain->count == BASE + 1)
        return place;

    struct ir_builder b = ir_after(own);

    for (uint32_t i = BASE + 1; i < chain->count; i++) {
        if (place->type->kind != IR_POINTER || !is_aggregate(place->type->element))
            return NULL;
        place = unwritten(lifted, ir_element(&b, place, lift_word(lifted, &b, chain->words[i], 0)),
                          chain->result);
    }
    return handle_or_holder(lifted, &b, place, chain->result);
}

/* A handle, or a pointer to what holds some; NULL if the ID is neither. */
static struct ir_value *
follow(struct lifted *lifted, struct ir_function *function, uint32_t id, unsigned steps)
{
    const struct spv_instr *instr = spv_definition(lifted->module, id);
    const uintptr_t key[] = {(uintptr_t)function, id};
    const struct map_entry *known = cx_map_find(&lifted->handles, KEY_OF(key));
    struct ir_value *found = NULL;

    if (known || steps == MAX_STEPS)
        return known ? known->pointer : NULL;
    if (instr->op == SpvOpVariable) {
        found = from_variable(lifted, function, instr);
    } else if (instr->op == SpvOpAccessChain || instr->op == SpvOpInBoundsAccessChain ||
               instr->op == SpvOpCopyObject) {
        found = from_element(lifted, function, instr, steps + 1);
    } else if (instr->op == SpvOpFunctionParameter) {
        found = lifted_value(lifted, id);
        found = found && found->op == IR_ARGUMENT && found->function == function ? found : NULL;
    }
    map_put(lifted->cx, &lifted->handles, KEY_OF(key), found);
    return found;
}

static struct ir_value *
require(struct lifted *lifted, const struct ir_value *user, uint32_t id, const struct ir_type *type)
{
    struct ir_value *found = follow(lifted, user->block->function, id, 0);

    if (!found || found->type != type)
        cx_fail(lifted->cx, UNSUPPORTED,
                "has a ray query, %%%u, that comes from no variable, array or parameter", id);
    return found;
}

struct ir_value *
lift_query(struct lifted *lifted, const struct ir_value *user, uint32_t pointer)
{
    return require(lifted, user, pointer, lifted->shader->module->i32);
}

static void
pass_queries(struct lifted *lifted, struct ir_value *call)
{
    const struct spv_instr *instr = origin_of(lifted, call)->last;
    const uint32_t *arguments = instr->words + instr->count - call->operand_count;

    for (size_t i = 0; i < call->operand_count; i++) {
        const struct ir_type *type = call->function->type->members[i];

        if (type != lifted->opaque)
            call->operands[i] = require(lifted, call, arguments[i], type);
    }
}

/* What goes to an entry point's start last runs first. */
static void
allocate_in_entries(struct lifted *lifted, uint32_t id, struct ir_value *global)
{
    struct map done = {0};

    vec_for (struct ir_value *, user, lift_query_users(lifted, id)) {
        struct lifted_function *function = lifted_function_of(lifted, (*user)->block->function);

        vec_for (const struct spv_entry *, entry, lift_runners(lifted, function)) {
            const struct lifted_function *start =
                map_get(&lifted->function_of_id, KEY_OF((*entry)->function));

            if (cx_map_entry(lifted->cx, &done, KEY_OF(start))->is_new) {
                struct ir_builder b = ir_at_start(start->ir);

                allocate_all(lifted, &b, global);
            }
        }
    }
}

void
lift_queries_end(struct lifted *lifted)
{
    vec_for (struct lifted_function *, function, &lifted->functions) {
        vec_for (struct ir_value *, call, &(*function)->calls)
            pass_queries(lifted, *call);
    }
    spv_for_globals (instr, lifted->module) {
        const struct query_variable *variable = map_get(&lifted->queries, KEY_OF(instr->result));

        if (variable && variable->global)
            allocate_in_entries(lifted, instr->result, variable->global);
    }
}
