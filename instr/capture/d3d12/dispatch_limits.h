#ifndef PIXLOG_CAPTURE_D3D12_DISPATCH_LIMITS_H
#define PIXLOG_CAPTURE_D3D12_DISPATCH_LIMITS_H

#include "instr/capture/d3d12/com.h"
#include "instr/capture/launch_limits.h"

#ifdef __ID3D12GraphicsCommandList4_INTERFACE_DEFINED__

static inline struct launch_limits
limits_of_dispatch(const D3D12_DISPATCH_RAYS_DESC *desc, uint32_t recursion)
{
    return launch_limits_of(
        recursion,
        shader_table_records(desc->MissShaderTable.SizeInBytes,
                             desc->MissShaderTable.StrideInBytes),
        shader_table_records(desc->HitGroupTable.SizeInBytes, desc->HitGroupTable.StrideInBytes));
}

#endif

#endif
