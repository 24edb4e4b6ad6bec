/* Finds what the module uses, and puts each thing after its parts. */
#include <stdlib.h>

#include "instr/bitcode/writer.h"

#define IS_LISTED(list, item) ((item)->id < (list).count && (list).items[(item)->id] == (item))

#define LIST(writer, list, item)                                                                   \
    ((item)->id = (uint32_t)(list).count, vec_push((writer)->cx, &(list), item))

static void
list_type(struct bitcode_writer *writer, struct ir_type *type)
{
    if (IS_LISTED(writer->types, type))
        return;
    if (type->element)
        list_type(writer, type->element);
    for (size_t i = 0; i < type->member_count; i++)
        list_type(writer, type->members[i]);
    LIST(writer, writer->types, type);
}

static void
list_constant(struct bitcode_writer *writer, struct ir_value *value)
{
    if (value->op == IR_METADATA)
        cx_fail(writer->cx, UNSUPPORTED, "the DXIL part has calls of debug intrinsics");
    if (!ir_is_constant(value) || IS_LISTED(writer->values, value))
        return;
    if (value->op == IR_FUNCTION)
        cx_fail(writer->cx, UNSUPPORTED, "%s is used other than by calls", value->name);
    for (size_t i = 0; i < value->operand_count; i++)
        list_constant(writer, value->operands[i]);
    list_type(writer, value->type);
    LIST(writer, writer->values, value);
}

static void
list_node(struct bitcode_writer *writer, struct ir_md *node, unsigned depth)
{
    if (!node || IS_LISTED(writer->nodes, node) || node->id == UINT32_MAX)
        return;
    if (node->kind == IR_MD_DEBUG)
        cx_fail(writer->cx, UNSUPPORTED, "the DXIL part has debug metadata");
    cx_require(writer->cx, depth <= IR_MAX_NESTING, "metadata is nested too deeply");
    node->id = UINT32_MAX; /* Loop hints refer to themselves. */
    if (node->value)
        list_constant(writer, node->value);
    for (size_t i = 0; i < node->count; i++)
        list_node(writer, node->operands[i], depth + 1);
    LIST(writer, writer->nodes, node);
}

/* By type, since each change of type costs a record; compound constants keep their order, last. */
static int
compare_constants(const void *left, const void *right)
{
    const struct ir_value *a = *(struct ir_value *const *)left,
                          *b = *(struct ir_value *const *)right;
    uint32_t a_group = a->operand_count ? UINT32_MAX : a->type->id;
    uint32_t b_group = b->operand_count ? UINT32_MAX : b->type->id;

    if (a_group != b_group)
        return a_group < b_group ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

static void
sort_constants(struct bitcode_writer *writer, size_t first)
{
    if (first < writer->values.count)
        qsort(writer->values.items + first, writer->values.count - first, sizeof(struct ir_value *),
              compare_constants);
    for (size_t i = first; i < writer->values.count; i++)
        writer->values.items[i]->id = (uint32_t)i;
}

static void
list_operands(struct bitcode_writer *writer, struct ir_function *function)
{
    ir_for_instrs (instr, function) {
        for (size_t i = 0; instr->op != IR_NOTE && i < instr->operand_count; i++)
            list_constant(writer, instr->operands[i]);
    }
}

size_t
bitcode_number_module(struct bitcode_writer *writer)
{
    struct ir_module *module = writer->module;

    vec_for (struct ir_value *, global, &module->globals)
        LIST(writer, writer->values, *global);
    ir_for_functions (function, module)
        LIST(writer, writer->values, &function->value);

    size_t first_constant = writer->values.count;

    for (size_t i = 0; i < first_constant; i++) {
        struct ir_value *symbol = writer->values.items[i];

        list_type(writer, symbol->type);
        if (symbol->operand_count)
            list_constant(writer, symbol->operands[0]);
    }
    vec_for (const struct ir_named_md, named, &module->named_metadata) {
        vec_for (struct ir_md *, node, &named->nodes)
            list_node(writer, *node, 0);
    }
    ir_for_functions (function, module) {
        ir_for_instrs (instr, function) {
            list_type(writer, instr->type);
            for (const struct ir_attachment *at = instr->attachments; at; at = at->next)
                list_node(writer, at->node, 0);
        }
    }
    sort_constants(writer, first_constant);

    /* The functions' own constants come later, but their types are needed now. */
    size_t count = writer->values.count;

    ir_for_functions (function, module)
        list_operands(writer, function);
    writer->values.count = count;
    return first_constant;
}

size_t
bitcode_number_function(struct bitcode_writer *writer, struct ir_function *function)
{
    for (size_t i = 0; i < function->type->member_count; i++)
        LIST(writer, writer->values, function->arguments[i]);

    size_t first_constant = writer->values.count;

    list_operands(writer, function);
    sort_constants(writer, first_constant);

    uint32_t values = (uint32_t)writer->values.count, blocks = 0;

    ir_for_blocks (block, function)
        block->id = blocks++;
    ir_for_instrs (instr, function) {
        instr->id = values; /* which its operands count back from, even if it has no result */
        values += ir_has_result(instr);
    }
    return first_constant;
}
