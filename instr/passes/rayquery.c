/* The log: finds what to log, adds the buffers, and has ray_log.c add the code. */
#include "instr/dxil/tools_buffer.h"
#include "instr/passes/ray_log.h"

static void
find_operations(struct ray_log *log)
{
    ir_for_functions (function, log->shader->module) {
        ir_for_instrs (instr, function) {
            enum dxop op = dxop_of(instr);

            if (query_is_allocation(instr) || op == DXOP_TRACE_INLINE || op == DXOP_PROCEED ||
                op == DXOP_ABORT || (log->has_detail && query_is_commit(instr)))
                vec_push(log->shader->cx, &log->operations, instr);
        }
    }
}

/* Whether any is in a function that is no entry point.  With `reached`, only those count that an
 * entry point of this module calls. */
static bool
any_in_helper(const struct ray_log *log, const trace_sites *sites, bool reached)
{
    vec_for (const struct trace_site, site, sites) {
        if ((site->entry || !reached) && !dxil_entry_of(log->shader, site->call->block->function))
            return true;
    }
    return false;
}

static bool
logs_in_helper(const struct ray_log *log, bool reached)
{
    return any_in_helper(log, &log->sites, reached) || any_in_helper(log, &log->values, reached);
}

/* Whether a function that is no entry point counts a trace, or decides on an offer. */
static bool
pipeline_uses_helper(const struct ray_log *log)
{
    vec_for (struct ir_value *, instr, &log->pipeline.decisions) {
        if (!dxil_entry_of(log->shader, (*instr)->block->function))
            return true;
    }
    return any_in_helper(log, &log->pipeline.calls, false) ||
           any_in_helper(log, &log->pipeline.invokes, false);
}

static void
publish_identities(struct ray_log *log)
{
    if (!logs_in_helper(log, true))
        return;
    ir_for_functions (function, log->shader->module) {
        if (function->entry)
            ray_thread_publish(log, function);
    }
}

static bool
is_logged(const struct pixlog_options *options, enum record_kind kind)
{
    return kind != CANDIDATES || options->candidates;
}

static void
list_buffers(const struct pixlog_options *options, struct root_uavs *uavs)
{
    if (options->pooled) {
        root_uavs_add(uavs, log_kinds[QUERIES].record_register);
        return;
    }
    for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++) {
        if (is_logged(options, kind)) {
            root_uavs_add(uavs, log_kinds[kind].counter_register);
            root_uavs_add(uavs, log_kinds[kind].record_register);
        }
    }
}

static const struct dxil_resource *
add_buffer(const struct ray_log *log, uint32_t reg)
{
    return tools_buffer_add(log->shader, reg, log->options->space,
                            pipeline_code_resumes(&log->pipeline));
}

static bool
proceeds(const struct ray_log *log)
{
    vec_for (struct ir_value *, call, &log->operations) {
        if (dxop_of(*call) == DXOP_PROCEED)
            return true;
    }
    return false;
}

/* A library may not declare a buffer that it never uses. */
static void
add_logs(struct ray_log *log)
{
    const struct pipeline_code *pipeline = &log->pipeline;
    size_t offers = 0;

    vec_for (const struct trace_site, site, &pipeline->shaders)
        offers += stage_offers(site_stage(site));
    log->logs[QUERIES].counters = add_buffer(log, log_kinds[QUERIES].counter_register);
    if (log->sites.count || log->values.count || pipeline->calls.count || pipeline->invokes.count ||
        pipeline->shaders.count > offers)
        log->logs[QUERIES].records = add_buffer(log, log_kinds[QUERIES].record_register);
    if (is_logged(log->options, CANDIDATES) &&
        (log->shader->stage != STAGE_LIBRARY || proceeds(log) || offers)) {
        log->logs[CANDIDATES].counters = add_buffer(log, log_kinds[CANDIDATES].counter_register);
        log->logs[CANDIDATES].records = add_buffer(log, log_kinds[CANDIDATES].record_register);
    }
    log->logs[USER_VALUES] = log->logs[QUERIES];
}

static void
add_pool(struct ray_log *log)
{
    const struct dxil_resource *pool = add_buffer(log, log_kinds[QUERIES].record_register);

    for (enum record_kind kind = 0; kind < LOG_KINDS; kind++) {
        if (is_logged(log->options, kind))
            log->logs[kind].records = pool;
    }
}

/* Returns how many IDs they take. */
static size_t
number_sites(struct ray_log *log)
{
    trace_sites *lists[] = {&log->sites, &log->pipeline.calls, &log->values,
                            &log->pipeline.shaders};
    size_t count = 0;

    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        vec_for (struct trace_site, site, lists[i])
            site->number = (uint32_t)count++;
    }
    return count;
}

static const char *
why_unchanged(const struct ray_log *log)
{
    if (!log->options->capacity)
        return "the capacity is 0";
    if (log->options->passes & ~(uint32_t)(PIXLOG_PASS_DEBUG | PIXLOG_PASS_RAYQUERY))
        return "has nothing for these passes to log";

    const struct pipeline_code pipeline = pipeline_code_find(log->shader, true);

    return pipeline.calls.count || pipeline.shaders.count
               ? "has no ray queries (--pass traceray logs a pipeline's rays)"
               : "has no ray queries";
}

static void
run(struct pass *pass)
{
    struct dxil_shader *shader = pass->shader;
    const struct pixlog_options *options = pass->options;
    bool logs_queries = options->passes & PIXLOG_PASS_RAYQUERY;
    struct ray_log log = {
        .shader = shader,
        .options = options,
        .sites = logs_queries ? sites_find(shader) : (trace_sites){0},
        .step_numbers = &pass->step_numbers,
        .has_detail = !options->no_detail && options->record_version == CANDIDATE_VERSION_OWNED,
        .may_log_in_helper_lanes =
            shader->stage == STAGE_LIBRARY || (shader->stage == STAGE_PIXEL && shader->model < 6),
    };

    if (tools_buffer_find(shader, log_kinds[QUERIES].record_register) ||
        tools_buffer_find(shader, log_kinds[QUERIES].counter_register))
        cx_fail(shader->cx, CONFLICT, "is instrumented already; start from the original shader");
    if (log.has_detail)
        log.values = sites_find_values(shader, &pass->markers);
    if (options->passes & PIXLOG_PASS_TRACERAY)
        log.pipeline = pipeline_code_find(shader, options->candidates);

    size_t ids = number_sites(&log);

    if (!(ids || log.pipeline.invokes.count) || !options->capacity) {
        pass->why_unchanged = why_unchanged(&log);
        return;
    }
    if (ids > SITE_ID_COUNT - options->site_base)
        cx_fail(shader->cx, BAD_OPTION,
                "its %u sites do not fit between the site base, %u, and the last ID, %u",
                (unsigned)ids, options->site_base, field_max(FIELD_SITE));

    log.facts = pass->facts ? pass->facts : site_facts_find(shader);
    if (logs_queries)
        find_operations(&log);
    log.last_commits = last_commits_find(shader, &log.operations);
    ray_table_write(&log, &pass->table);
    if (options->keeps_early_depth)
        ray_keep_early_depth(shader);
    if (options->pooled)
        add_pool(&log);
    else
        add_logs(&log);
    log.state = query_state_create(
        shader, &log.operations,
        (struct state_needs){log.has_detail,
                             logs_in_helper(&log, false) || pipeline_uses_helper(&log),
                             log.pipeline.shaders.count || pipeline_code_resumes(&log.pipeline)});
    ray_log_pipeline(&log);
    ray_log_operations(&log);
    ray_log_values(&log);
    publish_identities(&log);
    if (pipeline_uses_helper(&log))
        ray_publish_callers(&log);
    pass->site_count = (uint32_t)ids;
}

const struct pass_kind the_log = {.run = run, .list_buffers = list_buffers};
const struct pass_kind pass_rayquery = {.feeds_log = true};
