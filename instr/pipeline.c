/* The public functions that make a shader, or a part of one: read, run passes, write. */
#include <stdio.h>

#include "instr/api.h"
#include "instr/dxil/embedded_roots.h"
#include "instr/dxil/linkage.h"
#include "instr/dxil/pdb.h"
#include "instr/format/records.h"
#include "instr/passes/passes.h"
#include "instr/spirv/instrument.h"
#include "instr/spirv/module.h"

struct request {
    struct span input;
    const struct pixlog_options *given;
    struct pixlog_result *result;
};

static void
check_range(struct context *cx, const char *name, uint32_t value, uint32_t least, uint32_t most)
{
    if (value < least || value > most)
        cx_fail(cx, BAD_OPTION, "the %s must be from %u to %u, not %u", name, least, most, value);
}

/* A caller built against another header has a shorter or longer struct. */
static struct pixlog_options
read_options(struct context *cx, const struct pixlog_options *given)
{
    struct pixlog_options options = PIXLOG_DEFAULT_OPTIONS;

    if (given->size < sizeof options.size + sizeof options.passes || given->size > sizeof options)
        cx_fail(cx, BAD_OPTION,
                "the options are newer than this library, or not from PIXLOG_DEFAULT_OPTIONS");
    memcpy(&options, given, given->size);
    if ((options.passes | options.other_passes) & ~(uint32_t)ALL_PASSES)
        cx_fail(cx, BAD_OPTION, "the set of passes has one that this library lacks");
    check_range(cx, "space", options.space, 0, UINT32_MAX - 1);
    check_range(cx, "capacity", options.capacity, 0, LOG_MAX_CAPACITY);
    check_range(cx, "record version", options.record_version, CANDIDATE_VERSION_KEYED,
                CANDIDATE_VERSION_OWNED);
    check_range(cx, "site base", options.site_base, 0, field_max(FIELD_SITE));
    check_range(cx, "sub-call index", options.subcall, 0, field_max(FIELD_SUBCALL));
    check_range(cx, "sample rate", options.sample_rate, 1, UINT32_MAX);
    for (size_t axis = 0; axis < 3; axis++)
        check_range(cx, "start of the region", options.region_min[axis], 0,
                    options.region_max[axis]);
    if (options.pooled && (options.no_detail || options.record_version != CANDIDATE_VERSION_OWNED))
        cx_fail(cx, BAD_OPTION, "the pool takes only records of version 2, with their detail");
    if (options.position_row != PIXLOG_ANY_ROW)
        check_range(cx, "position row", options.position_row, 0, DXIL_MAX_ROWS - 1);
    if (options.passes & (PIXLOG_PASS_NONUNIFORM | PIXLOG_PASS_DEBUGBREAK) &&
        (options.no_detail || options.record_version != CANDIDATE_VERSION_OWNED))
        cx_fail(cx, BAD_OPTION,
                "the nonuniform and debugbreak passes need detail, and record version 2");
    if (options.passes & PIXLOG_PASS_TRACERAY && options.record_version != CANDIDATE_VERSION_OWNED)
        cx_fail(cx, BAD_OPTION, "the traceray pass needs record version 2");
    if (options.step_bytes < 256 || options.step_bytes & (options.step_bytes - 1))
        cx_fail(cx, BAD_OPTION, "the buffer size must be a power of two from 256, not %u",
                options.step_bytes);
    return options;
}

static void
instrument_spirv(struct context *cx, void *data)
{
    const struct request *request = data;
    struct pixlog_result *result = request->result;
    struct pixlog_options options = read_options(cx, request->given);
    struct spirv_product product = spirv_instrument(cx, request->input, &options);

    if (product.omission)
        snprintf(result->message, sizeof result->message, "%s%s", product.omission,
                 product.why_unchanged ? ", so it is unchanged" : "");
    else if (product.why_unchanged)
        snprintf(result->message, sizeof result->message, "%s, so it is unchanged",
                 product.why_unchanged);
    result->changed = !product.why_unchanged;
    result->site_count = product.site_count;
    api_return(cx, result, product.code, &product.table);
}

static void
instrument_dxil(struct context *cx, void *data)
{
    const struct request *request = data;
    struct pixlog_result *result = request->result;
    struct pixlog_options options = read_options(cx, request->given);
    struct root_uavs buffers = passes_buffers(&options);
    struct dxil_shader *shader = dxil_read(cx, request->input);
    struct pass pass = {.shader = shader, .options = &options, .why_unchanged = "is given no pass"};
    struct span output = request->input;

    shader->previous_stages = options.previous_stages;
    shader->previous_stage_count = options.previous_stage_count;
    if (options.pdb.size && !dxbc_find(&shader->container, PART_DEBUG_PROGRAM).bytes) {
        cx_blame(cx, options.pdb.name ? options.pdb.name : "the PDB");
        shader->debug = pdb_read_module(cx, (struct span){options.pdb.bytes, options.pdb.size},
                                        &shader->container);
        cx_blame(cx, NULL);
    }
    passes_run(&pass);

    bool has_new_code = shader->modified || !(options.passes | options.other_passes);
    bool has_new_roots = buffers.count && !passes_are_switched_off(&options) &&
                         dxil_extend_root_signatures(shader, &buffers);

    if (has_new_code || shader->modified)
        output = dxil_write(shader);
    else if (has_new_roots)
        output = dxil_write_root_signatures(shader);
    if (!has_new_code)
        snprintf(result->message, sizeof result->message, "%s, so %s", pass.why_unchanged,
                 has_new_roots ? "only its root signature changed" : "it is unchanged");
    result->changed = has_new_code || has_new_roots;
    result->site_count = pass.site_count;
    api_return(cx, result, output, &pass.table);
}

enum pixlog_status
pixlog_instrument(const void *shader, size_t size, const struct pixlog_options *options,
                  struct pixlog_result *result)
{
    struct request request = {{shader, size}, options, result};
    bool has_limit =
        options->size >= offsetof(struct pixlog_options, memory_limit) + sizeof(size_t);

    return api_run(spv_has_magic(request.input) ? instrument_spirv : instrument_dxil, &request,
                   size, has_limit ? options->memory_limit : 0, result);
}

static bool
add_root_uavs(struct context *cx, struct root_signature *signature,
              const struct pixlog_options *options)
{
    struct root_uavs buffers = passes_buffers(options);
    size_t before = signature->parameters.count;

    if (signature->flags & ROOT_IS_LOCAL)
        cx_fail(cx, BAD_OPTION,
                "is a local root signature; the log's buffers belong in the global one");

    const char *obstacle = root_signature_add_uavs(cx, signature, &buffers, "the root signature");

    if (obstacle)
        cx_fail(cx, CONFLICT, "%s", obstacle);
    return signature->parameters.count > before;
}

static void
extend(struct context *cx, void *data)
{
    const struct request *request = data;
    struct pixlog_options options = read_options(cx, request->given);
    bool wrapped = dxbc_has_magic(request->input);
    struct dxbc container = wrapped ? dxbc_read(cx, request->input) : (struct dxbc){0};
    struct span bytes = wrapped ? dxbc_find(&container, PART_ROOT_SIGNATURE) : request->input;

    cx_require(cx, bytes.bytes, "has no root signature in it");

    struct root_signature signature = root_signature_read(cx, bytes);

    request->result->changed = add_root_uavs(cx, &signature, &options);
    bytes = root_signature_write(cx, &signature);
    if (wrapped) {
        dxbc_set(cx, &container, PART_ROOT_SIGNATURE, bytes);
        bytes = dxbc_write(cx, &container);
    }
    api_return(cx, request->result, request->result->changed ? bytes : request->input, &(blob){0});
}

enum pixlog_status
pixlog_extend_root_signature(const void *signature, size_t size,
                             const struct pixlog_options *options, struct pixlog_result *result)
{
    struct request request = {{signature, size}, options, result};

    return api_run(extend, &request, size, 0, result);
}

static void
extract(struct context *cx, void *data)
{
    const struct request *request = data;

    request->result->changed = true;
    api_return(cx, request->result,
               spv_has_magic(request->input) ? (struct span){0}
                                             : dxil_extract_outputs(cx, request->input),
               &(blob){0});
}

enum pixlog_status
pixlog_extract_outputs(const void *shader, size_t size, struct pixlog_result *result)
{
    struct request request = {{shader, size}, NULL, result};

    return api_run(extract, &request, size, 0, result);
}
