#include "instr/ir/ir.h"

static struct ir_md *
make_node(struct ir_module *module, struct ir_md node)
{
    return cx_copy(module->cx, &node, 1, sizeof node);
}

struct ir_md *
ir_md_string(struct ir_module *module, const char *string)
{
    return make_node(module, (struct ir_md){.kind = IR_MD_STRING, .string = string_span(string)});
}

struct ir_md *
ir_md_value(struct ir_module *module, struct ir_value *value)
{
    if (!value->metadata)
        value->metadata = make_node(module, (struct ir_md){.kind = IR_MD_VALUE, .value = value});
    return value->metadata;
}

struct ir_md *
ir_md_number(struct ir_module *module, struct ir_type *type, uint64_t number)
{
    return ir_md_value(module, ir_number(module, type, number));
}

struct ir_md *
ir_md_tuple(struct ir_module *module, struct ir_md *const *operands, size_t count)
{
    return make_node(module, (struct ir_md){
                                 .kind = IR_MD_TUPLE,
                                 .operands = cx_copy(module->cx, operands, count, sizeof *operands),
                                 .count = count,
                             });
}

struct ir_md *
ir_md_with(struct ir_module *module, const struct ir_md *tuple, size_t index, struct ir_md *operand)
{
    size_t count = index < ir_md_count(tuple) ? ir_md_count(tuple) : index + 1;
    struct ir_md **operands = cx_array(module->cx, struct ir_md *, count);

    for (size_t i = 0; i < count; i++)
        operands[i] = i == index ? operand : ir_md_at(tuple, i);
    return make_node(module,
                     (struct ir_md){.kind = IR_MD_TUPLE, .operands = operands, .count = count});
}

size_t
ir_md_count(const struct ir_md *tuple)
{
    return tuple && tuple->kind == IR_MD_TUPLE ? tuple->count : 0;
}

struct ir_md *
ir_md_at(const struct ir_md *tuple, size_t index)
{
    return index < ir_md_count(tuple) ? tuple->operands[index] : NULL;
}

struct ir_value *
ir_md_value_at(const struct ir_md *tuple, size_t index)
{
    const struct ir_md *node = ir_md_at(tuple, index);

    return node ? node->value : NULL;
}

uint64_t
ir_md_number_at(struct ir_module *module, const struct ir_md *tuple, size_t index)
{
    const struct ir_value *value = ir_md_value_at(tuple, index);

    cx_require(module->cx, value && value->op == IR_NUMBER, "the metadata lacks a number");
    return value->bits;
}

const char *
ir_md_string_at(struct ir_module *module, const struct ir_md *tuple, size_t index)
{
    const struct ir_md *node = ir_md_at(tuple, index);

    cx_require(module->cx, node && node->kind == IR_MD_STRING, "the metadata lacks a string");
    return (const char *)node->string.bytes;
}

uint32_t *
ir_md_words_at(struct ir_module *module, const struct ir_md *tuple, size_t index, size_t *count)
{
    const struct ir_value *array = ir_md_value_at(tuple, index);

    cx_require(module->cx,
               array && array->type->kind == IR_ARRAY &&
                   (array->op == IR_DATA || array->op == IR_ZERO),
               "the metadata lacks an array");
    *count = array->type->count;

    uint32_t *words = cx_array(module->cx, uint32_t, *count);

    for (size_t i = 0; i < array->literal_count; i++)
        words[i] = (uint32_t)array->literals[i];
    return words;
}

struct ir_named_md *
ir_md_named(struct ir_module *module, const char *name)
{
    vec_for (struct ir_named_md, named, &module->named_metadata) {
        if (strcmp(named->name, name) == 0)
            return named;
    }
    return NULL;
}

struct ir_md *
ir_md_first(struct ir_module *module, const char *name)
{
    const struct ir_named_md *named = ir_md_named(module, name);

    return named && named->nodes.count ? named->nodes.items[0] : NULL;
}

void
ir_md_set_first(struct ir_module *module, const char *name, struct ir_md *node)
{
    struct ir_named_md *named = ir_md_named(module, name);

    if (!named) {
        vec_push(module->cx, &module->named_metadata, (struct ir_named_md){.name = name});
        named = &module->named_metadata.items[module->named_metadata.count - 1];
    }
    if (named->nodes.count)
        named->nodes.items[0] = node;
    else
        vec_push(module->cx, &named->nodes, node);
}

static bool
kind_is(struct ir_record record, const char *name)
{
    size_t length = 0;

    while (name[length] && length + 1 < record.count &&
           record.fields[length + 1] == (uint8_t)name[length])
        length++;
    return !name[length] && length + 1 == record.count;
}

struct ir_md *
ir_md_attached(const struct ir_module *module, const struct ir_value *instr, const char *kind)
{
    for (const struct ir_attachment *at = instr->attachments; at; at = at->next) {
        vec_for (const struct ir_record, record, &module->attachment_kinds) {
            if (record->fields[0] == at->kind && kind_is(*record, kind))
                return at->node;
        }
    }
    return NULL;
}
