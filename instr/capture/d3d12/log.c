/* A log's life, its shaders and its errors. */
#include "instr/capture/d3d12/log.h"

#include <stdlib.h>

HRESULT
log_fail(pixlog_d3d12 *log, HRESULT code, const char *cause)
{
    log->error = cause;
    return code;
}

static HRESULT
hresult_of(enum failure code)
{
    switch (code) {
    case FAILURE_NONE: break;
    case FAILURE_ARGUMENT: return E_INVALIDARG;
    case FAILURE_MEMORY: return E_OUTOFMEMORY;
    case FAILURE_MISMATCH: return PIXLOG_D3D12_E_MISMATCH;
    case FAILURE_FULL: return PIXLOG_D3D12_E_FULL;
    case FAILURE_EXISTS: return PIXLOG_D3D12_E_EXISTS;
    case FAILURE_WRITE: return PIXLOG_D3D12_E_WRITE;
    }
    return S_OK;
}

HRESULT
log_report(pixlog_d3d12 *log, struct outcome result)
{
    return result.code ? log_fail(log, hresult_of(result.code), result.cause) : S_OK;
}

const char *
pixlog_d3d12_error(const pixlog_d3d12 *log)
{
    return log ? log->error : "the log could not be created";
}

HRESULT
pixlog_d3d12_create(ID3D12Device *device, const pixlog_d3d12_desc *desc, pixlog_d3d12 **log)
{
    struct layout layout = {desc->capacity, desc->candidates != 0, desc->step_bytes, desc->space,
                            desc->no_detail != 0};

    *log = NULL;
    if (!device || !layout_is_valid(&layout))
        return E_INVALIDARG;

    pixlog_d3d12 *made = (pixlog_d3d12 *)calloc(1, sizeof *made);

    if (!made)
        return E_OUTOFMEMORY;
    made->layout = layout;
    made->error = "nothing has failed";
    if (layout.capacity && !desc->no_scene)
        made->gatherer.device = device; /* which the log's buffers keep alive */

    HRESULT result = log_report(made, segment_list_init(&made->segments, desc->max_segments));

    if (!FAILED(result))
        result = log_create_buffers(made, device);
    if (FAILED(result))
        pixlog_d3d12_destroy(made);
    else
        *log = made;
    return result;
}

void
pixlog_d3d12_destroy(pixlog_d3d12 *log)
{
    if (!log)
        return;
    book_release(&log->book);
#ifdef __ID3D12GraphicsCommandList4_INTERFACE_DEFINED__
    gatherer_release(&log->gatherer);
#endif
    log_release_buffers(log);
    while (log->handles) {
        pixlog_d3d12_shader *shader = log->handles;

        log->handles = shader->next;
        free(shader);
    }
    shader_set_release(&log->shaders);
    segment_list_release(&log->segments);
    free(log);
}

HRESULT
pixlog_d3d12_add_pix_shader(pixlog_d3d12 *log, const char *side_tables, UINT capacity,
                            const pixlog_d3d12_shader **shader)
{
    pixlog_d3d12_shader *added = (pixlog_d3d12_shader *)calloc(1, sizeof *added);

    *shader = NULL;
    if (!added)
        return log_report(log, out_of_memory);

    struct outcome result =
        shader_set_add(&log->shaders, &log->layout, side_tables, capacity, &added->parameters);

    if (result.code) {
        free(added);
        return log_report(log, result);
    }
    added->log = log;
    added->next = log->handles;
    *shader = log->handles = added;
    return S_OK;
}

HRESULT
pixlog_d3d12_add_shader(pixlog_d3d12 *log, const char *side_tables,
                        const pixlog_d3d12_shader **shader)
{
    return pixlog_d3d12_add_pix_shader(log, side_tables, 0, shader);
}
