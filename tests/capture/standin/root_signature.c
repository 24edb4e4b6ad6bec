#include "instr/container/root_signature.h"
#include "instr/container/container.h"
#include "tests/capture/standin/standin.h"

static ID3D12RootSignatureVtbl methods = {AS_CHILD};

const struct class root_class = {CLASS("root signature", struct root, methods),
                                 {CHILD_IIDS, &IID_ID3D12RootSignature}};

/* The range that has any of these registers, and that the stage can see. */
const struct range *
layout_find(const struct layout *layout, char letter, uint32_t space, uint32_t first, uint32_t last,
            D3D12_SHADER_VISIBILITY stage)
{
    for (const struct range *range = layout->ranges; range < layout->ranges + layout->range_count;
         range++) {
        uint32_t visibility = layout->parameters[range->parameter].visibility;

        if (range->letter == (uint32_t)letter && range->space == space && range->first <= last &&
            first <= range->last && (!visibility || !stage || visibility == stage))
            return range;
    }
    return NULL;
}

static void
add_range(struct layout *layout, struct root_binding binding, uint32_t parameter)
{
    uint32_t last = binding.count == UINT32_MAX ? UINT32_MAX : binding.first + binding.count - 1;

    demand(binding.space < D3D12_SYSTEM_RESERVED_REGISTER_SPACE_VALUES_START,
           "a root signature uses a reserved space");
    demand(!layout_find(layout, binding.letter, binding.space, binding.first, last,
                        layout->parameters[parameter].visibility),
           "a root signature binds %c%u of space %u twice", binding.letter, binding.first,
           binding.space);
    demand(layout->range_count < MAX_RANGES, "so many ranges are not supported");
    layout->ranges[layout->range_count++] =
        (struct range){(uint32_t)binding.letter, binding.space, binding.first, last, parameter};
}

void
layout_read(struct context *cx, struct span serialized, struct layout *layout)
{
    struct root_signature signature = root_signature_read(cx, serialized);
    uint32_t words = 0;

    *layout = (struct layout){.flags = signature.flags};
    vec_for (const struct root_parameter, parameter, &signature.parameters) {
        uint32_t index = layout->parameter_count++, cost = root_parameter_dwords(parameter),
                 offset = 0;

        words += cost;
        demand(words <= D3D12_MAX_ROOT_COST, "a root signature has more than 64 words");
        layout->parameters[index] =
            (struct parameter){parameter->type, parameter->visibility, cost};
        for (size_t i = 0; i < root_binding_count(&signature, parameter); i++) {
            struct root_binding binding = root_binding_at(&signature, parameter, i);

            add_range(layout, binding, index);
            if (binding.offset != D3D12_DESCRIPTOR_RANGE_OFFSET_APPEND)
                offset = binding.offset;
            layout->ranges[layout->range_count - 1].offset = offset;
            offset += binding.count;
        }
    }
}

struct reading {
    struct span file;
    struct layout layout;
};

static void
read_container(struct context *cx, void *data)
{
    struct reading *reading = data;
    struct dxbc container = dxbc_read(cx, reading->file);

    demand(dxbc_digest_is_right(&container), "a root signature's checksum is wrong");
    layout_read(cx, dxbc_find(&container, PART_ROOT_SIGNATURE), &reading->layout);
}

static bool
has_layout(void *root, const void *layout)
{
    return memcmp(&((struct root *)root)->layout, layout, sizeof(struct layout)) == 0;
}

/* Equal root signatures are one object, as on Windows. */
HRESULT
create_root(void *device, UINT nodes, const void *bytes, SIZE_T size, REFIID iid, void **out)
{
    struct reading reading = {{bytes, size}};

    if (!with_context(read_container, &reading))
        return E_INVALIDARG;

    struct root *root = object_find(&root_class, has_layout, &reading.layout);

    if (!root) {
        root = object_new(&root_class, device);
        lock();
        root->layout = reading.layout;
        unlock();
    }
    return object_return(root, iid, out);
}

struct writing {
    const D3D12_ROOT_SIGNATURE_DESC *desc;
    ID3DBlob **out;
};

/* In version 1.0, the fields are as in the description. */
static struct span
payload_of(const D3D12_ROOT_PARAMETER *parameter)
{
    const D3D12_ROOT_DESCRIPTOR_TABLE *table = &parameter->DescriptorTable;

    if (parameter->ParameterType == D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE)
        return (struct span){(const uint8_t *)table->pDescriptorRanges,
                             table->NumDescriptorRanges * sizeof *table->pDescriptorRanges};
    if (parameter->ParameterType == D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS)
        return (struct span){(const uint8_t *)&parameter->Constants, sizeof parameter->Constants};
    return (struct span){(const uint8_t *)&parameter->Descriptor, sizeof parameter->Descriptor};
}

static void
write_container(struct context *cx, void *data)
{
    const struct writing *writing = data;
    const D3D12_ROOT_PARAMETER *parameters = writing->desc->pParameters;
    struct root_signature signature = {ROOT_VERSION_1_0, writing->desc->Flags};
    struct dxbc container = {0};

    for (UINT i = 0; i < writing->desc->NumParameters; i++)
        vec_push(cx, &signature.parameters,
                 (struct root_parameter){parameters[i].ParameterType,
                                         parameters[i].ShaderVisibility,
                                         payload_of(&parameters[i])});
    dxbc_set(cx, &container, PART_ROOT_SIGNATURE, root_signature_write(cx, &signature));
    *writing->out = blob_new(dxbc_write(cx, &container));
}

EXPORTED HRESULT WINAPI
D3D12SerializeRootSignature(const D3D12_ROOT_SIGNATURE_DESC *pRootSignature,
                            D3D_ROOT_SIGNATURE_VERSION Version, ID3DBlob **ppBlob,
                            ID3DBlob **ppErrorBlob)
{
    demand(!pRootSignature->NumStaticSamplers, "samplers are not supported");
    return with_context(write_container, &(struct writing){pRootSignature, ppBlob}) ? S_OK
                                                                                    : E_INVALIDARG;
}
