/* What the parts of the bitcode reader share. */
#ifndef PIXLOG_BITCODE_READER_H
#define PIXLOG_BITCODE_READER_H

#include "instr/bitcode/codes.h"
#include "instr/bitstream/bitstream.h"

struct bitcode_reader {
    struct context *cx;
    struct bits_reader *bits;
    struct ir_module *module;
    VEC(struct ir_type *) types;
    ir_values values;

    /* Values and nodes that were used before their definitions, by number.  Each is defined in
     * place, so its users need no mending. */
    struct map early_values, early_nodes;
    size_t undefined_values, undefined_nodes;
};

static inline uint64_t
decode_signed(uint64_t field)
{
    return field == 1 ? UINT64_C(1) << 63 : field & 1 ? 0 - (field >> 1) : field >> 1;
}

_Noreturn void bitcode_refuse(const struct bitcode_reader *reader, const char *what);

/* These fail on a number that is not defined. */
struct ir_type *bitcode_type(const struct bitcode_reader *reader, uint64_t number);
struct ir_value *bitcode_value(const struct bitcode_reader *reader, uint64_t number);
struct ir_md *bitcode_node(const struct bitcode_reader *reader, uint64_t number);

/* A value that may be defined later, with this type. */
struct ir_value *bitcode_early_value(struct bitcode_reader *reader, uint64_t number,
                                     struct ir_type *type);

struct ir_record bitcode_copy_record(const struct bitcode_reader *reader, size_t first);
const char *bitcode_name(const struct bitcode_reader *reader, size_t first);

/* Each reads the block that has just been entered. */
void bitcode_read_types(struct bitcode_reader *reader);
void bitcode_read_constants(struct bitcode_reader *reader);
void bitcode_read_metadata(struct bitcode_reader *reader, bool in_function);
void bitcode_read_function(struct bitcode_reader *reader, struct ir_function *function);

/* From a record of line, column, scope and inlined-at. */
const struct ir_location *bitcode_read_location(struct bitcode_reader *reader);

#endif
