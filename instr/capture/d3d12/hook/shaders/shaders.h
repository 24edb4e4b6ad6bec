/* The application's shaders, instrumented.  However many pipelines and threads have a shader, it
 * keeps its site IDs, and is instrumented once for each place that needs other code. */
#ifndef PIXLOG_HOOK_SHADERS_H
#define PIXLOG_HOOK_SHADERS_H

#include "instr/capture/d3d12/hook/shaders/roots.h"
#include "instr/capture/d3d12/hook/shaders/survey.h"
#include "instr/capture/hook/kept.h"

/* Where a shader is to run. */
struct placement {
    uint32_t space;
    bool keeps_own_roots;        /* or else the pipeline's signature overrides them */
    const struct kept *previous; /* the stage that feeds the rasterizer; may be NULL */
    bool alpha_covers;           /* so the depth test must wait for this pixel shader */
};

/* These are never freed. */
struct instrumented {
    struct span code;
    const char *obstacle; /* if not NULL, there is no code */
};

static inline struct span
kept_span(const struct kept *kept)
{
    return (struct span){kept->bytes, kept->size};
}

/* NULL if it has nothing to log, or is NULL.  The calls below are for the others. */
const struct survey *shader_survey(struct kept *shader);

struct instrumented shader_instrument(struct kept *shader, const struct placement *placement);

/* Each of these tells the dump, unless it has been told. */
void shader_report_logging(struct kept *shader);
void shader_report_unlogged(struct kept *shader, const char *reason);

#endif
