#include "instr/passes/record_builder.h"

#include "instr/dxil/tools_buffer.h"

static uint32_t
bits_of(enum field_id id)
{
    return field_max(id) << record_fields[id].shift;
}

static struct ir_value *
word_or_zero(const struct record *record, unsigned word)
{
    return record->words[word] ? record->words[word] : ir_u32(record->b->module, 0);
}

void
record_add_word(struct record *record, unsigned word, struct ir_value *bits)
{
    record->words[word] = ir_binary(record->b, IR_OR, word_or_zero(record, word), bits);
}

struct ir_value *
record_bits(struct ir_builder *b, struct ir_value *value)
{
    return value->op == IR_UNDEF ? ir_u32(b->module, 0)
                                 : ir_cast(b, IR_BITCAST, value, b->module->i32);
}

void
record_set(struct record *record, enum field_id id, struct ir_value *value)
{
    struct ir_builder *b = record->b;
    unsigned word = field_word(id, record->kind);

    if (!field_is_in(id, record->kind) || field_is_detail(id) != record->is_detail ||
        record->set_bits[word] & bits_of(id))
        cx_fail(b->module->cx, BUG, "a %s record with no room for field %d",
                log_kinds[record->kind].noun, (int)id);
    record->set_bits[word] |= bits_of(id);
    if (value->type == b->module->i1) {
        struct ir_value *without = word_or_zero(record, word);
        struct ir_value *with = ir_binary_imm(b, IR_OR, without, 1U << record_fields[id].shift);

        record->words[word] = ir_select(b, value, with, without);
    } else {
        value = record_bits(b, value);
        record_add_word(record, word, ir_binary_imm(b, IR_SHL, value, record_fields[id].shift));
    }
}

void
record_set_number(struct record *record, enum field_id id, uint32_t number)
{
    record_set(record, id, ir_u32(record->b->module, number));
}

void
record_add_all(struct record *record, const struct record *other)
{
    for (unsigned word = 0; word < record_word_count(record); word++) {
        if (other->words[word])
            record_add_word(record, word, other->words[word]);
        record->set_bits[word] |= other->set_bits[word];
    }
}

void
record_merge(struct record *record, const struct ir_if *branch, const struct record *other)
{
    for (unsigned word = 0; word < record_word_count(record); word++) {
        if (record->words[word] != other->words[word])
            record->words[word] =
                ir_if_phi(record->b, branch, word_or_zero(record, word), word_or_zero(other, word));
        record->set_bits[word] |= other->set_bits[word];
    }
}

struct ir_value *
record_word(const struct record *record, enum field_id id)
{
    return word_or_zero(record, field_word(id, record->kind));
}

struct ir_value *
record_word_has(struct ir_builder *b, struct ir_value *word, enum field_id id, uint32_t number)
{
    return ir_compare_imm(b, IR_EQ, ir_binary_imm(b, IR_AND, word, bits_of(id)),
                          number << record_fields[id].shift);
}

void
record_patch(const struct record *record, struct dxil_shader *shader,
             const struct dxil_resource *buffer, struct ir_value *address)
{
    for (unsigned first = 0, end; first < record_word_count(record); first = end + 1) {
        for (end = first; end < record_word_count(record) && record->words[end];)
            end++;
        tools_store(shader, record->b, buffer, address, first * (uint32_t)sizeof(uint32_t),
                    record->words + first, end - first);
    }
}

void
record_write(const struct record *record, struct dxil_shader *shader,
             const struct dxil_resource *buffer, struct ir_value *address)
{
    struct record whole = *record;

    for (unsigned word = 0; word < record_word_count(record); word++)
        whole.words[word] = word_or_zero(record, word);
    record_patch(&whole, shader, buffer, address);
}
