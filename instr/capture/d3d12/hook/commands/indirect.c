#include "instr/capture/d3d12/hook/commands/indirect.h"

#include <stdlib.h>

#include "instr/capture/d3d12/hook/com/attached.h"
#include "instr/capture/d3d12/hook/com/intercept.h"

#define ARGUMENT(name) D3D12_INDIRECT_ARGUMENT_TYPE_##name
#define TYPE(name) D3D12_ROOT_PARAMETER_TYPE_##name

/* It is newer than some DirectX-Headers, and starts as a constant does. */
enum { INCREMENTING_CONSTANT = ARGUMENT(DISPATCH_MESH) + 1 };

struct signature_notes {
    enum bind_point point;
    struct arguments arguments;
};

static const struct attached_kind notes_kind = {free};

static void
note_argument(struct signature_notes *notes, const D3D12_INDIRECT_ARGUMENT_DESC *desc)
{
    struct arguments *set = &notes->arguments;
    UINT parameter = desc->Constant.RootParameterIndex; /* each kind has that first */
    UINT offset = desc->Constant.DestOffsetIn32BitValues;

    switch ((int)desc->Type) {
    case ARGUMENT(DISPATCH):
    case ARGUMENT(DISPATCH_RAYS): notes->point = BIND_COMPUTE; break;
    case ARGUMENT(CONSTANT_BUFFER_VIEW): arguments_set(set, TYPE(CBV), parameter, 0, 0); break;
    case ARGUMENT(SHADER_RESOURCE_VIEW): arguments_set(set, TYPE(SRV), parameter, 0, 0); break;
    case ARGUMENT(UNORDERED_ACCESS_VIEW): arguments_set(set, TYPE(UAV), parameter, 0, 0); break;
    case INCREMENTING_CONSTANT:
        arguments_set(set, TYPE(32BIT_CONSTANTS), parameter, offset, 0);
        break;
    case ARGUMENT(CONSTANT):
        for (UINT i = 0; i < desc->Constant.Num32BitValuesToSet; i++)
            arguments_set(set, TYPE(32BIT_CONSTANTS), parameter, offset + i, 0);
        break;
    default: break;
    }
}

static HRESULT STDMETHODCALLTYPE
create_signature(ID3D12Device *device, const D3D12_COMMAND_SIGNATURE_DESC *desc,
                 ID3D12RootSignature *root, REFIID iid, void **made)
{
    HRESULT result = COM_REAL(device, CreateCommandSignature)(device, desc, root, iid, made);

    if (result != S_OK || !made || !root || !com_enter())
        return result;

    struct signature_notes *notes = calloc(1, sizeof *notes);

    if (notes) {
        notes->point = BIND_GRAPHICS;
        for (UINT i = 0; i < desc->NumArgumentDescs; i++)
            note_argument(notes, &desc->pArgumentDescs[i]);
        attach(com_as(*made, &IID_ID3D12CommandSignature), &notes_kind, notes);
    }
    com_leave();
    return result;
}

void
indirect_intercept_device(ID3D12Device *device)
{
    static const struct com_method methods[] = {
        COM_METHOD(ID3D12Device, CreateCommandSignature, create_signature),
    };

    COM_INTERCEPT(device, methods);
}

void
indirect_set_arguments(ID3D12CommandSignature *signature, struct recording *recording, UINT64 value)
{
    const struct signature_notes *notes = recording ? attached(signature, &notes_kind) : NULL;

    for (size_t i = 0; notes && i < notes->arguments.count; i++) {
        const struct argument *set = &notes->arguments.items[i];

        arguments_set(&recording->arguments[notes->point], set->type, set->parameter, set->offset,
                      value);
    }
}
