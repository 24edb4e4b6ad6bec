/* What each run of instructions will write to the step buffer. */
#ifndef PIXLOG_PASSES_STEP_RECORDS_H
#define PIXLOG_PASSES_STEP_RECORDS_H

#include "instr/format/steps.h"
#include "instr/passes/annotate.h"

struct step_value {
    struct ir_value *value; /* a pointer stands for its leaf in its variable */
    uint32_t lane;
};

struct step_record {
    struct ir_value *before; /* where it is written: all of its values exist there */
    uint32_t first, bytes;
    VEC(struct step_value) values;
};

typedef VEC(struct step_record) step_records;

/* Cuts a function into records of at most `max_bytes`, and appends their Block lines to `table`. */
step_records step_records_plan(struct annotation *annotation,
                               const struct annotated_function *range, uint32_t max_bytes,
                               blob *table);

/* The place of a pointer in its variable, in leaves.  Emits nothing if that is constant. */
struct ir_value *step_leaf(struct ir_builder *b, struct ir_value *pointer);

#endif
