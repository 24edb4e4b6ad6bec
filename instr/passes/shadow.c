/* Values that may stand for each other, and a pointer and what passes through it, form a class.
 * Only the classes of wanted values get shadows.  Each shadow starts as a placeholder beside its
 * value, so that cycles need no special care, and gets its operands afterwards. */
#include "instr/passes/shadow.h"

enum { MAX_WORDS = 1 << 16 };

struct node {
    struct node *parent; /* in its class */
    bool wanted;         /* of a class's root */
    uint32_t place; /* of a variable's words, or a mailbox for an argument or a function's result */
    struct ir_value *shadow;
};

struct shadows {
    struct ir_module *module;
    struct map nodes;
    uint32_t words;
    ir_values instrs; /* as they were */
    struct ir_value *array;
};

static struct node *
node_of(struct shadows *shadows, const struct ir_value *value)
{
    struct map_entry *entry = cx_map_entry(shadows->module->cx, &shadows->nodes, KEY_OF(value));

    if (entry->is_new) {
        struct node *node = entry->pointer = cx_new(shadows->module->cx, struct node);

        node->parent = node;
    }
    return entry->pointer;
}

/* A constant address belongs with its global. */
static struct node *
class_of(struct shadows *shadows, const struct ir_value *value)
{
    const struct ir_value *global = ir_is_constant(value) ? dxil_base_global(value) : NULL;
    struct node *node = node_of(shadows, global ? global : value);

    for (; node->parent != node; node = node->parent)
        node->parent = node->parent->parent;
    return node;
}

static bool
can_carry(const struct shadows *shadows, const struct ir_value *value)
{
    if (value->type->kind == IR_POINTER)
        return !ir_is_constant(value) || dxil_base_global(value) || value->op == IR_FUNCTION;
    return value->type == shadows->module->i32 && !ir_is_constant(value);
}

static void
unite(struct shadows *shadows, const struct ir_value *a, const struct ir_value *b)
{
    if (can_carry(shadows, a) && can_carry(shadows, b))
        class_of(shadows, a)->parent = class_of(shadows, b);
}

static bool
calls_own_function(const struct ir_value *instr)
{
    return instr->op == IR_CALL && instr->function->entry;
}

static void
unite_operands(struct shadows *shadows, const struct ir_value *instr)
{
    size_t passed = 0; /* leading operands that the result may be, or come from */

    switch (instr->op) {
    case IR_PHI: passed = instr->operand_count; break;
    case IR_SELECT: passed = 2; break;
    case IR_GEP:
    case IR_LOAD: passed = 1; break;
    case IR_CAST: passed = instr->type->kind == IR_POINTER; break;
    case IR_STORE: unite(shadows, instr->operands[1], instr->operands[0]); break;
    case IR_RETURN:
        if (instr->operand_count)
            unite(shadows, instr->operands[0], &instr->block->function->value);
        break;
    default: break;
    }
    for (size_t i = 0; i < passed; i++)
        unite(shadows, instr, instr->operands[i]);
    if (calls_own_function(instr)) {
        unite(shadows, instr, &instr->function->value);
        for (size_t i = 0; i < instr->operand_count; i++)
            unite(shadows, instr->operands[i], instr->function->arguments[i]);
    }
}

struct shadows *
shadows_create(struct dxil_shader *shader)
{
    struct shadows *shadows = cx_new(shader->cx, struct shadows);

    shadows->module = shader->module;
    ir_for_functions (function, shader->module) {
        ir_for_instrs (instr, function) {
            unite_operands(shadows, instr);
            vec_push(shader->cx, &shadows->instrs, instr);
        }
    }
    return shadows;
}

uint32_t
shadows_reserve(struct shadows *shadows, uint32_t words)
{
    if (words > MAX_WORDS - shadows->words)
        cx_fail(shadows->module->cx, UNSUPPORTED,
                "keeps ray queries in variables of more than %d words", MAX_WORDS);
    shadows->words += words;
    return shadows->words - words;
}

void
shadows_set_source(struct shadows *shadows, const struct ir_value *source, uint32_t shadow)
{
    node_of(shadows, source)->shadow = ir_u32(shadows->module, shadow);
}

void
shadows_want(struct shadows *shadows, struct ir_value *value)
{
    if (can_carry(shadows, value))
        class_of(shadows, value)->wanted = true;
}

static bool
is_wanted(struct shadows *shadows, const struct ir_value *value)
{
    return can_carry(shadows, value) && class_of(shadows, value)->wanted;
}

struct ir_value *
shadow_of(const struct shadows *shadows, const struct ir_value *value)
{
    const struct map_entry *entry = cx_map_find(&shadows->nodes, KEY_OF(value));
    const struct node *node = entry ? entry->pointer : NULL;
    struct ir_builder folder = {.module = shadows->module};

    if (node && node->shadow)
        return node->shadow;
    if (value->op == IR_CONSTANT_CAST)
        return shadow_of(shadows, value->operands[0]);
    if (value->op == IR_CONSTANT_GEP)
        return ir_gep_leaf(&folder, value, shadow_of(shadows, value->operands[0]));
    return ir_u32(shadows->module, 0);
}

static void
reserve_variable(struct shadows *shadows, const struct ir_value *variable)
{
    if (is_wanted(shadows, variable))
        node_of(shadows, variable)->shadow =
            ir_u32(shadows->module, shadows_reserve(shadows, variable->type->element->leaves));
}

static void
reserve_places(struct shadows *shadows)
{
    vec_for (struct ir_value *, global, &shadows->module->globals)
        reserve_variable(shadows, *global);
    vec_for (struct ir_value *, instr, &shadows->instrs) {
        if ((*instr)->op == IR_ALLOCA)
            reserve_variable(shadows, *instr);
    }
    ir_for_functions (function, shadows->module) {
        for (size_t i = 0; function->entry && i <= function->type->member_count; i++) {
            const struct ir_value *passed = i ? function->arguments[i - 1] : &function->value;

            if (is_wanted(shadows, passed))
                node_of(shadows, passed)->place = shadows_reserve(shadows, 1);
        }
    }
}

static struct ir_value *
mailbox(struct shadows *shadows, struct ir_builder *b, const struct ir_value *passed)
{
    return ir_element(b, shadows->array, ir_u32(shadows->module, node_of(shadows, passed)->place));
}

static void
receive_arguments(struct shadows *shadows, struct ir_function *function)
{
    for (size_t i = 0; function->entry && i < function->type->member_count; i++) {
        const struct ir_value *argument = function->arguments[i];
        struct ir_builder b = ir_at_start(function);

        if (is_wanted(shadows, argument))
            node_of(shadows, argument)->shadow = ir_load(&b, mailbox(shadows, &b, argument));
    }
}

/* Its operands are still those of `instr`, for a phi or select; for the rest it is `x + 0`. */
static struct ir_value *
make_placeholder(struct shadows *shadows, struct ir_value *instr)
{
    struct ir_value *zero = ir_u32(shadows->module, 0), *zeros[] = {zero, zero};
    uint64_t add = IR_ADD;
    struct ir_value shape = {.op = IR_BINARY,
                             .operands = zeros,
                             .operand_count = 2,
                             .literals = &add,
                             .literal_count = 1};
    struct ir_builder b = instr->op == IR_PHI ? ir_before(instr) : ir_after(instr);

    if (instr->op == IR_PHI || instr->op == IR_SELECT)
        shape = (struct ir_value){.op = instr->op,
                                  .operands = instr->operands,
                                  .operand_count = instr->operand_count,
                                  .targets = instr->targets,
                                  .target_count = instr->target_count};
    shape.type = shadows->module->i32;
    return ir_emit(&b, shape);
}

static bool
passes_shadow_on(const struct ir_value *instr)
{
    return instr->op == IR_PHI || instr->op == IR_SELECT || instr->op == IR_GEP ||
           instr->op == IR_LOAD || (instr->op == IR_CAST && instr->type->kind == IR_POINTER) ||
           calls_own_function(instr);
}

static void
fill_placeholder(struct shadows *shadows, const struct ir_value *instr, struct ir_value *shadow)
{
    struct ir_builder b = ir_before(shadow);

    if (instr->op == IR_PHI || instr->op == IR_SELECT) {
        for (size_t i = 0; i < (instr->op == IR_PHI ? instr->operand_count : 2); i++)
            shadow->operands[i] = shadow_of(shadows, instr->operands[i]);
    } else if (instr->op == IR_CALL) {
        shadow->operands[0] = ir_load(&b, mailbox(shadows, &b, &instr->function->value));
    } else {
        struct ir_value *base = shadow_of(shadows, instr->operands[0]);

        if (instr->op == IR_LOAD)
            base = ir_load(&b, ir_element(&b, shadows->array, base));
        shadow->operands[0] = instr->op == IR_GEP ? ir_gep_leaf(&b, instr, base) : base;
    }
}

static void
send_shadows(struct shadows *shadows, struct ir_value *instr)
{
    struct ir_builder b = ir_before(instr);
    const struct ir_value *returner = &instr->block->function->value;

    if (instr->op == IR_STORE && instr->operands[1]->type == shadows->module->i32 &&
        is_wanted(shadows, instr->operands[0]))
        ir_store(&b, ir_element(&b, shadows->array, shadow_of(shadows, instr->operands[0])),
                 shadow_of(shadows, instr->operands[1]));
    if (instr->op == IR_RETURN && instr->operand_count && is_wanted(shadows, returner))
        ir_store(&b, mailbox(shadows, &b, returner), shadow_of(shadows, instr->operands[0]));
    for (size_t i = 0; calls_own_function(instr) && i < instr->operand_count; i++) {
        if (is_wanted(shadows, instr->function->arguments[i]))
            ir_store(&b, mailbox(shadows, &b, instr->function->arguments[i]),
                     shadow_of(shadows, instr->operands[i]));
    }
}

struct ir_value *
shadows_build(struct shadows *shadows)
{
    struct ir_module *module = shadows->module;

    reserve_places(shadows);
    shadows->array = ir_add_global(module, "pixlog.state",
                                   ir_type_of(module, IR_ARRAY, shadows->words, module->i32), true);
    ir_for_functions (function, module)
        receive_arguments(shadows, function);
    vec_for (struct ir_value *, instr, &shadows->instrs) {
        if (passes_shadow_on(*instr) && is_wanted(shadows, *instr))
            node_of(shadows, *instr)->shadow = make_placeholder(shadows, *instr);
    }
    vec_for (struct ir_value *, instr, &shadows->instrs) {
        if (passes_shadow_on(*instr) && is_wanted(shadows, *instr))
            fill_placeholder(shadows, *instr, node_of(shadows, *instr)->shadow);
        send_shadows(shadows, *instr);
    }
    return shadows->array;
}
