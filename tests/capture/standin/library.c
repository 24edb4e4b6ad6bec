/* Pipeline libraries.  Serialized, one is the name and digest of each pipeline. */
#include "tests/capture/standin/standin.h"

struct library {
    struct object object;
    struct stored {
        struct name name;
        uint64_t digest;
    } * stored;
    size_t count;
};

static const struct stored *
find(const struct library *library, struct name name)
{
    for (size_t i = 0; i < library->count; i++) {
        if (strcmp(library->stored[i].name.text, name.text) == 0)
            return &library->stored[i];
    }
    return NULL;
}

static HRESULT
store(struct library *library, const WCHAR *name, void *object)
{
    const struct pipeline *pipeline = object_as(object, &pipeline_class);

    if (find(library, narrow(name)))
        return E_INVALIDARG;
    *APPEND(library->stored, library->count) = (struct stored){narrow(name), pipeline->digest};
    return S_OK;
}

/* `*out` was made from the description, and is kept if it is the pipeline of that name. */
static HRESULT
check_loaded(const struct library *library, const WCHAR *name, HRESULT made, void **out)
{
    const struct stored *stored = find(library, narrow(name));

    if (FAILED(made) || (stored && stored->digest == ((struct pipeline *)*out)->digest))
        return made;
    object_release(*out);
    *out = NULL;
    return E_INVALIDARG;
}

static HRESULT
load_compute(struct library *library, const WCHAR *name, const void *desc, REFIID iid, void **out)
{
    return check_loaded(library, name, create_compute(library->object.parent, desc, iid, out), out);
}

static HRESULT
load_graphics(struct library *library, const WCHAR *name, const void *desc, REFIID iid, void **out)
{
    return check_loaded(library, name, create_graphics(library->object.parent, desc, iid, out),
                        out);
}

static HRESULT
load_streamed(struct library *library, const WCHAR *name, const void *desc, REFIID iid, void **out)
{
    return check_loaded(library, name, create_streamed(library->object.parent, desc, iid, out),
                        out);
}

static SIZE_T
serialized_size(struct library *library)
{
    return library->count * sizeof *library->stored;
}

static HRESULT
serialize(struct library *library, void *bytes, SIZE_T size)
{
    if (size < serialized_size(library))
        return E_INVALIDARG;
    if (library->count)
        memcpy(bytes, library->stored, serialized_size(library));
    return S_OK;
}

static void
destroy(void *library)
{
    free(((struct library *)library)->stored);
}

static ID3D12PipelineLibrary1Vtbl methods = {
    AS_CHILD,
    METHOD(GetSerializedSize, serialized_size),
    METHOD(LoadComputePipeline, load_compute),
    METHOD(LoadGraphicsPipeline, load_graphics),
    METHOD(LoadPipeline, load_streamed),
    METHOD(Serialize, serialize),
    METHOD(StorePipeline, store),
};

static const struct class library_class = {
    CLASS("pipeline library", struct library, methods),
    {CHILD_IIDS, &IID_ID3D12PipelineLibrary, &IID_ID3D12PipelineLibrary1},
    destroy};

HRESULT
create_library(void *device, const void *bytes, SIZE_T size, REFIID iid, void **out)
{
    if (size % sizeof(struct stored))
        return E_INVALIDARG;

    struct library *library = object_new(&library_class, device);

    for (size_t at = 0; at < size; at += sizeof(struct stored))
        memcpy(APPEND(library->stored, library->count), (const char *)bytes + at,
               sizeof(struct stored));
    return object_return(library, iid, out);
}
