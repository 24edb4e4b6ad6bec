/* libpixlog-instr: instruments compiled DXIL and SPIR-V shaders.  It needs only the C library.
 *
 *     struct pixlog_options options = PIXLOG_DEFAULT_OPTIONS;
 *     struct pixlog_result result;
 *
 *     if (pixlog_instrument(shader, shader_size, &options, &result) == PIXLOG_OK)
 *         create_pipeline(result.bytes, result.size);    // keep result.text for the dump
 *     else
 *         fprintf(stderr, "%s\n", result.message);
 *     pixlog_result_free(&result);
 *
 * The library never prints, exits or changes its input.  It keeps no state, so threads can call it
 * at once.
 */
#ifndef PIXLOG_INSTR_H
#define PIXLOG_INSTR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__) && !defined(_WIN32)
#define PIXLOG_INSTR_API __attribute__((visibility("default")))
#else
#define PIXLOG_INSTR_API
#endif

enum pixlog_status {
    PIXLOG_OK,
    PIXLOG_BAD_OPTION,
    PIXLOG_MALFORMED,   /* neither a DXIL container nor a SPIR-V module, or damaged */
    PIXLOG_UNSUPPORTED, /* sound, but it uses something that pixlog cannot represent */
    PIXLOG_CONFLICT,    /* a buffer or an input has no place; the message says what to change */
    PIXLOG_NO_MEMORY,
    PIXLOG_BUG, /* a pass made invalid code */
};

/* PASS(constant, value, name, what it does).  Root signatures gain the passes' buffers in this
 * order.  They run from last to first, so that debug, which stays last, steps through the shader's
 * own code alone. */
#define PIXLOG_PASSES(PASS)                                                                        \
    PASS(PIXLOG_PASS_RAYQUERY, 1, rayquery, "logs each inline ray and its candidates")             \
    PASS(PIXLOG_PASS_TRACERAY, 4, traceray, "logs each TraceRay and the shaders that it runs")     \
    PASS(PIXLOG_PASS_NONUNIFORM, 8, nonuniform, "logs indices that lack NonUniformResourceIndex")  \
    PASS(PIXLOG_PASS_DEBUGBREAK, 16, debugbreak, "logs each DebugBreak() in its place")            \
    PASS(PIXLOG_PASS_DEBUG, 2, debug, "records every step of one thread")

/* With no pass, the shader is read and written again. */
#define PIXLOG_PASS_CONSTANT(constant, value, name, summary) constant = (value),
enum pixlog_pass { PIXLOG_PASSES(PIXLOG_PASS_CONSTANT) PIXLOG_PASS_NONE = 0 };
#undef PIXLOG_PASS_CONSTANT

/* The raw UAVs that instrumented shaders write.  Root signatures gain them in this order.  In
 * SPIR-V they are storage buffers, and these are their bindings. */
enum pixlog_register {
    PIXLOG_U_QUERY_COUNTERS = 2,
    PIXLOG_U_QUERIES = 3,
    PIXLOG_U_CANDIDATE_COUNTERS = 4, /* these two only with `candidates` */
    PIXLOG_U_CANDIDATES = 5,
    PIXLOG_U_STEPS = 0, /* only with the debug pass */
};

#define PIXLOG_DEFAULT_SPACE 9000
#define PIXLOG_DEFAULT_SET                                                                         \
    3 /* what that space means in SPIR-V: the last set that all devices have */
#define PIXLOG_DEFAULT_CAPACITY 1048576
#define PIXLOG_DEFAULT_STEP_BYTES 1048576
#define PIXLOG_ANY_ROW UINT32_MAX
#define PIXLOG_MAX_SHADER_BYTES (256 << 20)

struct pixlog_shader {
    const void *bytes;
    size_t size;
    const char *name; /* for messages; may be NULL */
};

struct pixlog_options {
    size_t size;     /* sizeof this struct */
    uint32_t passes; /* of enum pixlog_pass */
    uint32_t space;  /* of the buffers' registers; in SPIR-V, their descriptor set */

    /* The input row for SV_Position, if a pixel shader lacks it: the row in which the stage before
     * writes it.  By default it comes from `previous_stages`, and without those the shader is
     * refused. */
    uint32_t position_row;

    /* The ray query pass */
    uint32_t capacity;       /* records that each log holds; 0 leaves the shader alone */
    bool candidates;         /* log them as well as queries */
    uint32_t record_version; /* 2, or 1 for the records of Microsoft's pass */
    uint32_t site_base;      /* the first site's ID */
    uint32_t subcall;        /* copied into each record */
    uint32_t sample_rate;    /* log one thread in so many; in version 1, one trace */
    uint32_t region_min[3], region_max[3]; /* log only these threads */

    /* The debug pass */
    uint32_t thread[3];
    uint32_t step_bytes; /* the size of its buffer: a power of two */

    size_t memory_limit; /* 0: in proportion to the shader */

    /* The vertex, domain, geometry or mesh shader before a pixel shader; or several, of which those
     * count whose outputs fit its inputs.  Each is whole, or from pixlog_extract_outputs(). */
    const struct pixlog_shader *previous_stages;
    size_t previous_stage_count;

    /* Passes that run only on other stages of the pipeline.  Root signatures gain their buffers
     * too, so that the stages can still share one. */
    uint32_t other_passes;

    /* The ray query pass: leaves out the code that writes detail and the shader's own values.  That
     * code writes only where the buffers' owner offers room, and only with record version 2. */
    bool no_detail;

    /* The ray query pass: writes to the pool of `pixlog capture`, which is one buffer at
     * PIXLOG_U_QUERIES.  That buffer gives the capacity, and switches the logging on and off. */
    bool pooled;

    /* The ray query pass: gives a pixel shader [earlydepthstencil] if that cannot change what it
     * draws, so that hidden pixels still trace nothing.  Not for use with alpha-to-coverage. */
    bool keeps_early_depth;

    /* DXC's PDB, for a shader with no debug information inside; see pixlog_find_pdb().  One that is
     * of another shader, or has no source lines, is refused. */
    struct pixlog_shader pdb;

    /* SPIR-V, if `pooled`: the device address of the ticket, which takes the buffer's place. */
    uint64_t ticket_address;

    /* SPIR-V: the VkShaderStageFlags in which the device has basic and ballot subgroup operations.
     * Only those stages record wave and lane. */
    uint32_t subgroup_stages;
};

/* clang-format off */
#define PIXLOG_DEFAULT_OPTIONS                                                                     \
    {sizeof(struct pixlog_options), PIXLOG_PASS_RAYQUERY, PIXLOG_DEFAULT_SPACE, PIXLOG_ANY_ROW,    \
     PIXLOG_DEFAULT_CAPACITY, true, 2, 0, 0, 1, {0, 0, 0}, {UINT32_MAX, UINT32_MAX, UINT32_MAX},   \
     {0, 0, 0}, PIXLOG_DEFAULT_STEP_BYTES, 0, NULL, 0, 0, false, false, false, {NULL, 0, NULL}, \
     0, 0}
/* clang-format on */

struct pixlog_result {
    void *bytes; /* the new shader or root signature */
    size_t size;
    char *text;          /* the side tables, or the IR; never NULL after a success */
    uint32_t site_count; /* IDs used, from site_base on */
    bool changed;        /* if not, `bytes` is a copy of the input */
    char message[512];   /* why it failed, added no code or left rays out; may quote the shader */
};

/* These five fill `result` whether they succeed or not; free it with pixlog_result_free(). */

/* The root signatures in a shader gain the buffers even if it has nothing to log, so give every
 * stage of a pipeline the same options. */
PIXLOG_INSTR_API enum pixlog_status pixlog_instrument(const void *shader, size_t size,
                                                      const struct pixlog_options *options,
                                                      struct pixlog_result *result);

/* Appends a root UAV for each buffer that `options` needs and the signature lacks.  Takes what
 * D3D12SerializeVersionedRootSignature() gives, or the bare RTS0 part, and returns the same kind.
 * It cannot know which stages will log: none of them may have its DENY flag set. */
PIXLOG_INSTR_API enum pixlog_status
pixlog_extend_root_signature(const void *signature, size_t size,
                             const struct pixlog_options *options, struct pixlog_result *result);

/* Gives the little that `previous_stages` needs of a shader, to keep in its place; shaders with the
 * same outputs give the same bytes.  The size is 0 if no pixel shader can follow this one. */
PIXLOG_INSTR_API enum pixlog_status pixlog_extract_outputs(const void *shader, size_t size,
                                                           struct pixlog_result *result);

struct pixlog_pdb_search {
    const char *const *folders;
    size_t folder_count;

    /* Returns the whole file, which the library will free(); or NULL if it cannot be read. */
    void *(*read)(void *user, const char *path, size_t *size);
    void *user;
};

/* Gives the bytes of the shader's PDB, and its path as the text.  In each folder it tries the name
 * that the shader has for it, and then the shader's hash with ".pdb".  The size is 0 if the shader
 * has its debug information inside; or if no PDB fits, and then the message says why. */
PIXLOG_INSTR_API enum pixlog_status pixlog_find_pdb(const void *shader, size_t size,
                                                    const struct pixlog_pdb_search *search,
                                                    struct pixlog_result *result);

struct pixlog_field {
    const char *name;
    const char *text; /* NULL: the value is `number`, or unknown if that is negative */
    int64_t number;
};

struct pixlog_inspector {
    /* Called for each fact, section by section: "shader", "parts", "resources",
     * "root_parameters", "functions", "sites" and, with `verify`, "checks". */
    void (*row)(void *user, const char *section, const struct pixlog_field *fields, size_t count);
    void *user;
    bool verify; /* recompute the derived parts; result->changed says whether any differs */
    bool ir;     /* print the IR to result->text */
};

PIXLOG_INSTR_API enum pixlog_status pixlog_inspect(const void *shader, size_t size,
                                                   const struct pixlog_inspector *inspector,
                                                   struct pixlog_result *result);

PIXLOG_INSTR_API void pixlog_result_free(struct pixlog_result *result);

#ifdef __cplusplus
}
#endif

#endif
