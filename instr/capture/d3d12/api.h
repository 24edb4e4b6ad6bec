/* From a Direct3D 12 renderer to dump.bin.  Include it after d3d12.h, from C or C++; in one file,
 * define PIXLOG_D3D12_IMPLEMENTATION first.
 *
 *     pixlog_d3d12_create(device, &desc, &log);
 *     pixlog_d3d12_add_shader(log, side_table, &shader);
 *
 *     pixlog_d3d12_begin(log, list);
 *     pixlog_d3d12_bind_compute(shader, list, first_parameter);    // then launch
 *     pixlog_d3d12_mark_launch(log, list, "shadows", width, height, 1);
 *     pixlog_d3d12_end(log, list);
 *
 *     pixlog_d3d12_write(log, "dump.bin", FALSE);                  // once your fence has passed
 *
 * Instrumented shaders write UAVs, so:
 *
 * - A render pass that draws with them needs D3D12_RENDER_PASS_FLAG_ALLOW_UAV_WRITES.
 * - One log serves one queue at a time.  Queues that run at once need a log each.
 * - A pixel shader always loses early depth rejection unless it has [earlydepthstencil].  Hidden
 *   pixels then run, and their rays are logged.
 *
 * It never waits.  Binding sets only the log's root arguments, and only the calls for the scene
 * change any other state of a list.
 * Begin, the marks, next_frame and end record barriers and copies: call them on a direct or compute
 * list, outside a render pass and without predication, and execute the lists in that order on one
 * queue.
 * Threads may bind at once; other calls on one log must not overlap.
 */
#ifndef PIXLOG_D3D12_H
#define PIXLOG_D3D12_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Besides these, calls return E_INVALIDARG, E_OUTOFMEMORY and the device's own errors. */
#define PIXLOG_D3D12_E_MISMATCH ((HRESULT)0x80040A01) /* the shader does not fit this log */
#define PIXLOG_D3D12_E_ORDER ((HRESULT)0x80040A02)    /* begin, mark, end and write, out of turn */
#define PIXLOG_D3D12_E_FULL ((HRESULT)0x80040A03)     /* more segments than max_segments */
#define PIXLOG_D3D12_E_PENDING ((HRESULT)0x8000000A)  /* the GPU has not run the end yet */
#define PIXLOG_D3D12_E_EXISTS ((HRESULT)0x80070050)
#define PIXLOG_D3D12_E_WRITE ((HRESULT)0x8007001D)

#define PIXLOG_D3D12_MAX_PARAMETERS 5

typedef struct pixlog_d3d12 pixlog_d3d12;
typedef struct pixlog_d3d12_shader pixlog_d3d12_shader;

/* The first four are the options that the shaders were instrumented with. */
typedef struct pixlog_d3d12_desc {
    UINT capacity; /* 0 without the ray query pass */
    BOOL candidates;
    UINT step_bytes; /* 0 without the debug pass */
    UINT space;
    UINT max_segments; /* marks and calls of next_frame, in one capture */

    /* Saves the memory for detail and for the user's values.  A log with a capacity above
     * 32,537,631 has neither anyway. */
    BOOL no_detail;

    /* Makes pixlog_d3d12_build() and its like do nothing, so that the dump holds no meshes. */
    BOOL no_scene;
} pixlog_d3d12_desc;

/* clang-format off */
#define PIXLOG_D3D12_DEFAULT_DESC {1048576, 1, 0, 9000, 4096, 0, 0}
/* clang-format on */

typedef struct pixlog_d3d12_counts {
    UINT queries, candidates;                 /* that were stored */
    UINT queries_dropped, candidates_dropped; /* that did not fit */
    UINT capacity_needed;                     /* for no record or value to be dropped */
    UINT64 step_bytes_needed;                 /* 0 if no step was recorded */
    UINT values, values_dropped;              /* of PIXLOG_VALUE, likewise */
} pixlog_d3d12_counts;

HRESULT pixlog_d3d12_create(ID3D12Device *device, const pixlog_d3d12_desc *desc,
                            pixlog_d3d12 **log);

/* With its shaders.  The GPU must be done with it. */
void pixlog_d3d12_destroy(pixlog_d3d12 *log);

/* The cause of the log's latest failure, in a sentence. */
const char *pixlog_d3d12_error(const pixlog_d3d12 *log);

/* The parameters to append to a root signature, in the order of pixlog_extend_root_signature(),
 * for version 1.0 and 1.1.  Each returns how many, at most PIXLOG_D3D12_MAX_PARAMETERS. */
UINT pixlog_d3d12_root_parameters(const pixlog_d3d12 *log, D3D12_ROOT_PARAMETER *parameters);
UINT pixlog_d3d12_root_parameters1(const pixlog_d3d12 *log, D3D12_ROOT_PARAMETER1 *parameters);

/* Checks that a pipeline's shaders stay inside the buffers, and copies their side tables, joined
 * in one string, for the dump.  Only what passed can be bound. */
HRESULT pixlog_d3d12_add_shader(pixlog_d3d12 *log, const char *side_tables,
                                const pixlog_d3d12_shader **shader);

/* For Microsoft's pass, whose table does not say what capacity it was given. */
HRESULT pixlog_d3d12_add_pix_shader(pixlog_d3d12 *log, const char *side_tables, UINT capacity,
                                    const pixlog_d3d12_shader **shader);

/* After setting the root signature.  `first` is the index of the first appended parameter; only
 * those that the shader has are set.  Ray tracing pipelines and work graphs bind as compute.
 * Inside a render pass, draws need D3D12_RENDER_PASS_FLAG_ALLOW_UAV_WRITES. */
HRESULT pixlog_d3d12_bind_compute(const pixlog_d3d12_shader *shader,
                                  ID3D12GraphicsCommandList *list, UINT first);
HRESULT pixlog_d3d12_bind_graphics(const pixlog_d3d12_shader *shader,
                                   ID3D12GraphicsCommandList *list, UINT first);

/* Starts a capture with empty logs, and gives up the one before.  It also starts the log's next
 * frame; the first is 1.  Until its end has run, no other queue may run a shader that is bound to
 * this log. */
HRESULT pixlog_d3d12_begin(pixlog_d3d12 *log, ID3D12GraphicsCommandList *list);

/* The launches since the last mark are one segment.  The label is UTF-8, or NULL. */
HRESULT pixlog_d3d12_mark(pixlog_d3d12 *log, ID3D12GraphicsCommandList *list, const char *label);

/* The same, with the launch's size in threads, not groups: the part of it that does work.  Passes
 * of different resolutions can then be laid over each other. */
HRESULT pixlog_d3d12_mark_launch(pixlog_d3d12 *log, ID3D12GraphicsCommandList *list,
                                 const char *label, UINT width, UINT height, UINT depth);

#ifdef __ID3D12GraphicsCommandList4_INTERFACE_DEFINED__
/* The same for exactly one DispatchRays(), whose rays can then be checked against its shader tables
 * and its pipeline's MaxTraceRecursionDepth.  `desc` is NULL if the launch was indirect. */
HRESULT pixlog_d3d12_mark_rays(pixlog_d3d12 *log, ID3D12GraphicsCommandList *list,
                               const char *label, const D3D12_DISPATCH_RAYS_DESC *desc,
                               UINT max_recursion);
#endif

/* Starts another frame within a capture.  Launches since the last mark, if they logged anything,
 * become an unlabelled segment of the frame before. */
HRESULT pixlog_d3d12_next_frame(pixlog_d3d12 *log, ID3D12GraphicsCommandList *list);

/* Records the readback. */
HRESULT pixlog_d3d12_end(pixlog_d3d12 *log, ID3D12GraphicsCommandList *list);

/* The scene, for `pixlog why`.  These need a d3d12.h that has ray tracing. */
#ifdef __ID3D12GraphicsCommandList4_INTERFACE_DEFINED__

/* Call it right after each BuildRaytracingAccelerationStructure(), with the same list and
 * description, from the first build on and whether or not a capture has begun.  It records a copy
 * of the inputs, so they may be overwritten as soon as the build allows.  The name is UTF-8, or
 * NULL; that of a bottom level names its instances.
 *
 * - It sets the list's pipeline state and compute root signature, so set yours again.
 * - Execute such a list once, and all of them in the order of these calls.
 * - During a capture, a list of the type that began it must go to the same queue.
 * - On any other queue, the build must end before the first launch after the next mark or begin.
 *
 * S_FALSE means that a dump cannot describe the structure, as with opacity micromaps.  After a
 * failure, the log can no longer say what any ray traced. */
HRESULT pixlog_d3d12_build(pixlog_d3d12 *log, ID3D12GraphicsCommandList *list,
                           const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_DESC *desc,
                           const char *name);

/* Likewise after each CopyRaytracingAccelerationStructure().  What is deserialized is unknown, and
 * counts as one more top level. */
HRESULT pixlog_d3d12_copy(pixlog_d3d12 *log, ID3D12GraphicsCommandList *list,
                          D3D12_GPU_VIRTUAL_ADDRESS destination, D3D12_GPU_VIRTUAL_ADDRESS source,
                          D3D12_RAYTRACING_ACCELERATION_STRUCTURE_COPY_MODE mode);

/* When you free a structure.  Otherwise its inputs are kept until its address is used again. */
void pixlog_d3d12_forget(pixlog_d3d12 *log, D3D12_GPU_VIRTUAL_ADDRESS structure);

/* Needed only if there are several top levels.  All rays of the open segment, and of later ones,
 * trace this one.  Give 0 for a segment whose rays trace more than one. */
void pixlog_d3d12_trace_against(pixlog_d3d12 *log, D3D12_GPU_VIRTUAL_ADDRESS top_level);

#endif

/* The rest are for after a fence that follows the end. */

HRESULT pixlog_d3d12_count(pixlog_d3d12 *log, pixlog_d3d12_counts *counts);

/* The file, whose path is UTF-8, appears whole or not at all.  S_FALSE means that it was written,
 * but that a buffer was too small: see pixlog_d3d12_count(). */
HRESULT pixlog_d3d12_write(pixlog_d3d12 *log, const char *path, BOOL replace);

/* Hands the same bytes to `put`, which returns FALSE to stop. */
typedef BOOL pixlog_d3d12_put(void *user, const void *bytes, size_t size);
HRESULT pixlog_d3d12_stream(pixlog_d3d12 *log, pixlog_d3d12_put *put, void *user);

#ifdef __cplusplus
}
#endif

#endif
