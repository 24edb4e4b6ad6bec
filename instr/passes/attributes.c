/* A hit shader may declare any struct as its attributes.  A triangle fills its first two floats. */
#include "instr/passes/pipeline_code.h"

enum { ATTRIBUTES_ARGUMENT = 1, MAX_DEPTH = 8 };

/* The way to a leaf: a GEP's operands, and then a component if that leads to a vector. */
struct path {
    struct ir_value *operands[2 + MAX_DEPTH];
    size_t count;
    struct ir_value *component;
};

static bool
find_float(struct ir_module *module, struct ir_value *pointer, uint32_t leaf, struct path *path)
{
    struct ir_type *type = ir_pointee(module, pointer->type);

    *path = (struct path){{pointer, ir_u32(module, 0)}, 2, NULL};
    if (leaf >= type->leaves)
        return false;
    while ((type->kind == IR_STRUCT || type->kind == IR_ARRAY) &&
           path->count < COUNT_OF(path->operands)) {
        uint32_t index = 0;

        for (; leaf >= ir_member(module, type, index)->leaves; index++)
            leaf -= ir_member(module, type, index)->leaves;
        path->operands[path->count++] = ir_u32(module, index);
        type = ir_member(module, type, index);
    }
    if (type->kind == IR_VECTOR) {
        path->component = ir_u32(module, leaf);
        type = type->element;
    }
    return type == module->f32;
}

static struct ir_value *
load_float(struct ir_builder *b, struct path *path)
{
    struct ir_value *value = ir_load(b, ir_emit(b, (struct ir_value){.op = IR_GEP,
                                                                     .operands = path->operands,
                                                                     .operand_count = path->count,
                                                                     .literals = (uint64_t[]){true},
                                                                     .literal_count = 1}));

    if (!path->component)
        return value;
    return ir_emit(b, (struct ir_value){.op = IR_EXTRACT_ELEMENT,
                                        .operands = (struct ir_value *[]){value, path->component},
                                        .operand_count = 2});
}

static struct ir_value *
own_attributes(const struct ir_function *function)
{
    return function->type->member_count > ATTRIBUTES_ARGUMENT
               ? function->arguments[ATTRIBUTES_ARGUMENT]
               : NULL;
}

bool
attributes_read_barycentrics(struct ir_builder *b, struct ir_value *hit_object,
                             struct ir_value *barycentrics[2])
{
    struct ir_module *module = b->module;
    struct ir_function *function = b->before->block->function;
    struct ir_type *pair = ir_type_of(module, IR_VECTOR, 2, module->f32), *built_in = NULL;
    struct path paths[2];

    if (hit_object)
        built_in =
            ir_struct_named(module, "struct.BuiltInTriangleIntersectionAttributes", &pair, 1);

    struct ir_value *attributes =
        hit_object ? ir_alloca(function, built_in) : own_attributes(function);

    if (!attributes || !find_float(module, attributes, 0, &paths[0]) ||
        !find_float(module, attributes, 1, &paths[1]))
        return false;
    if (hit_object)
        dxop_call(b, DXOP_HIT_OBJECT_ATTRIBUTES, built_in, VALUES(hit_object, attributes));
    for (size_t i = 0; i < 2; i++)
        barycentrics[i] = load_float(b, &paths[i]);
    return true;
}
