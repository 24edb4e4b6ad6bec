#include "instr/ir/ir.h"

static uint32_t
saturate(uint64_t count)
{
    return count < UINT32_MAX ? (uint32_t)count : UINT32_MAX;
}

static struct ir_type *
make_type(struct ir_module *module, struct ir_type shape)
{
    struct ir_type *type = cx_copy(module->cx, &shape, 1, sizeof shape);

    type->members = cx_copy(module->cx, shape.members, shape.member_count, sizeof *shape.members);
    type->depth = shape.element ? shape.element->depth + 1 : 0;
    type->leaves = shape.kind != IR_STRUCT;
    if (shape.element && (shape.kind == IR_ARRAY || shape.kind == IR_VECTOR))
        type->leaves = saturate((uint64_t)shape.count * shape.element->leaves);
    for (size_t i = 0; i < shape.member_count; i++) {
        type->leaves = saturate((uint64_t)type->leaves + shape.members[i]->leaves);
        if (shape.members[i]->depth >= type->depth)
            type->depth = shape.members[i]->depth + 1;
    }
    cx_require(module->cx, type->depth <= IR_MAX_NESTING, "types are nested too deeply");
    return type;
}

struct ir_type *
ir_type_intern(struct ir_module *module, struct ir_type shape)
{
    struct context *cx = module->cx;

    if (shape.name) {
        struct ir_type *type = make_type(module, shape);

        cx_map_entry(cx, &module->named_types, string_span(shape.name))->pointer = type;
        return type;
    }
    module->key.count = 0;
    blob_add_words(cx, &module->key, WORDS(shape.kind, shape.count));
    blob_add(cx, &module->key, KEY_OF(shape.element));
    for (size_t i = 0; i < shape.member_count; i++)
        blob_add(cx, &module->key, KEY_OF(shape.members[i]));

    struct map_entry *entry = cx_map_entry(cx, &module->types, blob_span(&module->key));

    if (entry->is_new)
        entry->pointer = make_type(module, shape);
    return entry->pointer;
}

struct ir_type *
ir_type_of(struct ir_module *module, enum ir_type_kind kind, uint32_t count,
           struct ir_type *element)
{
    return ir_type_intern(module,
                          (struct ir_type){.kind = kind, .count = count, .element = element});
}

struct ir_type *
ir_struct_named(struct ir_module *module, const char *name, struct ir_type **members, size_t count)
{
    const struct map_entry *known = cx_map_find(&module->named_types, string_span(name));
    struct ir_type shape = {
        .kind = IR_STRUCT, .members = members, .member_count = count, .name = name};

    return known ? known->pointer : ir_type_intern(module, shape);
}

struct ir_type *
ir_pointee(struct ir_module *module, const struct ir_type *pointer)
{
    cx_require(module->cx, pointer->kind == IR_POINTER, "an address is not a pointer");
    return pointer->element;
}

struct ir_type *
ir_member(struct ir_module *module, const struct ir_type *aggregate, uint64_t index)
{
    if (aggregate->kind == IR_ARRAY || aggregate->kind == IR_VECTOR)
        return aggregate->element;
    cx_require(module->cx, aggregate->kind == IR_STRUCT && index < aggregate->member_count,
               "an index selects no member");
    return aggregate->members[index];
}

uint32_t
ir_leaf_offset(const struct ir_type *aggregate, uint64_t index)
{
    uint32_t offset = 0;

    if (aggregate->kind != IR_STRUCT)
        return (uint32_t)index * aggregate->element->leaves;
    for (size_t i = 0; i < index; i++)
        offset += aggregate->members[i]->leaves;
    return offset;
}

static struct ir_type *
gep_type(struct ir_module *module, const struct ir_value *gep)
{
    cx_require(module->cx, gep->operand_count > 0, "an address has no base");

    struct ir_type *type = ir_pointee(module, gep->operands[0]->type);

    for (size_t i = 2; i < gep->operand_count; i++) {
        const struct ir_value *index = gep->operands[i];

        type = ir_member(module, type, index->op == IR_NUMBER ? index->bits : UINT64_MAX);
    }
    return ir_type_of(module, IR_POINTER, gep->operands[0]->type->count, type);
}

static struct ir_type *
vector_like(struct ir_module *module, const struct ir_type *model, struct ir_type *element)
{
    return model->kind == IR_VECTOR ? ir_type_of(module, IR_VECTOR, model->count, element)
                                    : element;
}

struct ir_type *
ir_result_type(struct ir_module *module, const struct ir_value *value)
{
    if (ir_is_gep(value))
        return gep_type(module, value);
    if (!value->operand_count)
        return module->void_type;

    struct ir_type *type = value->operands[0]->type;

    switch (value->op) {
    case IR_BINARY:
    case IR_SELECT:
    case IR_INSERT_ELEMENT:
    case IR_INSERT_VALUE: return type;
    case IR_COMPARE: return vector_like(module, type, module->i1);
    case IR_EXTRACT_ELEMENT: return ir_member(module, type, UINT64_MAX);
    case IR_SHUFFLE:
        return vector_like(module, value->operands[2]->type, ir_member(module, type, UINT64_MAX));
    case IR_LOAD:
    case IR_ATOMIC_RMW: return ir_pointee(module, type);
    case IR_EXTRACT_VALUE:
        for (size_t i = 0; i < value->literal_count; i++)
            type = ir_member(module, type, value->literals[i]);
        return type;
    case IR_COMPARE_EXCHANGE: {
        struct ir_type *members[] = {ir_pointee(module, type), module->i1};

        return ir_type_intern(
            module, (struct ir_type){.kind = IR_STRUCT, .members = members, .member_count = 2});
    }
    default: return module->void_type;
    }
}
