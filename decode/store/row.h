/* A record as a row of query_log or candidate_log, in the column order of schema/tables.sql.  All
 * of it is inline, so that the loops over the fields unroll and their rows fold away. */
#ifndef PIXLOG_STORE_ROW_H
#define PIXLOG_STORE_ROW_H

#include "decode/base/number.h"
#include "decode/input/thread.h"
#include "decode/store/btree.h"
#include "decode/trace/columns.h"

/* Most distances repeat, as each tMin of a site does.  A zeroed cache is right: it maps 0 to 0. */
struct decimal_cache {
    uint32_t bits[256];
    double decimal[256];
};

static inline double
cached_decimal(struct decimal_cache *cache, uint32_t bits)
{
    uint32_t slot = bits * 0x9E3779B9U >> 24;

    if (cache->bits[slot] != bits) {
        cache->bits[slot] = bits;
        cache->decimal[slot] = decimal_of_float(float_from_bits(bits));
    }
    return cache->decimal[slot];
}

struct log_row {
    struct btree_row cells;
    struct thread thread;
    uint32_t nans;
    enum field_id end; /* the fields from here on are left out */
};

/* The columns of a pipeline's rays come last of all. */
static inline bool
field_is_recorded(enum field_id id, enum record_kind kind)
{
    return field_is_stored(id, kind) && !field_is_resolved(id);
}

static inline bool
field_has_meaning(const struct record *record, enum field_id id)
{
    if (record->resolved)
        return record->resolved->known >> id % 64 & 1;

    enum outcome what =
        record->kind == QUERIES ? query_outcome(record) : record_field(record, FIELD_KIND);

    if (field_is_detail(id) && !record->detail)
        return false;
    switch (record_fields[id].when) {
    case IF_PRIMITIVE: return what == OUTCOME_TRIANGLE || what == OUTCOME_PROCEDURAL;
    case IF_NO_HIT: return record->detail || record_field(record, FIELD_STATUS) == STATUS_NOTHING;
    case IF_TRIANGLE: return what == OUTCOME_TRIANGLE;
    case IF_COMMITTED_BOX:
        return what == OUTCOME_PROCEDURAL && record_field(record, FIELD_COMMITTED);
    case IF_IN_WAVE: return record_field(record, FIELD_WAVE_SIZE);
    case IF_INDEXED:
        return record_field(record, id) != STRUCTURE_UNKNOWN && !record_names_owner(record);
    default: return true;
    }
}

/* Of a field that has a meaning, as a trace has it. */
static inline uint32_t
field_value(const struct record *record, enum field_id id)
{
    uint32_t value = id == FIELD_T_MAX && record->detail ? record_field(record, FIELD_GIVEN_T_MAX)
                                                         : record_field(record, id);

    if (record_fields[id].type == AS_SLOT)
        return record->segment->log->buffers[QUERIES].base + value + 1;
    return record_fields[id].type == AS_POWER ? 1U << value : value;
}

static inline float
float_if_known(const struct record *record, enum field_id id)
{
    return field_has_meaning(record, id) ? float_from_bits(field_value(record, id)) : NAN;
}

static inline uint32_t
nan_bits(const struct record *record)
{
    uint32_t nans = 0, bit = 1;

    UNROLLED
    for (enum field_id id = 0; id < FIELD_COUNT; id++) {
        if (!field_is_recorded(id, record->kind) || !field_is_float(id))
            continue;
        if (field_has_meaning(record, id) && isnan(float_from_bits(field_value(record, id))))
            nans |= bit;
        bit <<= 1;
    }
    return nans;
}

static inline bool
holds_default(const struct record *record, enum field_id id)
{
    return !field_has_meaning(record, id) ||
           (field_defaults_to_zero(id) && !field_value(record, id));
}

static inline unsigned
count_resolved_fields(enum record_kind kind)
{
    unsigned count = 0;

    UNROLLED
    for (enum field_id id = 0; id < FIELD_COUNT; id++)
        count += field_is_in(id, kind) && field_is_resolved(id);
    return count;
}

/* A row leaves out the columns at its end that hold their defaults.  Sets `end`, and returns how
 * many columns remain from the first field on. */
static inline unsigned
trim_row(struct log_row *row, const struct record *record)
{
    unsigned after_fields = row->thread.packing == PACKING_UNKNOWN ? 2 : row->nans != 0;
    unsigned fields = 0, kept = 0;

    if (record->resolved)
        after_fields = 2 + count_resolved_fields(record->kind);
    UNROLLED
    for (enum field_id id = 0; id < FIELD_COUNT; id++) {
        if (!field_is_recorded(id, record->kind))
            continue;
        fields++;
        if (!holds_default(record, id)) {
            row->end = id + 1;
            kept = fields;
        }
    }
    if (!after_fields)
        return kept;
    row->end = FIELD_COUNT;
    return fields + after_fields;
}

/* Up to `packing`.  The caller adds `own_columns` more, and then calls log_row_end(). */
static inline struct log_row
log_row_begin(struct btree_rows *rows, const struct capture *capture, const struct record *record,
              unsigned own_columns)
{
    enum { FIRST_COLUMNS = 6 };
    struct log_row row = {.thread = record_thread(capture, record), .nans = nan_bits(record)};
    bool placed = row.thread.packing != PACKING_UNKNOWN;
    unsigned columns = FIRST_COLUMNS + own_columns + trim_row(&row, record);

    row.cells = btree_table_row(rows, record->id, columns);
    btree_null(&row.cells);
    btree_integer(&row.cells, segment_id(capture, record->segment));
    btree_integer_if(&row.cells, placed, row.thread.x);
    btree_integer_if(&row.cells, placed, row.thread.y);
    btree_integer_if(&row.cells, row.thread.z != THREAD_NO_Z, row.thread.z);
    btree_integer(&row.cells, row.thread.packing);
    return row;
}

static inline void
put_resolved_fields(struct btree_row *cells, const struct record *record)
{
    UNROLLED
    for (enum field_id id = 0; id < FIELD_COUNT; id++) {
        if (field_is_in(id, record->kind) && field_is_resolved(id))
            btree_integer_if(cells, field_has_meaning(record, id), record_field(record, id));
    }
}

static inline void
log_row_end(struct btree_rows *rows, struct log_row *row, const struct record *record,
            struct decimal_cache *decimals)
{
    struct btree_row *cells = &row->cells;
    bool placed = row->thread.packing != PACKING_UNKNOWN;

    UNROLLED
    for (enum field_id id = 0; id < FIELD_COUNT; id++) {
        if (!field_is_recorded(id, record->kind))
            continue;
        if (id >= row->end)
            break;
        if (!field_has_meaning(record, id))
            btree_null(cells);
        else if (!field_is_float(id))
            btree_integer(cells, field_value(record, id));
        else if (record_fields[id].type == AS_DISTANCE)
            btree_real(cells, cached_decimal(decimals, field_value(record, id)));
        else
            btree_real(cells, float_from_bits(field_value(record, id)) * field_scale(id));
    }
    if (row->nans || !placed || record->resolved)
        btree_integer(cells, row->nans);
    if (!placed || record->resolved)
        btree_integer_if(cells, !placed, (int64_t)row->thread.raw);
    if (record->resolved)
        put_resolved_fields(cells, record);
    btree_end_row(rows, *cells);
}

#endif
