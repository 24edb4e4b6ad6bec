#include "instr/capture/d3d12/hook/pipelines/root_signatures.h"

#include <stdlib.h>

#include "instr/capture/d3d12/hook/com/attached.h"
#include "instr/capture/d3d12/hook/com/intercept.h"
#include "instr/capture/d3d12/hook/com/newer.h"
#include "instr/capture/d3d12/hook/pipelines/pipelines.h"
#include "instr/capture/hook/session.h"
#include "instr/capture/hook/wide_text.h"
#include "instr/format/demangle.h"

static void
destroy_notes(void *data)
{
    struct root_notes *notes = data;

    kept_release(notes->plain);
    free(notes);
}

static const struct attached_kind notes_kind = {destroy_notes};

static SIZE_T STDMETHODCALLTYPE
get_serialized_size(signature1 *signature)
{
    const struct kept *plain = root_notes_of((ID3D12RootSignature *)signature)->plain;

    return plain ? plain->size : COM_REAL(signature, GetSerializedSize)(signature);
}

static HRESULT STDMETHODCALLTYPE
get_serialized_data(signature1 *signature, void *data, SIZE_T size)
{
    const struct kept *plain = root_notes_of((ID3D12RootSignature *)signature)->plain;

    /* What is too small for the plain one is too small for Direct3D's, and gets its error. */
    if (!plain || !data || size < plain->size)
        return COM_REAL(signature, GetSerializedData)(signature, data, size);
    memcpy(data, plain->bytes, plain->size);
    return S_OK;
}

static const struct root_notes *
attach_notes(void *signature, struct root_notes *notes)
{
    static const struct com_method methods[] = {
        COM_METHOD(signature1, GetSerializedSize, get_serialized_size),
        COM_METHOD(signature1, GetSerializedData, get_serialized_data),
    };

    COM_INTERCEPT(signature, methods);
    return attach(com_as(signature, &IID_ID3D12RootSignature), &notes_kind, notes);
}

/* The newest Direct3D hands out the signatures that it made from those inside shaders, which may
 * have been extended. */
static const struct root_notes *
adopt(ID3D12RootSignature *stranger)
{
    signature1 *signature = com_as(stranger, &IID_signature1);
    size_t size = signature ? COM_REAL(signature, GetSerializedSize)(signature) : 0;
    uint8_t *bytes = size ? malloc(size) : NULL;
    struct root_notes *notes = bytes ? calloc(1, sizeof *notes) : NULL;

    if (notes && SUCCEEDED(COM_REAL(signature, GetSerializedData)(signature, bytes, size))) {
        struct pixlog_options options = hook_shader_options();
        struct pixlog_result plain;

        if (roots_restore((struct span){bytes, size}, &options, &notes->summary, &plain))
            notes->plain = kept_copy(plain.bytes, plain.size);
        pixlog_result_free(&plain);
    }
    free(bytes);
    if (notes && !notes->plain)
        notes->summary =
            (struct root_summary){.has_any = true, .obstacle = "its root signature lacks the log"};
    return notes ? attach_notes(stranger, notes) : NULL;
}

const struct root_notes *
root_notes_of(ID3D12RootSignature *signature)
{
    static const struct root_notes unknown = {.summary = UNKNOWN_ROOT};
    const struct root_notes *notes = attached(signature, &notes_kind);

    if (!notes && signature)
        notes = adopt(signature);
    return notes ? notes : &unknown;
}

bool
root_signature_has_log(ID3D12RootSignature *signature, UINT *first_parameter)
{
    const struct root_notes *notes = root_notes_of(signature);

    *first_parameter = notes->summary.first_parameter;
    return notes->plain;
}

/* `*made` is the plain signature, which the application's own call made, so that it got its own
 * errors.  This puts the extended one in its place. */
static void
extend(ID3D12Device *device, UINT nodes, struct span source, const char *name, REFIID iid,
       void **made)
{
    struct pixlog_options options = hook_shader_options();
    struct root_notes *notes = calloc(1, sizeof *notes);
    struct pixlog_result plain = {0}, extended = {0};
    void *longer = NULL;

    if (!notes)
        return;
    notes->nodes = nodes;
    if (!roots_extract(source, name, &plain)) {
        notes->summary = (struct root_summary)UNKNOWN_ROOT;
    } else if (roots_extend((struct span){plain.bytes, plain.size}, &options, &notes->summary,
                            &extended)) {
        notes->plain = kept_copy(plain.bytes, plain.size);
        if (!notes->plain || FAILED(COM_REAL(device, CreateRootSignature)(
                                 device, nodes, extended.bytes, extended.size, iid, &longer))) {
            kept_release(notes->plain);
            notes->plain = longer = NULL;
            notes->summary.obstacle = "Direct3D refused its root signature with the log in it";
        }
    }
    if (attach_notes(longer ? longer : *made, notes) && longer) {
        com_release(*made);
        *made = longer;
    } else {
        com_release(longer);
    }
    pixlog_result_free(&plain);
    pixlog_result_free(&extended);
}

static HRESULT STDMETHODCALLTYPE
create(ID3D12Device *device, UINT nodes, const void *blob_or_shader, SIZE_T size, REFIID iid,
       void **made)
{
    bool is_outermost = com_enter();
    HRESULT result =
        COM_REAL(device, CreateRootSignature)(device, nodes, blob_or_shader, size, iid, made);

    if (!is_outermost)
        return result;
    if (SUCCEEDED(result) && made && *made)
        extend(device, nodes, (struct span){blob_or_shader, size}, NULL, iid, made);
    com_leave();
    return result;
}

static HRESULT STDMETHODCALLTYPE
create_from_library(device14 *device, UINT nodes, const void *library, SIZE_T size,
                    LPCWSTR wide_name, REFIID iid, void **made)
{
    bool is_outermost = com_enter();
    HRESULT result = COM_REAL(device, CreateRootSignatureFromSubobjectInLibrary)(
        device, nodes, library, size, wide_name, iid, made);
    char name[DEMANGLED_MAX];

    if (!is_outermost)
        return result;
    if (SUCCEEDED(result) && made && *made) {
        if (wide_name)
            utf8_from_wide(name, sizeof name, (const uint16_t *)wide_name);
        extend((ID3D12Device *)device, nodes, (struct span){library, size}, wide_name ? name : NULL,
               iid, made);
    }
    com_leave();
    return result;
}

void
intercept_root_signatures(ID3D12Device *device)
{
    static const struct com_method methods[] = {
        COM_METHOD(ID3D12Device, CreateRootSignature, create),
        COM_METHOD(device14, CreateRootSignatureFromSubobjectInLibrary, create_from_library),
    };

    COM_INTERCEPT(device, methods);
}
