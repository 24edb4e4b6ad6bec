/* The inputs of a Direct3D 12 build, in the terms of the dump. */
#ifndef PIXLOG_CAPTURE_D3D12_INPUTS_H
#define PIXLOG_CAPTURE_D3D12_INPUTS_H

#include "instr/capture/d3d12/com.h"

#include "instr/format/scene.h"

#ifdef __ID3D12GraphicsCommandList4_INTERFACE_DEFINED__

/* `count` elements of `size` bytes, `stride` apart. */
struct gpu_array {
    D3D12_GPU_VIRTUAL_ADDRESS address;
    UINT64 count;
    UINT size, stride;
};

/* Fills in all words but the buffers.  False if a dump cannot hold it, as with a micromap. */
bool describe_geometry(const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS *inputs,
                       UINT index, uint32_t *words, struct gpu_array *arrays);

/* As if they were in one array, even if they are behind pointers. */
bool describe_instances(const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS *inputs,
                        struct gpu_array *array);

#endif

#endif
