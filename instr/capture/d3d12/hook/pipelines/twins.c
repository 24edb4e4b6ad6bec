#include "instr/capture/d3d12/hook/pipelines/twins.h"

#include <stdlib.h>

#include "instr/capture/d3d12/hook/com/attached.h"
#include "instr/capture/d3d12/hook/com/intercept.h"
#include "instr/capture/hook/system.h"

/* Attached to a pipeline and to each of its twins, and freed after them all. */
struct link {
    ID3D12PipelineState *pipeline; /* NULL once it is gone */
    ID3D12Device *device;
    size_t twin_count;

    /* The application's last reference is ours now.  A released pipeline does not hold its device,
     * so we have given up that reference in its place. */
    bool is_parked;
};

static struct system_lock links_lock;

static void
forget_pipeline(void *data)
{
    struct link *link = data;

    system_lock(&links_lock);
    bool is_last = !link->twin_count;

    link->pipeline = NULL;
    system_unlock(&links_lock);
    if (is_last)
        free(link);
}

static void
forget_twin(void *data)
{
    struct link *link = data;

    system_lock(&links_lock);
    link->twin_count--;

    struct link was = *link;

    system_unlock(&links_lock);
    if (was.twin_count)
        return;
    if (!was.pipeline) {
        free(link);
    } else if (was.is_parked) {
        COM_GET(was.device, AddRef);
        COM_REAL(was.pipeline, Release)(was.pipeline);
    }
}

static const struct attached_kind on_pipeline = {forget_pipeline}, on_twin = {forget_twin};

/* The last reference is never released under the lock, as destructors may come back here. */
static ULONG STDMETHODCALLTYPE
release(ID3D12PipelineState *pipeline)
{
    struct link *link = attached(pipeline, &on_pipeline);

    if (!link || link->pipeline != pipeline)
        return COM_REAL(pipeline, Release)(pipeline);

    system_lock(&links_lock);
    COM_REAL(pipeline, AddRef)(pipeline);

    bool is_last = COM_REAL(pipeline, Release)(pipeline) == 1;
    ULONG left = is_last ? 0 : COM_REAL(pipeline, Release)(pipeline);
    ID3D12Device *device = link->device;
    bool is_parked = link->is_parked = is_last && link->twin_count;

    system_unlock(&links_lock);
    if (is_parked)
        com_release(device);
    else if (is_last)
        left = COM_REAL(pipeline, Release)(pipeline);
    return left;
}

void
twin_link(ID3D12PipelineState *twin, ID3D12PipelineState *pipeline, ID3D12Device *device)
{
    static const struct com_method methods[] = {
        COM_METHOD(ID3D12PipelineState, Release, release),
    };
    struct link *link = COM_INTERCEPT(pipeline, methods) ? malloc(sizeof *link) : NULL;

    if (!link)
        return;
    *link = (struct link){.pipeline = pipeline, .device = device};
    link = attach(pipeline, &on_pipeline, link);
    if (!link)
        return;
    system_lock(&links_lock);
    link->twin_count++;
    system_unlock(&links_lock);
    attach(twin, &on_twin, link);
}

ID3D12PipelineState *
twin_take_pipeline(ID3D12PipelineState *twin)
{
    struct link *link = attached(twin, &on_twin);

    if (!link)
        return NULL;

    system_lock(&links_lock);
    struct link was = *link;

    link->is_parked = false;
    if (was.pipeline && !was.is_parked)
        COM_REAL(was.pipeline, AddRef)(was.pipeline);
    system_unlock(&links_lock);
    if (was.is_parked)
        COM_GET(was.device, AddRef);
    return was.pipeline;
}
