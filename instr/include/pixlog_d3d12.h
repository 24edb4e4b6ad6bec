/* From a Direct3D 12 renderer to dump.bin.  Include it after d3d12.h, from C or C++; in one file,
 * define PIXLOG_D3D12_IMPLEMENTATION first.
 *
 *     pixlog_d3d12_create(device, &desc, &log);
 *     pixlog_d3d12_add_shader(log, side_table, &shader);
 *
 *     pixlog_d3d12_begin(log, list);
 *     pixlog_d3d12_bind_compute(shader, list, first_parameter);    // then launch
 *     pixlog_d3d12_mark(log, list, "shadows");
 *     pixlog_d3d12_end(log, list);
 *
 *     pixlog_d3d12_write(log, "dump.bin", FALSE);                  // once your fence has passed
 *
 * It never waits.  Binding sets only the log's root arguments; nothing else changes a list's state.
 * Begin, mark and end record barriers and copies: call them on a direct or compute list, outside a
 * render pass and without predication, and execute the lists in that order on one queue.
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
#define PIXLOG_D3D12_E_FULL ((HRESULT)0x80040A03)     /* more marks than max_segments */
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
    UINT max_segments; /* in one capture */
} pixlog_d3d12_desc;

/* clang-format off */
#define PIXLOG_D3D12_DEFAULT_DESC {1048576, 1, 0, 9000, 4096}
/* clang-format on */

typedef struct pixlog_d3d12_counts {
    UINT queries, candidates;                 /* that were stored */
    UINT queries_dropped, candidates_dropped; /* that did not fit */
    UINT capacity_needed;                     /* for none to be dropped */
    UINT64 step_bytes_needed;                 /* 0 if no step was recorded */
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
 * those that the shader has are set.  Ray
 * tracing pipelines and work graphs bind as compute. */
HRESULT pixlog_d3d12_bind_compute(const pixlog_d3d12_shader *shader,
                                  ID3D12GraphicsCommandList *list, UINT first);
HRESULT pixlog_d3d12_bind_graphics(const pixlog_d3d12_shader *shader,
                                   ID3D12GraphicsCommandList *list, UINT first);

/* Starts a capture with empty logs, and gives up the one before. */
HRESULT pixlog_d3d12_begin(pixlog_d3d12 *log, ID3D12GraphicsCommandList *list);

/* The launches since the last mark are one segment.  The label is UTF-8, or NULL. */
HRESULT pixlog_d3d12_mark(pixlog_d3d12 *log, ID3D12GraphicsCommandList *list, const char *label);

/* Records the readback. */
HRESULT pixlog_d3d12_end(pixlog_d3d12 *log, ID3D12GraphicsCommandList *list);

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

#if defined(PIXLOG_D3D12_IMPLEMENTATION) && !defined(PIXLOG_D3D12_IMPLEMENTED)
#define PIXLOG_D3D12_IMPLEMENTED

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(__cplusplus) && !defined(CINTERFACE)
#define PXL_CALL(object, method, ...) (object)->method(__VA_ARGS__)
#define PXL_GET(object, method) (object)->method()
#else
#define PXL_CALL(object, method, ...) (object)->lpVtbl->method(object, __VA_ARGS__)
#define PXL_GET(object, method) (object)->lpVtbl->method(object)
#endif

#ifdef __cplusplus
#define PXL_IID(iid) (iid)
#else
#define PXL_IID(iid) (&(iid))
#endif

/* In the order of their root parameters. */
enum {
    PXL_QUERY_COUNTERS,
    PXL_QUERIES,
    PXL_CANDIDATE_COUNTERS,
    PXL_CANDIDATES,
    PXL_STEPS,
    PXL_BUFFERS
};

enum {
    PXL_MAX_CAPACITY = 67108863,
    PXL_MAX_SEGMENTS = 1000000,
    PXL_MAX_LABEL = 4096,
    PXL_SITES = 65536,
    PXL_STAMPS = 255, /* the last copy of a capture brings back one of these, to show that it ran */
    PXL_ZEROS_AT = 4 * PXL_STAMPS,
    PXL_MARKS_AT = 8, /* after the stamp: each mark's two counters */
};

enum pxl_phase { PXL_IDLE, PXL_BEGUN, PXL_ENDED };

struct pxl_buffer {
    UINT64 size;
    ID3D12Resource *uav, *readback; /* NULL if the log does without it */
    D3D12_GPU_VIRTUAL_ADDRESS address;
};

struct pixlog_d3d12_shader {
    pixlog_d3d12 *log;
    pixlog_d3d12_shader *next;
    char *tables;
    UINT parameters; /* the first so many of the log's */
};

struct pixlog_d3d12 {
    pixlog_d3d12_desc desc;
    struct pxl_buffer buffers[PXL_BUFFERS];
    ID3D12Resource *constants, *marks;

    pixlog_d3d12_shader *shaders;
    unsigned long compiled_capacity;
    const char *site_lines[PXL_SITES];

    enum pxl_phase phase;
    UINT stamp, mark_count;
    char **labels;
    const char *error;
};

static HRESULT
pxl_fail(pixlog_d3d12 *log, HRESULT code, const char *cause)
{
    log->error = cause;
    return code;
}

static char *
pxl_copy_string(const char *string)
{
    size_t size = strlen(string) + 1;
    char *copy = (char *)malloc(size);

    return copy ? (char *)memcpy(copy, string, size) : NULL;
}

/* Buffers
 *
 * Between calls, each is in the UAV state, or has decayed to the common state.  A transition may
 * name any state that a common buffer could be promoted to, so both cases take the same barriers.
 */

static HRESULT
pxl_create_buffer(ID3D12Device *device, D3D12_HEAP_TYPE type, UINT64 size, ID3D12Resource **buffer)
{
    /* ID3D12Resource's, so that nothing needs linking. */
    static const IID iid = {
        0x696442be, 0xa72e, 0x4059, {0xbc, 0x79, 0x5b, 0x5c, 0x98, 0x04, 0x0f, 0xad}};
    D3D12_RESOURCE_STATES state = D3D12_RESOURCE_STATE_COMMON;
    D3D12_HEAP_PROPERTIES heap;
    D3D12_RESOURCE_DESC desc;

    memset(&heap, 0, sizeof heap);
    memset(&desc, 0, sizeof desc);
    heap.Type = type;
    desc.Dimension = D3D12_RESOURCE_DIMENSION_BUFFER;
    desc.Width = size;
    desc.Height = desc.SampleDesc.Count = 1;
    desc.DepthOrArraySize = desc.MipLevels = 1;
    desc.Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR;
    if (type == D3D12_HEAP_TYPE_UPLOAD)
        state = D3D12_RESOURCE_STATE_GENERIC_READ;
    else if (type == D3D12_HEAP_TYPE_READBACK)
        state = D3D12_RESOURCE_STATE_COPY_DEST;
    else
        desc.Flags = D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS;
    return PXL_CALL(device, CreateCommittedResource, &heap, D3D12_HEAP_FLAG_NONE, &desc, state,
                    NULL, PXL_IID(iid), (void **)buffer);
}

static HRESULT
pxl_create_constants(pixlog_d3d12 *log, ID3D12Device *device)
{
    size_t size = (size_t)PXL_ZEROS_AT + 8 + log->desc.step_bytes;
    HRESULT result = pxl_create_buffer(device, D3D12_HEAP_TYPE_UPLOAD, size, &log->constants);
    D3D12_RANGE nothing = {0, 0};
    void *bytes = NULL;

    if (FAILED(result) || FAILED(result = PXL_CALL(log->constants, Map, 0, &nothing, &bytes)))
        return result;
    memset(bytes, 0, size);
    for (UINT i = 0; i < PXL_STAMPS; i++)
        ((UINT *)bytes)[i] = i + 1;
    PXL_CALL(log->constants, Unmap, 0, NULL);
    return S_OK;
}

static HRESULT
pxl_create_buffers(pixlog_d3d12 *log, ID3D12Device *device)
{
    UINT64 queries = log->desc.capacity, candidates = log->desc.candidates ? queries : 0;
    const UINT64 sizes[PXL_BUFFERS] = {queries ? 8U : 0U, 64 * queries, candidates ? 8U : 0U,
                                       48 * candidates, log->desc.step_bytes};
    HRESULT result = pxl_create_constants(log, device);

    for (int i = 0; i < PXL_BUFFERS && !FAILED(result); i++) {
        struct pxl_buffer *buffer = &log->buffers[i];

        buffer->size = sizes[i];
        if (!sizes[i])
            continue;
        result = pxl_create_buffer(device, D3D12_HEAP_TYPE_DEFAULT, sizes[i], &buffer->uav);
        if (FAILED(result))
            break;
        buffer->address = PXL_GET(buffer->uav, GetGPUVirtualAddress);
        result = pxl_create_buffer(device, D3D12_HEAP_TYPE_READBACK, sizes[i], &buffer->readback);
    }
    if (FAILED(result))
        return result;
    return pxl_create_buffer(device, D3D12_HEAP_TYPE_READBACK,
                             PXL_MARKS_AT + 8ULL * log->desc.max_segments, &log->marks);
}

HRESULT
pixlog_d3d12_create(ID3D12Device *device, const pixlog_d3d12_desc *desc, pixlog_d3d12 **log)
{
    *log = NULL;
    if (!device || !(desc->capacity || desc->step_bytes) || desc->capacity > PXL_MAX_CAPACITY ||
        desc->step_bytes & (desc->step_bytes - 1) || (desc->step_bytes && desc->step_bytes < 256) ||
        desc->max_segments > PXL_MAX_SEGMENTS)
        return E_INVALIDARG;

    pixlog_d3d12 *made = (pixlog_d3d12 *)calloc(1, sizeof *made);

    if (!made)
        return E_OUTOFMEMORY;
    made->desc = *desc;
    made->error = "nothing has failed";
    made->labels = (char **)calloc(desc->max_segments + 1, sizeof *made->labels);

    HRESULT result = made->labels ? pxl_create_buffers(made, device) : E_OUTOFMEMORY;

    if (FAILED(result))
        pixlog_d3d12_destroy(made);
    else
        *log = made;
    return result;
}

static void
pxl_release(ID3D12Resource *resource)
{
    if (resource)
        PXL_GET(resource, Release);
}

static void
pxl_forget_marks(pixlog_d3d12 *log)
{
    while (log->mark_count)
        free(log->labels[--log->mark_count]);
}

void
pixlog_d3d12_destroy(pixlog_d3d12 *log)
{
    if (!log)
        return;
    for (int i = 0; i < PXL_BUFFERS; i++) {
        pxl_release(log->buffers[i].uav);
        pxl_release(log->buffers[i].readback);
    }
    pxl_release(log->constants);
    pxl_release(log->marks);
    while (log->shaders) {
        pixlog_d3d12_shader *shader = log->shaders;

        log->shaders = shader->next;
        free(shader->tables);
        free(shader);
    }
    pxl_forget_marks(log);
    free(log->labels);
    free(log);
}

const char *
pixlog_d3d12_error(const pixlog_d3d12 *log)
{
    return log ? log->error : "the log could not be created";
}

/* Shaders */

static const char *
pxl_next_line(const char *line)
{
    line += strcspn(line, "\r\n");
    return line + strspn(line, "\r\n \t");
}

static BOOL
pxl_starts(const char *line, const char *word)
{
    return strncmp(line, word, strlen(word)) == 0;
}

/* What follows `key` in this line, or NULL. */
static const char *
pxl_find(const char *line, const char *key)
{
    for (; *line && *line != '\n' && *line != '\r'; line++) {
        if (pxl_starts(line, key))
            return line + strlen(key);
    }
    return NULL;
}

static unsigned long
pxl_number(const char *line, const char *key, unsigned long otherwise)
{
    const char *digits = pxl_find(line, key);

    return digits ? strtoul(digits, NULL, 10) : otherwise;
}

static UINT
pxl_parameters(const pixlog_d3d12 *log)
{
    UINT count = 0;

    for (int i = 0; i < PXL_BUFFERS; i++)
        count += log->buffers[i].uav != NULL;
    return count;
}

/* Shaders of two capacities would leave gaps in the log, which old records could fill. */
static const char *
pxl_check_capacity(const pixlog_d3d12 *log, unsigned long capacity, unsigned long *agreed)
{
    if (capacity > log->desc.capacity)
        return "the shader's capacity is above the log's, so it would write out of bounds";
    if (*agreed && capacity != *agreed)
        return "the shader's capacity differs from that of another shader in this log";
    *agreed = capacity;
    return NULL;
}

static const char *
pxl_check_line(const pixlog_d3d12 *log, const char *line)
{
    if (pxl_starts(line, "options ") &&
        pxl_number(line, " space=", log->desc.space) != log->desc.space)
        return "the shader's register space is not the log's";
    if (!log->desc.candidates &&
        ((pxl_starts(line, "options ") && pxl_number(line, " candidates=", 0)) ||
         (pxl_starts(line, "annotation ") && pxl_find(line, " record=candidate"))))
        return "the shader writes candidates, and the log has no buffer for them";
    if (pxl_starts(line, "InterestingCounterOffset:") &&
        pxl_number(line, ":", 0) + 4 != log->desc.step_bytes / 2)
        return "the shader's step buffer size is not the log's step_bytes";
    if (pxl_starts(line, "options ") &&
        pxl_number(line, " parameters=", pxl_parameters(log)) != pxl_parameters(log))
        return "the step buffer is another root parameter in the shader than in the log; give the "
               "shader both passes and the log's `candidates`, or give the log a capacity of 0";
    if (!pxl_starts(line, "site "))
        return NULL;

    const char *known = log->site_lines[pxl_number(line, " id=", 0) % PXL_SITES];
    size_t length = strcspn(line, "\r\n");

    if (known && (strcspn(known, "\r\n") != length || strncmp(known, line, length) != 0))
        return "another shader has one of these site IDs; give each its own site_base";
    return NULL;
}

static const char *
pxl_check_tables(const pixlog_d3d12 *log, const char *text, UINT stated, unsigned long *agreed)
{
    BOOL described = 0, recognized = !*text;
    const char *fault = NULL;

    for (const char *line = text; *line && !fault; line = pxl_next_line(line)) {
        if (pxl_starts(line, "options ") && pxl_number(line, " capacity=", 0)) {
            described = 1;
            fault = pxl_check_capacity(log, pxl_number(line, " capacity=", 0), agreed);
        } else if (pxl_starts(line, "site ") && !described) {
            fault = stated ? pxl_check_capacity(log, stated, agreed)
                           : "the table does not give its capacity; use "
                             "pixlog_d3d12_add_pix_shader()";
        } else if (pxl_starts(line, "END_PIX_RAYQUERY_LOG_V")) {
            described = 0;
            recognized = 1;
        }
        recognized |= pxl_starts(line, "InterestingCounterOffset:");
        fault = fault ? fault : pxl_check_line(log, line);
    }
    return fault || recognized ? fault : "the text is not a whole side table in UTF-8";
}

/* Its root signature may have no more than these. */
static UINT
pxl_parameters_used(const pixlog_d3d12 *log, const char *text)
{
    UINT used = 0, of_rays = pxl_parameters(log) - (log->desc.step_bytes != 0), candidates = 1;

    for (const char *line = text; *line; line = pxl_next_line(line)) {
        if (pxl_starts(line, "InterestingCounterOffset:"))
            return pxl_parameters(log);
        if (pxl_starts(line, "options "))
            candidates = (UINT)pxl_number(line, " candidates=", 1);
        if (pxl_starts(line, "site ") && used < of_rays)
            used = candidates ? of_rays : 2;
    }
    return used;
}

HRESULT
pixlog_d3d12_add_pix_shader(pixlog_d3d12 *log, const char *side_tables, UINT capacity,
                            const pixlog_d3d12_shader **shader)
{
    unsigned long agreed = log->compiled_capacity;

    *shader = NULL;
    if (!side_tables)
        return pxl_fail(log, E_INVALIDARG, "the side table is NULL");

    const char *fault = pxl_check_tables(log, side_tables, capacity, &agreed);

    if (fault)
        return pxl_fail(log, PIXLOG_D3D12_E_MISMATCH, fault);

    pixlog_d3d12_shader *added = (pixlog_d3d12_shader *)calloc(1, sizeof *added);

    if (!added || (added->tables = pxl_copy_string(side_tables)) == NULL) {
        free(added);
        return pxl_fail(log, E_OUTOFMEMORY, "out of memory");
    }
    for (const char *line = added->tables; *line; line = pxl_next_line(line)) {
        if (pxl_starts(line, "site "))
            log->site_lines[pxl_number(line, " id=", 0) % PXL_SITES] = line;
    }
    added->parameters = pxl_parameters_used(log, side_tables);
    added->log = log;
    added->next = log->shaders;
    log->compiled_capacity = agreed;
    *shader = log->shaders = added;
    return S_OK;
}

HRESULT
pixlog_d3d12_add_shader(pixlog_d3d12 *log, const char *side_tables,
                        const pixlog_d3d12_shader **shader)
{
    return pixlog_d3d12_add_pix_shader(log, side_tables, 0, shader);
}

/* Binding */

UINT
pixlog_d3d12_root_parameters1(const pixlog_d3d12 *log, D3D12_ROOT_PARAMETER1 *parameters)
{
    UINT count = 0;

    for (UINT i = 0; i < PXL_BUFFERS; i++) {
        if (!log->buffers[i].uav)
            continue;
        memset(&parameters[count], 0, sizeof *parameters);
        parameters[count].ParameterType = D3D12_ROOT_PARAMETER_TYPE_UAV;
        parameters[count].Descriptor.ShaderRegister = i == PXL_STEPS ? 0 : i + 2;
        parameters[count++].Descriptor.RegisterSpace = log->desc.space;
    }
    return count;
}

UINT
pixlog_d3d12_root_parameters(const pixlog_d3d12 *log, D3D12_ROOT_PARAMETER *parameters)
{
    D3D12_ROOT_PARAMETER1 newer[PIXLOG_D3D12_MAX_PARAMETERS];
    UINT count = pixlog_d3d12_root_parameters1(log, newer);

    for (UINT i = 0; i < count; i++) {
        memset(&parameters[i], 0, sizeof *parameters);
        parameters[i].ParameterType = newer[i].ParameterType;
        parameters[i].Descriptor.ShaderRegister = newer[i].Descriptor.ShaderRegister;
        parameters[i].Descriptor.RegisterSpace = newer[i].Descriptor.RegisterSpace;
    }
    return count;
}

static HRESULT
pxl_bind(const pixlog_d3d12_shader *shader, ID3D12GraphicsCommandList *list, UINT index,
         BOOL graphics)
{
    if (!shader)
        return E_INVALIDARG;
    for (UINT i = 0, end = index + shader->parameters; i < PXL_BUFFERS && index < end; i++) {
        const struct pxl_buffer *buffer = &shader->log->buffers[i];

        if (buffer->uav && graphics)
            PXL_CALL(list, SetGraphicsRootUnorderedAccessView, index++, buffer->address);
        else if (buffer->uav)
            PXL_CALL(list, SetComputeRootUnorderedAccessView, index++, buffer->address);
    }
    return S_OK;
}

HRESULT
pixlog_d3d12_bind_compute(const pixlog_d3d12_shader *shader, ID3D12GraphicsCommandList *list,
                          UINT first)
{
    return pxl_bind(shader, list, first, 0);
}

HRESULT
pixlog_d3d12_bind_graphics(const pixlog_d3d12_shader *shader, ID3D12GraphicsCommandList *list,
                           UINT first)
{
    return pxl_bind(shader, list, first, 1);
}

/* Capturing */

/* All of the buffers, since a transition is also what makes earlier launches finish with each. */
static void
pxl_transition(const pixlog_d3d12 *log, ID3D12GraphicsCommandList *list,
               D3D12_RESOURCE_STATES before, D3D12_RESOURCE_STATES after)
{
    D3D12_RESOURCE_BARRIER barriers[PXL_BUFFERS];
    UINT count = 0;

    memset(barriers, 0, sizeof barriers);
    for (int i = 0; i < PXL_BUFFERS; i++) {
        barriers[count].Type = D3D12_RESOURCE_BARRIER_TYPE_TRANSITION;
        barriers[count].Transition.pResource = log->buffers[i].uav;
        barriers[count].Transition.Subresource = D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES;
        barriers[count].Transition.StateBefore = before;
        barriers[count].Transition.StateAfter = after;
        count += log->buffers[i].uav != NULL;
    }
    PXL_CALL(list, ResourceBarrier, count, barriers);
}

HRESULT
pixlog_d3d12_begin(pixlog_d3d12 *log, ID3D12GraphicsCommandList *list)
{
    pxl_forget_marks(log);
    log->phase = PXL_BEGUN;
    pxl_transition(log, list, D3D12_RESOURCE_STATE_UNORDERED_ACCESS,
                   D3D12_RESOURCE_STATE_COPY_DEST);
    /* Old records can stay: only those that the counters cover are saved. */
    for (int i = 0; i < PXL_BUFFERS; i++) {
        const struct pxl_buffer *buffer = &log->buffers[i];

        if (buffer->uav && i != PXL_QUERIES && i != PXL_CANDIDATES)
            PXL_CALL(list, CopyBufferRegion, buffer->uav, 0, log->constants, PXL_ZEROS_AT,
                     buffer->size);
    }
    pxl_transition(log, list, D3D12_RESOURCE_STATE_COPY_DEST,
                   D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
    return S_OK;
}

HRESULT
pixlog_d3d12_mark(pixlog_d3d12 *log, ID3D12GraphicsCommandList *list, const char *label)
{
    if (log->phase != PXL_BEGUN)
        return pxl_fail(log, PIXLOG_D3D12_E_ORDER, "a mark belongs between begin and end");
    if (log->mark_count == log->desc.max_segments)
        return pxl_fail(log, PIXLOG_D3D12_E_FULL, "there are more marks than max_segments");
    if (label && strlen(label) > PXL_MAX_LABEL)
        return pxl_fail(log, E_INVALIDARG, "the label is longer than 4096 bytes");
    if ((log->labels[log->mark_count] = pxl_copy_string(label ? label : "")) == NULL)
        return pxl_fail(log, E_OUTOFMEMORY, "out of memory");

    UINT64 at = PXL_MARKS_AT + 8ULL * log->mark_count++;

    pxl_transition(log, list, D3D12_RESOURCE_STATE_UNORDERED_ACCESS,
                   D3D12_RESOURCE_STATE_COPY_SOURCE);
    for (int i = PXL_QUERY_COUNTERS; i <= PXL_CANDIDATE_COUNTERS; i += 2, at += 4) {
        if (log->buffers[i].uav)
            PXL_CALL(list, CopyBufferRegion, log->marks, at, log->buffers[i].uav, 0, 4);
        else
            PXL_CALL(list, CopyBufferRegion, log->marks, at, log->constants, PXL_ZEROS_AT, 4);
    }
    pxl_transition(log, list, D3D12_RESOURCE_STATE_COPY_SOURCE,
                   D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
    return S_OK;
}

HRESULT
pixlog_d3d12_end(pixlog_d3d12 *log, ID3D12GraphicsCommandList *list)
{
    if (log->phase != PXL_BEGUN)
        return pxl_fail(log, PIXLOG_D3D12_E_ORDER, "there is no capture to end");
    log->phase = PXL_ENDED;
    log->stamp = log->stamp % PXL_STAMPS + 1;
    pxl_transition(log, list, D3D12_RESOURCE_STATE_UNORDERED_ACCESS,
                   D3D12_RESOURCE_STATE_COPY_SOURCE);
    for (int i = 0; i < PXL_BUFFERS; i++) {
        const struct pxl_buffer *buffer = &log->buffers[i];

        if (buffer->uav)
            PXL_CALL(list, CopyBufferRegion, buffer->readback, 0, buffer->uav, 0, buffer->size);
    }
    pxl_transition(log, list, D3D12_RESOURCE_STATE_COPY_SOURCE,
                   D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
    PXL_CALL(list, CopyBufferRegion, log->marks, 0, log->constants, 4ULL * (log->stamp - 1), 4);
    return S_OK;
}

/* Reading back */

struct pxl_view {
    UINT *words[PXL_BUFFERS], *marks; /* NULL unless mapped */
    pixlog_d3d12_counts counts;
};

static void
pxl_unmap(const pixlog_d3d12 *log, const struct pxl_view *view)
{
    D3D12_RANGE nothing = {0, 0};

    for (int i = 0; i < PXL_BUFFERS; i++) {
        if (view->words[i])
            PXL_CALL(log->buffers[i].readback, Unmap, 0, &nothing);
    }
    if (view->marks)
        PXL_CALL(log->marks, Unmap, 0, &nothing);
}

static void
pxl_read_counters(const pixlog_d3d12 *log, const UINT *counters, UINT *stored, UINT *dropped,
                  UINT *needed)
{
    if (!counters)
        return;
    *stored = counters[1] < log->desc.capacity ? counters[1] : log->desc.capacity;
    *dropped = counters[0] > *stored ? counters[0] - *stored : 0;
    *needed = counters[0] > *needed ? counters[0] : *needed;
}

static HRESULT
pxl_map(pixlog_d3d12 *log, struct pxl_view *view)
{
    pixlog_d3d12_counts *counts = &view->counts;

    memset(view, 0, sizeof *view);
    if (log->phase != PXL_ENDED)
        return pxl_fail(log, PIXLOG_D3D12_E_ORDER, "no capture has ended");

    HRESULT result = PXL_CALL(log->marks, Map, 0, NULL, (void **)&view->marks);

    for (int i = 0; i < PXL_BUFFERS && !FAILED(result); i++) {
        if (log->buffers[i].uav)
            result = PXL_CALL(log->buffers[i].readback, Map, 0, NULL, (void **)&view->words[i]);
    }
    if (FAILED(result))
        return pxl_fail(log, result, "a readback buffer could not be mapped");
    if (view->marks[0] != log->stamp)
        return pxl_fail(log, PIXLOG_D3D12_E_PENDING,
                        "the GPU has not finished the capture; execute it and wait for a fence");
    pxl_read_counters(log, view->words[PXL_QUERY_COUNTERS], &counts->queries,
                      &counts->queries_dropped, &counts->capacity_needed);
    pxl_read_counters(log, view->words[PXL_CANDIDATE_COUNTERS], &counts->candidates,
                      &counts->candidates_dropped, &counts->capacity_needed);

    UINT steps = view->words[PXL_STEPS] ? view->words[PXL_STEPS][log->desc.step_bytes / 8 - 1] : 0;

    counts->step_bytes_needed = steps ? 256 : 0;
    while (steps && counts->step_bytes_needed / 4 <= steps)
        counts->step_bytes_needed *= 2;
    return S_OK;
}

HRESULT
pixlog_d3d12_count(pixlog_d3d12 *log, pixlog_d3d12_counts *counts)
{
    struct pxl_view view;
    HRESULT result = pxl_map(log, &view);

    *counts = view.counts;
    pxl_unmap(log, &view);
    return result;
}

struct pxl_output {
    pixlog_d3d12_put *put;
    void *user;
    BOOL failed;
};

static void
pxl_put(struct pxl_output *output, const void *bytes, size_t size)
{
    output->failed = output->failed || (size && !output->put(output->user, bytes, size));
}

static void
pxl_put_header(struct pxl_output *output, const char *tag, UINT64 size)
{
    pxl_put(output, tag, 4);
    pxl_put(output, "\0\0\0", 4);
    pxl_put(output, &size, 8);
}

static void
pxl_put_part(struct pxl_output *output, const char *tag, const void *bytes, size_t size)
{
    if (bytes) {
        pxl_put_header(output, tag, size);
        pxl_put(output, bytes, size);
    }
}

static void
pxl_put_dump(const pixlog_d3d12 *log, const struct pxl_view *view, struct pxl_output *output)
{
    pxl_put(output, "PIXLOG\r\n\1\0\0\0\0\0\0", 16);
    for (const pixlog_d3d12_shader *shader = log->shaders; shader; shader = shader->next)
        pxl_put_part(output, "SITE", shader->tables, strlen(shader->tables));
    for (size_t i = 0; log->desc.capacity && i < log->mark_count; i++) {
        pxl_put_header(output, "SEGM", 8 + strlen(log->labels[i]));
        pxl_put(output, view->marks + PXL_MARKS_AT / 4 + 2 * i, 8);
        pxl_put(output, log->labels[i], strlen(log->labels[i]));
    }
    pxl_put_part(output, "QCNT", view->words[PXL_QUERY_COUNTERS], 8);
    pxl_put_part(output, "CCNT", view->words[PXL_CANDIDATE_COUNTERS], 8);
    pxl_put_part(output, "STEP", view->words[PXL_STEPS], log->desc.step_bytes);
    pxl_put_part(output, "QREC", view->words[PXL_QUERIES], (size_t)64 * view->counts.queries);
    pxl_put_part(output, "CREC", view->words[PXL_CANDIDATES], (size_t)48 * view->counts.candidates);
    pxl_put_header(output, "END ", 0);
}

HRESULT
pixlog_d3d12_stream(pixlog_d3d12 *log, pixlog_d3d12_put *put, void *user)
{
    struct pxl_output output = {put, user, 0};
    struct pxl_view view;
    HRESULT result = pxl_map(log, &view);

    if (!FAILED(result))
        pxl_put_dump(log, &view, &output);
    pxl_unmap(log, &view);
    if (output.failed)
        return pxl_fail(log, PIXLOG_D3D12_E_WRITE, "the dump could not be written in full");
    if (view.counts.queries_dropped || view.counts.candidates_dropped ||
        view.counts.step_bytes_needed > log->desc.step_bytes)
        return S_FALSE;
    return result;
}

/* Files: every call to the operating system */

enum { PXL_MAX_PATH = 4096 };

#ifdef _WIN32

static const WCHAR *
pxl_widen(const char *path, WCHAR *wide)
{
    return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide, PXL_MAX_PATH) ? wide
                                                                                            : L"";
}

static void *
pxl_file_create(const char *path)
{
    WCHAR wide[PXL_MAX_PATH];
    HANDLE file = CreateFileW(pxl_widen(path, wide), GENERIC_WRITE, 0, NULL, CREATE_NEW,
                              FILE_ATTRIBUTE_NORMAL, NULL);

    return file == INVALID_HANDLE_VALUE ? NULL : file;
}

static BOOL
pxl_file_put(void *file, const void *bytes, size_t size)
{
    DWORD written = 0; /* No part reaches 4 GiB. */

    return WriteFile(file, bytes, (DWORD)size, &written, NULL) && written == size;
}

static BOOL
pxl_file_close(void *file)
{
    return CloseHandle(file);
}

static void
pxl_file_remove(const char *path)
{
    WCHAR wide[PXL_MAX_PATH];

    DeleteFileW(pxl_widen(path, wide));
}

static HRESULT
pxl_file_rename(const char *from, const char *to, BOOL replace)
{
    WCHAR wide_from[PXL_MAX_PATH], wide_to[PXL_MAX_PATH];

    if (MoveFileExW(pxl_widen(from, wide_from), pxl_widen(to, wide_to),
                    replace ? MOVEFILE_REPLACE_EXISTING : 0))
        return S_OK;
    return GetLastError() == ERROR_ALREADY_EXISTS ? PIXLOG_D3D12_E_EXISTS : PIXLOG_D3D12_E_WRITE;
}

#else

#include <errno.h>

static void *
pxl_file_create(const char *path)
{
    return fopen(path, "wbx");
}

static BOOL
pxl_file_put(void *file, const void *bytes, size_t size)
{
    return fwrite(bytes, 1, size, (FILE *)file) == size;
}

static BOOL
pxl_file_close(void *file)
{
    return fclose((FILE *)file) == 0;
}

static void
pxl_file_remove(const char *path)
{
    remove(path);
}

static HRESULT
pxl_file_rename(const char *from, const char *to, BOOL replace)
{
    void *claim = replace ? NULL : pxl_file_create(to);

    if (!replace && !claim)
        return errno == EEXIST ? PIXLOG_D3D12_E_EXISTS : PIXLOG_D3D12_E_WRITE;
    if (claim)
        pxl_file_close(claim);
    return rename(from, to) == 0 ? S_OK : PIXLOG_D3D12_E_WRITE;
}

#endif

HRESULT
pixlog_d3d12_write(pixlog_d3d12 *log, const char *path, BOOL replace)
{
    char partial[PXL_MAX_PATH];
    void *file = NULL;

    if (strlen(path) + sizeof ".99.part" > sizeof partial)
        return pxl_fail(log, E_INVALIDARG, "the path is too long");
    for (int attempt = 0; !file && attempt < 100; attempt++) {
        snprintf(partial, sizeof partial, "%s.%d.part", path, attempt);
        file = pxl_file_create(partial);
    }
    if (!file)
        return pxl_fail(log, PIXLOG_D3D12_E_WRITE, "no file can be created in the dump's folder");

    HRESULT result = pixlog_d3d12_stream(log, pxl_file_put, file);
    HRESULT finish = pxl_file_close(file) ? S_OK : PIXLOG_D3D12_E_WRITE;

    if (!FAILED(result) && !FAILED(finish))
        finish = pxl_file_rename(partial, path, replace);
    if (FAILED(result) || FAILED(finish))
        pxl_file_remove(partial);
    if (FAILED(result) || !FAILED(finish))
        return result;
    return pxl_fail(log, finish,
                    finish == PIXLOG_D3D12_E_EXISTS ? "the file exists, and `replace` is not set"
                                                    : "the dump could not be given its name");
}

#endif
