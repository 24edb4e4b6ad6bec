/* Which root signature goes with which shader is for Direct3D to work out.  So the libraries of a
 * state object log only if they could do so through every global signature that it has. */
#include "instr/capture/d3d12/hook/pipelines/state_objects.h"

#include <stdlib.h>

#include "instr/capture/d3d12/hook/com/attached.h"
#include "instr/capture/d3d12/hook/com/intercept.h"
#include "instr/capture/d3d12/hook/com/newer.h"
#include "instr/capture/d3d12/hook/memory/device_log.h"
#include "instr/capture/d3d12/hook/pipelines/creation.h"
#include "instr/capture/d3d12/hook/pipelines/pipelines.h"
#include "instr/capture/d3d12/hook/pipelines/root_signatures.h"
#include "instr/capture/d3d12/hook/pipelines/stack_sizes.h"
#include "instr/capture/d3d12/hook/shaders/recursion.h"

struct notes {
    struct logging_pipeline logging; /* its log is NULL if it does not log */
    struct root_summary roots;
    uint32_t recursion;
};

/* The subobjects that the hook changes: those with code, and those that point at others. */
struct payload {
    union {
        D3D12_DXIL_LIBRARY_DESC library;
        serialized_root root;
        D3D12_SUBOBJECT_TO_EXPORTS_ASSOCIATION association;
        struct generic_program program;
    };
    const D3D12_STATE_SUBOBJECT **program_parts;
};

/* One call of the application's. */
struct request {
    ID3D12Device5 *device;
    const D3D12_STATE_OBJECT_DESC *original;
    ID3D12StateObject *parent;
    bool is_addition;
    REFIID iid;
    void **made;

    D3D12_STATE_SUBOBJECT *subobjects;
    struct payload *payloads;
    struct creation creation;
    bool inherits_logging;
    uint32_t described_recursion, inherited_recursion;
};

static void
destroy_notes(void *data)
{
    struct notes *notes = data;

    device_log_release(notes->logging.log);
    free(notes);
}

static const struct attached_kind notes_kind = {destroy_notes};

const struct logging_pipeline *
state_object_logs(ID3D12StateObject *object)
{
    const struct notes *notes = attached(object, &notes_kind);

    return notes && notes->logging.log ? &notes->logging : NULL;
}

static HRESULT
pass_on(const struct request *request, const D3D12_STATE_OBJECT_DESC *description)
{
    ID3D12Device7 *newer = (ID3D12Device7 *)request->device;

    if (request->is_addition)
        return COM_REAL(newer, AddToStateObject)(newer, description, request->parent, request->iid,
                                                 request->made);
    return COM_REAL(request->device, CreateStateObject)(request->device, description, request->iid,
                                                        request->made);
}

static HRESULT
create_from_copy(void *user)
{
    const struct request *request = user;
    D3D12_STATE_OBJECT_DESC copy = *request->original;

    copy.pSubobjects = request->subobjects;
    return pass_on(request, &copy);
}

static void
inherit(struct request *request, ID3D12StateObject *object)
{
    const struct notes *notes = attached(object, &notes_kind);

    if (notes) {
        root_summary_add(&request->creation.roots, &notes->roots);
        request->inherits_logging |= notes->logging.log != NULL;
        request->inherited_recursion =
            recursion_join(request->inherited_recursion, notes->recursion);
    }
}

static void
add_root(struct request *request, ID3D12RootSignature *root)
{
    static const struct root_summary empty = {.has_any = true, .obstacle = NO_ROOT};

    root_summary_add(&request->creation.roots, root ? &root_notes_of(root)->summary : &empty);
}

/* Direct3D demands that a pointer to a subobject lie in the array that it is given. */
static const D3D12_STATE_SUBOBJECT *
moved(const struct request *request, const D3D12_STATE_SUBOBJECT *subobject)
{
    size_t index =
        ((uintptr_t)subobject - (uintptr_t)request->original->pSubobjects) / sizeof *subobject;

    return index < request->original->NumSubobjects ? &request->subobjects[index] : subobject;
}

static bool
copy_program(const struct request *request, struct payload *payload)
{
    struct generic_program *program = &payload->program;

    if (!program->subobjects || !program->subobject_count)
        return true;
    payload->program_parts = calloc(program->subobject_count, sizeof *payload->program_parts);
    for (UINT i = 0; payload->program_parts && i < program->subobject_count; i++)
        payload->program_parts[i] = moved(request, program->subobjects[i]);
    program->subobjects = payload->program_parts;
    return payload->program_parts;
}

static bool
copy_subobject(struct request *request, D3D12_STATE_SUBOBJECT *subobject, struct payload *payload)
{
    const void *original = subobject->pDesc;

    switch (original ? (int)subobject->Type : -1) {
    case D3D12_STATE_SUBOBJECT_TYPE_GLOBAL_ROOT_SIGNATURE:
        add_root(request, ((const D3D12_GLOBAL_ROOT_SIGNATURE *)original)->pGlobalRootSignature);
        return true;
    case D3D12_STATE_SUBOBJECT_TYPE_LOCAL_ROOT_SIGNATURE:
        request->creation.roots.local_spaces |=
            root_notes_of(((const D3D12_LOCAL_ROOT_SIGNATURE *)original)->pLocalRootSignature)
                ->summary.local_spaces;
        return true;
    case D3D12_STATE_SUBOBJECT_TYPE_RAYTRACING_PIPELINE_CONFIG:
    case D3D12_STATE_SUBOBJECT_TYPE_RAYTRACING_PIPELINE_CONFIG1: /* which starts as the other */
        request->described_recursion = recursion_join(
            request->described_recursion,
            ((const D3D12_RAYTRACING_PIPELINE_CONFIG *)original)->MaxTraceRecursionDepth);
        return true;
    case D3D12_STATE_SUBOBJECT_TYPE_EXISTING_COLLECTION:
        inherit(request, ((const D3D12_EXISTING_COLLECTION_DESC *)original)->pExistingCollection);
        return true;
    case D3D12_STATE_SUBOBJECT_TYPE_DXIL_LIBRARY:
        subobject->pDesc = memcpy(&payload->library, original, sizeof payload->library);
        return creation_add(&request->creation, &payload->library.DXILLibrary, HOLDS_CODE);
    case STATE_SERIALIZED_GLOBAL_ROOT:
    case STATE_SERIALIZED_LOCAL_ROOT:
        subobject->pDesc = memcpy(&payload->root, original, sizeof payload->root);
        return creation_add(&request->creation, &payload->root, HOLDS_ROOT);
    case D3D12_STATE_SUBOBJECT_TYPE_SUBOBJECT_TO_EXPORTS_ASSOCIATION:
        subobject->pDesc = memcpy(&payload->association, original, sizeof payload->association);
        payload->association.pSubobjectToAssociate =
            moved(request, payload->association.pSubobjectToAssociate);
        return true;
    case STATE_GENERIC_PROGRAM:
        subobject->pDesc = memcpy(&payload->program, original, sizeof payload->program);
        return copy_program(request, payload);
    default: return true;
    }
}

/* Only DispatchRays() gets the log bound.  A collection may yet become anything. */
static void
exclude_programs(struct request *request)
{
    D3D12_STATE_OBJECT_TYPE type = request->original->Type;

    for (size_t i = 0; i < request->creation.use_count; i++) {
        struct shader_use *use = &request->creation.uses[i];
        const struct survey *survey = use->survey;

        if (survey && !*survey->unreadable && type != D3D12_STATE_OBJECT_TYPE_RAYTRACING_PIPELINE &&
            (type != D3D12_STATE_OBJECT_TYPE_COLLECTION || !survey->has_only_ray_stages))
            use->obstacle = "it is for a work graph or a generic program, which are not logged";
    }
}

static bool
copy_description(struct request *request)
{
    size_t count = request->original->NumSubobjects;

    request->subobjects = calloc(count + 1, sizeof *request->subobjects);
    request->payloads = calloc(count + 1, sizeof *request->payloads);
    request->creation = (struct creation){
        .device = (ID3D12Device *)request->device,
        .uses = calloc(count + 1, sizeof(struct shader_use)),
        .uses_own_roots = true,
        .create = create_from_copy,
        .user = request,
    };

    bool ok = request->subobjects && request->payloads && request->creation.uses;

    request->described_recursion = request->inherited_recursion = RECURSION_UNDECLARED;
    inherit(request, request->parent);
    for (size_t i = 0; ok && i < count; i++) {
        request->subobjects[i] = request->original->pSubobjects[i];
        ok = copy_subobject(request, &request->subobjects[i], &request->payloads[i]);
    }
    return ok;
}

/* The description overrides its libraries, but not what was compiled before. */
static uint32_t
declared_recursion(const struct request *request)
{
    const struct creation *creation = &request->creation;
    uint32_t depth = request->described_recursion;

    for (size_t i = 0;
         request->described_recursion == RECURSION_UNDECLARED && i < creation->use_count; i++)
        depth = recursion_join(depth, recursion_of_library(kept_span(creation->uses[i].original)));
    return recursion_join(depth, request->inherited_recursion);
}

/* Without its notes, nothing would bind the log for it. */
static bool
attach_notes(const struct request *request, struct device_log *log)
{
    ID3D12StateObject *object = com_as(*request->made, &IID_ID3D12StateObject);
    struct notes *notes = object ? calloc(1, sizeof *notes) : NULL;

    if (!notes) {
        device_log_release(log);
        return false;
    }
    notes->roots = request->creation.roots;
    notes->recursion = declared_recursion(request);
    notes->logging.recursion =
        notes->recursion == RECURSION_UNDECLARED ? LIMIT_UNKNOWN : notes->recursion;
    notes->logging.log =
        log || !request->inherits_logging ? log : device_log_acquire(request->creation.device);
    return attach(object, &notes_kind, notes) &&
           stack_size_adopt(object, request->parent, state_object_logs(object));
}

static HRESULT
create(struct request *request)
{
    struct device_log *log;

    exclude_programs(request);

    HRESULT result = creation_run(&request->creation, &log);

    if (FAILED(result) || attach_notes(request, log))
        return result;
    com_release(*request->made);
    *request->made = NULL;
    return E_OUTOFMEMORY;
}

static HRESULT
serve(struct request *request)
{
    const D3D12_STATE_OBJECT_DESC *original = request->original;

    if (!original || (original->NumSubobjects && !original->pSubobjects) || !request->made ||
        !com_enter())
        return pass_on(request, original);

    HRESULT result = copy_description(request) ? create(request) : E_OUTOFMEMORY;

    for (size_t i = 0; request->payloads && i < original->NumSubobjects; i++)
        free(request->payloads[i].program_parts);
    creation_release(&request->creation);
    free(request->creation.uses);
    free(request->payloads);
    free(request->subobjects);
    com_leave();
    return result;
}

static HRESULT STDMETHODCALLTYPE
create_state_object(ID3D12Device5 *device, const D3D12_STATE_OBJECT_DESC *description, REFIID iid,
                    void **made)
{
    return serve(
        &(struct request){.device = device, .original = description, .iid = iid, .made = made});
}

static HRESULT STDMETHODCALLTYPE
add_to_state_object(ID3D12Device7 *device, const D3D12_STATE_OBJECT_DESC *addition,
                    ID3D12StateObject *parent, REFIID iid, void **made)
{
    return serve(&(struct request){.device = (ID3D12Device5 *)device,
                                   .original = addition,
                                   .parent = parent,
                                   .is_addition = true,
                                   .iid = iid,
                                   .made = made});
}

void
intercept_state_objects(ID3D12Device *device)
{
    static const struct com_method methods[] = {
        COM_METHOD(ID3D12Device5, CreateStateObject, create_state_object),
        COM_METHOD(ID3D12Device7, AddToStateObject, add_to_state_object),
    };

    COM_INTERCEPT(device, methods);
}
