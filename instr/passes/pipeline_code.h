/* The places in a library where the traceray pass adds code. */
#ifndef PIXLOG_PASSES_PIPELINE_CODE_H
#define PIXLOG_PASSES_PIPELINE_CODE_H

#include "instr/passes/sites.h"

struct pipeline_code {
    /* These take site IDs.  A shader's `call` is its first instruction. */
    trace_sites calls, shaders;

    trace_sites invokes;
    ir_values
        decisions;  /* IgnoreHit, AcceptHitAndEndSearch, ReportHit, an any-hit shader's return */
    bool calls_out; /* to another library, which may report hits unseen */
};

/* Without `candidates`, it leaves out any-hit and intersection shaders. */
struct pipeline_code pipeline_code_find(struct dxil_shader *shader, bool candidates);

bool is_pipeline_call(const struct ir_value *instr);

static inline bool
stage_offers(enum dxil_stage stage)
{
    return stage == STAGE_ANY_HIT || stage == STAGE_INTERSECTION;
}

/* The operation that made a hit object, whatever table index it was given since. */
struct ir_value *hit_object_origin(struct ir_value *hit_object);

/* attributes.c: reads a triangle's barycentrics at the cursor, from the hit object or else from the
 * shader's own attributes.  False, with no code added, if those do not start with two floats. */
bool attributes_read_barycentrics(struct ir_builder *b, struct ir_value *hit_object,
                                  struct ir_value *barycentrics[2]);

#endif
