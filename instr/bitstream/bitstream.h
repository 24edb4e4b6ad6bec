/* LLVM's bitstream: nested blocks of records of integers.  https://llvm.org/docs/BitCodeFormat.html
 */
#ifndef PIXLOG_BITSTREAM_BITSTREAM_H
#define PIXLOG_BITSTREAM_BITSTREAM_H

#include "instr/util/context.h"

#define BITS_MAGIC FOURCC('B', 'C', 0xC0, 0xDE)

enum bits_id { BITS_END, BITS_ENTER, BITS_DEFINE, BITS_PLAIN, BITS_FIRST_ABBREVIATION };
enum bits_encoding { BITS_LITERAL, BITS_FIXED, BITS_VBR, BITS_ARRAY, BITS_CHAR6, BITS_BLOB };

enum { BITS_MAX_DEPTH = 8, BITS_KNOWN_BLOCKS = 32 };

typedef VEC(uint64_t) bits_fields;

/* Reading */

struct bits_abbreviation;
typedef VEC(const struct bits_abbreviation *) bits_abbreviations;

struct bits_reader {
    struct context *cx;
    struct span bytes;
    uint64_t at; /* in bits */

    struct bits_scope {
        unsigned width;
        uint64_t end;
        const bits_abbreviations *inherited;
        bits_abbreviations own;
    } scopes[BITS_MAX_DEPTH], *scope;
    bits_abbreviations block_info[BITS_KNOWN_BLOCKS];

    /* The latest entry: a block, to be entered or skipped, or a record. */
    bool is_block;
    uint64_t code;
    bits_fields fields;
};

struct bits_reader *bits_open(struct context *cx, struct span bytes);

/* False at the end of the current block, which it leaves. */
bool bits_next(struct bits_reader *reader);

/* As bits_next(), where no block may be nested. */
bool bits_next_record(struct bits_reader *reader);

void bits_enter(struct bits_reader *reader);
void bits_skip(struct bits_reader *reader);

_Noreturn void bits_fail(const struct bits_reader *reader, const char *cause);

/* Of the latest record; they fail past its end. */
uint64_t bits_field(const struct bits_reader *reader, size_t index);
struct span bits_string(const struct bits_reader *reader, size_t first); /* with a NUL after it */

/* Writing */

struct bits_writer {
    struct context *cx;
    blob out;
    uint64_t pending;
    unsigned pending_bits, depth;
    struct {
        size_t length_at;
        bool has_text_abbreviation;
    } open[BITS_MAX_DEPTH];
    bits_fields fields; /* of the next record */
};

void bits_begin(struct bits_writer *writer, struct context *cx);
void bits_begin_block(struct bits_writer *writer, unsigned block);
void bits_end_block(struct bits_writer *writer);

void bits_add(struct bits_writer *writer, uint64_t field);
void bits_add_all(struct bits_writer *writer, const uint64_t *fields, size_t count);

/* These write the fields added so far as a record. */
void bits_emit(struct bits_writer *writer, unsigned code);
void bits_emit_text(struct bits_writer *writer, unsigned code, struct span text);

#endif
