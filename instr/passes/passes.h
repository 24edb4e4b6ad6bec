/* The passes.  Each edits the shader and appends its side table. */
#ifndef PIXLOG_PASSES_PASSES_H
#define PIXLOG_PASSES_PASSES_H

#include "instr/dxil/shader.h"

struct pass {
    struct dxil_shader *shader;
    const struct pixlog_options *options;
    blob table;
    const char *why_unchanged; /* set by a pass that found nothing to do */
};

/* Logs each trace and each candidate, and returns the number of sites.  Changes control flow. */
uint32_t pass_log_ray_queries(struct pass *pass);

#endif
