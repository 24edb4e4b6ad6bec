/* SPIR-V names a query by a pointer to its variable; DXIL by a handle from an allocation.  So each
 * variable gets allocations where its life begins, and the handles go wherever its pointers do.
 * None of that is written again: the passes only follow it to find each query's state.
 */
#include "instr/spirv/lift.h"

enum { MAX_QUERIES = 1024, MAX_TRACES = 64, MAX_STEPS = 32 };

struct query_variable {
    struct ir_type *type; /* an i32 for each query */
    ir_values users;
    bool is_local; /* no query of it outlives a call of the one function that uses it */
    struct ir_value *global;
};

static struct ir_type *
handles_of(struct lifted *lifted, const struct spv_instr *type, unsigned depth)
{
    struct ir_module *module = lifted->shader->module;
    uint32_t length;

    if (type->op == SpvOpTypeRayQueryKHR)
        return module->i32;
    if (type->op != SpvOpTypeArray || depth == MAX_STEPS)
        return NULL;

    struct ir_type *element = handles_of(lifted, spv_operand(lifted->module, type, 2), depth + 1);

    if (!element)
        return NULL;
    if (!spv_constant(lifted->module, spv_word(lifted->module, type, 3), &length))
        cx_fail(lifted->cx, UNSUPPORTED,
                "has an array of ray queries whose length is a specialization constant");
    if (!length || (uint64_t)length * element->leaves > MAX_QUERIES)
        cx_fail(lifted->cx, UNSUPPORTED, "has an array of more than %d ray queries", MAX_QUERIES);
    return ir_type_of(module, IR_ARRAY, length, element);
}

struct ir_type *
lift_query_type(struct lifted *lifted, uint32_t pointer_type)
{
    const struct spv_instr pointer = {.type = pointer_type};
    struct ir_type *type = handles_of(lifted, spv_pointee(lifted->module, &pointer), 0);

    return type && type->kind == IR_ARRAY ? ir_type_of(lifted->shader->module, IR_POINTER, 0, type)
                                          : type;
}

/* NULL unless it is a variable of queries outside all functions. */
static struct query_variable *
private_variable(const struct lifted *lifted, uint32_t id)
{
    const struct map_entry *found = cx_map_find(&lifted->queries, KEY_OF(id));

    return found ? found->pointer : NULL;
}

static bool
comes_before(const struct lifted *lifted, const struct ir_value *first,
             const struct ir_value *second)
{
    struct lifted_function *function = lifted_function_of(lifted, first->block->function);

    if (first->block == second->block)
        return origin_of(lifted, first)->last <= origin_of(lifted, second)->last;
    if (!function->flow)
        function->flow = ir_flow(function->ir);
    return ir_dominates(&function->flow[first->block->id], &function->flow[second->block->id]);
}

static bool
is_traced_before_each_use(const struct lifted *lifted, const struct query_variable *variable,
                          uint32_t id)
{
    const struct ir_value *traces[MAX_TRACES];
    size_t count = 0;

    vec_for (struct ir_value *, user, &variable->users) {
        const struct spv_instr *instr = origin_of(lifted, *user)->last;

        if (instr->op == SpvOpRayQueryInitializeKHR && instr->words[1] == id && count < MAX_TRACES)
            traces[count++] = *user;
    }
    vec_for (struct ir_value *, user, &variable->users) {
        size_t i = 0;

        while (i < count && !comes_before(lifted, traces[i], *user))
            i++;
        if (i == count)
            return false;
    }
    return true;
}

/* glslang and dxil-spirv make every query private, also one that the source has in a function. */
static bool
is_local(const struct lifted *lifted, const struct query_variable *variable, uint32_t id)
{
    const struct ir_function *function = variable->users.items[0]->block->function;

    vec_for (struct ir_value *, user, &variable->users) {
        if ((*user)->block->function != function)
            return false;
    }
    return lifted_function_of(lifted, function)->entry ||
           is_traced_before_each_use(lifted, variable, id);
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

/* These take none, and have literals that might look like one. */
static bool
may_take_queries(const struct spv_instr *instr)
{
    switch (instr->op) {
    case SpvOpCompositeExtract:
    case SpvOpCompositeInsert:
    case SpvOpVectorShuffle:
    case SpvOpExtInst:
    case SpvOpLoad:
    case SpvOpStore:
    case SpvOpSwitch: return false;
    default: return true;
    }
}

void
lift_queries_begin(struct lifted *lifted)
{
    const struct spv_module *module = lifted->module;

    spv_for_globals (instr, module) {
        struct ir_type *type =
            instr->op == SpvOpVariable ? handles_of(lifted, spv_pointee(module, instr), 0) : NULL;

        if (type)
            cx_map_entry(lifted->cx, &lifted->queries, KEY_OF(instr->result))->pointer =
                cx_copy(lifted->cx, &(struct query_variable){.type = type}, 1,
                        sizeof(struct query_variable));
    }
    vec_for (struct ir_value *, user, &lifted->instrs) {
        const struct spv_instr *instr = origin_of(lifted, *user)->last;

        refuse_copy(lifted, instr);
        for (uint32_t i = 1; may_take_queries(instr) && i < instr->count; i++) {
            struct query_variable *variable = private_variable(lifted, instr->words[i]);

            if (variable)
                vec_push(lifted->cx, &variable->users, *user);
        }
    }
    spv_for_globals (instr, module) {
        struct query_variable *variable = private_variable(lifted, instr->result);

        if (variable && variable->users.count)
            variable->is_local = is_local(lifted, variable, instr->result);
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

    if (type->kind != IR_ARRAY) {
        ir_store(b, place, allocate(lifted, b, 0));
        unwritten(lifted, b->before->previous, 0);
        return;
    }
    for (uint32_t i = 0; i < type->count; i++)
        allocate_all(lifted, b, unwritten(lifted, ir_element(b, place, ir_u32(b->module, i)), 0));
}

static struct ir_value *
handle_or_array(struct lifted *lifted, struct ir_builder *b, struct ir_value *place, uint32_t id)
{
    return place->type->element->kind == IR_ARRAY ? place
                                                  : unwritten(lifted, ir_load(b, place), id);
}

static struct ir_value *
from_variable(struct lifted *lifted, struct ir_function *function, const struct spv_instr *instr)
{
    struct query_variable *shared = private_variable(lifted, instr->result);
    struct ir_type *type = handles_of(lifted, spv_pointee(lifted->module, instr), 0);
    struct ir_builder b = ir_at_start(function);

    if (!type)
        return NULL;
    if (shared && !shared->is_local) {
        if (!shared->global)
            shared->global = unwritten(
                lifted, ir_add_global(b.module, "pixlog.queries", type, true), instr->result);
        return handle_or_array(lifted, &b, shared->global, instr->result);
    }
    if (type->kind != IR_ARRAY)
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
        if (place->type->kind != IR_POINTER || place->type->element->kind != IR_ARRAY)
            return NULL;
        place = unwritten(lifted, ir_element(&b, place, lift_word(lifted, &b, chain->words[i], 0)),
                          chain->result);
    }
    return handle_or_array(lifted, &b, place, chain->result);
}

/* A handle, or a pointer to an array of them; NULL if the ID is neither. */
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
    cx_map_entry(lifted->cx, &lifted->handles, KEY_OF(key))->pointer = found;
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
void
lift_queries_end(struct lifted *lifted)
{
    vec_for (struct lifted_function *, function, &lifted->functions) {
        vec_for (struct ir_value *, call, &(*function)->calls)
            pass_queries(lifted, *call);
    }
    spv_for_globals (instr, lifted->module) {
        const struct query_variable *variable = private_variable(lifted, instr->result);

        for (size_t i = 0; variable && variable->global && i < lifted->functions.count; i++) {
            if (lifted->functions.items[i]->entry) {
                struct ir_builder b = ir_at_start(lifted->functions.items[i]->ir);

                allocate_all(lifted, &b, variable->global);
            }
        }
    }
}
