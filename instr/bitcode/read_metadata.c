#include "instr/bitcode/reader.h"

struct ir_md *
bitcode_node(const struct bitcode_reader *reader, uint64_t number)
{
    if (number >= reader->module->numbered_metadata.count)
        bits_fail(reader->bits, "a metadata node is not defined");
    return reader->module->numbered_metadata.items[number];
}

static struct ir_md *
early_node(struct bitcode_reader *reader, uint64_t number)
{
    if (number < reader->module->numbered_metadata.count)
        return bitcode_node(reader, number);

    struct map_entry *entry = cx_map_entry(reader->cx, &reader->early_nodes, KEY_OF(number));

    if (entry->is_new) {
        entry->pointer = cx_new(reader->cx, struct ir_md);
        reader->undefined_nodes++;
    }
    return entry->pointer;
}

static void
define_node(struct bitcode_reader *reader, struct ir_md shape)
{
    uint64_t number = reader->module->numbered_metadata.count;
    const struct map_entry *early = cx_map_find(&reader->early_nodes, KEY_OF(number));
    struct ir_md *node = early ? early->pointer : cx_new(reader->cx, struct ir_md);

    reader->undefined_nodes -= early != NULL;
    *node = shape;
    vec_push(reader->cx, &reader->module->numbered_metadata, node);
}

static void
read_tuple(struct bitcode_reader *reader)
{
    const bits_fields *fields = &reader->bits->fields;
    struct ir_md **operands = cx_array(reader->cx, struct ir_md *, fields->count);

    for (size_t i = 0; i < fields->count; i++)
        operands[i] = fields->items[i] ? early_node(reader, fields->items[i] - 1) : NULL;
    define_node(reader, (struct ir_md){.kind = IR_MD_TUPLE,
                                       .distinct = reader->bits->code == METADATA_DISTINCT_TUPLE,
                                       .operands = operands,
                                       .count = fields->count});
}

static void
read_value(struct bitcode_reader *reader, bool in_function)
{
    struct ir_type *type = bitcode_type(reader, bits_field(reader->bits, 0));
    uint64_t number = bits_field(reader->bits, 1);

    define_node(reader,
                (struct ir_md){.kind = IR_MD_VALUE,
                               .value = in_function ? bitcode_early_value(reader, number, type)
                                                    : bitcode_value(reader, number)});
}

static void
read_named(struct bitcode_reader *reader)
{
    struct ir_named_md named = {.name = bitcode_name(reader, 0)};

    if (!bits_next_record(reader->bits) || reader->bits->code != METADATA_NAMED)
        bits_fail(reader->bits, "a metadata name has no nodes");
    vec_for (const uint64_t, number, &reader->bits->fields)
        vec_push(reader->cx, &named.nodes, early_node(reader, *number));
    vec_push(reader->cx, &reader->module->named_metadata, named);
}

static void
read_debug_node(struct bitcode_reader *reader)
{
    uint64_t code = reader->bits->code;
    struct ir_record record = bitcode_copy_record(reader, 0);

    if (code != METADATA_LOCATION && (code < METADATA_FIRST_DEBUG || code > METADATA_LAST_DEBUG))
        bitcode_refuse(reader, "an unknown metadata record");
    define_node(reader, (struct ir_md){.kind = IR_MD_DEBUG,
                                       .code = (unsigned)code,
                                       .fields = record.fields,
                                       .count = record.count});
}

void
bitcode_read_metadata(struct bitcode_reader *reader, bool in_function)
{
    reader->early_nodes = (struct map){0};
    while (bits_next_record(reader->bits)) {
        if (in_function && reader->bits->code != METADATA_VALUE)
            bitcode_refuse(reader, "a metadata node inside a function");
        switch (reader->bits->code) {
        case METADATA_STRING:
            define_node(reader, (struct ir_md){.kind = IR_MD_STRING,
                                               .string = bits_string(reader->bits, 0)});
            break;
        case METADATA_VALUE: read_value(reader, in_function); break;
        case METADATA_TUPLE:
        case METADATA_DISTINCT_TUPLE: read_tuple(reader); break;
        case METADATA_NAME: read_named(reader); break;
        case METADATA_KIND:
            bits_field(reader->bits, 0);
            vec_push(reader->cx, &reader->module->attachment_kinds, bitcode_copy_record(reader, 0));
            break;
        default: read_debug_node(reader);
        }
    }
    if (reader->undefined_nodes)
        bits_fail(reader->bits, "a metadata node is used and never defined");
}

/* `fields` are line, column, scope + 1 and inlined-at + 1.  `depth` bounds a cycle. */
static struct ir_location *
make_location(struct bitcode_reader *reader, const uint64_t fields[4], unsigned depth)
{
    struct ir_location *location = cx_new(reader->cx, struct ir_location);
    struct ir_md *call = fields[3] ? bitcode_node(reader, fields[3] - 1) : NULL;

    if (call && (call->code != METADATA_LOCATION || call->count < 5 || depth > IR_MAX_NESTING))
        bits_fail(reader->bits, "a location is inlined into nothing, or too deeply");
    if (call && !call->location) {
        const uint64_t *own = call->fields + 1;

        call->location = make_location(
            reader, (const uint64_t[]){own[0], own[1], own[2] + 1, own[3]}, depth + 1);
    }
    location->line = (uint32_t)fields[0];
    location->column = (uint32_t)fields[1];
    location->scope = fields[2] ? bitcode_node(reader, fields[2] - 1) : NULL;
    location->inlined_at = call ? call->location : NULL;
    return location;
}

const struct ir_location *
bitcode_read_location(struct bitcode_reader *reader)
{
    bits_field(reader->bits, 3);
    return make_location(reader, reader->bits->fields.items, 0);
}
