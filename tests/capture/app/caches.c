/* Scenarios that keep pipelines in files.  Each loads its files if they exist, and writes them in
 * either case.  Launch 1 is a compute description's, 2 a graphics one's, and 3 a stream's. */
#include "tests/capture/app/app.h"

enum route { BY_COMPUTE, BY_GRAPHICS, BY_STREAM, ROUTE_COUNT };

static const WCHAR *const names[] = {(const WCHAR *)u"compute", (const WCHAR *)u"graphics",
                                     (const WCHAR *)u"stream"};

static void
write_file(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");

    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file))
        die(path, E_FAIL);
}

/* From the library if there is one, or else from the device.  `cs` serves the two that compute. */
static HRESULT
obtain(enum route route, const char *cs, ID3D12PipelineLibrary1 *library,
       D3D12_CACHED_PIPELINE_STATE cached, ID3D12PipelineState **pipeline)
{
    D3D12_COMPUTE_PIPELINE_STATE_DESC compute = describe_compute(app.root, cs);
    D3D12_GRAPHICS_PIPELINE_STATE_DESC graphics = describe_graphics(app.root, "cover", "pixel");
    D3D12_PIPELINE_STATE_STREAM_DESC stream =
        describe_stream(app.root, (struct stages){.cs = cs}, cached);
    const IID *iid = &IID_ID3D12PipelineState;
    void **out = (void **)pipeline;

    compute.CachedPSO = graphics.CachedPSO = cached;
    *pipeline = NULL;
    if (route == BY_COMPUTE)
        return library ? CALL(library, LoadComputePipeline, names[route], &compute, iid, out)
                       : CALL(app.device, CreateComputePipelineState, &compute, iid, out);
    if (route == BY_GRAPHICS)
        return library ? CALL(library, LoadGraphicsPipeline, names[route], &graphics, iid, out)
                       : CALL(app.device, CreateGraphicsPipelineState, &graphics, iid, out);
    return library ? CALL(library, LoadPipeline, names[route], &stream, iid, out)
                   : CALL(app.device, CreatePipelineState, &stream, iid, out);
}

static void
launch_all(ID3D12PipelineState *pipelines[ROUTE_COUNT])
{
    List *list = new_list(D3D12_COMMAND_LIST_TYPE_DIRECT, NULL);

    for (UINT route = 0; route < ROUTE_COUNT; route++) {
        keep("pipeline", pipelines[route]);
        (route == BY_GRAPHICS ? draw_with : dispatch_with)(list, app.root, pipelines[route],
                                                           1 + route);
    }
    submit(&app.direct, list);
}

void
run_blobs(void)
{
    ID3D12PipelineState *pipelines[ROUTE_COUNT], *wrong;

    for (enum route route = 0; route < ROUTE_COUNT; route++) {
        char path[FILENAME_MAX];
        ID3DBlob *blob;

        snprintf(path, sizeof path, "%s%d", option("cache", "cache"), route);

        D3D12_SHADER_BYTECODE file = read_file(path);
        D3D12_CACHED_PIPELINE_STATE cached = {file.pShaderBytecode, file.BytecodeLength};

        MUST(show(cached.pCachedBlob ? "from a blob" : "anew",
                  obtain(route, "compute", NULL, cached, &pipelines[route])));
        if (cached.pCachedBlob && route != BY_GRAPHICS) {
            show("from another shader's blob", obtain(route, "stripped", NULL, cached, &wrong));
            keep("pipeline", wrong);
        }
        MUST(CALL(pipelines[route], GetCachedBlob, &blob));
        write_file(path, CALL(blob, GetBufferPointer), CALL(blob, GetBufferSize));
        keep("blob", blob);
    }
    launch_all(pipelines);
}

void
run_library(void)
{
    const D3D12_CACHED_PIPELINE_STATE no_blob = {0};
    D3D12_SHADER_BYTECODE file = read_file(option("cache", "cache"));
    ID3D12PipelineState *pipelines[ROUTE_COUNT], *wrong;
    ID3D12PipelineLibrary1 *library;

    MUST(CALL(app.device, CreatePipelineLibrary, file.pShaderBytecode, file.BytecodeLength,
              &IID_ID3D12PipelineLibrary1, (void **)&library));
    keep("library", library);
    for (enum route route = 0; route < ROUTE_COUNT; route++) {
        if (FAILED(show("load", obtain(route, "compute", library, no_blob, &pipelines[route]))))
            MUST(obtain(route, "compute", NULL, no_blob, &pipelines[route]));
        show("store", CALL(library, StorePipeline, names[route], pipelines[route]));
    }
    show("load for another shader", obtain(BY_COMPUTE, "stripped", library, no_blob, &wrong));
    keep("pipeline", wrong);
    launch_all(pipelines);

    size_t size = CALL(library, GetSerializedSize);
    void *bytes = keep_memory(size);

    MUST(CALL(library, Serialize, bytes, size));
    write_file(option("cache", "cache"), bytes, size);
}
