/* What the parts of the log share. */
#ifndef PIXLOG_PASSES_RAY_LOG_H
#define PIXLOG_PASSES_RAY_LOG_H

#include "instr/passes/last_commits.h"
#include "instr/passes/passes.h"
#include "instr/passes/pipeline_code.h"
#include "instr/passes/query_state.h"
#include "instr/passes/record_builder.h"
#include "instr/passes/sites.h"

struct gpu_log {
    const struct dxil_resource *counters, *records;
};

struct ray_log {
    struct dxil_shader *shader;
    const struct pixlog_options *options;
    trace_sites sites, values;
    struct pipeline_code pipeline;
    const struct site_facts *facts;
    const struct map *step_numbers;
    ir_values operations; /* in order: allocations, traces, Proceeds, Aborts; commits for detail */
    struct last_commits last_commits;
    bool has_detail, may_log_in_helper_lanes;
    struct query_state *state;
    bool recalled[STATE_WORDS]; /* a trace need not remember the others */
    struct gpu_log logs[LOG_KINDS];
};

static inline uint32_t
ray_site_id(const struct ray_log *log, const struct trace_site *site)
{
    return log->options->site_base + site->number;
}

/* ray_log.c */

void ray_log_operations(struct ray_log *log);

/* traceray.c */

void ray_log_pipeline(struct ray_log *log);

/* Leaves each entry point's stage where the functions that it calls can read it. */
void ray_publish_callers(struct ray_log *log);

/* early_depth.c: before the log's buffers are added. */

void ray_keep_early_depth(struct dxil_shader *shader);

/* ray_values.c */

void ray_log_values(struct ray_log *log);

/* ray_thread.c */

struct ray_thread {
    struct ir_value *axes[3];     /* for the region */
    struct ir_value *identity[2]; /* its low and high words */
    struct ir_value *is_unknown;  /* so all of these are 0 */
};

/* Also sets the thread's fields in `record`. */
struct ray_thread ray_thread_read(struct ray_log *log, const struct trace_site *site,
                                  struct record *record);

/* Leaves the function's identity where the functions that it calls can read it. */
void ray_thread_publish(struct ray_log *log, struct ir_function *function);

/* Otherwise it samples rays, as Microsoft's pass does. */
bool ray_samples_threads(const struct ray_log *log);

/* Whether region, sampling and helper lanes let this query's or value's record through. */
struct ir_value *ray_is_wanted(struct ray_log *log, const struct trace_site *site,
                               const struct ray_thread *thread, const struct record *record);

/* ray_table.c */

void ray_table_write(const struct ray_log *log, blob *out);

#endif
