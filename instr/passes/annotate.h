/* Numbers for instructions, registers for values and for the leaves of locals, and the source
 * variables that those registers are.  It all goes to the side table, not into the shader. */
#ifndef PIXLOG_PASSES_ANNOTATE_H
#define PIXLOG_PASSES_ANNOTATE_H

#include "instr/dxil/variables.h"

#define NO_REGISTER UINT32_MAX

struct annotated_function {
    struct ir_function *function;
    uint32_t first, end; /* instruction numbers */
};

struct annotation {
    struct dxil_shader *shader;
    VEC(struct annotated_function) functions;
    ir_values instrs; /* by number; with the notes that give a variable a value */

    uint32_t register_count;
    struct map registers; /* a value's first */
    struct map handles;   /* the values that are, or hold, a RayQuery */
    struct map variables, variable_registers, statics, named;
    blob table; /* the lines about registers */
};

/* Moves notes to where their values exist, and removes those that are of no use. */
struct annotation *annotate(struct dxil_shader *shader);

/* Of a result, an alloca or a static variable; NO_REGISTER for any other value. */
uint32_t annotation_register(const struct annotation *annotation, const struct ir_value *value);

/* The register of the variable that gets one lane of a note's value, or NO_REGISTER. */
uint32_t annotation_variable(struct annotation *annotation, const struct ir_value *note,
                             uint32_t lane);

uint32_t annotation_add_registers(struct annotation *annotation, uint32_t count);

/* A RayQuery's handle, which must stay out of buffers, or a load that only marks a line. */
bool annotation_is_opaque(const struct annotation *annotation, const struct ir_value *value);

/* The alloca or global under a chain of GEPs. */
static inline struct ir_value *
pointer_root(struct ir_value *pointer)
{
    for (unsigned depth = 0; ir_is_gep(pointer) && depth < IR_MAX_NESTING; depth++)
        pointer = pointer->operands[0];
    return pointer;
}

/* 1 for a number, its lanes for a vector of them, and 0 for anything else. */
static inline uint32_t
type_lanes(const struct ir_type *type)
{
    return type->kind == IR_VECTOR && ir_is_scalar(type->element) ? type->count
                                                                  : ir_is_scalar(type);
}

/* step_table.c: the lines that tie instruction numbers to the source. */
void annotation_write(const struct annotation *annotation, blob *out);

#endif
