#include "instr/bitcode/reader.h"

struct body {
    struct bitcode_reader *reader;
    struct ir_function *function;
    VEC(struct ir_block *) blocks;
    size_t current_block;
    ir_values instrs;
    const struct ir_location *location; /* the latest */

    /* The instruction being read */
    struct ir_value instr;
    size_t field;
};

static bool
has_fields(const struct body *body)
{
    return body->field < body->reader->bits->fields.count;
}

static uint64_t
take_field(struct body *body)
{
    return bits_field(body->reader->bits, body->field++);
}

static struct ir_type *
take_type(struct body *body)
{
    return bitcode_type(body->reader, take_field(body));
}

/* Operands count back from the next value's number, modulo 2^32. */
static uint32_t
absolute(const struct body *body, uint64_t relative)
{
    return (uint32_t)(body->reader->values.count - relative);
}

static struct ir_value *
take_typed_value(struct body *body)
{
    uint32_t number = absolute(body, take_field(body));

    return bitcode_early_value(body->reader, number,
                               number < body->reader->values.count ? NULL : take_type(body));
}

static struct ir_value *
take_value(struct body *body, struct ir_type *type)
{
    return bitcode_early_value(body->reader, absolute(body, take_field(body)), type);
}

static void
add_operand(struct body *body, struct ir_value *value)
{
    body->instr.operands[body->instr.operand_count++] = value;
}

static void
take_literal(struct body *body)
{
    uint64_t literal = take_field(body);

    body->instr.literals[body->instr.literal_count++] = literal;
}

static struct ir_block *
block_at(const struct body *body, uint64_t number)
{
    if (number >= body->blocks.count)
        bits_fail(body->reader->bits, "a block is not declared");
    return body->blocks.items[number];
}

static void
take_target(struct body *body)
{
    struct ir_block *target = block_at(body, take_field(body));

    body->instr.targets[body->instr.target_count++] = target;
}

static void
take_part(struct body *body, char part)
{
    switch (part) {
    case 'V': add_operand(body, take_typed_value(body)); break;
    case 'v': add_operand(body, take_value(body, NULL)); break;
    case 't': body->instr.type = take_type(body); break;
    case 'p': take_type(body); break;
    default: take_literal(body);
    }
}

static void
read_by_layout(struct body *body, const char *layout)
{
    for (; *layout; layout++) {
        if (layout[1] != '*') {
            take_part(body, *layout);
            continue;
        }
        while (has_fields(body))
            take_part(body, *layout);
        break;
    }
}

static struct ir_value *
take_metadata(struct body *body, struct ir_type *type)
{
    struct ir_value *wrapper = cx_new(body->reader->cx, struct ir_value);

    wrapper->op = IR_METADATA;
    wrapper->type = type;
    wrapper->metadata = bitcode_node(body->reader, absolute(body, take_field(body)));
    return wrapper;
}

/* attributes, convention, type, callee, arguments */
static void
read_call(struct body *body)
{
    take_literal(body);
    take_literal(body);
    take_type(body);

    const struct ir_value *callee = take_typed_value(body);

    if (callee->op != IR_FUNCTION)
        bitcode_refuse(body->reader, "an indirect call");

    const struct ir_type *type = callee->function->type;

    body->instr.function = callee->function;
    body->instr.type = type->element;
    for (size_t i = 0; i < type->member_count; i++)
        add_operand(body, type->members[i]->kind == IR_METADATA_TYPE
                              ? take_metadata(body, type->members[i])
                              : take_value(body, type->members[i]));
}

static void
read_irregular(struct body *body)
{
    struct bitcode_reader *reader = body->reader;
    struct ir_value *instr = &body->instr;

    switch (instr->op) {
    case IR_CALL: read_call(body); break;
    case IR_ALLOCA: /* type, the count's type, the count, alignment */
        instr->type = ir_type_of(reader->module, IR_POINTER, 0, take_type(body));
        take_type(body);
        add_operand(body, bitcode_value(reader, take_field(body)));
        take_literal(body);
        break;
    case IR_PHI:
        instr->type = take_type(body);
        while (has_fields(body)) {
            uint32_t number = absolute(body, decode_signed(take_field(body)));

            add_operand(body, bitcode_early_value(reader, number, instr->type));
            take_target(body);
        }
        break;
    case IR_BRANCH:
        take_target(body);
        if (has_fields(body)) {
            take_target(body);
            add_operand(body, take_value(body, reader->module->i1));
        }
        break;
    default: /* switch: type, selector, default, then cases and their targets */
        add_operand(body, take_value(body, take_type(body)));
        take_target(body);
        while (has_fields(body)) {
            add_operand(body, bitcode_value(reader, take_field(body)));
            take_target(body);
        }
    }
}

static enum ir_op
op_of_record(const struct bitcode_reader *reader)
{
    for (enum ir_op op = IR_FOREIGN + 1; op < IR_OP_COUNT; op++) {
        if (bitcode_formats[op].code == reader->bits->code)
            return op;
    }
    bitcode_refuse(reader, "an instruction that DXIL does not have");
}

static struct ir_value *
define(struct bitcode_reader *reader, const struct ir_value *shape)
{
    uint64_t number = reader->values.count;
    const struct map_entry *early =
        ir_has_result(shape) ? cx_map_find(&reader->early_values, KEY_OF(number)) : NULL;
    struct ir_value *value = early ? early->pointer : cx_new(reader->cx, struct ir_value);

    if (value->type && value->type != shape->type)
        bits_fail(reader->bits, "a value is used with two types");
    reader->undefined_values -= early != NULL;
    *value = *shape;
    if (ir_has_result(value))
        vec_push(reader->cx, &reader->values, value);
    return value;
}

static void
read_instruction(struct body *body)
{
    struct bitcode_reader *reader = body->reader;
    size_t most = reader->bits->fields.count;
    enum ir_op op = op_of_record(reader);
    bool has_targets = op == IR_PHI || op == IR_BRANCH || op == IR_SWITCH;

    body->field = 0;
    body->instr = (struct ir_value){
        .op = op,
        .operands = cx_array(reader->cx, struct ir_value *, most),
        .literals = cx_array(reader->cx, uint64_t, op == IR_CALL ? 2 : most),
        .targets = has_targets ? cx_array(reader->cx, struct ir_block *, most) : NULL,
    };
    if (*bitcode_formats[op].layout)
        read_by_layout(body, bitcode_formats[op].layout);
    else
        read_irregular(body);
    if (has_fields(body))
        bitcode_refuse(reader, "an instruction with unknown fields");
    if (!body->instr.type)
        body->instr.type = ir_result_type(reader->module, &body->instr);

    struct ir_value *instr = define(reader, &body->instr);

    ir_insert(block_at(body, body->current_block), NULL, instr);
    vec_push(reader->cx, &body->instrs, instr);
    body->current_block += ir_is_terminator(instr);
}

static struct ir_value *
instr_at(const struct body *body, uint64_t number)
{
    if (number >= body->instrs.count)
        bits_fail(body->reader->bits, "an instruction is not defined");
    return body->instrs.items[number];
}

static void
declare_blocks(struct body *body)
{
    const struct bits_reader *bits = body->reader->bits;
    uint64_t count = bits_field(bits, 0);
    struct ir_block *last = NULL;

    if (body->blocks.count || count > bits->scope->end - bits->at)
        bits_fail(bits, "a function declares more blocks than it can hold");
    while (count--) {
        last = ir_add_block(body->function, last);
        vec_push(body->reader->cx, &body->blocks, last);
    }
}

static void
read_names(struct body *body)
{
    struct bitcode_reader *reader = body->reader;

    while (bits_next_record(reader->bits)) {
        uint64_t number = bits_field(reader->bits, 0);

        if (reader->bits->code == SYMBOL_BLOCK)
            block_at(body, number)->name = bitcode_name(reader, 1);
        else if (!ir_is_constant(bitcode_value(reader, number)))
            bitcode_value(reader, number)->name = bitcode_name(reader, 1);
    }
}

static void
read_attachments(struct body *body)
{
    struct bitcode_reader *reader = body->reader;

    while (bits_next_record(reader->bits)) {
        const bits_fields *fields = &reader->bits->fields;

        if (fields->count % 2 == 0)
            bitcode_refuse(reader, "metadata attached to a function");

        struct ir_value *instr = instr_at(body, fields->items[0]);

        for (size_t i = fields->count; i > 1; i -= 2) {
            struct ir_attachment attachment = {(uint32_t)fields->items[i - 2],
                                               bitcode_node(reader, fields->items[i - 1]),
                                               instr->attachments};

            if (attachment.node->kind == IR_MD_VALUE)
                bits_fail(reader->bits, "an attachment is not a node");
            instr->attachments = cx_copy(reader->cx, &attachment, 1, sizeof attachment);
        }
    }
}

static void
read_nested_block(struct body *body)
{
    struct bitcode_reader *reader = body->reader;
    uint64_t block = reader->bits->code;

    if (block == BLOCK_USE_ORDER) {
        bits_skip(reader->bits);
        return;
    }
    bits_enter(reader->bits);
    switch (block) {
    case BLOCK_CONSTANTS: bitcode_read_constants(reader); break;
    case BLOCK_METADATA: bitcode_read_metadata(reader, true); break;
    case BLOCK_SYMBOLS: read_names(body); break;
    case BLOCK_ATTACHMENTS: read_attachments(body); break;
    default: bitcode_refuse(reader, "an unknown block in a function");
    }
}

void
bitcode_read_function(struct bitcode_reader *reader, struct ir_function *function)
{
    struct body body = {.reader = reader, .function = function};
    struct bits_reader *bits = reader->bits;
    size_t outer_values = reader->values.count,
           outer_nodes = reader->module->numbered_metadata.count;

    reader->early_values = (struct map){0};
    for (size_t i = 0; i < function->type->member_count; i++)
        function->arguments[i] =
            define(reader, &(struct ir_value){.op = IR_ARGUMENT,
                                              .type = function->type->members[i],
                                              .function = function});
    while (bits_next(bits)) {
        if (bits->is_block) {
            read_nested_block(&body);
        } else if (bits->code == FUNCTION_BLOCK_COUNT) {
            declare_blocks(&body);
        } else if (bits->code == FUNCTION_LOCATION || bits->code == FUNCTION_SAME_LOCATION) {
            if (bits->code == FUNCTION_LOCATION)
                body.location = bitcode_read_location(reader);
            instr_at(&body, body.instrs.count - 1)->location = body.location;
        } else {
            read_instruction(&body);
        }
    }
    if (reader->undefined_values || !body.blocks.count || body.current_block != body.blocks.count)
        bits_fail(bits, "a function is incomplete");
    reader->values.count = outer_values;
    reader->module->numbered_metadata.count = outer_nodes;
}
