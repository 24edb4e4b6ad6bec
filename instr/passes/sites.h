/* A shader's calls that trace a ray or log a value, in the order that numbers them. */
#ifndef PIXLOG_PASSES_SITES_H
#define PIXLOG_PASSES_SITES_H

#include "instr/passes/value_markers.h"

enum trace_argument {
    TRACE_QUERY = 1,
    TRACE_STRUCTURE,
    TRACE_FLAGS,
    TRACE_MASK,
    TRACE_RAY, /* origin, tMin, direction, tMax */
};

/* Of TraceRay and HitObject::TraceRay.  The mask and the table's three numbers follow the flags. */
enum call_argument { CALL_STRUCTURE = 1, CALL_FLAGS, CALL_RAY = CALL_FLAGS + 5 };

enum { RAY_T_MAX = 7 };

struct trace_site {
    struct ir_value *call;
    struct dxil_handle structure;   /* of a trace */
    const struct user_value *value; /* NULL for a trace */

    /* The one entry point that runs it, or else one of several of its stage, or else NULL. */
    const struct dxil_entry *entry;
    bool entry_is_unique;
    bool has_identity;   /* `entry`, or another of those several, can tell its threads apart */
    bool is_in_pipeline; /* it is the traceray pass's, so its thread is the launch index */

    uint32_t number; /* among all that the shader logs; set by the log */
};

typedef VEC(struct trace_site) trace_sites;

trace_sites sites_find(struct dxil_shader *shader);
trace_sites sites_find_values(struct dxil_shader *shader, const struct value_markers *markers);
trace_sites sites_find_in_pipeline(struct dxil_shader *shader,
                                   bool (*is_site)(const struct ir_value *instr));

/* Origin, tMin, direction and tMax, among a trace's operands. */
static inline struct ir_value *const *
site_ray(const struct trace_site *site)
{
    return site->call->operands + (site->is_in_pipeline ? (size_t)CALL_RAY : (size_t)TRACE_RAY);
}

enum dxil_stage site_stage(const struct trace_site *site);
bool site_has_dynamic_index(const struct trace_site *site);

/* Of a site with a resource; the first of the array if the index is dynamic. */
uint32_t site_register(const struct dxil_shader *shader, const struct trace_site *site);

/* A register such as "t3,space0", a heap slot, "set0,binding3", or "" if it is unknown. */
const char *site_binding(const struct dxil_shader *shader, const struct trace_site *site);

#endif
