/* What the parts of the ray query pass share. */
#ifndef PIXLOG_PASSES_RAY_LOG_H
#define PIXLOG_PASSES_RAY_LOG_H

#include "instr/format/record.h"
#include "instr/passes/passes.h"
#include "instr/passes/query_state.h"
#include "instr/passes/sites.h"

struct gpu_log {
    const struct dxil_resource *counters, *records;
};

struct ray_log {
    struct dxil_shader *shader;
    const struct pixlog_options *options;
    trace_sites sites;
    ir_values operations; /* allocations, traces, Proceeds and Aborts, in order */
    struct query_state *state;
    struct gpu_log queries, candidates;
};

/* ray_thread.c */

struct ray_thread {
    struct ir_value *axes[3];    /* for the region */
    struct ir_value *low, *high; /* the identity */
    struct ir_value *hashed[2];  /* the identity as Microsoft's pass has it, for the same sample */
    struct ir_value *bits;       /* of the record's state word */
};

struct ray_thread ray_thread_read(struct ray_log *log, struct ir_builder *b,
                                  const struct trace_site *site);

/* Leaves the function's identity where the functions that it calls can read it. */
void ray_thread_publish(struct ray_log *log, struct ir_function *function);

/* Whether region, sampling and helper lanes let this ray through.  `ray` is the record's head. */
struct ir_value *ray_is_wanted(struct ray_log *log, struct ir_builder *b,
                               const struct trace_site *site, const struct ray_thread *thread,
                               struct ir_value *const *ray);

/* ray_table.c */

void ray_table_write(const struct ray_log *log, blob *out);

#endif
