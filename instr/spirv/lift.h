/* A SPIR-V module in the form that the passes know, so that they decide what is logged for both.
 *
 * Its functions and blocks become the IR's, and its instructions about rays become calls of the
 * DXIL operations that mean the same.  Every other instruction is an IR_FOREIGN.  Each keeps its
 * origin, so lower.h can write the original again, with what the passes added in between.
 */
#ifndef PIXLOG_SPIRV_LIFT_H
#define PIXLOG_SPIRV_LIFT_H

#include "instr/ir/flow.h"
#include "instr/passes/value_markers.h"
#include "instr/spirv/module.h"

enum { LOGGING_PASSES = PIXLOG_PASS_RAYQUERY | PIXLOG_PASS_TRACERAY }; /* all that SPIR-V has */

/* The latest debug instructions; either may be NULL. */
struct source_place {
    const struct spv_instr *line, *scope;
};

/* Of a value that is the module's own.  One without an origin is new code. */
struct origin {
    /* Its instruction is `last`, after any debug and merge instructions.  Both are NULL for a value
     * that only the passes need, such as a query's handle. */
    const struct spv_instr *first, *last;
    bool is_dropped; /* `last` is not written again */
    struct source_place place;

    uint32_t id;    /* that stands for it; for a handle, the pointer to the query */
    bool is_import; /* it is 32 bits of that ID: */
    uint32_t word;
};

struct lifted_block {
    const struct spv_instr *label, *loop_merge;
    struct ir_value *terminator;
};

/* One way from an entry point to a function. */
struct call_path {
    struct ir_value *call;          /* the last on the way; NULL in the entry point itself */
    const struct call_path *caller; /* the way to that call */
};

typedef VEC(const struct spv_entry *) entry_points;

struct lifted_function {
    struct ir_function *ir;
    const struct spv_entry *entry; /* its first, or NULL */

    /* OpFunction and what precedes it; the first label; the end of its variables; the end. */
    const struct spv_instr *first, *label, *body, *end;

    ir_values calls;             /* of it */
    unsigned stages;             /* that run it */
    VEC(struct call_path) paths; /* none if there are too many */
    struct ir_value *path_number;
    entry_points runners;                       /* see lift_runners() */
    const struct lifted_function *reached_from; /* by its latest search */
    struct ir_flow_node *flow;                  /* of its own blocks */
};

struct lifted {
    struct context *cx;
    const struct spv_module *module;
    struct dxil_shader *shader;
    struct value_markers markers;

    VEC(struct lifted_function *) functions;
    ir_values instrs; /* the module's own, in its order */
    struct ir_type *opaque;
    struct ir_function *operation;
    struct map origins, values, blocks, function_of_ir, function_of_id;
    struct map query_types, queries, pointers, handles, structures;
};

/* lift.c */

/* Instructions that none of the passes logs stay foreign. */
struct lifted *spirv_lift(struct context *cx, struct span file, uint32_t passes);

struct origin *origin_of(const struct lifted *lifted, const struct ir_value *value); /* or NULL */
struct origin *origin_add(struct lifted *lifted, const struct ir_value *value);

/* A function's parameter, or the result of an instruction in a block; or else NULL. */
struct ir_value *lifted_value(const struct lifted *lifted, uint32_t id);

struct lifted_function *lifted_function_of(const struct lifted *lifted,
                                           const struct ir_function *function);

/* NULL for a block that a pass added. */
struct lifted_block *lifted_block_of(const struct lifted *lifted, const struct ir_block *block);

/* Whether it may do more than give its result. */
bool spirv_has_effect(const struct spv_instr *instr);

/* A component of a scalar or vector, widened to an i32; or half of a 64-bit scalar. */
struct ir_value *lift_word(struct lifted *lifted, struct ir_builder *b, uint32_t id, uint32_t word);

/* A value for the passes alone, at the cursor. */
struct ir_value *lift_stand_in(struct lifted *lifted, struct ir_builder *b, uint32_t id);

/* Turns `instr` into a call, in its place.  The operation may be one that passes only recognize. */
void lift_as(struct lifted *lifted, struct ir_value *instr, enum dxop op, struct ir_type *type,
             struct ir_value **arguments, size_t count);

/* stages.c */

/* STAGE_COUNT for one that Vulkan does not have. */
enum dxil_stage spirv_stage(SpvExecutionModel model);

/* The VkShaderStageFlags of a set of STAGE()s. */
uint32_t spirv_stage_flags(unsigned set);

struct thread_axis {
    SpvBuiltIn built_in;
    uint32_t component;
};

struct thread_axis spirv_thread_axis(enum dxil_stage stage, unsigned axis);
unsigned spirv_thread_axis_count(const struct spv_module *module, const struct spv_entry *entry);

/* lift_paths.c */

/* Sets each function's stages and paths. */
void lift_paths(struct lifted *lifted);

/* The entry points that run it. */
const entry_points *lift_runners(const struct lifted *lifted, struct lifted_function *function);

/* Gives a copy of an instruction for each path to it, of which the right one runs.  It must have no
 * result.  With one path, or too many, that is the instruction itself. */
ir_values lift_for_each_path(struct lifted *lifted, struct ir_value *instr);

/* lift_queries.c */

/* An i32 for a pointer to a query, a pointer for one to what holds queries, and otherwise NULL. */
struct ir_type *lift_query_type(struct lifted *lifted, uint32_t pointer_type);

/* Before any block is split. */
void lift_queries_begin(struct lifted *lifted);

struct ir_value *lift_query(struct lifted *lifted, const struct ir_value *user, uint32_t pointer);

void lift_queries_end(struct lifted *lifted);

/* lift_lifetimes.c: before any block is split, and the first before the others. */

void lift_find_query_users(struct lifted *lifted);
const ir_values *lift_query_users(struct lifted *lifted, uint32_t id);

/* Whether a private variable is as good as a local of the one function that uses it. */
bool lift_query_is_local(struct lifted *lifted, uint32_t variable);

/* lift_rays.c */

void lift_rays(struct lifted *lifted, uint32_t passes);

/* lift_attributes.c: for an entry point. */

void lift_attributes(struct lifted *lifted, struct lifted_function *function);

/* lift_structures.c: a handle, before `user`.  `path` may be NULL. */

struct ir_value *lift_structure(struct lifted *lifted, struct ir_value *user, uint32_t id,
                                const struct call_path *path);

/* lift_values.c */

#define SPIRV_VALUE_SET "NonSemantic.DebugPrintf"

void lift_values(struct lifted *lifted);

/* lift_lines.c */

/* Returns whether it is a debug instruction. */
bool source_place_follow(const struct spv_module *module, struct source_place *place,
                         const struct spv_instr *instr);

/* Its number in NonSemantic.Shader.DebugInfo, of any version; or SPV_NONE. */
uint32_t spirv_debug_number(const struct spv_module *module, const struct spv_instr *instr);

/* With the calls that it was inlined through, and those of `path`.  Either may be NULL. */
const struct ir_location *lift_location(struct lifted *lifted, const struct ir_value *instr,
                                        const struct call_path *path);

/* The file that the module was compiled from, or "". */
const char *spirv_source_file(const struct spv_module *module);

#endif
