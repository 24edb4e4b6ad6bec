/* A shader's TraceRayInline calls, and those that log a value, in the order that numbers them. */
#ifndef PIXLOG_PASSES_SITES_H
#define PIXLOG_PASSES_SITES_H

#include "instr/passes/value_markers.h"

enum trace_argument {
    TRACE_QUERY = 1,
    TRACE_STRUCTURE,
    TRACE_FLAGS,
    TRACE_MASK,
    TRACE_RAY, /* origin, tMin, direction, tMax */
    TRACE_T_MAX = TRACE_RAY + 7,
};

struct trace_site {
    struct ir_value *call;
    struct dxil_handle structure;   /* of a trace */
    const struct user_value *value; /* NULL for a trace */

    /* The one entry point that runs it, or else one of several of its stage, or else NULL. */
    const struct dxil_entry *entry;
    bool entry_is_unique;
    bool has_identity; /* `entry`, or another of those several, can tell its threads apart */
};

typedef VEC(struct trace_site) trace_sites;

trace_sites sites_find(struct dxil_shader *shader);
trace_sites sites_find_values(struct dxil_shader *shader, const struct value_markers *markers);

enum dxil_stage site_stage(const struct trace_site *site);
bool site_has_dynamic_index(const struct trace_site *site);

/* Of a site with a resource; the first of the array if the index is dynamic. */
uint32_t site_register(const struct dxil_shader *shader, const struct trace_site *site);

/* A register such as "t3,space0", a heap slot, or "" if it is unknown. */
const char *site_binding(const struct dxil_shader *shader, const struct trace_site *site);

#endif
