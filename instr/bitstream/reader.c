#include "instr/bitstream/bitstream.h"

enum { BLOCK_INFO = 0, SET_BLOCK = 1, MAX_OPERANDS = 64 };

struct bits_abbreviation {
    size_t count;
    struct operand {
        enum bits_encoding encoding;
        uint64_t value; /* a literal, or a width */
    } operands[];
};

_Noreturn void
bits_fail(const struct bits_reader *reader, const char *cause)
{
    cx_fail(reader->cx, MALFORMED, "the bitcode is damaged at byte %llu: %s",
            (unsigned long long)reader->at / 8, cause);
}

static uint64_t
bits_left(const struct bits_reader *reader)
{
    return reader->scope->end - reader->at;
}

static uint64_t
read_fixed(struct bits_reader *reader, unsigned width)
{
    size_t byte = (size_t)(reader->at / 8);
    uint64_t window = 0;

    if (width > bits_left(reader))
        bits_fail(reader, "a block ends too early");
    if (reader->bytes.size - byte >= 8) {
        window = load_le64(reader->bytes.bytes + byte);
    } else {
        for (size_t i = reader->bytes.size; i-- > byte;)
            window = window << 8 | reader->bytes.bytes[i];
    }
    window >>= reader->at % 8;
    reader->at += width;
    return window & ((UINT64_C(1) << width) - 1);
}

static uint64_t
read_vbr(struct bits_reader *reader, unsigned width)
{
    uint64_t more = UINT64_C(1) << (width - 1), value = 0;

    for (unsigned shift = 0; shift < 64; shift += width - 1) {
        uint64_t piece = read_fixed(reader, width);

        value |= (piece & (more - 1)) << shift;
        if (!(piece & more))
            return value;
    }
    bits_fail(reader, "a number has more than 64 bits");
}

/* Of things that take a bit or more each. */
static size_t
read_count(struct bits_reader *reader, unsigned width)
{
    uint64_t count = read_vbr(reader, width);

    if (count > bits_left(reader))
        bits_fail(reader, "a count is larger than its block");
    return (size_t)count;
}

static void
align(struct bits_reader *reader)
{
    read_fixed(reader, (unsigned)(-reader->at % 32));
}

static struct operand
read_operand(struct bits_reader *reader)
{
    if (read_fixed(reader, 1))
        return (struct operand){BITS_LITERAL, read_vbr(reader, 8)};

    enum bits_encoding encoding = (enum bits_encoding)read_fixed(reader, 3);

    if (encoding == BITS_ARRAY || encoding == BITS_CHAR6)
        return (struct operand){encoding, 0};
    if (encoding != BITS_FIXED && encoding != BITS_VBR)
        bits_fail(reader, "an abbreviation has a blob or an unknown encoding");

    uint64_t width = read_vbr(reader, 5);

    if (width > 32 || (encoding == BITS_VBR && width == 1))
        bits_fail(reader, "an abbreviation has an impossible width");
    return (struct operand){width ? encoding : BITS_LITERAL, width};
}

static void
read_abbreviation(struct bits_reader *reader, bits_abbreviations *list)
{
    size_t count = read_count(reader, 5);

    if (count == 0 || count > MAX_OPERANDS)
        bits_fail(reader, "an abbreviation has too many or no operands");

    struct bits_abbreviation *abbreviation =
        cx_alloc(reader->cx, 1, sizeof *abbreviation + count * sizeof(struct operand));

    abbreviation->count = count;
    for (size_t i = 0; i < count; i++) {
        struct operand operand = abbreviation->operands[i] = read_operand(reader);
        bool is_element = i && abbreviation->operands[i - 1].encoding == BITS_ARRAY;

        if (operand.encoding == BITS_ARRAY ? i == 0 || i + 2 != count
                                           : is_element && operand.encoding == BITS_LITERAL)
            bits_fail(reader, "an abbreviation has a misplaced array");
    }
    vec_push(reader->cx, list, abbreviation);
}

static uint64_t
read_scalar(struct bits_reader *reader, struct operand operand)
{
    static const char char6[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

    switch (operand.encoding) {
    case BITS_FIXED: return read_fixed(reader, (unsigned)operand.value);
    case BITS_VBR: return read_vbr(reader, (unsigned)operand.value);
    case BITS_CHAR6: return (uint64_t)char6[read_fixed(reader, 6)];
    default: return operand.value;
    }
}

static void
read_fields(struct bits_reader *reader, struct operand operand, size_t count)
{
    vec_reserve(reader->cx, &reader->fields, reader->fields.count + count);
    while (count--)
        reader->fields.items[reader->fields.count++] = read_scalar(reader, operand);
}

static void
read_record(struct bits_reader *reader, uint64_t id)
{
    const struct bits_scope *scope = reader->scope;
    size_t inherited = scope->inherited ? scope->inherited->count : 0;

    reader->fields.count = 0;
    if (id == BITS_PLAIN) {
        reader->code = read_vbr(reader, 6);
        read_fields(reader, (struct operand){BITS_VBR, 6}, read_count(reader, 6));
        return;
    }
    id -= BITS_FIRST_ABBREVIATION;
    if (id >= inherited + scope->own.count)
        bits_fail(reader, "a record uses an undefined abbreviation");

    const struct bits_abbreviation *abbreviation =
        id < inherited ? scope->inherited->items[id] : scope->own.items[id - inherited];

    reader->code = read_scalar(reader, abbreviation->operands[0]);
    for (size_t i = 1; i < abbreviation->count; i++) {
        size_t count = 1;

        if (abbreviation->operands[i].encoding == BITS_ARRAY) {
            count = read_count(reader, 6);
            i++;
        }
        read_fields(reader, abbreviation->operands[i], count);
    }
}

void
bits_enter(struct bits_reader *reader)
{
    uint64_t width = read_vbr(reader, 4);

    align(reader);

    uint64_t size = read_fixed(reader, 32) * 32;

    if (width < 2 || width > 32 || size > bits_left(reader))
        bits_fail(reader, "a block is larger than what holds it, or has an impossible width");
    if (reader->scope == &reader->scopes[BITS_MAX_DEPTH - 1])
        bits_fail(reader, "blocks are nested too deeply");
    *++reader->scope = (struct bits_scope){
        .width = (unsigned)width,
        .end = reader->at + size,
        .inherited = reader->code < BITS_KNOWN_BLOCKS ? &reader->block_info[reader->code] : NULL,
    };
}

static void
leave(struct bits_reader *reader)
{
    if (reader->scope == reader->scopes)
        bits_fail(reader, "there is no module");
    reader->at = reader->scope--->end;
}

void
bits_skip(struct bits_reader *reader)
{
    bits_enter(reader);
    leave(reader);
}

static void
read_block_info(struct bits_reader *reader)
{
    bits_abbreviations *target = NULL;

    bits_enter(reader);
    for (uint64_t id; (id = read_fixed(reader, reader->scope->width)) != BITS_END;) {
        if (id == BITS_ENTER || (id == BITS_DEFINE && !target))
            bits_fail(reader, "the block information is out of order");
        if (id == BITS_DEFINE) {
            read_abbreviation(reader, target);
            continue;
        }
        read_record(reader, id);
        if (reader->code == SET_BLOCK)
            target = bits_field(reader, 0) < BITS_KNOWN_BLOCKS
                         ? &reader->block_info[bits_field(reader, 0)]
                         : NULL;
    }
    leave(reader);
}

bool
bits_next(struct bits_reader *reader)
{
    for (;;) {
        uint64_t id = read_fixed(reader, reader->scope->width);

        reader->is_block = id == BITS_ENTER;
        if (id == BITS_END) {
            leave(reader);
            return false;
        }
        if (id == BITS_DEFINE) {
            read_abbreviation(reader, &reader->scope->own);
        } else if (id != BITS_ENTER) {
            read_record(reader, id);
            return true;
        } else if ((reader->code = read_vbr(reader, 8)) == BLOCK_INFO) {
            read_block_info(reader);
        } else {
            return true;
        }
    }
}

bool
bits_next_record(struct bits_reader *reader)
{
    bool more = bits_next(reader);

    if (more && reader->is_block)
        bits_fail(reader, "a block is nested where none can be");
    return more;
}

struct bits_reader *
bits_open(struct context *cx, struct span bytes)
{
    struct bits_reader *reader = cx_new(cx, struct bits_reader);

    reader->cx = cx;
    reader->bytes = bytes;
    reader->scope = reader->scopes;
    *reader->scope = (struct bits_scope){.width = 2, .end = (uint64_t)bytes.size * 8};
    if (read_fixed(reader, 32) != BITS_MAGIC)
        bits_fail(reader, "it does not start as LLVM bitcode does");
    return reader;
}

uint64_t
bits_field(const struct bits_reader *reader, size_t index)
{
    if (index >= reader->fields.count)
        bits_fail(reader, "a record is too short");
    return reader->fields.items[index];
}

struct span
bits_string(const struct bits_reader *reader, size_t first)
{
    size_t size = reader->fields.count > first ? reader->fields.count - first : 0;
    uint8_t *text = cx_array(reader->cx, uint8_t, size + 1);

    for (size_t i = 0; i < size; i++)
        text[i] = (uint8_t)reader->fields.items[first + i];
    return (struct span){text, size};
}
