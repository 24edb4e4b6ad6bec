/* A record as a row of query_log or candidate_log, in the column order of schema/tables.sql.  All
 * of it is inline, so that the loops over the fields unroll and their rows fold away. */
#ifndef PIXLOG_STORE_ROW_H
#define PIXLOG_STORE_ROW_H

#include "decode/base/number.h"
#include "decode/input/thread.h"
#include "decode/store/btree.h"
#include "decode/trace/columns.h"

/* Most distances repeat, as each tMin of a site does. */
struct decimal_cache {
    struct cached_decimal {
        uint32_t float_bits;
        uint8_t header[2], size; /* as of a row of its own, whose type is 0 while there is none */
        uint8_t bytes[sizeof(double)];
    } entries[256];
};

static inline void
put_decimal(struct btree_row *cells, struct decimal_cache *cache, uint32_t bits)
{
    struct cached_decimal *entry = &cache->entries[bits * 0x9E3779B9U >> 24];

    if (entry->float_bits != bits || !entry->header[1]) {
        struct btree_row alone = {.payload = entry->header, .value = entry->bytes};

        btree_real(&alone, decimal_of_float(float_from_bits(bits)));
        entry->float_bits = bits;
        entry->size = (uint8_t)(alone.value - entry->bytes);
    }
    memcpy(cells->value, entry->bytes, sizeof entry->bytes);
    btree_add_value(cells, entry->header[1], entry->size);
}

/* All that decides which columns a row has.  Given as constants, it leaves straight code. */
struct row_shape {
    enum outcome what; /* a query's outcome, or a candidate's kind */
    bool has_detail, has_thread;
    uint32_t nans;
    enum field_id end; /* the fields from here on are left out */
};

/* Whether an inline ray's record of this shape can have it. */
static inline bool
shape_allows(struct row_shape shape, enum field_id id)
{
    if (field_is_detail(id) && !shape.has_detail)
        return false;
    switch (record_fields[id].when) {
    case IF_PRIMITIVE: return outcome_has_primitive(shape.what);
    case IF_NO_HIT: return shape.has_detail || !outcome_is_hit(shape.what);
    case IF_TRIANGLE: return shape.what == OUTCOME_TRIANGLE;
    case IF_COMMITTED_BOX: return shape.what == OUTCOME_PROCEDURAL;
    default: return true;
    }
}

static inline bool
field_has_meaning(const struct record *record, struct row_shape shape, enum field_id id)
{
    if (record->resolved)
        return record->resolved->known >> id % 64 & 1;
    if (!shape_allows(shape, id))
        return false;
    switch (record_fields[id].when) {
    case IF_NO_HIT:
        return shape.has_detail || shape.what == OUTCOME_MISS ||
               record_field(record, FIELD_STATUS) == STATUS_NOTHING;
    case IF_COMMITTED_BOX: return record_field(record, FIELD_COMMITTED);
    case IF_IN_WAVE: return record_field(record, FIELD_WAVE_SIZE);
    case IF_INDEXED:
        return record_field(record, id) != STRUCTURE_UNKNOWN && !record_names_owner(record);
    default: return true;
    }
}

/* Of a field that has a meaning, as a trace has it. */
static inline uint32_t
field_value(const struct record *record, struct row_shape shape, enum field_id id)
{
    uint32_t value = id == FIELD_T_MAX && shape.has_detail ? record_field(record, FIELD_GIVEN_T_MAX)
                                                           : record_field(record, id);

    if (record_fields[id].type == AS_SLOT)
        return record->segment->log->buffers[QUERIES].base + value + 1;
    return record_fields[id].type == AS_POWER ? 1U << value : value;
}

static inline float
float_if_known(const struct record *record, struct row_shape shape, enum field_id id)
{
    return field_has_meaning(record, shape, id) ? float_from_bits(field_value(record, shape, id))
                                                : NAN;
}

static inline uint32_t
nan_bits(const struct record *record, struct row_shape shape)
{
    uint32_t nans = 0, bit = FIRST_NAN_BIT;

    UNROLLED
    for (enum field_id id = 0; id < FIELD_COUNT; id++) {
        if (!field_is_recorded(id, record->kind) || !field_is_float(id))
            continue;
        if (field_has_meaning(record, shape, id) && isnan(float_if_known(record, shape, id)))
            nans |= bit;
        bit <<= 1;
    }
    return nans;
}

static inline bool
holds_default(const struct record *record, struct row_shape shape, enum field_id id)
{
    return !field_has_meaning(record, shape, id) ||
           (field_defaults_to_zero(id) && !field_value(record, shape, id));
}

/* The field after the last that holds something. */
static inline enum field_id
end_of_fields(const struct record *record, struct row_shape shape)
{
    enum field_id end = 0;

    UNROLLED
    for (enum field_id id = 0; id < FIELD_COUNT; id++) {
        if (field_is_recorded(id, record->kind) && !holds_default(record, shape, id))
            end = id + 1;
    }
    return end;
}

/* Enough for field_has_meaning(). */
static inline struct row_shape
basic_shape(const struct record *record)
{
    return (struct row_shape){.what = record->kind == QUERIES ? query_outcome(record)
                                                              : record_field(record, FIELD_KIND),
                              .has_detail = record->detail};
}

/* A row leaves out the columns at its end that hold their defaults. */
static inline struct row_shape
exact_shape(const struct record *record, const struct thread *thread)
{
    struct row_shape shape = basic_shape(record);

    shape.has_thread = thread->packing != PACKING_UNKNOWN;
    shape.nans = nan_bits(record, shape);
    shape.end = !shape.has_thread || record->resolved ? FIELD_COUNT : end_of_fields(record, shape);
    return shape;
}

#define FIRST_RARE_FIELD FIELD_REASON

static inline bool
has_rare_fields(const struct record *record, struct row_shape shape)
{
    return end_of_fields(record, shape) > FIRST_RARE_FIELD;
}

/* For an inline ray's record with a thread, no NaN and no rare field. */
static inline struct row_shape
usual_shape(enum record_kind kind, enum outcome what, bool has_detail)
{
    struct row_shape shape = {.what = what, .has_detail = has_detail, .has_thread = true};

    UNROLLED
    for (enum field_id id = 0; id < FIRST_RARE_FIELD; id++) {
        if (field_is_recorded(id, kind) && shape_allows(shape, id))
            shape.end = id + 1;
    }
    return shape;
}

/* True for some infinities too. */
static inline bool
may_have_nan(const struct record *record, struct row_shape shape)
{
    float sum = 0;

    UNROLLED
    for (enum field_id id = 0; id < FIELD_COUNT; id++) {
        if (field_is_recorded(id, record->kind) && field_is_float(id) &&
            field_has_meaning(record, shape, id))
            sum += float_if_known(record, shape, id);
    }
    return isnan(sum);
}

static inline unsigned
count_field_columns(const struct record *record, struct row_shape shape)
{
    unsigned count = !shape.has_thread || record->resolved;

    UNROLLED
    for (enum field_id id = 0; id < FIELD_COUNT; id++) {
        count += field_is_recorded(id, record->kind) && id < shape.end;
        count += field_is_in(id, record->kind) && field_is_resolved(id) && record->resolved;
    }
    return count;
}

_Static_assert((int)PACKING_COUNT <= FIRST_NAN_BIT, "they share the column `marks`");

/* Up to `marks`.  The caller adds `own_columns` more, and then calls log_row_end(). */
static inline struct btree_row
log_row_begin(struct btree_rows *rows, const struct record *record, struct row_shape shape,
              const struct thread *thread, unsigned own_columns)
{
    enum { FIRST_COLUMNS = 7 };
    struct btree_row cells = btree_table_row(
        rows, record->id, FIRST_COLUMNS + own_columns + count_field_columns(record, shape));

    btree_null(&cells);
    btree_integer(&cells, record->segment->id);
    btree_integer_if(&cells, field_has_meaning(record, shape, FIELD_SITE),
                     record_field(record, FIELD_SITE));
    btree_integer_if(&cells, shape.has_thread, thread->x);
    btree_integer_if(&cells, shape.has_thread, thread->y);
    btree_integer_if(&cells, thread->z != THREAD_NO_Z, thread->z);
    btree_integer(&cells, thread->packing | shape.nans);
    return cells;
}

static inline void
put_resolved_fields(struct btree_row *cells, const struct record *record, struct row_shape shape)
{
    UNROLLED
    for (enum field_id id = 0; id < FIELD_COUNT; id++) {
        if (field_is_in(id, record->kind) && field_is_resolved(id))
            btree_integer_if(cells, field_has_meaning(record, shape, id), record_field(record, id));
    }
}

static inline void
log_row_end(struct btree_rows *rows, struct btree_row *cells, const struct record *record,
            struct row_shape shape, const struct thread *thread, struct decimal_cache *decimals)
{
    UNROLLED
    for (enum field_id id = 0; id < FIELD_COUNT; id++) {
        if (!field_is_recorded(id, record->kind))
            continue;
        if (id >= shape.end)
            break;
        if (!field_has_meaning(record, shape, id))
            btree_null(cells);
        else if (!field_is_float(id))
            btree_integer(cells, field_value(record, shape, id));
        else if (record_fields[id].type == AS_DISTANCE)
            put_decimal(cells, decimals, field_value(record, shape, id));
        else
            btree_scaled(cells, float_from_bits(field_value(record, shape, id)), field_scale(id));
    }
    if (!shape.has_thread || record->resolved)
        btree_integer_if(cells, !shape.has_thread, (int64_t)thread->raw);
    if (record->resolved)
        put_resolved_fields(cells, record, shape);
    btree_end_row(rows, *cells);
}

#endif
