/* Functions, blocks and entry points.  At first every instruction is foreign, but for those that
 * pass control: phis, calls and terminators. */
#include "instr/spirv/lift.h"

struct origin *
origin_of(const struct lifted *lifted, const struct ir_value *value)
{
    return map_get(&lifted->origins, KEY_OF(value));
}

struct origin *
origin_add(struct lifted *lifted, const struct ir_value *value)
{
    struct origin *origin = cx_new(lifted->cx, struct origin);

    map_put(lifted->cx, &lifted->origins, KEY_OF(value), origin);
    return origin;
}

struct ir_value *
lifted_value(const struct lifted *lifted, uint32_t id)
{
    return map_get(&lifted->values, KEY_OF(id));
}

struct lifted_function *
lifted_function_of(const struct lifted *lifted, const struct ir_function *function)
{
    return map_get(&lifted->function_of_ir, KEY_OF(function));
}

struct lifted_block *
lifted_block_of(const struct lifted *lifted, const struct ir_block *block)
{
    return map_get(&lifted->blocks, KEY_OF(block));
}

bool
spirv_has_effect(const struct spv_instr *instr)
{
    return instr->is_unknown || !instr->result ||
           (instr->op >= SpvOpAtomicStore && instr->op <= SpvOpAtomicXor) ||
           instr->op == SpvOpAtomicFAddEXT || instr->op == SpvOpAtomicFMinEXT ||
           instr->op == SpvOpAtomicFMaxEXT;
}

struct ir_value *
lift_stand_in(struct lifted *lifted, struct ir_builder *b, uint32_t id)
{
    struct ir_value *value =
        ir_emit(b, (struct ir_value){.op = IR_FOREIGN, .type = b->module->i32});

    origin_add(lifted, value)->id = id;
    return value;
}

/* NULL unless the ID is a value of this function. */
static struct ir_value *
local_value(const struct lifted *lifted, const struct ir_function *function, uint32_t id)
{
    struct ir_value *value = lifted_value(lifted, id);

    return value && (value->block ? value->block->function : value->function) == function ? value
                                                                                          : NULL;
}

struct ir_value *
lift_word(struct lifted *lifted, struct ir_builder *b, uint32_t id, uint32_t word)
{
    uint32_t bits;

    if (spv_constant(lifted->module, id, &bits))
        return ir_u32(b->module, bits);

    struct ir_value *source = local_value(lifted, b->before->block->function, id);
    struct ir_value *value = ir_emit(b, (struct ir_value){.op = IR_FOREIGN,
                                                          .type = b->module->i32,
                                                          .operands = &source,
                                                          .operand_count = source != NULL});

    *origin_add(lifted, value) = (struct origin){.id = id, .is_import = true, .word = word};
    return value;
}

void
lift_as(struct lifted *lifted, struct ir_value *instr, enum dxop op, struct ir_type *type,
        struct ir_value **arguments, size_t count)
{
    instr->op = IR_CALL;
    instr->type = type;
    instr->function = lifted->operation;
    instr->operands = cx_array(lifted->cx, struct ir_value *, count + 1);
    instr->operand_count = count + 1;
    instr->operands[0] = ir_u32(lifted->shader->module, (uint32_t)op);
    for (size_t i = 0; i < count; i++)
        instr->operands[i + 1] = arguments[i];
}

static void
define(struct lifted *lifted, struct ir_value *value, const struct spv_instr *instr)
{
    origin_add(lifted, value)->id = instr->result;
    if (instr->result)
        map_put(lifted->cx, &lifted->values, KEY_OF(instr->result), value);
}

static struct ir_function *
add_function(struct lifted *lifted, const char *name, struct ir_type **parameters, size_t count)
{
    struct ir_module *module = lifted->shader->module;
    struct ir_type shape = {.kind = IR_FUNCTION_TYPE,
                            .element = lifted->opaque,
                            .members = parameters,
                            .member_count = count};
    struct ir_function *function = ir_add_function(module, ir_type_intern(module, shape));

    function->value.name = name;
    function->value.literals[IR_FUNCTION_LINKAGE] = IR_INTERNAL;
    return function;
}

/* glslang puts a function's parameter types after its name. */
static const char *
function_name(const struct lifted *lifted, uint32_t id)
{
    const char *name = spv_name(lifted->module, id);

    return cx_format(lifted->cx, "%.*s", (int)strcspn(name, "("), name);
}

/* `start` is its OpFunction. */
static void
declare_function(struct lifted *lifted, struct lifted_function *function,
                 const struct spv_instr *start)
{
    struct context *cx = lifted->cx;
    VEC(struct ir_type *) types = {0};
    ir_values arguments = {0};

    for (function->label = start;
         function->label->op != SpvOpFunctionEnd && function->label->op != SpvOpLabel;
         function->label++) {
        if (function->label->op != SpvOpFunctionParameter)
            continue;

        struct ir_value *argument = cx_new(cx, struct ir_value);
        struct ir_type *query = lift_query_type(lifted, function->label->type);

        *argument = (struct ir_value){.op = IR_ARGUMENT, .type = query ? query : lifted->opaque};
        define(lifted, argument, function->label);
        vec_push(cx, &types, argument->type);
        vec_push(cx, &arguments, argument);
    }
    function->ir =
        add_function(lifted, function_name(lifted, start->result), types.items, types.count);
    function->ir->arguments = arguments.items;
    vec_for (struct ir_value *, argument, &arguments)
        (*argument)->function = function->ir;
    map_put(lifted->cx, &lifted->function_of_ir, KEY_OF(function->ir), function);
    map_put(lifted->cx, &lifted->function_of_id, KEY_OF(start->result), function);
    vec_push(cx, &lifted->functions, function);
}

static void
declare_functions(struct lifted *lifted)
{
    const struct spv_instr *first = lifted->module->functions, *start = NULL;

    spv_for (instr, lifted->module->functions, lifted->module->end) {
        if (instr->op == SpvOpFunction) {
            cx_require(lifted->cx, !start, "a function has no end");
            start = instr;
        } else if (instr->op == SpvOpFunctionEnd) {
            struct lifted_function *function = cx_new(lifted->cx, struct lifted_function);

            cx_require(lifted->cx, start, "a function ends twice");
            *function = (struct lifted_function){.first = first, .end = instr};
            declare_function(lifted, function, start);
            first = instr + 1;
            start = NULL;
        }
    }
    cx_require(lifted->cx, !start, "the SPIR-V module is cut short");
}

/* The blocks of the function that is being lifted. */
struct body {
    struct lifted *lifted;
    struct lifted_function *function;
    struct map block_of_label;
    struct source_place place;
    const struct spv_instr *pending; /* the first instruction that no value has */
};

static struct ir_value *
add_instr(struct body *body, struct ir_block *block, const struct spv_instr *instr)
{
    struct lifted *lifted = body->lifted;
    struct ir_value *value = cx_new(lifted->cx, struct ir_value);

    value->op = instr->op == SpvOpPhi ? IR_PHI : IR_FOREIGN;
    value->type = spirv_has_effect(instr) ? lifted->shader->module->void_type : lifted->opaque;
    cx_require(lifted->cx, value->op != IR_PHI || !block->last || block->last->op == IR_PHI,
               "an OpPhi is not at the start of its block");
    ir_insert(block, NULL, value);
    define(lifted, value, instr);

    struct origin *origin = origin_of(lifted, value);

    origin->first = body->pending;
    origin->last = instr;
    origin->place = body->place;
    body->pending = instr + 1;
    vec_push(lifted->cx, &lifted->instrs, value);
    return value;
}

/* Returns the next label, or the function's end. */
static const struct spv_instr *
add_block(struct body *body, struct ir_block *block, const struct spv_instr *label)
{
    struct lifted *lifted = body->lifted;
    struct lifted_block *own = cx_new(lifted->cx, struct lifted_block);
    const struct spv_instr *instr = label + 1;

    own->label = label;
    map_put(lifted->cx, &lifted->blocks, KEY_OF(block), own);
    map_put(lifted->cx, &body->block_of_label, KEY_OF(label->result), block);
    for (; instr->op != SpvOpLabel && instr->op != SpvOpFunctionEnd; instr++) {
        if (source_place_follow(lifted->module, &body->place, instr) ||
            instr < body->function->body || instr->op == SpvOpSelectionMerge)
            continue;
        if (instr->op == SpvOpLoopMerge)
            own->loop_merge = instr;
        else
            own->terminator = add_instr(body, block, instr);
    }
    cx_require(lifted->cx, own->terminator && !origin_of(lifted, own->terminator)->last->result,
               "a block has no terminator");

    /* A line may come before a label, and then holds for that block. */
    body->place = (struct source_place){0};
    spv_for (after, body->pending, instr)
        source_place_follow(lifted->module, &body->place, after);
    return instr;
}

static void
set_targets(struct body *body, struct ir_value *value, uint32_t first, uint32_t step, uint32_t end)
{
    const struct spv_instr *instr = origin_of(body->lifted, value)->last;
    VEC(struct ir_block *) targets = {0};

    for (uint32_t i = first; i < end; i += step) {
        uint32_t label = spv_word(body->lifted->module, instr, i);
        struct ir_block *target = map_get(&body->block_of_label, KEY_OF(label));

        cx_require(body->lifted->cx, target, "the ID %u is no block of its function", label);
        vec_push(body->lifted->cx, &targets, target);
    }
    value->targets = targets.items;
    value->target_count = targets.count;
}

/* One for each of those words, so undefined where it is no value of the function. */
static void
set_operands(struct body *body, struct ir_value *value, uint32_t first, uint32_t step, uint32_t end)
{
    struct lifted *lifted = body->lifted;
    const struct spv_instr *instr = origin_of(lifted, value)->last;
    ir_values operands = {0};

    for (uint32_t i = first; i < end; i += step) {
        struct ir_value *operand =
            local_value(lifted, body->function->ir, spv_word(lifted->module, instr, i));

        vec_push(lifted->cx, &operands,
                 operand ? operand : ir_undef(lifted->shader->module, lifted->opaque));
    }
    value->operands = operands.items;
    value->operand_count = operands.count;
}

static void
link_terminator(struct body *body, struct ir_value *value, const struct spv_instr *instr)
{
    const struct spv_module *module = body->lifted->module;

    switch (instr->op) {
    case SpvOpBranch:
        value->op = IR_BRANCH;
        set_targets(body, value, 1, 1, 2);
        break;
    case SpvOpBranchConditional:
        value->op = IR_BRANCH;
        set_operands(body, value, 1, 1, 2);
        set_targets(body, value, 2, 1, 4);
        break;
    case SpvOpSwitch: {
        const struct spv_instr *type = spv_definition(module, spv_operand(module, instr, 1)->type);
        bool is_long = type->op == SpvOpTypeInt && spv_word(module, type, 2) == 64;

        value->op = IR_SWITCH;
        set_operands(body, value, 1, 1, 2);
        set_targets(body, value, 2, is_long ? 3 : 2, instr->count);
        break;
    }
    case SpvOpReturn:
    case SpvOpReturnValue:
        value->op = IR_RETURN;
        set_operands(body, value, 1, 1, instr->count);
        break;
    default: value->op = IR_UNREACHABLE;
    }
}

static void
link_call(struct body *body, struct ir_value *value, const struct spv_instr *instr)
{
    enum { CALLEE = 3, ARGUMENTS };
    struct lifted *lifted = body->lifted;
    uint32_t id = spv_word(lifted->module, instr, CALLEE);
    struct lifted_function *callee = map_get(&lifted->function_of_id, KEY_OF(id));

    cx_require(lifted->cx, callee && callee->ir->type->member_count == instr->count - ARGUMENTS,
               "a call does not fit the function %u", id);
    value->op = IR_CALL;
    value->function = callee->ir;
    set_operands(body, value, ARGUMENTS, 1, instr->count);
    vec_push(lifted->cx, &callee->calls, value);
}

static void
link_instr(struct body *body, struct ir_value *value)
{
    const struct spv_instr *instr = origin_of(body->lifted, value)->last;

    if (!value->next) {
        link_terminator(body, value, instr);
    } else if (instr->op == SpvOpPhi) {
        cx_require(body->lifted->cx, instr->count % 2, "an OpPhi has a value without a block");
        set_operands(body, value, 3, 2, instr->count);
        set_targets(body, value, 4, 2, instr->count);
    } else if (instr->op == SpvOpFunctionCall) {
        link_call(body, value, instr);
    } else { /* A literal may pass for a value.  That only makes the passes more careful. */
        set_operands(body, value, instr->result ? 3 : 1, 1, instr->count);
    }
}

/* Variables must stay at the very start, before any new code. */
static const struct spv_instr *
find_body(const struct lifted_function *function)
{
    const struct spv_instr *body = function->label + 1;

    for (const struct spv_instr *instr = body; instr < function->end && instr->op != SpvOpLabel;
         instr++) {
        if (instr->op == SpvOpVariable)
            body = instr + 1;
    }
    return body;
}

static void
lift_body(struct lifted *lifted, struct lifted_function *function)
{
    struct body body = {.lifted = lifted, .function = function};
    struct ir_block *block = NULL;

    function->body = find_body(function);
    spv_for (instr, function->first, function->label)
        source_place_follow(lifted->module, &body.place, instr);
    for (const struct spv_instr *label = function->label; label < function->end;) {
        body.pending = block ? label + 1 : function->body;
        block = ir_add_block(function->ir, block);
        label = add_block(&body, block, label);
    }
    ir_for_instrs (instr, function->ir)
        link_instr(&body, instr);
}

static void
add_entry(struct lifted *lifted, struct dxil_entry entry)
{
    struct dxil_shader *shader = lifted->shader;

    entry.node = cx_new(lifted->cx, struct ir_md *);
    if (entry.function)
        cx_map_entry(lifted->cx, &shader->entry_of_function, KEY_OF(entry.function))->number =
            shader->entries.count;
    vec_push(lifted->cx, &shader->entries, entry);
}

static void
lift_entry(struct lifted *lifted, const struct spv_entry *entry)
{
    struct lifted_function *function = map_get(&lifted->function_of_id, KEY_OF(entry->function));
    enum dxil_stage stage = spirv_stage(entry->model);

    cx_require(lifted->cx, function->ir->entry, "the entry point %.100s has no code", entry->name);
    if (stage == STAGE_COUNT)
        cx_fail(lifted->cx, UNSUPPORTED,
                "its entry point %.100s has execution model %u, which pixlog does not know",
                entry->name, (unsigned)entry->model);
    if (function->entry && spirv_stage(function->entry->model) != stage)
        cx_fail(lifted->cx, UNSUPPORTED,
                "has one function as the entry point of two stages; give each its own");
    vec_push(lifted->cx, &function->runners, entry);
    if (function->entry)
        return;
    function->entry = entry;
    function->stages = 1U << stage;
    if (!*function->ir->value.name)
        function->ir->value.name = entry->name;
    add_entry(lifted,
              (struct dxil_entry){.name = entry->name,
                                  .stage = stage,
                                  .function = function->ir,
                                  .thread_axes = spirv_thread_axis_count(lifted->module, entry)});
}

/* What DXIL would have as a library is one here too. */
static void
lift_entries(struct lifted *lifted)
{
    const struct spv_module *module = lifted->module;
    struct dxil_shader *shader = lifted->shader;

    shader->stage =
        module->entries.count == 1 ? spirv_stage(module->entries.items->model) : STAGE_LIBRARY;
    if (shader->stage == STAGE_LIBRARY || stage_is_ray(shader->stage)) {
        shader->stage = STAGE_LIBRARY;
        add_entry(lifted, (struct dxil_entry){.name = "", .stage = STAGE_LIBRARY});
    }
    vec_for (const struct spv_entry, entry, &module->entries)
        lift_entry(lifted, entry);
}

/* Passes go by it to know what they may ask for.  NVIDIA's extension has no geometry index. */
static unsigned
model_like(const struct spv_module *module)
{
    bool has_ray_stage = false;

    vec_for (const struct spv_entry, entry, &module->entries)
        has_ray_stage |= stage_is_ray(spirv_stage(entry->model));
    if (has_ray_stage && !spv_has_capability(module, SpvCapabilityRayTracingKHR))
        return dxop_needs(DXOP_GEOMETRY_INDEX).model - 1;
    return dxop_needs(DXOP_IS_HELPER_LANE).model;
}

struct lifted *
spirv_lift(struct context *cx, struct span file, uint32_t passes)
{
    struct lifted *lifted = cx_new(cx, struct lifted);
    struct dxil_shader *shader = cx_new(cx, struct dxil_shader);

    *shader = (struct dxil_shader){.cx = cx, .module = ir_module_create(cx), .is_vulkan = true};
    *lifted = (struct lifted){.cx = cx, .module = spv_read(cx, file), .shader = shader};
    shader->model = model_like(lifted->module);
    dxbc_set(cx, &shader->container, PART_PROGRAM, file);
    lifted->opaque = ir_type_of(shader->module, IR_OPAQUE, 0, NULL);
    lifted->operation = add_function(lifted, "dx.op.lifted", NULL, 0);
    declare_functions(lifted);
    vec_for (struct lifted_function *, function, &lifted->functions)
        lift_body(lifted, *function);
    lift_entries(lifted);
    lift_paths(lifted);
    lift_rays(lifted, passes);
    if (passes)
        lift_values(lifted);
    return lifted;
}
