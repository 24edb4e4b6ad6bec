/* Reads rays by ID, as the words that were recorded. */
#ifndef PIXLOG_TRACE_RAY_READER_H
#define PIXLOG_TRACE_RAY_READER_H

#include "decode/base/sql.h"
#include "decode/trace/columns.h"

#define HAS_SLOT(records, when, role)                                                              \
    ((records)&IN_QUERY && (role) >= ((when) == IF_PIPELINE ? ROLE_INPUT : ROLE_NOTE))

/* The decoder's columns, and then each field that the view `queries` shows; of those that only a
 * pipeline's rays have, the ones that are compared. */
enum ray_slot {
    SLOT_SEGMENT,
    SLOT_X,
    SLOT_Y,
    SLOT_Z,
    SLOT_ORDINAL,
    SLOT_OUTCOME,
    SLOT_CANDIDATES,
    SLOT_ID,
    SLOT_PARENT, /* an ID, or 0 */
/* Other fields step the count back, so that they take no room. */
#define FIELD(id, column, records, word, shift, width, type, when, role, meaning)                  \
    SLOT_##id, SLOT_BEFORE_NEXT_##id = SLOT_##id - !HAS_SLOT(records, when, role),
#include "instr/format/fields.def"
#undef FIELD
    SLOT_COUNT
};

static const enum ray_slot field_slots[FIELD_COUNT] = {
#define FIELD(id, ...) SLOT_##id,
#include "instr/format/fields.def"
#undef FIELD
};

static inline bool
field_has_slot(enum field_id id)
{
    return HAS_SLOT(record_fields[id].records, record_fields[id].when, record_fields[id].role);
}

struct stored_ray {
    uint64_t known; /* a bit for each slot; a NaN is known */
    uint32_t word[SLOT_COUNT];
};

static inline bool
ray_has(const struct stored_ray *ray, enum ray_slot slot)
{
    return ray->known >> slot & 1;
}

struct ray_reader;

/* Holds a read transaction on `db` until it is closed.  NULL on failure. */
struct ray_reader *ray_reader_open(sqlite3 *db, error_report *error);
void ray_reader_close(struct ray_reader *reader);

/* Fastest when IDs ascend. */
bool ray_read(struct ray_reader *reader, uint32_t id, struct stored_ray *ray, error_report *error);

#endif
