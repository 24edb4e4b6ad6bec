#include "instr/capture/d3d12/hook/pipelines/libraries.h"

#include "instr/capture/d3d12/hook/com/intercept.h"
#include "instr/capture/d3d12/hook/pipelines/pipeline_states.h"
#include "instr/capture/d3d12/hook/pipelines/twins.h"

static HRESULT STDMETHODCALLTYPE
store(ID3D12PipelineLibrary *library, LPCWSTR name, ID3D12PipelineState *pipeline)
{
    if (pipeline_is_plain(pipeline) || !com_enter())
        return COM_REAL(library, StorePipeline)(library, name, pipeline);

    ID3D12PipelineState *twin = NULL;
    HRESULT result = pipeline_make_twin(pipeline, &twin);

    if (SUCCEEDED(result)) {
        result = COM_REAL(library, StorePipeline)(library, name, twin);
        if (SUCCEEDED(result))
            twin_link(twin, pipeline, device_of(pipeline));
        com_release(twin);
    } else if (result == E_NOTIMPL) {
        result = S_OK; /* a later run finds nothing under this name, and stores it then */
    }
    com_leave();
    return result;
}

static HRESULT
load(ID3D12PipelineLibrary *library, LPCWSTR name, enum form form, const void *native, REFIID iid,
     void **made)
{
    return pipeline_make(&(struct source){device_of(library), library, name}, form, native, iid,
                         made);
}

static HRESULT STDMETHODCALLTYPE
load_compute(ID3D12PipelineLibrary *library, LPCWSTR name,
             const D3D12_COMPUTE_PIPELINE_STATE_DESC *native, REFIID iid, void **made)
{
    return load(library, name, FORM_COMPUTE, native, iid, made);
}

static HRESULT STDMETHODCALLTYPE
load_graphics(ID3D12PipelineLibrary *library, LPCWSTR name,
              const D3D12_GRAPHICS_PIPELINE_STATE_DESC *native, REFIID iid, void **made)
{
    return load(library, name, FORM_GRAPHICS, native, iid, made);
}

static HRESULT STDMETHODCALLTYPE
load_from_stream(ID3D12PipelineLibrary1 *library, LPCWSTR name,
                 const D3D12_PIPELINE_STATE_STREAM_DESC *native, REFIID iid, void **made)
{
    return load((ID3D12PipelineLibrary *)library, name, FORM_STREAM, native, iid, made);
}

/* A pipeline that goes with the library takes up its reference to the device once more, so the
 * device must outlast this, in whichever order Direct3D lets go of things. */
static ULONG STDMETHODCALLTYPE
release(ID3D12PipelineLibrary *library)
{
    void *device = NULL;

    COM_CALL(library, GetDevice, &IID_ID3D12Device, &device);

    ULONG left = COM_REAL(library, Release)(library);

    com_release(device);
    return left;
}

static HRESULT STDMETHODCALLTYPE
create(ID3D12Device1 *device, const void *serialized, SIZE_T size, REFIID iid, void **made)
{
    static const struct com_method methods[] = {
        COM_METHOD(ID3D12PipelineLibrary, StorePipeline, store),
        COM_METHOD(ID3D12PipelineLibrary, Release, release),
        COM_METHOD(ID3D12PipelineLibrary, LoadComputePipeline, load_compute),
        COM_METHOD(ID3D12PipelineLibrary, LoadGraphicsPipeline, load_graphics),
        COM_METHOD(ID3D12PipelineLibrary1, LoadPipeline, load_from_stream),
    };
    HRESULT result = COM_REAL(device, CreatePipelineLibrary)(device, serialized, size, iid, made);

    if (SUCCEEDED(result) && made && *made)
        COM_INTERCEPT(*made, methods);
    return result;
}

void
intercept_libraries(ID3D12Device *device)
{
    static const struct com_method methods[] = {
        COM_METHOD(ID3D12Device1, CreatePipelineLibrary, create),
    };

    COM_INTERCEPT(device, methods);
}
