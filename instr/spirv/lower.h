/* Writes a lifted module as SPIR-V: its own instructions as they were, and the passes' in between.
 */
#ifndef PIXLOG_SPIRV_LOWER_H
#define PIXLOG_SPIRV_LOWER_H

#include "instr/spirv/lift.h"
#include "instr/spirv/writer.h"

/* The OpSourceExtension of a module that logs. */
#define SPIRV_INSTRUMENTED "pixlog"

struct lowering {
    const struct lifted *lifted;
    const struct spv_module *module;
    const struct pixlog_options *options;
    struct spv_writer *w;
    struct map globals, bindings, built_ins, listed;
    uint32_t block_types[2]; /* of buffers, without and with Coherent */
    bool logs;
    unsigned logging_stages;

    struct lifted_function *function;
    uint32_t *ids;    /* of its new values, by their numbers */
    uint32_t *labels; /* of its blocks, likewise */
    uint32_t *exits;  /* the labels that a phi knows them by; set as each is written */

    /* Found once in each block that writes cells of the pool. */
    struct {
        const struct ir_block *block;
        uint32_t buffer, offset;
    } cells;
};

/* lower.c */

struct lowered {
    struct span code;
    unsigned logging_stages;
};

struct lowered spirv_lower(const struct lifted *lifted, const struct pixlog_options *options);

/* lower_values.c */

uint32_t lower_type(struct lowering *lowering, const struct ir_type *type);

/* Returns the variable, which is no input, once the function's entry points all list it. */
uint32_t lower_use_variable(struct lowering *lowering, uint32_t variable);

/* Of a constant, a variable, or an instruction that has been written. */
uint32_t lower_id(struct lowering *lowering, const struct ir_value *value);

/* A component of a value of that type, widened to an unsigned word; or half of a 64-bit scalar. */
uint32_t lower_word(struct lowering *lowering, uint32_t id, const struct spv_instr *type,
                    uint32_t word);

/* These write an instruction that is no terminator, and return its result or 0. */
uint32_t lower_instr(struct lowering *lowering, const struct ir_value *instr);
uint32_t lower_operation(struct lowering *lowering, const struct ir_value *call); /* lower_ops.c */
uint32_t lower_atomic(struct lowering *lowering, const struct ir_value *call); /* lower_buffers.c */
uint32_t lower_fence(struct lowering *lowering);
uint32_t lower_load(struct lowering *lowering, const struct ir_value *call);
uint32_t lower_store(struct lowering *lowering, const struct ir_value *call);

/* lower_handles.c: writes one of the module's own instructions, whose block had this label. */
void lower_own(struct lowering *lowering, const struct ir_value *value,
               const struct spv_instr *label);

/* lower_built_ins.c: a component of an input, as a word or a float. */
uint32_t lower_built_in(struct lowering *lowering, SpvBuiltIn built_in, uint32_t component,
                        const struct ir_type *type);

/* early_tests.c */
void lower_keep_early_tests(struct lowering *lowering);

#endif
