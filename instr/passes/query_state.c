#include "instr/passes/query_state.h"

#include "instr/format/demangle.h"
#include "instr/passes/shadow.h"

struct query_state {
    struct ir_module *module;
    struct map locals;

    /* NULL if locals will do */
    struct shadows *shadows;
    struct ir_value *array;
    uint32_t invocation_place;
};

static struct ir_value *
query_of(struct ir_value *operation)
{
    return query_is_allocation(operation) ? operation : operation->operands[1];
}

static bool
locals_will_do(const ir_values *operations)
{
    vec_for (struct ir_value *, operation, operations) {
        if (!query_is_allocation(query_of(*operation)))
            return false;
    }
    return true;
}

static bool
holds_query(struct context *cx, struct map *seen, const struct ir_type *type)
{
    if (!type || !cx_map_entry(cx, seen, KEY_OF(type))->is_new)
        return false;

    bool holds = (type->name && strncmp(type->name, "class.RayQuery<", 15) == 0) ||
                 holds_query(cx, seen, type->element);

    for (size_t i = 0; i < type->member_count; i++)
        holds = holds || holds_query(cx, seen, type->members[i]);
    return holds;
}

/* Code in another library would use the query without its state. */
static void
refuse_crossings(const struct dxil_shader *shader)
{
    struct map seen = {0};
    char name[DEMANGLED_MAX];

    ir_for_functions (function, shader->module) {
        if (shader->stage != STAGE_LIBRARY ||
            function->value.literals[IR_FUNCTION_LINKAGE] != IR_EXTERNAL ||
            !holds_query(shader->cx, &seen, function->type))
            continue;
        demangle(function->value.name, strlen(function->value.name), name);
        cx_fail(shader->cx, UNSUPPORTED,
                "%.200s passes a RayQuery into or out of this library, where its record cannot "
                "follow; link the library first, or make the function static",
                name);
    }
}

struct query_state *
query_state_create(struct dxil_shader *shader, const ir_values *operations,
                   struct state_needs needs)
{
    struct query_state *state = cx_new(shader->cx, struct query_state);
    uint32_t words = needs.detail ? STATE_WORDS : STATE_PLAIN_WORDS;

    state->module = shader->module;
    if (operations->count)
        refuse_crossings(shader);
    if (!needs.sharing && locals_will_do(operations))
        return state;

    state->shadows = shadows_create(shader);
    shadows_reserve(state->shadows, words); /* at 0, the shadow of a query never allocated */
    state->invocation_place =
        shadows_reserve(state->shadows, needs.pipeline ? INVOCATION_WORDS
                                        : needs.detail ? INVOCATION_DETAILED_WORDS
                                                       : INVOCATION_PLAIN_WORDS);
    vec_for (struct ir_value *, operation, operations) {
        if (query_is_allocation(*operation))
            shadows_set_source(state->shadows, *operation, shadows_reserve(state->shadows, words));
        else if (!query_is_allocation(query_of(*operation)))
            shadows_want(state->shadows, query_of(*operation));
    }
    state->array = shadows_build(state->shadows);
    return state;
}

static struct ir_value *
local_word(struct query_state *state, const struct ir_builder *b, const void *owner, unsigned word,
           bool zeroed)
{
    struct ir_function *function = b->before->block->function;
    const uintptr_t key[] = {(uintptr_t)owner, word};
    struct map_entry *local = cx_map_entry(state->module->cx, &state->locals, KEY_OF(key));

    if (local->is_new)
        local->pointer = ir_alloca(function, state->module->i32);
    if (local->is_new && zeroed) {
        struct ir_builder start = ir_at_start(function);

        ir_store(&start, local->pointer, ir_u32(state->module, 0));
    }
    return local->pointer;
}

struct ir_value *
query_word(struct query_state *state, struct ir_builder *b, struct ir_value *handle,
           enum query_state_word word)
{
    if (!state->shadows)
        return local_word(state, b, handle, word, false);
    return ir_element(b, state->array,
                      ir_binary_imm(b, IR_ADD, shadow_of(state->shadows, handle), word));
}

struct ir_value *
invocation_word(struct query_state *state, struct ir_builder *b, enum invocation_word word)
{
    if (!state->shadows)
        return local_word(state, b, b->before->block->function, word, true);
    return ir_element(b, state->array, ir_u32(state->module, state->invocation_place + word));
}
