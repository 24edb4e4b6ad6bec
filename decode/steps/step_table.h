/* The side table of the debug pass, ours or DXC's: what each record of the step buffer means. */
#ifndef PIXLOG_STEPS_STEP_TABLE_H
#define PIXLOG_STEPS_STEP_TABLE_H

#include "decode/base/array.h"
#include "decode/base/error.h"
#include "decode/base/text.h"
#include "instr/format/steps.h"

#define STEP_NO_SOURCE UINT32_MAX

struct step_entry {
    uint32_t instruction, reg;
    uint32_t first, extent; /* a store's registers: the offset or, if it is dynamic, their count */
    uint32_t slot;          /* the same for all entries with this `reg`; or STEP_NO_SOURCE */
    uint64_t bits;
    char type, mode;
    bool is_constant;
};

struct step_block {
    uint32_t first_instruction;
    uint32_t values, bytes;
    uint32_t slack; /* what DXC's pass may reserve beyond `bytes` */
    size_t first_entry, entry_count;
};

struct step_table {
    const char *origin;
    struct text text;
    bool is_ours, is_optimized;
    uint32_t shader_id; /* if ours */
    uint32_t size;      /* of the buffer */
    uint64_t static_overflow;

    ARRAY(struct step_block) blocks; /* in order of first instruction */
    ARRAY(struct step_entry) entries;
    uint32_t slot_count;
};

typedef ARRAY(struct step_table) step_tables;

/* Adds the tables in `text`, which may have none, and must outlive them. */
bool step_tables_add(step_tables *tables, struct text text, const char *origin,
                     error_report *error);
void step_tables_release(step_tables *tables);

/* NULL if there is none. */
const struct step_block *step_table_block(const struct step_table *table,
                                          uint32_t first_instruction);

/* Cuts a number off `rest`, and the one character after it. */
bool step_take_number(struct text *rest, uint64_t max, uint64_t *number);

#endif
