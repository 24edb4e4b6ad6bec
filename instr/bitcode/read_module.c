#include "instr/bitcode/bitcode.h"
#include "instr/bitcode/reader.h"

const struct instr_format bitcode_formats[IR_OP_COUNT] = {
#define OP(name, mnemonic, code, layout) [IR_##name] = {code, layout},
#include "instr/ir/ops.def"
#undef OP
};

_Noreturn void
bitcode_refuse(const struct bitcode_reader *reader, const char *what)
{
    cx_fail(reader->cx, UNSUPPORTED,
            "the bitcode has %s (code %llu), which pixlog cannot represent", what,
            (unsigned long long)reader->bits->code);
}

struct ir_value *
bitcode_value(const struct bitcode_reader *reader, uint64_t number)
{
    if (number >= reader->values.count || !reader->values.items[number])
        bits_fail(reader->bits, "a value is not defined");
    return reader->values.items[number];
}

struct ir_value *
bitcode_early_value(struct bitcode_reader *reader, uint64_t number, struct ir_type *type)
{
    if (number < reader->values.count)
        return bitcode_value(reader, number);

    struct map_entry *entry = cx_map_entry(reader->cx, &reader->early_values, KEY_OF(number));

    if (entry->is_new) {
        entry->pointer = cx_new(reader->cx, struct ir_value);
        reader->undefined_values++;
    }

    struct ir_value *value = entry->pointer;

    if (type && value->type && value->type != type)
        bits_fail(reader->bits, "a value is used with two types");
    value->type = type ? type : value->type;
    return value;
}

struct ir_record
bitcode_copy_record(const struct bitcode_reader *reader, size_t first)
{
    const bits_fields *fields = &reader->bits->fields;
    size_t count = fields->count > first ? fields->count - first : 0;

    return (struct ir_record){
        cx_copy(reader->cx, count ? fields->items + first : NULL, count, sizeof(uint64_t)), count};
}

const char *
bitcode_name(const struct bitcode_reader *reader, size_t first)
{
    struct span name = bits_string(reader->bits, first);

    if (memchr(name.bytes, 0, name.size))
        bitcode_refuse(reader, "a name with a NUL in it");
    return (const char *)name.bytes;
}

/* Those that refer to sections, comdats, collectors and other values. */
static void
refuse_references(const struct bitcode_reader *reader, const size_t *fields, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (fields[i] < reader->bits->fields.count && bits_field(reader->bits, fields[i]))
            bitcode_refuse(reader, "a symbol with a section, comdat, collector or prefix");
    }
}

/* type, constant and address space, initializer, linkage, alignment, section, ... */
static void
read_global(struct bitcode_reader *reader)
{
    static const size_t references[] = {5, 11};
    struct ir_value *global = cx_new(reader->cx, struct ir_value);
    struct ir_type *type = bitcode_type(reader, bits_field(reader->bits, 0));
    uint64_t kind = bits_field(reader->bits, 1);
    struct ir_record rest = bitcode_copy_record(reader, 2);

    bits_field(reader->bits, 5);
    refuse_references(reader, references, COUNT_OF(references));
    if (kind & GLOBAL_EXPLICIT_TYPE)
        type = ir_type_of(reader->module, IR_POINTER, (uint32_t)(kind >> GLOBAL_SPACE_SHIFT), type);
    ir_pointee(reader->module, type);
    *global = (struct ir_value){
        .op = IR_GLOBAL,
        .type = type,
        .name = "",
        .bits = rest.fields[0], /* until link_initializers() */
        .literals = (uint64_t *)rest.fields,
        .literal_count = rest.count,
    };
    global->literals[IR_GLOBAL_IS_CONSTANT] = kind & 1;
    vec_push(reader->cx, &reader->module->globals, global);
    vec_push(reader->cx, &reader->values, global);
}

static void
link_initializers(struct bitcode_reader *reader)
{
    vec_for (struct ir_value *, at, &reader->module->globals) {
        struct ir_value *global = *at;

        if (!global->bits)
            continue;
        global->operands = cx_array(reader->cx, struct ir_value *, 1);
        global->operands[global->operand_count++] = bitcode_value(reader, global->bits - 1);
        global->bits = 0;
    }
}

/* type, convention, is a declaration, linkage, attributes, alignment, section, ... */
static void
read_prototype(struct bitcode_reader *reader)
{
    static const size_t references[] = {6, 8, 10, 12, 13, 14};
    struct ir_type *type = bitcode_type(reader, bits_field(reader->bits, 0));

    type = type->kind == IR_POINTER ? type->element : type;
    if (type->kind != IR_FUNCTION_TYPE)
        bits_fail(reader->bits, "a function has no function type");
    refuse_references(reader, references, COUNT_OF(references));

    struct ir_function *function = ir_add_function(reader->module, type);
    struct ir_value *value = &function->value;

    value->literals[IR_FUNCTION_CONVENTION] = bits_field(reader->bits, 1);
    for (size_t i = 1; i < value->literal_count && i + 2 < reader->bits->fields.count; i++)
        value->literals[i] = bits_field(reader->bits, i + 2);
    if (!bits_field(reader->bits, 2))
        function->arguments = cx_array(reader->cx, struct ir_value *, type->member_count);
    vec_push(reader->cx, &reader->values, value);
}

static void
read_module_record(struct bitcode_reader *reader)
{
    switch (reader->bits->code) {
    case MODULE_VERSION:
        if (bits_field(reader->bits, 0) != 1)
            bitcode_refuse(reader, "the format of an LLVM other than 3.7");
        break;
    case MODULE_TRIPLE: reader->module->triple = bitcode_name(reader, 0); break;
    case MODULE_LAYOUT: reader->module->layout = bitcode_name(reader, 0); break;
    case MODULE_GLOBAL: read_global(reader); break;
    case MODULE_FUNCTION: read_prototype(reader); break;
    case MODULE_ALIAS: bitcode_refuse(reader, "an alias");
    case MODULE_ASSEMBLY: bitcode_refuse(reader, "inline assembly");
    case MODULE_COMDAT: bitcode_refuse(reader, "a comdat");
    case MODULE_SECTION: bitcode_refuse(reader, "a section");
    default: bitcode_refuse(reader, "an unknown module record");
    }
}

static void
read_attributes(struct bitcode_reader *reader)
{
    while (bits_next_record(reader->bits)) {
        struct ir_record record = bitcode_copy_record(reader, 0);

        if (reader->bits->code == ATTRIBUTE_LIST)
            vec_push(reader->cx, &reader->module->attribute_lists, record);
        else if (reader->bits->code == ATTRIBUTE_GROUP && record.count)
            vec_push(reader->cx, &reader->module->attribute_groups, record);
        else
            bitcode_refuse(reader, "an unknown attribute record");
    }
}

static void
read_symbols(struct bitcode_reader *reader)
{
    while (bits_next_record(reader->bits)) {
        struct ir_value *symbol = bitcode_value(reader, bits_field(reader->bits, 0));

        if (symbol->op != IR_GLOBAL && symbol->op != IR_FUNCTION)
            bits_fail(reader->bits, "a constant has a name");
        ir_name_symbol(reader->module, symbol, bitcode_name(reader, 1));
    }
}

/* Bodies come in the order of the prototypes that promise one. */
static struct ir_function *
awaiting_body(struct ir_function *function)
{
    while (function && (!function->arguments || function->entry))
        function = function->next;
    return function;
}

static void
read_module_block(struct bitcode_reader *reader, struct ir_function **latest_body)
{
    uint64_t block = reader->bits->code;

    if (block == BLOCK_USE_ORDER) { /* only a hint for tools that compare modules */
        bits_skip(reader->bits);
        return;
    }
    bits_enter(reader->bits);
    switch (block) {
    case BLOCK_ATTRIBUTE_LISTS:
    case BLOCK_ATTRIBUTE_GROUPS: read_attributes(reader); break;
    case BLOCK_TYPES: bitcode_read_types(reader); break;
    case BLOCK_CONSTANTS: bitcode_read_constants(reader); break;
    case BLOCK_METADATA: bitcode_read_metadata(reader, false); break;
    case BLOCK_SYMBOLS: read_symbols(reader); break;
    case BLOCK_FUNCTION:
        *latest_body = awaiting_body(*latest_body ? *latest_body : reader->module->functions);
        if (!*latest_body)
            bits_fail(reader->bits, "a body has no function");
        bitcode_read_function(reader, *latest_body);
        break;
    default: bitcode_refuse(reader, "an unknown block");
    }
}

struct ir_module *
bitcode_read(struct context *cx, struct span bytes)
{
    struct bitcode_reader reader = {
        .cx = cx, .bits = bits_open(cx, bytes), .module = ir_module_create(cx)};
    struct ir_function *latest_body = NULL;

    bits_next(reader.bits);
    if (!reader.bits->is_block || reader.bits->code != BLOCK_MODULE)
        bitcode_refuse(&reader, "the format of an LLVM other than 3.7");
    bits_enter(reader.bits);
    while (bits_next(reader.bits)) {
        if (reader.bits->is_block)
            read_module_block(&reader, &latest_body);
        else
            read_module_record(&reader);
    }
    if (awaiting_body(reader.module->functions))
        bits_fail(reader.bits, "a function has no body");
    link_initializers(&reader);
    ir_verify(reader.module, PIXLOG_MALFORMED);
    return reader.module;
}
