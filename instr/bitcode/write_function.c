#include "instr/bitcode/writer.h"

static void
add_relative(struct bits_writer *bits, const struct ir_value *user, const struct ir_value *value)
{
    bits_add(bits, (uint32_t)(user->id - value->id));
}

static void
add_by_layout(struct bits_writer *bits, const struct ir_value *instr, const char *layout)
{
    size_t operand = 0, literal = 0;

    while (*layout) {
        bool repeats = layout[1] == '*';

        if (repeats &&
            (*layout == 'l' ? literal == instr->literal_count : operand == instr->operand_count))
            break;
        if (*layout == 'l') {
            bits_add(bits, instr->literals[literal++]);
        } else if (*layout == 't' || *layout == 'p') {
            bits_add(bits,
                     *layout == 't' ? instr->type->id : instr->operands[0]->type->element->id);
        } else {
            const struct ir_value *value = instr->operands[operand++];

            add_relative(bits, instr, value);
            if (*layout == 'V' && value->id >= instr->id)
                bits_add(bits, value->type->id);
        }
        layout += !repeats;
    }
}

static void
add_irregular(struct bits_writer *bits, const struct ir_value *instr)
{
    struct ir_value *const *operands = instr->operands;

    switch (instr->op) {
    case IR_CALL:
        bits_add_all(bits, instr->literals, instr->literal_count);
        bits_add(bits, instr->function->type->id);
        add_relative(bits, instr, &instr->function->value);
        for (size_t i = 0; i < instr->operand_count; i++)
            add_relative(bits, instr, operands[i]);
        break;
    case IR_ALLOCA:
        bits_add(bits, instr->type->element->id);
        bits_add(bits, operands[0]->type->id);
        bits_add(bits, operands[0]->id);
        bits_add(bits, instr->literals[0]);
        break;
    case IR_PHI:
        bits_add(bits, instr->type->id);
        for (size_t i = 0; i < instr->operand_count; i++) {
            bits_add(bits, encode_signed((uint64_t)instr->id - operands[i]->id));
            bits_add(bits, instr->targets[i]->id);
        }
        break;
    case IR_BRANCH:
        for (size_t i = 0; i < instr->target_count; i++)
            bits_add(bits, instr->targets[i]->id);
        if (instr->operand_count)
            add_relative(bits, instr, operands[0]);
        break;
    default: /* switch */
        bits_add(bits, operands[0]->type->id);
        for (size_t i = 0; i < instr->operand_count; i++) {
            bits_add(bits, i ? operands[i]->id : (uint32_t)(instr->id - operands[0]->id));
            bits_add(bits, instr->targets[i]->id);
        }
    }
}

static void
write_name(struct bits_writer *bits, bool *begun, unsigned code, uint32_t id, const char *name)
{
    if (!name)
        return;
    if (!*begun)
        bits_begin_block(bits, BLOCK_SYMBOLS);
    *begun = true;
    bits_add(bits, id);
    bits_emit_text(bits, code, string_span(name));
}

static void
write_names(struct bits_writer *bits, const struct ir_function *function)
{
    bool begun = false;

    for (size_t i = 0; i < function->type->member_count; i++)
        write_name(bits, &begun, SYMBOL_VALUE, function->arguments[i]->id,
                   function->arguments[i]->name);
    ir_for_blocks (block, function)
        write_name(bits, &begun, SYMBOL_BLOCK, block->id, block->name);
    ir_for_instrs (instr, function)
        write_name(bits, &begun, SYMBOL_VALUE, instr->id, instr->name);
    if (begun)
        bits_end_block(bits);
}

static void
write_attachments(struct bits_writer *bits, const struct ir_function *function)
{
    uint64_t number = 0;
    bool begun = false;

    ir_for_instrs (instr, function) {
        if (instr->attachments) {
            if (!begun)
                bits_begin_block(bits, BLOCK_ATTACHMENTS);
            begun = true;
            bits_add(bits, number);
            for (const struct ir_attachment *at = instr->attachments; at; at = at->next) {
                bits_add(bits, at->kind);
                bits_add(bits, at->node->id);
            }
            bits_emit(bits, METADATA_ATTACHMENT);
        }
        number += instr->op != IR_NOTE;
    }
    if (begun)
        bits_end_block(bits);
}

void
bitcode_write_function(struct bitcode_writer *writer, struct ir_function *function)
{
    struct bits_writer *bits = &writer->bits;
    size_t outer_values = writer->values.count, blocks = 0;
    size_t first_constant = bitcode_number_function(writer, function);

    ir_for_blocks (block, function)
        blocks++;
    bits_begin_block(bits, BLOCK_FUNCTION);
    bits_add(bits, blocks);
    bits_emit(bits, FUNCTION_BLOCK_COUNT);
    bitcode_write_constants(writer, first_constant);
    ir_for_instrs (instr, function) {
        const struct instr_format *format = &bitcode_formats[instr->op];

        if (instr->op == IR_NOTE)
            continue;
        if (*format->layout)
            add_by_layout(bits, instr, format->layout);
        else
            add_irregular(bits, instr);
        bits_emit(bits, format->code);
    }
    write_names(bits, function);
    write_attachments(bits, function);
    bits_end_block(bits);
    writer->values.count = outer_values;
}
