/* Calls of DXIL's operations: functions named dx.op.*, whose first argument is an opcode. */
#ifndef PIXLOG_DXIL_OPS_H
#define PIXLOG_DXIL_OPS_H

#include "instr/ir/builder.h"

enum dxil_stage {
    STAGE_PIXEL,
    STAGE_VERTEX,
    STAGE_GEOMETRY,
    STAGE_HULL,
    STAGE_DOMAIN,
    STAGE_COMPUTE,
    STAGE_LIBRARY,
    STAGE_RAY_GENERATION,
    STAGE_INTERSECTION,
    STAGE_ANY_HIT,
    STAGE_CLOSEST_HIT,
    STAGE_MISS,
    STAGE_CALLABLE,
    STAGE_MESH,
    STAGE_AMPLIFICATION,
    STAGE_NODE,
    STAGE_COUNT,
};

#define STAGE(name) (1U << STAGE_##name)
#define ALL_STAGES ((1U << STAGE_COUNT) - 1)
#define GROUP_STAGES (STAGE(COMPUTE) | STAGE(MESH) | STAGE(AMPLIFICATION) | STAGE(NODE))

static inline bool
stage_is_ray(enum dxil_stage stage)
{
    return stage >= STAGE_RAY_GENERATION && stage <= STAGE_CALLABLE;
}

const char *dxil_stage_name(enum dxil_stage stage);

/* Opcodes with the top bit set are in a table of their own.  Here they follow the others. */
#define EXPERIMENTAL(number) (0x8000 + (number))

enum dxop {
    DXOP_NONE = -1,
#define OP(name, opcode, ...) DXOP_##name = opcode,
#define NAMED(name, opcode, needs) DXOP_##name = opcode,
#define REST(opcode, needs)
#include "instr/dxil/ops.def"
#undef OP
#undef NAMED
#undef REST
};

enum dxop_trait {
    DXOP_WAVE = 1,
    DXOP_DERIVES = 2,
    DXOP_FEEDBACK = 4,
    DXOP_TRANSLATES = 8, /* in a library it needs only 6.0, since linking can replace it */
    DXOP_NEEDS_GROUP = 16,
};

enum { GLOBAL_UAV_FENCE = 2 }; /* a mode of DXOP_BARRIER */

struct dxop_needs {
    unsigned model, stages, traits;
};

struct dxop_needs dxop_needs(enum dxop op);

bool dxop_is_function(const struct ir_function *function);

/* DXOP_NONE for anything but such a call. */
enum dxop dxop_of(const struct ir_value *value);

/* Counted from 1, after the opcode; fails past the last. */
struct ir_value *dxop_argument(const struct ir_value *call, size_t index);

/* Fails if a call's types are not those in the table, so that passes can rely on them. */
void dxop_check_calls(struct ir_module *module);

/* Declares the function if need be.  `overload` is NULL for an operation that has none. */
struct ir_value *dxop_call(struct ir_builder *b, enum dxop op, struct ir_type *overload,
                           struct ir_value **arguments, size_t count);

/* The type of one letter of a signature. */
struct ir_type *dxop_type(struct ir_module *module, char letter);

#endif
