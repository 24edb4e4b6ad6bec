/* pixlog_instrument() and pixlog_extend_root_signature(): read, run passes, write. */
#include <stdio.h>

#include "instr/api.h"
#include "instr/container/root_signature.h"
#include "instr/dxil/debug_info.h"
#include "instr/format/records.h"
#include "instr/passes/passes.h"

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
    check_range(cx, "set of passes", options.passes, 0, PIXLOG_PASS_RAYQUERY | PIXLOG_PASS_DEBUG);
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
    if (options.position_row != PIXLOG_ANY_ROW)
        check_range(cx, "position row", options.position_row, 0, 31);
    if (options.step_bytes < 256 || options.step_bytes & (options.step_bytes - 1))
        cx_fail(cx, BAD_OPTION, "the buffer size must be a power of two from 256, not %u",
                options.step_bytes);
    return options;
}

static void
instrument(struct context *cx, void *data)
{
    const struct request *request = data;
    struct pixlog_result *result = request->result;
    struct pixlog_options options = read_options(cx, request->given);
    struct pass pass = {.shader = dxil_read(cx, request->input), .options = &options};

    if (options.passes)
        dxil_load_debug(pass.shader, options.passes & PIXLOG_PASS_DEBUG);
    /* First, so that the steps are the shader's own and not the ray log's. */
    if (options.passes & PIXLOG_PASS_DEBUG) {
        pass_inline_helpers(&pass);
        pass_log_steps(&pass);
    }
    if (options.passes & PIXLOG_PASS_RAYQUERY)
        result->site_count = pass_log_ray_queries(&pass);

    result->changed = !options.passes || pass.shader->modified;
    if (!result->changed)
        snprintf(result->message, sizeof result->message, "%s, so it is unchanged",
                 pass.why_unchanged);
    api_return(cx, result, result->changed ? dxil_write(pass.shader) : request->input, &pass.table);
}

enum pixlog_status
pixlog_instrument(const void *shader, size_t size, const struct pixlog_options *options,
                  struct pixlog_result *result)
{
    struct request request = {{shader, size}, options, result};

    return api_run(instrument, &request, size,
                   options->size == sizeof *options ? options->memory_limit : 0, result);
}

static bool
add_root_uavs(struct context *cx, struct root_signature *signature,
              const struct pixlog_options *options)
{
    uint32_t registers[5];
    size_t before = signature->parameters.count, count = pass_registers(options, registers);

    if (signature->flags & ROOT_IS_LOCAL)
        cx_fail(cx, BAD_OPTION,
                "is a local root signature; the log's buffers belong in the global one");
    for (size_t i = 0; i < count; i++)
        root_signature_add_uav(cx, signature, registers[i], options->space, "the root signature");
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
