/* Which descriptors are of acceleration structures, by their CPU handles. */
#ifndef PIXLOG_HOOK_DESCRIPTORS_H
#define PIXLOG_HOOK_DESCRIPTORS_H

#include <stddef.h>
#include <stdint.h>

#include "instr/capture/d3d12/com.h"

void descriptors_intercept_device(ID3D12Device *device);

/* A heap of views; all zeros for one of samplers. */
struct heap_layout {
    size_t cpu_start, increment;
    uint64_t gpu_start, bytes;
};

/* Takes NULL. */
struct heap_layout descriptors_describe_heap(ID3D12DescriptorHeap *heap);

struct structure_view {
    size_t handle;
    uint64_t address;
};

/* The first from `start` up to `end`.  Its handle is 0 if there is none. */
struct structure_view descriptors_find(size_t start, size_t end);

#endif
