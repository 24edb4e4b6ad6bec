#include "instr/bitcode/bitcode.h"
#include "instr/bitcode/writer.h"

static void
write_records(struct bits_writer *bits, unsigned block, unsigned code,
              const struct ir_record *records, size_t count)
{
    if (!count)
        return;
    bits_begin_block(bits, block);
    for (size_t i = 0; i < count; i++) {
        bits_add_all(bits, records[i].fields, records[i].count);
        if (code == METADATA_KIND)
            bits_emit_text(bits, code, (struct span){0});
        else
            bits_emit(bits, code);
    }
    bits_end_block(bits);
}

/* Adds its fields and returns its code. */
static unsigned
describe_type(struct bits_writer *bits, const struct ir_type *type)
{
    switch (type->kind) {
    case IR_VOID: return TYPE_VOID;
    case IR_LABEL: return TYPE_LABEL;
    case IR_METADATA_TYPE: return TYPE_METADATA;
    case IR_FLOAT:
        return type->count == 16 ? TYPE_HALF : type->count == 32 ? TYPE_FLOAT : TYPE_DOUBLE;
    case IR_POINTER:
        bits_add(bits, type->element->id);
        bits_add(bits, type->count);
        return TYPE_POINTER;
    default: break;
    }
    bits_add(bits, type->count);
    if (type->element)
        bits_add(bits, type->element->id);
    for (size_t i = 0; i < type->member_count; i++)
        bits_add(bits, type->members[i]->id);
    switch (type->kind) {
    case IR_INTEGER: return TYPE_INTEGER;
    case IR_ARRAY: return TYPE_ARRAY;
    case IR_VECTOR: return TYPE_VECTOR;
    case IR_OPAQUE: return TYPE_OPAQUE;
    case IR_STRUCT: return type->name ? TYPE_NAMED_STRUCT : TYPE_STRUCT;
    default: return TYPE_FUNCTION;
    }
}

static void
write_types(struct bitcode_writer *writer)
{
    struct bits_writer *bits = &writer->bits;

    bits_begin_block(bits, BLOCK_TYPES);
    bits_add(bits, writer->types.count);
    bits_emit(bits, TYPE_COUNT);
    vec_for (struct ir_type *, type, &writer->types) {
        if ((*type)->name && *(*type)->name)
            bits_emit_text(bits, TYPE_NAME, string_span((*type)->name));
        bits_emit(bits, describe_type(bits, *type));
    }
    bits_end_block(bits);
}

static void
write_symbol(struct bits_writer *bits, const struct ir_value *symbol)
{
    bits_add(bits, symbol->type->element->id);
    if (symbol->op == IR_GLOBAL) {
        bits_add(bits, symbol->literals[IR_GLOBAL_IS_CONSTANT] | GLOBAL_EXPLICIT_TYPE |
                           (uint64_t)symbol->type->count << GLOBAL_SPACE_SHIFT);
        bits_add(bits, symbol->operand_count ? symbol->operands[0]->id + 1 : 0);
    } else {
        bits_add(bits, symbol->literals[IR_FUNCTION_CONVENTION]);
        bits_add(bits, !symbol->function->entry);
    }
    bits_add_all(bits, symbol->literals + 1, symbol->literal_count - 1);
    bits_emit(bits, symbol->op == IR_GLOBAL ? MODULE_GLOBAL : MODULE_FUNCTION);
}

static unsigned
describe_number(struct bits_writer *bits, const struct ir_value *number)
{
    uint64_t sign = UINT64_C(1) << (number->type->count - 1);

    if (!number->bits)
        return CONSTANT_NULL;
    if (number->type->kind == IR_FLOAT) {
        bits_add(bits, number->bits);
        return CONSTANT_FLOAT;
    }
    bits_add(bits, encode_signed((number->bits ^ sign) - sign));
    return CONSTANT_INTEGER;
}

static unsigned
describe_constant(struct bits_writer *bits, const struct ir_value *value)
{
    switch (value->op) {
    case IR_NUMBER: return describe_number(bits, value);
    case IR_ZERO: return CONSTANT_NULL;
    case IR_UNDEF: return CONSTANT_UNDEF;
    case IR_DATA:
        bits_add_all(bits, value->literals, value->literal_count);
        return value->type->kind == IR_ARRAY && value->type->element->count == 8 ? CONSTANT_STRING
                                                                                 : CONSTANT_DATA;
    case IR_CONSTANT_CAST: bits_add(bits, value->literals[0]); break;
    case IR_CONSTANT_GEP: bits_add(bits, value->operands[0]->type->element->id); break;
    default: break;
    }
    for (size_t i = 0; i < value->operand_count; i++) {
        if (value->op != IR_AGGREGATE)
            bits_add(bits, value->operands[i]->type->id);
        bits_add(bits, value->operands[i]->id);
    }
    if (value->op == IR_CONSTANT_GEP)
        return value->literals[0] ? CONSTANT_INBOUNDS_GEP : CONSTANT_GEP;
    return value->op == IR_AGGREGATE ? CONSTANT_AGGREGATE : CONSTANT_CAST;
}

void
bitcode_write_constants(struct bitcode_writer *writer, size_t first)
{
    struct bits_writer *bits = &writer->bits;
    const struct ir_type *type = NULL;

    if (first == writer->values.count)
        return;
    bits_begin_block(bits, BLOCK_CONSTANTS);
    for (size_t i = first; i < writer->values.count; i++) {
        const struct ir_value *value = writer->values.items[i];

        if (i == first || value->type != type) {
            type = value->type;
            bits_add(bits, type->id);
            bits_emit(bits, CONSTANT_SET_TYPE);
        }
        bits_emit(bits, describe_constant(bits, value));
    }
    bits_end_block(bits);
}

static void
write_node(struct bits_writer *bits, const struct ir_md *node)
{
    if (node->kind == IR_MD_STRING) {
        bits_emit_text(bits, METADATA_STRING, node->string);
    } else if (node->kind == IR_MD_VALUE) {
        bits_add(bits, node->value->type->id);
        bits_add(bits, node->value->id);
        bits_emit(bits, METADATA_VALUE);
    } else {
        for (size_t i = 0; i < node->count; i++)
            bits_add(bits, node->operands[i] ? node->operands[i]->id + 1 : 0);
        bits_emit(bits, node->distinct ? METADATA_DISTINCT_TUPLE : METADATA_TUPLE);
    }
}

static void
write_metadata(struct bitcode_writer *writer)
{
    struct bits_writer *bits = &writer->bits;

    bits_begin_block(bits, BLOCK_METADATA);
    vec_for (struct ir_md *, node, &writer->nodes)
        write_node(bits, *node);
    vec_for (const struct ir_named_md, named, &writer->module->named_metadata) {
        bits_emit_text(bits, METADATA_NAME, string_span(named->name));
        vec_for (struct ir_md *, node, &named->nodes)
            bits_add(bits, (*node)->id);
        bits_emit(bits, METADATA_NAMED);
    }
    bits_end_block(bits);
}

static void
write_symbol_names(struct bitcode_writer *writer, size_t count)
{
    bits_begin_block(&writer->bits, BLOCK_SYMBOLS);
    for (size_t i = 0; i < count; i++) {
        const char *name = writer->values.items[i]->name;

        if (*name) {
            bits_add(&writer->bits, i);
            bits_emit_text(&writer->bits, SYMBOL_VALUE, string_span(name));
        }
    }
    bits_end_block(&writer->bits);
}

struct span
bitcode_write(struct ir_module *module)
{
    struct bitcode_writer writer = {.cx = module->cx, .module = module};
    struct bits_writer *bits = &writer.bits;
    size_t symbols = bitcode_number_module(&writer);

    bits_begin(bits, module->cx);
    bits_begin_block(bits, BLOCK_MODULE);
    bits_add(bits, 1);
    bits_emit(bits, MODULE_VERSION);
    write_records(bits, BLOCK_ATTRIBUTE_GROUPS, ATTRIBUTE_GROUP, module->attribute_groups.items,
                  module->attribute_groups.count);
    write_records(bits, BLOCK_ATTRIBUTE_LISTS, ATTRIBUTE_LIST, module->attribute_lists.items,
                  module->attribute_lists.count);
    write_types(&writer);
    bits_emit_text(bits, MODULE_TRIPLE, string_span(module->triple));
    bits_emit_text(bits, MODULE_LAYOUT, string_span(module->layout));
    for (size_t i = 0; i < symbols; i++)
        write_symbol(bits, writer.values.items[i]);
    bitcode_write_constants(&writer, symbols);
    write_metadata(&writer);
    write_records(bits, BLOCK_METADATA, METADATA_KIND, module->attachment_kinds.items,
                  module->attachment_kinds.count);
    write_symbol_names(&writer, symbols);
    ir_for_functions (function, module) {
        if (function->entry)
            bitcode_write_function(&writer, function);
    }
    bits_end_block(bits);
    return blob_span(&bits->out);
}
