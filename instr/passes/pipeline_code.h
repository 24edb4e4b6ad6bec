/* The places in a library where the traceray pass adds code. */
#ifndef PIXLOG_PASSES_PIPELINE_CODE_H
#define PIXLOG_PASSES_PIPELINE_CODE_H

#include "instr/passes/sites.h"

struct pipeline_code {
    /* These take site IDs.  A shader's `call` is its first instruction. */
    trace_sites calls, shaders;

    trace_sites invokes;
    ir_values
        decisions; /* IgnoreHit, AcceptHitAndEndSearch, ReportHit, an any-hit shader's return */
    bool reports, makes_hit_objects; /* the latter without tracing */
    bool calls_out;                  /* to another library, which may report hits unseen */
};

/* Without `candidates`, it leaves out any-hit and intersection shaders. */
struct pipeline_code pipeline_code_find(struct dxil_shader *shader, bool candidates);

/* Whether a shader goes on after others have run, and so perhaps on another core. */
static inline bool
pipeline_code_resumes(const struct pipeline_code *code)
{
    return code->calls.count || code->invokes.count || code->reports;
}

/* From a ray query, or as a miss. */
static inline bool
makes_hit_object(enum dxop op)
{
    return op > DXOP_HIT_OBJECT_TRACE_RAY && op < DXOP_HIT_OBJECT_MAKE_NOP;
}

bool is_pipeline_call(const struct ir_value *instr);

static inline bool
stage_offers(enum dxil_stage stage)
{
    return stage == STAGE_ANY_HIT || stage == STAGE_INTERSECTION;
}

/* hit_objects.c */

struct hit_object_slots {
    struct ir_module *module;
    uint32_t unfollowed; /* the value for an object that comes out of memory */
    struct map of_object, locals;
};

/* The value for FIELD_TRACED_AT.  It is valid wherever the object is. */
struct ir_value *hit_object_slot(struct hit_object_slots *slots, struct ir_value *object);

/* Where a call must leave its slot for those values; NULL if none needs it. */
struct ir_value *hit_object_local(const struct hit_object_slots *slots,
                                  const struct ir_value *call);

/* attributes.c: reads a triangle's barycentrics at the cursor, from the hit object or else from the
 * shader's own attributes.  False, with no code added, if those do not start with two floats. */
bool attributes_read_barycentrics(struct ir_builder *b, struct ir_value *hit_object,
                                  struct ir_value *barycentrics[2]);

#endif
