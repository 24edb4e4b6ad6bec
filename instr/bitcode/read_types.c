#include "instr/bitcode/reader.h"

struct ir_type *
bitcode_type(const struct bitcode_reader *reader, uint64_t number)
{
    if (number >= reader->types.count)
        bits_fail(reader->bits, "a type is recursive or not defined");
    return reader->types.items[number];
}

static struct ir_type *
type_at(const struct bitcode_reader *reader, size_t field)
{
    return bitcode_type(reader, bits_field(reader->bits, field));
}

static uint32_t
count_at(const struct bitcode_reader *reader, size_t field, uint64_t least, uint64_t most)
{
    uint64_t count = bits_field(reader->bits, field);

    if (count < least || count > most)
        bitcode_refuse(reader, "a type of impossible size, or with variable arguments");
    return (uint32_t)count;
}

static struct ir_type
with_members(const struct bitcode_reader *reader, struct ir_type shape, size_t first)
{
    shape.member_count = reader->bits->fields.count - first;
    shape.members = cx_array(reader->cx, struct ir_type *, shape.member_count);
    for (size_t i = 0; i < shape.member_count; i++)
        shape.members[i] = type_at(reader, first + i);
    return shape;
}

static struct ir_type
read_shape(const struct bitcode_reader *reader)
{
    struct ir_type shape = {0};

    switch (reader->bits->code) {
    case TYPE_VOID: return (struct ir_type){.kind = IR_VOID};
    case TYPE_LABEL: return (struct ir_type){.kind = IR_LABEL};
    case TYPE_METADATA: return (struct ir_type){.kind = IR_METADATA_TYPE};
    case TYPE_OPAQUE: return (struct ir_type){.kind = IR_OPAQUE};
    case TYPE_HALF: return (struct ir_type){.kind = IR_FLOAT, .count = 16};
    case TYPE_FLOAT: return (struct ir_type){.kind = IR_FLOAT, .count = 32};
    case TYPE_DOUBLE: return (struct ir_type){.kind = IR_FLOAT, .count = 64};
    case TYPE_INTEGER:
        return (struct ir_type){.kind = IR_INTEGER, .count = count_at(reader, 0, 1, 64)};
    case TYPE_POINTER:
        shape.kind = IR_POINTER;
        shape.count = count_at(reader, 1, 0, UINT8_MAX);
        shape.element = type_at(reader, 0);
        return shape;
    case TYPE_ARRAY:
    case TYPE_VECTOR:
        shape.kind = reader->bits->code == TYPE_ARRAY ? IR_ARRAY : IR_VECTOR;
        shape.count = count_at(reader, 0, 0, UINT32_MAX);
        shape.element = type_at(reader, 1);
        return shape;
    case TYPE_STRUCT:
    case TYPE_NAMED_STRUCT:
        shape.kind = IR_STRUCT;
        shape.count = count_at(reader, 0, 0, 1);
        return with_members(reader, shape, 1);
    case TYPE_FUNCTION:
        shape.kind = IR_FUNCTION_TYPE;
        shape.count = count_at(reader, 0, 0, 0);
        shape.element = type_at(reader, 1);
        return with_members(reader, shape, 2);
    default: bitcode_refuse(reader, "a type that DXIL does not have");
    }
}

void
bitcode_read_types(struct bitcode_reader *reader)
{
    const char *name = "";

    while (bits_next_record(reader->bits)) {
        uint64_t code = reader->bits->code;

        if (code == TYPE_NAME)
            name = bitcode_name(reader, 0);
        if (code == TYPE_NAME || code == TYPE_COUNT)
            continue;

        struct ir_type shape = read_shape(reader);

        if (code == TYPE_NAMED_STRUCT || code == TYPE_OPAQUE) {
            shape.name = name;
            name = "";
        }

        struct ir_type *type = ir_type_intern(reader->module, shape);

        vec_push(reader->cx, &reader->types, type);
    }
}
