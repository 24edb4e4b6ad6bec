/* An entry point may have each built-in only once, so the module's own variables are shared. */
#include "instr/spirv/lower.h"

static uint32_t
component_count(SpvBuiltIn built_in)
{
    switch (built_in) {
    case SpvBuiltInFragCoord: return 4;
    case SpvBuiltInGlobalInvocationId:
    case SpvBuiltInTessCoord:
    case SpvBuiltInLaunchIdKHR:
    case SpvBuiltInWorldRayOriginKHR:
    case SpvBuiltInWorldRayDirectionKHR: return 3;
    default: return 1;
    }
}

static bool
is_volatile(const struct lowering *lowering, SpvBuiltIn built_in)
{
    unsigned stages = lowering->function->stages;

    if (built_in == SpvBuiltInRayTmaxKHR)
        return stages & STAGE(INTERSECTION);
    return (built_in == SpvBuiltInSubgroupSize ||
            built_in == SpvBuiltInSubgroupLocalInvocationId) &&
           !(stages & (GROUP_STAGES | STAGE(PIXEL)));
}

static struct map_entry *
entry_for(struct lowering *lowering, const void *owner, unsigned stages, SpvBuiltIn built_in)
{
    const uintptr_t key[] = {(uintptr_t)owner, stages, built_in};

    return cx_map_entry(lowering->w->cx, &lowering->built_ins, KEY_OF(key));
}

/* Fragment shaders need a variable apart, as do those for which it is volatile. */
static uint32_t
new_variable(struct lowering *lowering, SpvBuiltIn built_in, const struct ir_type *type)
{
    struct spv_writer *w = lowering->w;
    bool is_flat =
        lowering->function->stages & STAGE(PIXEL) && type->kind == IR_INTEGER && type->count > 1;
    bool is_marked = is_volatile(lowering, built_in) && !spv_has_vulkan_memory_model(w->module);
    struct map_entry *known = entry_for(lowering, NULL, is_flat + 2U * is_marked, built_in);

    if (!known->is_new)
        return (uint32_t)known->number;

    uint32_t whole = spv_vector_type(w, lower_type(lowering, type), component_count(built_in));
    uint32_t id = spv_add_variable(w, SpvStorageClassInput, whole);

    spv_put(w, SPV_DECORATIONS, SpvOpDecorate, WORDS(id, SpvDecorationBuiltIn, built_in));
    if (is_flat)
        spv_put(w, SPV_DECORATIONS, SpvOpDecorate, WORDS(id, SpvDecorationFlat));
    if (is_marked)
        spv_put(w, SPV_DECORATIONS, SpvOpDecorate, WORDS(id, SpvDecorationVolatile));
    known->number = id;
    return id;
}

/* The one that it has so far, or 0. */
static size_t *
variable_of(struct lowering *lowering, const struct spv_entry *entry, SpvBuiltIn built_in)
{
    struct map_entry *known = entry_for(lowering, entry, 0, built_in);

    if (known->is_new)
        known->number = spv_built_in(lowering->module, entry, built_in, SpvStorageClassInput);
    return &known->number;
}

/* One variable for all entry points that run the function. */
static uint32_t
find_variable(struct lowering *lowering, SpvBuiltIn built_in, const struct ir_type *type)
{
    const entry_points *runners = lift_runners(lowering->lifted, lowering->function);
    uint32_t shared = (uint32_t)entry_for(lowering, lowering->function, 0, built_in)->number;

    if (shared)
        return shared;
    vec_for (const struct spv_entry *, entry, runners) {
        uint32_t own = (uint32_t)*variable_of(lowering, *entry, built_in);

        if (own && shared && own != shared)
            cx_fail(lowering->w->cx, UNSUPPORTED,
                    "has entry points with different variables for built-in %u, which the log "
                    "needs in a function of theirs; compile each entry point by itself",
                    (unsigned)built_in);
        shared = own ? own : shared;
    }
    shared = shared ? shared : new_variable(lowering, built_in, type);
    vec_for (const struct spv_entry *, entry, runners) {
        if (!*variable_of(lowering, *entry, built_in)) {
            *variable_of(lowering, *entry, built_in) = shared;
            spv_add_to_interface(lowering->w, *entry, shared);
        }
    }
    entry_for(lowering, lowering->function, 0, built_in)->number = shared;
    return shared;
}

uint32_t
lower_built_in(struct lowering *lowering, SpvBuiltIn built_in, uint32_t component,
               const struct ir_type *type)
{
    const struct spv_module *module = lowering->module;
    struct spv_writer *w = lowering->w;
    uint32_t wanted = lower_type(lowering, type);

    if (!lowering->function->stages) /* so the code never runs */
        return spv_value(w, SpvOpConstantNull, wanted, NULL, 0);

    uint32_t variable = find_variable(lowering, built_in, type), count = component_count(built_in);
    const struct spv_instr *own = spv_pointee(module, spv_definition(module, variable));

    if (own->op == SpvOpTypeStruct || own->op == SpvOpTypeArray)
        cx_fail(w->cx, UNSUPPORTED, "has built-in %u, which the log needs, as a member of a block",
                (unsigned)built_in);

    const uint32_t operands[] = {variable, SpvMemoryAccessVolatileMask};
    uint32_t whole = own->result ? own->result : spv_vector_type(w, wanted, count);
    uint32_t value = spv_op(w, SpvOpLoad, whole, operands, is_volatile(lowering, built_in) ? 2 : 1);

    if (own->result && type->kind == IR_INTEGER && type->count > 1)
        return lower_word(lowering, value, own, component); /* it may be signed */
    return count > 1 ? spv_op(w, SpvOpCompositeExtract, wanted, WORDS(value, component)) : value;
}
