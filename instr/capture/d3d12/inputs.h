/* The inputs of a Direct3D 12 build, in the terms of the dump. */
#ifndef PIXLOG_CAPTURE_D3D12_INPUTS_H
#define PIXLOG_CAPTURE_D3D12_INPUTS_H

#include "instr/capture/d3d12/com.h"

#include "instr/capture/scene/gathering.h"

#ifdef __ID3D12GraphicsCommandList4_INTERFACE_DEFINED__

/* Fills in what the description says: the address, action, extent, and whether it is a top level
 * and allows updates.  Returns the address that an update reads, or else 0. */
UINT64 describe_build(ID3D12Device *device,
                      const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_DESC *desc,
                      struct scene_build *build);

/* One pass over them.  Returns the build's level. */
enum build_level gather_inputs(struct gathering *gathering,
                               const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS *inputs,
                               struct scene_build *build);

#endif

#endif
