/* pixlog_inspect(): a shader's facts, as rows. */
#include "instr/api.h"
#include "instr/container/root_signature.h"
#include "instr/dxil/debug_info.h"
#include "instr/dxil/requirements.h"
#include "instr/format/demangle.h"
#include "instr/passes/pipeline_code.h"
#include "instr/passes/site_facts.h"
#include "instr/spirv/lower.h"

struct inspection {
    struct span file;
    const struct pixlog_inspector *inspector;
    struct pixlog_result *result;
    struct dxil_shader *shader;
};

#define ROW(inspection, section, ...)                                                              \
    (inspection)                                                                                   \
        ->inspector->row((inspection)->inspector->user, section,                                   \
                         (struct pixlog_field[]){__VA_ARGS__},                                     \
                         COUNT_OF(((struct pixlog_field[]){__VA_ARGS__})))

static struct pixlog_field
number(const char *name, int64_t value)
{
    return (struct pixlog_field){name, NULL, value};
}

/* Unknown if it is empty. */
static struct pixlog_field
text(const char *name, const char *value)
{
    return (struct pixlog_field){name, *value ? value : NULL, -1};
}

static struct pixlog_field
known_word(const char *name, uint32_t value)
{
    return number(name, value == UINT32_MAX ? -1 : (int64_t)value);
}

static const char *
readable(struct context *cx, const char *name)
{
    char buffer[DEMANGLED_MAX];

    demangle(name, strlen(name), buffer);
    return cx_format(cx, "%s", buffer);
}

static void
report_container(const struct inspection *inspection)
{
    const struct dxil_shader *shader = inspection->shader;
    struct context *cx = shader->cx;

    ROW(inspection, "shader", text("stage", dxil_stage_name(shader->stage)),
        text("model", cx_format(cx, "6.%u", shader->model)),
        text("validator", shader->validator > VALIDATOR(UINT8_MAX)
                              ? ""
                              : cx_format(cx, "1.%u", shader->validator - VALIDATOR(0))),
        text("entry", shader->entries.items[0].name),
        text("features", dxil_feature_names(cx, shader->flags)));
    vec_for (const struct dxbc_part, part, &shader->container.parts)
        ROW(inspection, "parts", text("name", dxbc_tag_name(cx, part->tag)),
            number("size", (int64_t)part->data.size));
}

/* The DXIL part has no names unless it is a library. */
static const char *
resource_name(const struct dxil_shader *shader, const struct dxil_resource *resource)
{
    enum { NAME = 2 };
    const struct ir_md *lists = shader->debug ? ir_md_first(shader->debug, "dx.resources") : NULL;
    const struct ir_md *name =
        ir_md_at(ir_md_at(ir_md_at(lists, resource->class), resource->id), NAME);

    return !*resource->name && name && name->kind == IR_MD_STRING ? (const char *)name->string.bytes
                                                                  : resource->name;
}

static void
report_resources(const struct inspection *inspection)
{
    static const char *const classes[] = {"srv", "uav", "cbv", "sampler"};
    static const char *const kinds[] = {"",
                                        "Texture1D",
                                        "Texture2D",
                                        "Texture2DMS",
                                        "Texture3D",
                                        "TextureCube",
                                        "Texture1DArray",
                                        "Texture2DArray",
                                        "Texture2DMSArray",
                                        "TextureCubeArray",
                                        "Buffer",
                                        "ByteAddressBuffer",
                                        "StructuredBuffer",
                                        "cbuffer",
                                        "SamplerState",
                                        "tbuffer",
                                        "RaytracingAccelerationStructure",
                                        "FeedbackTexture2D",
                                        "FeedbackTexture2DArray"};

    for (enum dxil_class class = 0; class < CLASS_COUNT; class ++) {
        vec_for (struct dxil_resource *, at, &inspection->shader->resources[class]) {
            const struct dxil_resource *resource = *at;

            ROW(inspection, "resources", text("class", classes[class]),
                known_word("register", resource->first), known_word("space", resource->space),
                known_word("count", resource->count),
                text("kind", kinds[resource->kind < COUNT_OF(kinds) ? resource->kind : 0]),
                text("name", resource_name(inspection->shader, resource)));
        }
    }
}

static void
report_root_signature(const struct inspection *inspection, const char *name, struct span bytes)
{
    static const char *const types[] = {"table", "constants", "cbv", "srv", "uav"};
    struct context *cx = inspection->shader->cx;
    struct root_signature signature = root_signature_read(cx, bytes);

    vec_for (const struct root_parameter, parameter, &signature.parameters) {
        for (size_t i = 0; i < root_binding_count(&signature, parameter); i++) {
            struct root_binding binding = root_binding_at(&signature, parameter, i);

            ROW(inspection, "root_parameters", text("signature", name),
                text("version", cx_format(cx, "1.%u", signature.version - ROOT_VERSION_1_0)),
                number("index", parameter - signature.parameters.items),
                text("type", types[parameter->type]),
                text("register", cx_format(cx, "%c%u", binding.letter, binding.first)),
                number("space", binding.space), known_word("count", binding.count),
                number("flags", binding.flags), number("dwords", root_parameter_dwords(parameter)));
        }
    }
}

static void
report_root_signatures(const struct inspection *inspection)
{
    struct span embedded = dxbc_find(&inspection->shader->container, PART_ROOT_SIGNATURE);

    if (embedded.bytes)
        report_root_signature(inspection, "embedded", embedded);
    vec_for (const struct dxil_subobject, subobject, &inspection->shader->subobjects) {
        if (subobject->root_signature.bytes)
            report_root_signature(inspection, subobject->name, subobject->root_signature);
    }
}

static const char *
stage_names(struct context *cx, unsigned stages)
{
    blob names = {0};

    for (enum dxil_stage stage = 0; stage < STAGE_COUNT; stage++) {
        if (stages >> stage & 1)
            blob_print(cx, &names, "%s%s", names.count ? " " : "", dxil_stage_name(stage));
    }
    return stages == ALL_STAGES ? "all" : stages ? blob_string(&names) : "none";
}

static void
report_functions(const struct inspection *inspection)
{
    struct dxil_shader *shader = inspection->shader;
    struct context *cx = shader->cx;
    const struct dxil_requirements *all = dxil_requirements(shader);

    ir_for_functions (function, shader->module) {
        const struct dxil_requirements *needs = &all[function->index];

        if (function->entry)
            ROW(inspection, "functions", text("name", readable(cx, function->value.name)),
                text("model", cx_format(cx, "6.%u", needs->model)),
                text("stages", stage_names(cx, needs->stages)),
                text("features", dxil_feature_names(cx, needs->flags)));
    }
}

static struct pixlog_field
fact_field(struct context *cx, const char *name, int64_t value, bool is_flags)
{
    return is_flags && value != FACT_UNKNOWN ? text(name, cx_format(cx, "0x%x", (unsigned)value))
                                             : number(name, value);
}

#define FACT_FIELD(name, key, column, is_flags)                                                    \
    , fact_field(shader->cx, column, site_fact(facts, site->call, FACT_##name), is_flags)

static void
report_sites(const struct inspection *inspection)
{
    struct dxil_shader *shader = inspection->shader;
    const struct site_facts *facts = site_facts_find(shader);
    trace_sites sites = sites_find(shader), calls = pipeline_code_find(shader, false).calls;

    vec_for (const struct trace_site, call, &calls)
        vec_push(shader->cx, &sites, *call);
    vec_for (const struct trace_site, site, &sites)
        ROW(inspection, "sites", number("site", site - sites.items),
            text("kind", site->is_in_pipeline ? "pipeline" : "inline"),
            text("stage", dxil_stage_name(site_stage(site))),
            text("function", readable(shader->cx, site->call->block->function->value.name)),
            text("structure", site_binding(shader, site)),
            text("location", debug_place(shader, site->call->location)),
            text("inlined_at", debug_call_chain(shader, site->call->location))
                SITE_FACTS(FACT_FIELD));
}

static void
report_check(const struct inspection *inspection, const char *subject, bool matches)
{
    ROW(inspection, "checks", text("subject", subject), text("result", matches ? "ok" : "differs"));
    inspection->result->changed |= !matches;
}

static void
report_checks(const struct inspection *inspection)
{
    struct dxil_shader *shader = inspection->shader;
    struct context *cx = shader->cx;
    const struct dxbc *stored = &shader->container;
    struct span hash = dxbc_find(stored, PART_HASH);
    uint64_t flags = dxil_module_flags(shader);

    report_check(inspection, "flags", flags == shader->flags);
    shader->flags = flags;

    struct dxbc derived = dxil_derive_parts(shader);

    /* A hash whose first word is not 0 is of the source, which cannot be recomputed. */
    if (hash.size < 4 ? shader->validator >= VALIDATOR(5) : !load_le32(hash.bytes))
        dxbc_set(cx, &derived, PART_HASH,
                 dxil_hash_part(cx, dxil_bitcode(cx, dxbc_find(stored, PART_PROGRAM))));
    vec_for (const struct dxbc_part, part, &derived.parts)
        report_check(inspection, dxbc_tag_name(cx, part->tag),
                     span_equal(part->data, dxbc_find(stored, part->tag)));
    report_check(inspection, "digest", dxbc_digest_is_right(stored));
}

static void
report_module(const struct inspection *inspection, const struct spv_module *module)
{
    const struct spv_entry *only = module->entries.count == 1 ? module->entries.items : NULL;

    ROW(inspection, "shader",
        text("stage", dxil_stage_name(only ? spirv_stage(only->model) : STAGE_LIBRARY)),
        text("model", cx_format(module->cx, "SPIR-V 1.%u", module->version >> 8 & 0xFF)),
        text("entry", only ? only->name : ""), text("source", spirv_source_file(module)));
}

static void
report_bindings(const struct inspection *inspection, const struct spv_module *module)
{
    spv_for_globals (instr, module) {
        uint32_t set = spv_decoration(module, instr->result, SpvDecorationDescriptorSet);
        const char *name = spv_name(module, instr->result);

        if (set != SPV_NONE)
            ROW(inspection, "resources", number("set", set),
                known_word("binding", spv_decoration(module, instr->result, SpvDecorationBinding)),
                text("name", *name ? name : spv_name(module, spv_pointee(module, instr)->result)));
    }
}

/* A module has no derived parts, so the one check is that pixlog would keep all of it. */
static void
inspect_spirv(struct context *cx, void *data)
{
    struct inspection *inspection = data;

    if (inspection->inspector->ir)
        cx_fail(cx, UNSUPPORTED, "is SPIR-V, whose code spirv-dis prints");

    const struct lifted *lifted = spirv_lift(cx, inspection->file, LOGGING_PASSES);

    inspection->shader = lifted->shader;
    if (inspection->inspector->row) {
        report_module(inspection, lifted->module);
        report_bindings(inspection, lifted->module);
        vec_for (struct lifted_function *, function, &lifted->functions)
            ROW(inspection, "functions", text("name", (*function)->ir->value.name),
                text("stages", stage_names(cx, (*function)->stages)));
        report_sites(inspection);
    }
    if (inspection->inspector->row && inspection->inspector->verify) {
        struct span again = spirv_lower(spirv_lift(cx, inspection->file, PIXLOG_PASS_NONE),
                                        &(struct pixlog_options){0})
                                .code;

        report_check(inspection, "rewriting", span_equal(again, inspection->file));
    }
    api_return(cx, inspection->result, (struct span){0}, &(blob){0});
}

static void
inspect_dxil(struct context *cx, void *data)
{
    struct inspection *inspection = data;
    blob ir = {0};

    inspection->shader = dxil_read(cx, inspection->file);
    dxil_load_debug(inspection->shader, false);
    if (inspection->inspector->row) {
        report_container(inspection);
        report_resources(inspection);
        report_root_signatures(inspection);
        report_functions(inspection);
        report_sites(inspection);
        if (inspection->inspector->verify)
            report_checks(inspection);
    }
    if (inspection->inspector->ir)
        ir_print(inspection->shader->module, &ir);
    api_return(cx, inspection->result, (struct span){0}, &ir);
}

enum pixlog_status
pixlog_inspect(const void *shader, size_t size, const struct pixlog_inspector *inspector,
               struct pixlog_result *result)
{
    struct inspection inspection = {{shader, size}, inspector, result, NULL};

    return api_run(spv_has_magic(inspection.file) ? inspect_spirv : inspect_dxil, &inspection, size,
                   0, result);
}
