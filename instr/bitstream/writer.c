/* Only text is abbreviated.  DXIL is mostly calls, which LLVM does not abbreviate either. */
#include "instr/bitstream/bitstream.h"

enum { TOP_ID_BITS = 2, ID_BITS = 3, TEXT_ID = BITS_FIRST_ABBREVIATION };

static void
write_fixed(struct bits_writer *writer, uint64_t value, unsigned width)
{
    writer->pending |= value << writer->pending_bits;
    writer->pending_bits += width;
    if (writer->pending_bits >= 32) {
        blob_add_words(writer->cx, &writer->out, WORDS((uint32_t)writer->pending));
        writer->pending >>= 32;
        writer->pending_bits -= 32;
    }
}

static void
write_vbr(struct bits_writer *writer, uint64_t value, unsigned width)
{
    uint64_t more = UINT64_C(1) << (width - 1);

    for (; value >= more; value >>= width - 1)
        write_fixed(writer, (value & (more - 1)) | more, width);
    write_fixed(writer, value, width);
}

static void
align(struct bits_writer *writer)
{
    write_fixed(writer, 0, -writer->pending_bits % 32);
}

void
bits_begin(struct bits_writer *writer, struct context *cx)
{
    *writer = (struct bits_writer){.cx = cx};
    write_fixed(writer, BITS_MAGIC, 32);
}

void
bits_begin_block(struct bits_writer *writer, unsigned block)
{
    write_fixed(writer, BITS_ENTER, writer->depth ? ID_BITS : TOP_ID_BITS);
    write_vbr(writer, block, 8);
    write_vbr(writer, ID_BITS, 4);
    align(writer);
    writer->depth++;
    writer->open[writer->depth].length_at = writer->out.count;
    writer->open[writer->depth].has_text_abbreviation = false;
    write_fixed(writer, 0, 32);
}

void
bits_end_block(struct bits_writer *writer)
{
    size_t length_at = writer->open[writer->depth--].length_at;

    write_fixed(writer, BITS_END, ID_BITS);
    align(writer);
    store_le32(writer->out.items + length_at, (uint32_t)((writer->out.count - length_at) / 4 - 1));
}

void
bits_add(struct bits_writer *writer, uint64_t field)
{
    vec_push(writer->cx, &writer->fields, field);
}

void
bits_add_all(struct bits_writer *writer, const uint64_t *fields, size_t count)
{
    for (size_t i = 0; i < count; i++)
        bits_add(writer, fields[i]);
}

void
bits_emit(struct bits_writer *writer, unsigned code)
{
    write_fixed(writer, BITS_PLAIN, ID_BITS);
    write_vbr(writer, code, 6);
    write_vbr(writer, writer->fields.count, 6);
    vec_for (const uint64_t, field, &writer->fields)
        write_vbr(writer, *field, 6);
    writer->fields.count = 0;
}

static void
define_operand(struct bits_writer *writer, enum bits_encoding encoding, unsigned width)
{
    write_fixed(writer, (unsigned)encoding << 1, 4);
    if (width)
        write_vbr(writer, width, 5);
}

void
bits_emit_text(struct bits_writer *writer, unsigned code, struct span text)
{
    bool *defined = &writer->open[writer->depth].has_text_abbreviation, all_bytes = true;

    vec_for (const uint64_t, field, &writer->fields)
        all_bytes &= *field <= UINT8_MAX;
    for (size_t i = 0; i < text.size; i++)
        bits_add(writer, text.bytes[i]);
    if (!all_bytes) {
        bits_emit(writer, code);
        return;
    }
    if (!*defined) {
        write_fixed(writer, BITS_DEFINE, ID_BITS);
        write_vbr(writer, 3, 5);
        define_operand(writer, BITS_VBR, 6);
        define_operand(writer, BITS_ARRAY, 0);
        define_operand(writer, BITS_FIXED, 8);
        *defined = true;
    }
    write_fixed(writer, TEXT_ID, ID_BITS);
    write_vbr(writer, code, 6);
    write_vbr(writer, writer->fields.count, 6);
    vec_for (const uint64_t, field, &writer->fields)
        write_fixed(writer, *field, 8);
    writer->fields.count = 0;
}
