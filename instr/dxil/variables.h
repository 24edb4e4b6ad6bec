/* A source variable as a list of scalars, each with its name, such as local.rest[1].weights[1]. */
#ifndef PIXLOG_DXIL_VARIABLES_H
#define PIXLOG_DXIL_VARIABLES_H

#include "instr/dxil/debug_info.h"

struct variable_leaf {
    const char *name; /* NULL for a word of bit fields */
    uint64_t bit_offset;
    uint32_t bits;
    enum { LEAF_FLOAT, LEAF_INT, LEAF_UINT, LEAF_BOOL } kind;
};

typedef VEC(struct variable_leaf) variable_leaves;

/* In order of offset.  Empty if its type is not understood, or has over 65,536 scalars. */
variable_leaves variable_describe(const struct dxil_shader *shader, const struct ir_md *variable);

/* Adds the statics' variables to `map`, by symbol.  A name that two have gives NULL. */
void variable_list_statics(const struct dxil_shader *shader, struct map *map);

/* The leaf that is scalar `index` of a note's operand, which has `count`; NULL if that is not
 * certain.  `type` is the scalar's. */
const struct variable_leaf *variable_find(struct ir_module *module, const variable_leaves *leaves,
                                          const struct ir_note *note, uint32_t index,
                                          uint32_t count, const struct ir_type *type);

#endif
