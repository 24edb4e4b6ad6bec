/* The log's root parameters. */
#include <string.h>

#include "instr/capture/d3d12/log.h"

UINT
pixlog_d3d12_root_parameters1(const pixlog_d3d12 *log, D3D12_ROOT_PARAMETER1 *parameters)
{
    UINT count = 0;

    for (UINT i = 0; i < BUFFER_COUNT; i++) {
        if (!log->buffers[i].uav)
            continue;
        memset(&parameters[count], 0, sizeof *parameters);
        parameters[count].ParameterType = D3D12_ROOT_PARAMETER_TYPE_UAV;
        parameters[count].Descriptor.ShaderRegister = log->buffers[i].plan.shader_register;
        parameters[count++].Descriptor.RegisterSpace = log->layout.space;
    }
    return count;
}

UINT
pixlog_d3d12_root_parameters(const pixlog_d3d12 *log, D3D12_ROOT_PARAMETER *parameters)
{
    D3D12_ROOT_PARAMETER1 newer[PIXLOG_D3D12_MAX_PARAMETERS];
    UINT count = pixlog_d3d12_root_parameters1(log, newer);

    for (UINT i = 0; i < count; i++) {
        memset(&parameters[i], 0, sizeof *parameters);
        parameters[i].ParameterType = newer[i].ParameterType;
        parameters[i].Descriptor.ShaderRegister = newer[i].Descriptor.ShaderRegister;
        parameters[i].Descriptor.RegisterSpace = newer[i].Descriptor.RegisterSpace;
    }
    return count;
}

static HRESULT
bind_parameters(const pixlog_d3d12_shader *shader, ID3D12GraphicsCommandList *list, UINT index,
                bool graphics)
{
    if (!shader)
        return E_INVALIDARG;
    for (UINT i = 0, end = index + shader->parameters; i < BUFFER_COUNT && index < end; i++) {
        const struct gpu_buffer *buffer = &shader->log->buffers[i];

        if (buffer->uav && graphics)
            COM_CALL(list, SetGraphicsRootUnorderedAccessView, index++, buffer->address);
        else if (buffer->uav)
            COM_CALL(list, SetComputeRootUnorderedAccessView, index++, buffer->address);
    }
    return S_OK;
}

HRESULT
pixlog_d3d12_bind_compute(const pixlog_d3d12_shader *shader, ID3D12GraphicsCommandList *list,
                          UINT first)
{
    return bind_parameters(shader, list, first, false);
}

HRESULT
pixlog_d3d12_bind_graphics(const pixlog_d3d12_shader *shader, ID3D12GraphicsCommandList *list,
                           UINT first)
{
    return bind_parameters(shader, list, first, true);
}
