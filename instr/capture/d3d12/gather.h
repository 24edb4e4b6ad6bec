/* Copies the inputs of acceleration structure builds, on the GPU and as they are at the build, to
 * memory that the CPU can read.  It knows nothing of logs. */
#ifndef PIXLOG_CAPTURE_D3D12_GATHER_H
#define PIXLOG_CAPTURE_D3D12_GATHER_H

#include "instr/capture/d3d12/com.h"

#include "instr/capture/scene/builds.h"

enum { POINTER_DISPATCH_BYTES = 32 };

/* Small builds share a buffer.  A receipt does not show that its command list has ended, so a spent
 * chunk is not released, but kept for later builds. */
struct gather_chunk {
    ID3D12Resource *buffer;
    ID3D12Resource *dispatches; /* for its one build, if that has pointers */
    D3D12_GPU_VIRTUAL_ADDRESS address;
    uint8_t *bytes;
    UINT64 used, size;
    UINT pointers; /* that `dispatches` has room for */
    size_t holders;
    struct gatherer *gatherer;
    struct gather_chunk *next_spare;
};

/* Zero all but the device, which must outlive it.  The rest is made when it is first needed. */
struct gatherer {
    ID3D12Device *device;
    ID3D12RootSignature *root;

    /* They are alike, and each build uses one and then the other.  Lavapipe loses the pipeline that
     * is bound when it builds a structure, and the same one would not be bound again. */
    ID3D12PipelineState *pipelines[2];

    ID3D12CommandSignature *pointer_signature;
    struct gather_chunk *open_chunks[2]; /* for direct lists and for others, which run at once */
    struct gather_chunk *spare_chunks;
    UINT64 bytes_in_use;
};

#ifdef __ID3D12GraphicsCommandList4_INTERFACE_DEFINED__

/* Fills in the inputs of a draft that describe_build() has seen, and records their copies.  That
 * sets the list's pipeline state and compute root signature.  After a failure nothing has been
 * recorded.
 *
 * Without `inputs`, the build gets only its receipt.  `counter` is the address of a word for that,
 * which a shader can read; or 0. */
HRESULT gather_build(struct gatherer *gatherer, ID3D12GraphicsCommandList *list,
                     const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS *inputs,
                     D3D12_GPU_VIRTUAL_ADDRESS counter, struct scene_build *build);

struct gather_room {
    uint8_t *bytes;
    D3D12_GPU_VIRTUAL_ADDRESS address;
    ID3D12Resource *dispatches; /* with POINTER_DISPATCH_BYTES for each pointer, if there are any */
};

/* The steps of gather_build(), for a caller with memory of its own.  The first fills in the level,
 * and returns the room needed. */
UINT64 gather_measure(const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS *inputs,
                      struct scene_build *build, UINT *pointers);
HRESULT gatherer_prepare(struct gatherer *gatherer, UINT pointers);
void gather_record(const struct gatherer *gatherer, const struct gather_room *room,
                   ID3D12GraphicsCommandList *list,
                   const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS *inputs,
                   D3D12_GPU_VIRTUAL_ADDRESS counter, struct scene_build *build);

/* For the book of builds. */
void gather_release_storage(void *storage);

/* After all storage, and once the GPU is done. */
void gatherer_release(struct gatherer *gatherer);

#endif

#endif
