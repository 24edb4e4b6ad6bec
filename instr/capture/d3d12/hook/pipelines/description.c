#include "instr/capture/d3d12/hook/pipelines/description.h"

#include <stdlib.h>

#include "instr/capture/d3d12/hook/com/newer.h"
#include "instr/format/bytes.h"

struct owned_array {
    struct owned_array *next;
    uint64_t bytes[];
};

#define TYPE(name) D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_##name
#define HOLDS(type)                                                                                \
    {                                                                                              \
        sizeof(type), _Alignof(type)                                                               \
    }

/* In a stream, each is a type and then its payload, and starts where a pointer could. */
static const struct payload {
    size_t size, alignment;
} payloads[] = {
    [TYPE(ROOT_SIGNATURE)] = HOLDS(ID3D12RootSignature *),
    [TYPE(VS)] = HOLDS(D3D12_SHADER_BYTECODE),
    [TYPE(PS)] = HOLDS(D3D12_SHADER_BYTECODE),
    [TYPE(DS)] = HOLDS(D3D12_SHADER_BYTECODE),
    [TYPE(HS)] = HOLDS(D3D12_SHADER_BYTECODE),
    [TYPE(GS)] = HOLDS(D3D12_SHADER_BYTECODE),
    [TYPE(CS)] = HOLDS(D3D12_SHADER_BYTECODE),
    [TYPE(AS)] = HOLDS(D3D12_SHADER_BYTECODE),
    [TYPE(MS)] = HOLDS(D3D12_SHADER_BYTECODE),
    [TYPE(STREAM_OUTPUT)] = HOLDS(D3D12_STREAM_OUTPUT_DESC),
    [TYPE(BLEND)] = HOLDS(D3D12_BLEND_DESC),
    [TYPE(SAMPLE_MASK)] = HOLDS(UINT),
    [TYPE(RASTERIZER)] = HOLDS(D3D12_RASTERIZER_DESC),
    [TYPE(DEPTH_STENCIL)] = HOLDS(D3D12_DEPTH_STENCIL_DESC),
    [TYPE(INPUT_LAYOUT)] = HOLDS(D3D12_INPUT_LAYOUT_DESC),
    [TYPE(IB_STRIP_CUT_VALUE)] = HOLDS(D3D12_INDEX_BUFFER_STRIP_CUT_VALUE),
    [TYPE(PRIMITIVE_TOPOLOGY)] = HOLDS(D3D12_PRIMITIVE_TOPOLOGY_TYPE),
    [TYPE(RENDER_TARGET_FORMATS)] = HOLDS(struct D3D12_RT_FORMAT_ARRAY),
    [TYPE(DEPTH_STENCIL_FORMAT)] = HOLDS(DXGI_FORMAT),
    [TYPE(SAMPLE_DESC)] = HOLDS(DXGI_SAMPLE_DESC),
    [TYPE(NODE_MASK)] = HOLDS(UINT),
    [TYPE(CACHED_PSO)] = HOLDS(D3D12_CACHED_PIPELINE_STATE),
    [TYPE(FLAGS)] = HOLDS(D3D12_PIPELINE_STATE_FLAGS),
    [TYPE(DEPTH_STENCIL1)] = HOLDS(D3D12_DEPTH_STENCIL_DESC1),
    [TYPE(VIEW_INSTANCING)] = HOLDS(D3D12_VIEW_INSTANCING_DESC),
    [TYPE(DEPTH_STENCIL2)] = HOLDS(D3D12_DEPTH_STENCIL_DESC2),
    [STREAM_RASTERIZER1] = HOLDS(struct rasterizer1),
    [STREAM_RASTERIZER2] = HOLDS(struct rasterizer2),
    [STREAM_SERIALIZED_ROOT] = HOLDS(serialized_root),
};

static void
note_part(struct description *description, UINT type, void *payload)
{
    switch (type) {
    case TYPE(ROOT_SIGNATURE): description->root = payload; break;
    case STREAM_SERIALIZED_ROOT: description->slots[SLOT_ROOT] = payload; break;
    case TYPE(CS): description->slots[SLOT_CS] = payload; break;
    case TYPE(AS): description->slots[SLOT_AS] = payload; break;
    case TYPE(MS): description->slots[SLOT_MS] = payload; break;
    case TYPE(VS): description->slots[SLOT_VS] = payload; break;
    case TYPE(HS): description->slots[SLOT_HS] = payload; break;
    case TYPE(DS): description->slots[SLOT_DS] = payload; break;
    case TYPE(GS): description->slots[SLOT_GS] = payload; break;
    case TYPE(PS): description->slots[SLOT_PS] = payload; break;
    case TYPE(CACHED_PSO): description->cache = payload; break;
    case TYPE(BLEND): description->blend = payload; break;
    case TYPE(SAMPLE_DESC): description->samples = payload; break;
    case TYPE(INPUT_LAYOUT): description->inputs = payload; break;
    case TYPE(STREAM_OUTPUT): description->outputs = payload; break;
    case TYPE(VIEW_INSTANCING): description->views = payload; break;
    default: break;
    }
}

static size_t
round_up(size_t size, size_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

/* Returns whether it knew them all. */
static bool
find_in_stream(struct description *description)
{
    uint8_t *bytes = description->bytes;

    for (size_t at = 0; at < description->size;) {
        UINT type;

        if (description->size - at < sizeof type)
            return false;
        memcpy(&type, bytes + at, sizeof type);
        if (type >= COUNT_OF(payloads) || !payloads[type].size)
            return false;
        at = round_up(at + sizeof type, payloads[type].alignment);
        if (at + payloads[type].size > description->size)
            return false;
        note_part(description, type, bytes + at);
        at = round_up(at + payloads[type].size, sizeof(void *));
    }
    return true;
}

static void
find_in_compute(struct description *description, D3D12_COMPUTE_PIPELINE_STATE_DESC *compute)
{
    description->root = &compute->pRootSignature;
    description->slots[SLOT_CS] = &compute->CS;
    description->cache = &compute->CachedPSO;
}

static void
find_in_graphics(struct description *description, D3D12_GRAPHICS_PIPELINE_STATE_DESC *graphics)
{
    description->root = &graphics->pRootSignature;
    description->slots[SLOT_VS] = &graphics->VS;
    description->slots[SLOT_HS] = &graphics->HS;
    description->slots[SLOT_DS] = &graphics->DS;
    description->slots[SLOT_GS] = &graphics->GS;
    description->slots[SLOT_PS] = &graphics->PS;
    description->cache = &graphics->CachedPSO;
    description->blend = &graphics->BlendState;
    description->samples = &graphics->SampleDesc;
    description->inputs = &graphics->InputLayout;
    description->outputs = &graphics->StreamOutput;
}

static bool
copy_bytes(struct description *copy, enum form form, const void *bytes, size_t size)
{
    *copy = (struct description){
        .form = form, .bytes = malloc(size ? size : 1), .size = size, .is_whole = true};
    if (!copy->bytes)
        return false;
    if (size)
        memcpy(copy->bytes, bytes, size);
    if (form == FORM_COMPUTE)
        find_in_compute(copy, copy->bytes);
    else if (form == FORM_GRAPHICS)
        find_in_graphics(copy, copy->bytes);
    else
        copy->is_whole = find_in_stream(copy);
    return true;
}

bool
description_copy(struct description *copy, enum form form, const void *original)
{
    const D3D12_PIPELINE_STATE_STREAM_DESC *stream = original;

    if (form == FORM_STREAM)
        return copy_bytes(copy, form, stream->pPipelineStateSubobjectStream,
                          stream->pPipelineStateSubobjectStream ? stream->SizeInBytes : 0);
    return copy_bytes(copy, form, original,
                      form == FORM_COMPUTE ? sizeof(D3D12_COMPUTE_PIPELINE_STATE_DESC)
                                           : sizeof(D3D12_GRAPHICS_PIPELINE_STATE_DESC));
}

bool
description_copy_again(struct description *copy, const struct description *from)
{
    return copy_bytes(copy, from->form, from->bytes, from->size);
}

/* NULL if there is nothing to copy, or if there is no memory, which clears `ok`. */
static void *
own(struct description *description, const void *items, size_t count, size_t item_size, bool *ok)
{
    if (!items || !count)
        return NULL;

    struct owned_array *array = malloc(sizeof *array + count * item_size);

    if (!array) {
        *ok = false;
        return NULL;
    }
    array->next = description->arrays;
    description->arrays = array;
    return memcpy(array->bytes, items, count * item_size);
}

static const char *
own_name(struct description *description, const char *name, bool *ok)
{
    return own(description, name, name ? strlen(name) + 1 : 0, 1, ok);
}

static void
own_inputs(struct description *description, D3D12_INPUT_LAYOUT_DESC *inputs, bool *ok)
{
    D3D12_INPUT_ELEMENT_DESC *elements =
        own(description, inputs->pInputElementDescs, inputs->NumElements, sizeof *elements, ok);

    for (UINT i = 0; elements && i < inputs->NumElements; i++)
        elements[i].SemanticName = own_name(description, elements[i].SemanticName, ok);
    inputs->pInputElementDescs = elements;
}

static void
own_outputs(struct description *description, D3D12_STREAM_OUTPUT_DESC *outputs, bool *ok)
{
    D3D12_SO_DECLARATION_ENTRY *entries =
        own(description, outputs->pSODeclaration, outputs->NumEntries, sizeof *entries, ok);

    for (UINT i = 0; entries && i < outputs->NumEntries; i++)
        entries[i].SemanticName = own_name(description, entries[i].SemanticName, ok);
    outputs->pSODeclaration = entries;
    outputs->pBufferStrides =
        own(description, outputs->pBufferStrides, outputs->NumStrides, sizeof(UINT), ok);
}

bool
description_own_arrays(struct description *description)
{
    D3D12_VIEW_INSTANCING_DESC *views = description->views;
    bool ok = true;

    if (description->inputs)
        own_inputs(description, description->inputs, &ok);
    if (description->outputs)
        own_outputs(description, description->outputs, &ok);
    if (views)
        views->pViewInstanceLocations =
            own(description, views->pViewInstanceLocations, views->ViewInstanceCount,
                sizeof *views->pViewInstanceLocations, &ok);
    return ok;
}

void
description_release(struct description *description)
{
    while (description->arrays) {
        struct owned_array *array = description->arrays;

        description->arrays = array->next;
        free(array);
    }
    free(description->bytes);
    description->bytes = NULL;
}

const void *
description_native(const struct description *description, D3D12_PIPELINE_STATE_STREAM_DESC *stream)
{
    *stream = (D3D12_PIPELINE_STATE_STREAM_DESC){description->size, description->bytes};
    return description->form == FORM_STREAM ? stream : description->bytes;
}
