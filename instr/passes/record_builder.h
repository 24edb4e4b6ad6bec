/* Packs a record from the values of its fields, as format/fields.def lays them out.
 *
 *     struct record record = record_begin(b, CANDIDATES);
 *
 *     record_set(&record, FIELD_INSTANCE, instance);
 *     record_write(&record, shader, buffer, address);
 */
#ifndef PIXLOG_PASSES_RECORD_BUILDER_H
#define PIXLOG_PASSES_RECORD_BUILDER_H

#include "instr/dxil/shader.h"
#include "instr/format/records.h"

enum { RECORD_MAX_WORDS = QUERY_BYTES / sizeof(uint32_t) };

struct record {
    struct ir_builder *b;
    enum record_kind kind;
    bool is_detail;
    struct ir_value *words[RECORD_MAX_WORDS]; /* NULL until one of its fields is set */
    uint32_t set_bits[RECORD_MAX_WORDS];
};

static inline struct record
record_begin(struct ir_builder *b, enum record_kind kind)
{
    return (struct record){.b = b, .kind = kind};
}

static inline struct record
record_begin_detail(struct ir_builder *b, enum record_kind kind)
{
    return (struct record){.b = b, .kind = kind, .is_detail = true};
}

static inline unsigned
record_word_count(const struct record *record)
{
    const struct log_kind *kind = &log_kinds[record->kind];

    return (record->is_detail ? kind->detail_stride : kind->stride) / (unsigned)sizeof(uint32_t);
}

/* An i32 or a float as an i32.  What was never set is 0, since no instruction may read it. */
struct ir_value *record_bits(struct ir_builder *b, struct ir_value *value);

/* Takes an i32, a float or an i1, once for each field.  A number must fit, unless its field ends
 * the word, which cuts it.  Set constants first, and they cost no code. */
void record_set(struct record *record, enum field_id id, struct ir_value *value);
void record_set_number(struct record *record, enum field_id id, uint32_t number);

/* Adds fields that were packed elsewhere. */
void record_add_word(struct record *record, unsigned word, struct ir_value *bits);
void record_add_all(struct record *record, const struct record *other);

/* After ir_endif(): `record` was filled in the first branch, and `other` in the second. */
void record_merge(struct record *record, const struct ir_if *branch, const struct record *other);

/* The word that holds the field, with its neighbours. */
struct ir_value *record_word(const struct record *record, enum field_id id);

/* Whether a packed word has this number in the field. */
struct ir_value *record_word_has(struct ir_builder *b, struct ir_value *word, enum field_id id,
                                 uint32_t number);

/* The first stores every word, with 0 for what was not set.  The second leaves alone the words in
 * which nothing was set. */
void record_write(const struct record *record, struct dxil_shader *shader,
                  const struct dxil_resource *buffer, struct ir_value *address);
void record_patch(const struct record *record, struct dxil_shader *shader,
                  const struct dxil_resource *buffer, struct ir_value *address);

#endif
