#include "instr/capture/d3d12/hook/pipelines/pipeline_states.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "instr/capture/d3d12/hook/com/attached.h"
#include "instr/capture/d3d12/hook/com/intercept.h"
#include "instr/capture/d3d12/hook/memory/device_log.h"
#include "instr/capture/d3d12/hook/pipelines/creation.h"
#include "instr/capture/d3d12/hook/pipelines/pipelines.h"
#include "instr/capture/d3d12/hook/pipelines/root_signatures.h"
#include "instr/capture/d3d12/hook/pipelines/twins.h"
#include "instr/capture/hook/output.h"
#include "instr/capture/hook/wide_text.h"

#define UNKNOWN_STREAM "its pipeline's stream has a subobject that pixlog does not know"

struct notes {
    struct logging_pipeline logging; /* its log is NULL if it does not log */
    bool is_plain;
    struct recipe *recipe; /* if it is not plain, and was understood */
};

/* One call of the application's. */
struct request {
    struct source source;
    REFIID iid;
    void **made;

    struct recipe *recipe;
    struct description description; /* of the pipeline that the application gets */
    struct kept *shaders[SLOT_COUNT];
    struct shader_use uses[SLOT_COUNT];
    struct creation creation;
    bool is_plain;
};

static void
destroy_notes(void *data)
{
    struct notes *notes = data;

    device_log_release(notes->logging.log);
    recipe_free(notes->recipe);
    free(notes);
}

static const struct attached_kind notes_kind = {destroy_notes};

const struct logging_pipeline *
pipeline_logs(ID3D12PipelineState *pipeline)
{
    const struct notes *notes = attached(pipeline, &notes_kind);

    return notes && notes->logging.log ? &notes->logging : NULL;
}

bool
pipeline_is_plain(ID3D12PipelineState *pipeline)
{
    const struct notes *notes = attached(pipeline, &notes_kind);

    return !notes || notes->is_plain;
}

HRESULT
pipeline_make_twin(ID3D12PipelineState *pipeline, ID3D12PipelineState **twin)
{
    const struct notes *notes = attached(pipeline, &notes_kind);
    struct source source = {.device = device_of(pipeline)};

    if (!notes->recipe || !source.device)
        return E_NOTIMPL;
    return recipe_make_twin(notes->recipe, &source, &IID_ID3D12PipelineState, (void **)twin);
}

static HRESULT STDMETHODCALLTYPE
get_cached_blob(ID3D12PipelineState *pipeline, ID3DBlob **made)
{
    if (pipeline_is_plain(pipeline) || !made || !com_enter())
        return COM_REAL(pipeline, GetCachedBlob)(pipeline, made);

    ID3D12PipelineState *twin = NULL;
    HRESULT result = pipeline_make_twin(pipeline, &twin);

    *made = NULL;
    if (SUCCEEDED(result)) {
        result = COM_REAL(twin, GetCachedBlob)(twin, made);
        com_release(twin);
    }
    com_leave();
    return result;
}

static HRESULT
create_as_described(void *user)
{
    const struct request *request = user;
    D3D12_PIPELINE_STATE_STREAM_DESC stream;

    return source_make(&request->source, request->description.form,
                       description_native(&request->description, &stream), request->iid,
                       request->made);
}

/* A signature that the pipeline is given overrides those inside its shaders. */
static bool
find_shaders(struct request *request)
{
    const struct description *description = &request->description;
    ID3D12RootSignature *root = description->root ? *description->root : NULL;
    struct creation *creation = &request->creation;

    *creation = (struct creation){
        .device = request->source.device,
        .uses = request->uses,
        .roots = root ? root_notes_of(root)->summary : (struct root_summary){0},
        .uses_own_roots = !root,
        .has_alpha_to_coverage = description->blend && description->blend->AlphaToCoverageEnable,
        .create = create_as_described,
        .user = request,
    };
    for (size_t slot = 0; slot < SLOT_COUNT; slot++) {
        struct shader_use *use = &request->uses[creation->use_count];

        if (!creation_add(creation, description->slots[slot],
                          slot == SLOT_ROOT ? HOLDS_ROOT : HOLDS_CODE))
            return false;
        if (!use->original)
            continue;
        request->shaders[slot] = use->original;
        use->obstacle = description->is_whole ? NULL : UNKNOWN_STREAM;
        if (slot == SLOT_ROOT)
            creation->uses_own_roots = false;
        else if (slot != SLOT_PS)
            creation->before_rasterizer = use->original;
    }
    request->is_plain =
        description->is_whole && !request->recipe->plain_root && !creation_is_rerooted(creation);
    return true;
}

static void
describe_logging(const struct request *request, struct logging_pipeline *logging)
{
    const struct kept *launched = NULL;
    size_t count = 0;

    for (size_t slot = SLOT_CS; !launched && slot <= SLOT_MS; slot++)
        launched = request->shaders[slot];
    logging->is_graphics = !request->shaders[SLOT_CS];
    logging->is_multisampled =
        request->description.samples && request->description.samples->Count > 1;
    for (size_t i = 0; i < request->creation.use_count; i++) {
        const struct shader_use *use = &request->uses[i];

        if (!use->logging.size)
            continue;
        logging->logs_only_pixels = !count && use->original == request->shaders[SLOT_PS];
        if (!count++)
            utf8_from_narrow(logging->entry, sizeof logging->entry, use->survey->entry);
        for (size_t axis = 0; axis < 3; axis++)
            logging->group_size[axis] =
                use->original == launched ? use->survey->group_size[axis] : 0;
    }
}

/* Without its notes, nothing would bind the log for it or keep it out of caches. */
static bool
attach_notes(struct request *request, struct device_log *log)
{
    static const struct com_method methods[] = {
        COM_METHOD(ID3D12PipelineState, GetCachedBlob, get_cached_blob),
    };
    ID3D12PipelineState *pipeline = com_as(*request->made, &IID_ID3D12PipelineState);
    struct notes *notes = pipeline ? calloc(1, sizeof *notes) : NULL;
    bool ok = true;

    if (!notes) {
        device_log_release(log);
        return false;
    }
    notes->logging.log = log;
    notes->is_plain = request->is_plain;
    describe_logging(request, &notes->logging);
    if (!request->is_plain && request->description.is_whole) {
        ok = recipe_make_lasting(request->recipe, request->shaders);
        notes->recipe = request->recipe;
        request->recipe = NULL;
    }
    return attach(pipeline, &notes_kind, notes) && COM_INTERCEPT(pipeline, methods) && ok;
}

static HRESULT
create(struct request *request)
{
    static atomic_flag has_listed_stream = ATOMIC_FLAG_INIT;
    struct device_log *log;
    HRESULT result = creation_run(&request->creation, &log);

    if (FAILED(result))
        return result;
    if (!request->description.is_whole && !atomic_flag_test_and_set(&has_listed_stream))
        hook_output_unlogged("any shader that comes later in such a stream", UNKNOWN_STREAM);
    if (attach_notes(request, log) || request->is_plain)
        return result;
    com_release(*request->made);
    *request->made = NULL;
    return E_OUTOFMEMORY;
}

/* The twin meets the cache, so that Direct3D accepts or refuses that as it would without the hook.
 * The real pipeline is then made afresh. */
static HRESULT
create_after_twin(struct request *request)
{
    HRESULT result =
        recipe_make_twin(request->recipe, &request->source, request->iid, request->made);

    if (FAILED(result))
        return result;

    void *held = *request->made;
    ID3D12PipelineState *twin = com_as(held, &IID_ID3D12PipelineState);
    bool is_loaded = request->source.library && twin;
    ID3D12PipelineState *known = is_loaded ? twin_take_pipeline(twin) : NULL;

    request->source.library = NULL;
    if (request->description.cache)
        *request->description.cache = (D3D12_CACHED_PIPELINE_STATE){0};
    result = known ? COM_CALL(known, QueryInterface, request->iid, request->made) : create(request);
    if (SUCCEEDED(result) && is_loaded && !known)
        twin_link(twin, com_as(*request->made, &IID_ID3D12PipelineState), request->source.device);
    if (FAILED(result))
        *request->made = NULL;
    com_release(known);
    com_release(held);
    return result;
}

static HRESULT
serve(struct request *request)
{
    /* The application only asks whether it would succeed. */
    if (!request->made)
        return recipe_make_twin(request->recipe, &request->source, request->iid, NULL);
    if (!description_copy_again(&request->description, &request->recipe->description) ||
        !find_shaders(request))
        return E_OUTOFMEMORY;

    const D3D12_CACHED_PIPELINE_STATE *cache = request->description.cache;
    bool uses_cache =
        request->source.library || (cache && (cache->pCachedBlob || cache->CachedBlobSizeInBytes));

    return uses_cache && !request->is_plain ? create_after_twin(request) : create(request);
}

HRESULT
pipeline_make(const struct source *source, enum form form, const void *native, REFIID iid,
              void **made)
{
    if (!native || !source->device || !com_enter())
        return source_make(source, form, native, iid, made);

    struct request request = {
        .source = *source, .iid = iid, .made = made, .recipe = recipe_new(form, native)};
    HRESULT result = request.recipe ? serve(&request) : E_OUTOFMEMORY;

    creation_release(&request.creation);
    description_release(&request.description);
    recipe_free(request.recipe);
    com_leave();
    return result;
}

static HRESULT STDMETHODCALLTYPE
create_compute(ID3D12Device *device, const D3D12_COMPUTE_PIPELINE_STATE_DESC *native, REFIID iid,
               void **made)
{
    return pipeline_make(&(struct source){.device = device}, FORM_COMPUTE, native, iid, made);
}

static HRESULT STDMETHODCALLTYPE
create_graphics(ID3D12Device *device, const D3D12_GRAPHICS_PIPELINE_STATE_DESC *native, REFIID iid,
                void **made)
{
    return pipeline_make(&(struct source){.device = device}, FORM_GRAPHICS, native, iid, made);
}

static HRESULT STDMETHODCALLTYPE
create_from_stream(ID3D12Device2 *device, const D3D12_PIPELINE_STATE_STREAM_DESC *native,
                   REFIID iid, void **made)
{
    return pipeline_make(&(struct source){.device = (ID3D12Device *)device}, FORM_STREAM, native,
                         iid, made);
}

void
intercept_pipeline_states(ID3D12Device *device)
{
    static const struct com_method methods[] = {
        COM_METHOD(ID3D12Device, CreateComputePipelineState, create_compute),
        COM_METHOD(ID3D12Device, CreateGraphicsPipelineState, create_graphics),
        COM_METHOD(ID3D12Device2, CreatePipelineState, create_from_stream),
    };

    COM_INTERCEPT(device, methods);
}
