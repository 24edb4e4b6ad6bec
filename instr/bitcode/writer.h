/* What the parts of the bitcode writer share. */
#ifndef PIXLOG_BITCODE_WRITER_H
#define PIXLOG_BITCODE_WRITER_H

#include "instr/bitcode/codes.h"
#include "instr/bitstream/bitstream.h"

/* Each type, value and node has its place in these lists as its `id`. */
struct bitcode_writer {
    struct context *cx;
    struct ir_module *module;
    struct bits_writer bits;
    VEC(struct ir_type *) types;
    ir_values values;
    VEC(struct ir_md *) nodes;
};

static inline uint64_t
encode_signed(uint64_t value)
{
    return value >> 63 ? (0 - value) << 1 | 1 : value << 1;
}

/* Lists all types and metadata, and the module's values.  Returns where its constants start. */
size_t bitcode_number_module(struct bitcode_writer *writer);

/* Adds the function's arguments and constants.  Returns where the constants start. */
size_t bitcode_number_function(struct bitcode_writer *writer, struct ir_function *function);

/* The values from `first` on, if there are any. */
void bitcode_write_constants(struct bitcode_writer *writer, size_t first);

void bitcode_write_function(struct bitcode_writer *writer, struct ir_function *function);

#endif
