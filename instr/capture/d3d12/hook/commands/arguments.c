#include "instr/capture/d3d12/hook/commands/arguments.h"

#define TYPE(name) D3D12_ROOT_PARAMETER_TYPE_##name

void
arguments_set_signature(struct arguments *arguments, ID3D12RootSignature *signature)
{
    if (arguments->signature != signature)
        arguments->count = 0;
    arguments->signature = signature;
}

void
arguments_set(struct arguments *arguments, D3D12_ROOT_PARAMETER_TYPE type, UINT parameter,
              UINT offset, UINT64 value)
{
    size_t at = 0;

    while (at < arguments->count &&
           (arguments->items[at].parameter != parameter || arguments->items[at].offset != offset))
        at++;
    if (at == D3D12_MAX_ROOT_COST || (parameter | offset) >= D3D12_MAX_ROOT_COST)
        return;
    arguments->items[at] =
        (struct argument){value, (uint8_t)type, (uint8_t)parameter, (uint8_t)offset};
    arguments->count += at == arguments->count;
}

void
arguments_forget_tables(struct arguments *arguments)
{
    for (size_t i = arguments->count; i-- > 0;) {
        if (arguments->items[i].type == TYPE(DESCRIPTOR_TABLE))
            arguments->items[i] = arguments->items[--arguments->count];
    }
}

void
arguments_follow(struct arguments *arguments, const struct arguments *bundle)
{
    if (bundle->signature)
        arguments_set_signature(arguments, bundle->signature);
    for (const struct argument *set = bundle->items; set < bundle->items + bundle->count; set++)
        arguments_set(arguments, set->type, set->parameter, set->offset, set->value);
}

const struct argument *
arguments_find(const struct arguments *arguments, UINT parameter)
{
    for (size_t i = 0; i < arguments->count; i++) {
        if (arguments->items[i].parameter == parameter)
            return &arguments->items[i];
    }
    return NULL;
}

static void
restore(const struct argument *argument, ID3D12GraphicsCommandList *list)
{
    UINT parameter = argument->parameter;
    UINT64 value = argument->value;

    switch (argument->type) {
    case TYPE(DESCRIPTOR_TABLE):
        COM_CALL(list, SetComputeRootDescriptorTable, parameter,
                 (D3D12_GPU_DESCRIPTOR_HANDLE){value});
        break;
    case TYPE(CBV): COM_CALL(list, SetComputeRootConstantBufferView, parameter, value); break;
    case TYPE(SRV): COM_CALL(list, SetComputeRootShaderResourceView, parameter, value); break;
    case TYPE(UAV): COM_CALL(list, SetComputeRootUnorderedAccessView, parameter, value); break;
    default: COM_CALL(list, SetComputeRoot32BitConstant, parameter, (UINT)value, argument->offset);
    }
}

void
arguments_restore_compute(const struct arguments *arguments, ID3D12GraphicsCommandList *list)
{
    if (!arguments->signature)
        return;
    COM_CALL(list, SetComputeRootSignature, arguments->signature);
    for (size_t i = 0; i < arguments->count; i++)
        restore(&arguments->items[i], list);
}
