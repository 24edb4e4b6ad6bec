/* The log's side table; doc/formats.md is the specification. */
#include "instr/container/checksum.h"
#include "instr/dxil/debug_info.h"
#include "instr/format/side_table.h"
#include "instr/format/stages.h"
#include "instr/passes/ray_log.h"
#include "instr/passes/table.h"

static void
write_options(const struct ray_log *log, blob *out)
{
    const struct pixlog_options *options = log->options;
    const uint32_t *min = options->region_min, *max = options->region_max;
    struct context *cx = log->shader->cx;

    if (options->pooled)
        blob_print(cx, out, "options pooled=1");
    else
        blob_print(cx, out, "options capacity=%u", options->capacity);
    blob_print(cx, out,
               " candidates=%d recordVersion=%u written=trace space=%u "
               "subcall=%u sampleRate=%u sampleBy=%s",
               options->candidates, options->record_version, options->space, options->subcall,
               options->sample_rate, ray_samples_threads(log) ? "thread" : "ray");
    if (log->has_detail)
        blob_print(cx, out, " detail=1");
    if (min[0] | min[1] | min[2] || ~(max[0] & max[1] & max[2]))
        blob_print(cx, out, " roi=%u,%u,%u,%u,%u,%u", min[0], min[1], min[2], max[0], max[1],
                   max[2]);
    blob_print(cx, out, "\n");
}

static void
write_structure(const struct ray_log *log, const struct trace_site *site, blob *out)
{
    const struct dxil_resource *resource = site->structure.resource;
    struct context *cx = log->shader->cx;

    if (resource && resource->first != UINT32_MAX)
        blob_print(cx, out, " asKind=%s space=%u register=%u rangeLower=%u",
                   resource->count == 1 ? "binding" : "array", resource->space,
                   site_register(log->shader, site), resource->first);
    else
        blob_print(cx, out, " asKind=%s space=unknown register=unknown rangeLower=unknown",
                   site->structure.from_heap ? "heap" : "unknown");
    blob_print(cx, out, " dynamicIndex=%s", site_has_dynamic_index(site) ? "dynamic" : "static");
}

static void
write_place(const struct ray_log *log, const struct trace_site *site, const struct ir_value *call,
            blob *out)
{
    struct context *cx = log->shader->cx;
    bool in_any_ray_stage = site->is_in_pipeline && site_stage(site) == STAGE_LIBRARY;

    if (log->shader->is_vulkan)
        blob_print(cx, out, " api=vulkan");
    blob_print(cx, out, " entry=%s stage=%s function=%s debug=\"%s\"\n",
               site->entry_is_unique ? table_word(cx, site->entry->name) : "unknown",
               in_any_ray_stage ? STAGE_OF_ANY_RAY : dxil_stage_name(site_stage(site)),
               table_word(cx, call->block->function->value.name),
               debug_place(log->shader, call->location));
}

static void
write_facts(const struct ray_log *log, const struct trace_site *site, blob *out)
{
    static const struct {
        const char *key;
        bool is_flags;
    } keys[FACT_COUNT] = {
#define FACT(name, key, column, is_flags) {key, is_flags},
        SITE_FACTS(FACT)
#undef FACT
    };

    for (enum site_fact fact = 0; fact < FACT_COUNT; fact++) {
        int64_t value = site_fact(log->facts, site->call, fact);

        if (value != FACT_UNKNOWN)
            blob_print(log->shader->cx, out, keys[fact].is_flags ? " %s=0x%x" : " %s=%u",
                       keys[fact].key, (unsigned)value);
    }
}

/* Added keys go before `debug`, so that a reader who takes it to the line's end is still right. */
static void
write_site(const struct ray_log *log, const struct trace_site *site, const char *shader_id,
           blob *out)
{
    struct context *cx = log->shader->cx;
    const struct ir_location *location = site->call->location;
    const struct map_entry *step = cx_map_find(log->step_numbers, KEY_OF(site->call));
    const char *binding = site_binding(log->shader, site),
               *chain = debug_call_chain(log->shader, location);

    blob_print(cx, out, "site id=%u local=%u flags=0x1 lifecycle=PARTIAL", ray_site_id(log, site),
               site->number);
    if (site->is_in_pipeline)
        blob_print(cx, out, " kind=pipeline");
    if (!log->shader->is_vulkan)
        write_structure(log, site, out);
    blob_print(cx, out, " shader=%s", shader_id);
    if (*binding)
        blob_print(cx, out, " binding=%s", binding);
    if (ray_samples_threads(log) && !site->has_identity)
        blob_print(cx, out, " sampleBy=ray");
    if (*chain)
        blob_print(cx, out, " inlined=%s inlinedAt=\"%s\" callers=\"%s\"",
                   table_word(cx, debug_function(log->shader, location)), chain,
                   debug_callers(log->shader, location));
    if (!site->is_in_pipeline)
        write_facts(log, site, out);
    if (step)
        blob_print(cx, out, " instruction=%u", (unsigned)step->number);
    write_place(log, site, site->call, out);
}

static void
write_value(const struct ray_log *log, const struct trace_site *site, blob *out)
{
    struct context *cx = log->shader->cx;

    blob_print(cx, out, "value id=%u name=\"%s\" type=%s components=%u", ray_site_id(log, site),
               table_word(cx, site->value->name), site->value->type, site->value->components);
    write_place(log, site, site->call, out);
}

/* Its place is that of its first instruction that has one, and that is not from an inlined call. */
static void
write_shader(const struct ray_log *log, const struct trace_site *site, blob *out)
{
    const struct ir_value *first = site->call;

    while (ir_next_instr(first) && (!first->location || first->location->inlined_at))
        first = ir_next_instr(first);
    blob_print(log->shader->cx, out, "shader id=%u", ray_site_id(log, site));
    write_place(log, site, first, out);
}

static void
write_annotation(const struct ray_log *log, const struct trace_site *site,
                 const struct ir_value *call, const char *event, blob *out)
{
    blob_print(log->shader->cx, out, "annotation site=%u %s", ray_site_id(log, site), event);
    write_place(log, site, call, out);
}

static void
write_annotations(const struct ray_log *log, const struct trace_site *site,
                  const struct ir_value *call, blob *out)
{
    if (dxop_of(call) == DXOP_ABORT) {
        write_annotation(log, site, call, "emit=abort record=query reason=ABORTED", out);
        return;
    }
    if (log->options->candidates)
        write_annotation(log, site, call, "emit=proceedTrue record=candidate reason=COMPLETED",
                         out);
    write_annotation(log, site, call, "emit=proceedFalse record=query reason=COMPLETED", out);
}

struct site_group {
    VEC(const struct trace_site *) sites;
};

/* The sites that use a query: those with its allocation or, where a handle's origin is not plain,
 * all whose handles are not either. */
static struct site_group *
group_of(const struct ray_log *log, struct map *groups, const struct ir_value *call)
{
    const struct ir_value *query =
        query_is_allocation(call->operands[TRACE_QUERY]) ? call->operands[TRACE_QUERY] : NULL;
    struct map_entry *entry = cx_map_entry(log->shader->cx, groups, KEY_OF(query));

    if (entry->is_new)
        entry->pointer = cx_new(log->shader->cx, struct site_group);
    return entry->pointer;
}

void
ray_table_write(const struct ray_log *log, blob *out)
{
    enum { MAX_SHARING = 64 }; /* keeps the table linear in the shader's size */
    struct context *cx = log->shader->cx;
    struct map groups = {0};
    unsigned sites = (unsigned)(log->sites.count + log->pipeline.calls.count);
    uint8_t digest[DIGEST_BYTES];

    dxbc_md5(dxbc_find(&log->shader->container, PART_PROGRAM), digest);

    const char *shader_id = cx_format(cx, "%016llx", (unsigned long long)load_le64(digest));

    blob_print(cx, out, SIDE_TABLE_BEGIN "\n");
    write_options(log, out);
    vec_for (const struct trace_site, site, &log->sites) {
        struct site_group *group = group_of(log, &groups, site->call);

        vec_push(cx, &group->sites, site);
        write_site(log, site, shader_id, out);
    }
    vec_for (const struct trace_site, site, &log->values)
        write_value(log, site, out);
    vec_for (const struct trace_site, site, &log->pipeline.calls)
        write_site(log, site, shader_id, out);
    vec_for (const struct trace_site, site, &log->pipeline.shaders)
        write_shader(log, site, out);
    vec_for (const struct trace_site, site, &log->sites)
        write_annotation(log, site, site->call, "emit=trace record=query reason=EXITED", out);
    vec_for (struct ir_value *, call, &log->operations) {
        if (dxop_of(*call) != DXOP_PROCEED && dxop_of(*call) != DXOP_ABORT)
            continue;

        const struct site_group *group = group_of(log, &groups, *call);

        for (size_t i = 0; group->sites.count <= MAX_SHARING && i < group->sites.count; i++)
            write_annotations(log, group->sites.items[i], *call, out);
    }
    blob_print(cx, out, "summary sites=%u partial=%u\n" SIDE_TABLE_END "\n", sites, sites);
}
