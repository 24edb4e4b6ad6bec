/* The memory into which a device's builds gather their inputs.  Any thread may call these, from
 * inside com_enter().
 *
 * A chunk belongs to one recording, so no two queues write it at once.  It is used again only when
 * no list, unfinished submission or structure holds one of its builds.
 */
#ifndef PIXLOG_HOOK_STORE_H
#define PIXLOG_HOOK_STORE_H

#include "instr/capture/d3d12/gather.h"
#include "instr/capture/d3d12/hook/memory/copier.h"
#include "instr/capture/hook/build.h"
#include "instr/capture/hook/system.h"

/* Zero all but the owner. */
struct store {
    struct copier *owner;
    struct system_lock lock;
    struct gatherer gatherer;
    struct chunk *spares; /* the latest first */
    uint64_t bytes;       /* of all chunks */
};

/* Records the copies, which sets the list's pipeline and compute root signature, and returns true.
 * Or else it lists why not, and leaves the build's level unknown.  `open` is the recording's chunk,
 * NULL at first. */
bool store_gather(struct store *store, struct chunk **open, ID3D12GraphicsCommandList *list,
                  const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS *inputs,
                  struct build *build);

/* Whether it has so much that memory is worth looking for. */
bool store_is_crowded(struct store *store);

/* Takes NULL. */
void chunk_drop(void *chunk);

void store_release(struct store *store);

#endif
