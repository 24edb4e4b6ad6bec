/* Constants may use later ones of their block, and must be interned after those.  So the block is
 * read whole, and each constant is made when it is first needed. */
#include "instr/bitcode/reader.h"

struct constant_record {
    unsigned code;
    struct ir_type *type;
    struct ir_record record;
    unsigned height; /* once it is made */
};

struct constants {
    struct bitcode_reader *reader;
    size_t first; /* value number */
    VEC(struct constant_record) records;
};

static void
require(const struct constants *constants, bool holds)
{
    if (!holds)
        bits_fail(constants->reader->bits, "a constant is malformed or nested too deeply");
}

static struct ir_value *constant_at(struct constants *constants, uint64_t number, unsigned depth);

static void
read_operands(struct constants *constants, struct constant_record *source, struct ir_value *shape,
              size_t first, size_t stride, unsigned depth)
{
    shape->operands = cx_array(constants->reader->cx, struct ir_value *, source->record.count);
    for (size_t i = first; i < source->record.count; i += stride) {
        uint64_t number = source->record.fields[i];
        struct ir_value *operand = constant_at(constants, number, depth + 1);
        bool own = number >= constants->first;
        unsigned below = own ? constants->records.items[number - constants->first].height
                             : IR_MAX_NESTING / 2 * (operand->operand_count > 0);

        require(constants, ir_is_constant(operand) && below < IR_MAX_NESTING);
        source->height = below >= source->height ? below + 1 : source->height;
        shape->operands[shape->operand_count++] = operand;
    }
}

static void
read_data(struct constants *constants, const struct constant_record *source, struct ir_value *shape)
{
    const struct ir_type *type = source->type;

    require(constants,
            (type->kind == IR_ARRAY || type->kind == IR_VECTOR) && ir_is_scalar(type->element) &&
                type->count == source->record.count + (source->code == CONSTANT_C_STRING));
    shape->op = IR_DATA;
    shape->literal_count = type->count;
    shape->literals = cx_array(constants->reader->cx, uint64_t, type->count);
    memcpy(shape->literals, source->record.fields, source->record.count * sizeof(uint64_t));
}

static struct ir_value *
make_constant(struct constants *constants, struct constant_record *source, unsigned depth)
{
    struct ir_module *module = constants->reader->module;
    uint64_t first = source->record.count ? source->record.fields[0] : 0;
    struct ir_value shape = {.type = source->type};

    switch (source->code) {
    case CONSTANT_NULL: return ir_zero(module, source->type);
    case CONSTANT_UNDEF: return ir_undef(module, source->type);
    case CONSTANT_INTEGER:
    case CONSTANT_FLOAT:
        require(constants, ir_is_scalar(source->type));
        return ir_number(module, source->type,
                         source->code == CONSTANT_FLOAT ? first : decode_signed(first));
    case CONSTANT_AGGREGATE:
        shape.op = IR_AGGREGATE;
        read_operands(constants, source, &shape, 0, 1, depth);
        break;
    case CONSTANT_STRING:
    case CONSTANT_C_STRING:
    case CONSTANT_DATA: read_data(constants, source, &shape); break;
    case CONSTANT_CAST: /* operation, type, value */
        require(constants, source->record.count == 3);
        shape.op = IR_CONSTANT_CAST;
        shape.literals = &first;
        shape.literal_count = 1;
        read_operands(constants, source, &shape, 2, 1, depth);
        break;
    case CONSTANT_GEP:
    case CONSTANT_INBOUNDS_GEP: /* perhaps the pointee, then types and values */
        first = source->code == CONSTANT_INBOUNDS_GEP;
        shape.op = IR_CONSTANT_GEP;
        shape.literals = &first;
        shape.literal_count = 1;
        read_operands(constants, source, &shape, 1 + source->record.count % 2, 2, depth);
        require(constants, ir_result_type(module, &shape) == source->type);
        for (size_t i = 1; i < shape.operand_count; i++)
            require(constants, shape.operands[i]->op == IR_NUMBER &&
                                   shape.operands[i]->type->kind == IR_INTEGER);
        break;
    default:
        constants->reader->bits->code = source->code;
        bitcode_refuse(constants->reader, "a constant expression other than a cast or an address");
    }
    return ir_constant(module, shape);
}

static struct ir_value *
constant_at(struct constants *constants, uint64_t number, unsigned depth)
{
    ir_values *values = &constants->reader->values;

    require(constants, number < values->count && depth <= IR_MAX_NESTING);
    if (!values->items[number])
        values->items[number] =
            make_constant(constants, &constants->records.items[number - constants->first], depth);
    return values->items[number];
}

void
bitcode_read_constants(struct bitcode_reader *reader)
{
    struct constants constants = {.reader = reader, .first = reader->values.count};
    struct ir_type *type = reader->module->i32;

    while (bits_next_record(reader->bits)) {
        if (reader->bits->code == CONSTANT_SET_TYPE) {
            type = bitcode_type(reader, bits_field(reader->bits, 0));
            continue;
        }
        vec_push(reader->cx, &constants.records,
                 (struct constant_record){(unsigned)reader->bits->code, type,
                                          bitcode_copy_record(reader, 0), 0});
        vec_push(reader->cx, &reader->values, NULL);
    }
    for (size_t i = 0; i < constants.records.count; i++)
        constant_at(&constants, constants.first + i, 0);
}
