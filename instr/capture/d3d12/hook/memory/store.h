/* The chunks of a Direct3D 12 device.  Any thread may call these, from inside com_enter(). */
#ifndef PIXLOG_HOOK_STORE_H
#define PIXLOG_HOOK_STORE_H

#include "instr/capture/d3d12/gather.h"
#include "instr/capture/d3d12/hook/memory/copier.h"
#include "instr/capture/hook/chunks.h"

struct store {
    struct chunks chunks;
    struct copier *owner;
    struct gatherer gatherer;
};

void store_init(struct store *store, struct copier *owner, struct structures *structures);

/* Records the copies, which sets the list's pipeline and compute root signature, and returns true.
 * Or else it lists why not, and leaves the build's level unknown. */
bool store_gather(struct store *store, struct open_chunks *open, ID3D12GraphicsCommandList *list,
                  const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS *inputs,
                  struct build *build);

void store_release(struct store *store);

#endif
