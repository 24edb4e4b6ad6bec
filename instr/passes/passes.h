/* The passes.  Each edits the shader and appends its side table. */
#ifndef PIXLOG_PASSES_PASSES_H
#define PIXLOG_PASSES_PASSES_H

#include "instr/dxil/shader.h"

struct pass {
    struct dxil_shader *shader;
    const struct pixlog_options *options;
    blob table;
    blob survivors;            /* a line for each helper that could not be inlined */
    const char *why_unchanged; /* set by a pass that found nothing to do */
};

/* The registers that these options need, in the order of their root parameters. */
static inline size_t
pass_registers(const struct pixlog_options *options, uint32_t registers[5])
{
    uint32_t last = options->candidates ? PIXLOG_U_CANDIDATES : PIXLOG_U_QUERIES;
    size_t count = 0;

    for (uint32_t reg = PIXLOG_U_QUERY_COUNTERS;
         options->passes & PIXLOG_PASS_RAYQUERY && reg <= last; reg++)
        registers[count++] = reg;
    if (options->passes & PIXLOG_PASS_DEBUG)
        registers[count++] = PIXLOG_U_STEPS;
    return count;
}

/* Logs each trace and each candidate, and returns the number of sites.  Changes control flow. */
uint32_t pass_log_ray_queries(struct pass *pass);

/* Leaves only entry points, patch-constant functions and recursive helpers.  Not in a library. */
void pass_inline_helpers(struct pass *pass);

/* Annotates, and records every step of the selected thread.  Uses up the shader's notes. */
void pass_log_steps(struct pass *pass);

#endif
