#include "instr/capture/d3d12/hook/memory/store.h"

#include <stdlib.h>

#include "instr/capture/d3d12/buffer_desc.h"

struct stored_chunk {
    struct chunk chunk;
    struct store *store;
    ID3D12Resource *buffer, *dispatches;
};

static void
destroy(struct chunk *chunk)
{
    struct stored_chunk *own = (struct stored_chunk *)chunk;

    copier_disown(own->store->owner, own->buffer);
    copier_disown(own->store->owner, own->dispatches);
    free(own);
}

static bool
create_buffer(struct store *store, D3D12_HEAP_TYPE type, UINT64 size, ID3D12Resource **buffer)
{
    return copier_own(store->owner,
                      buffer_create(store->owner->device, type, D3D12_HEAP_FLAG_NONE, size, buffer),
                      buffer);
}

static ULONG
count_objects(const struct gatherer *gatherer)
{
    return (ULONG)(!!gatherer->root + !!gatherer->pipelines[0] + !!gatherer->pipelines[1] +
                   !!gatherer->pointer_signature);
}

static bool
prepare(struct store *store, UINT pointers)
{
    ULONG before = count_objects(&store->gatherer);

    store->gatherer.device = store->owner->device;

    HRESULT result = gatherer_prepare(&store->gatherer, pointers);

    store->owner->object_count += count_objects(&store->gatherer) - before;
    return SUCCEEDED(result);
}

/* No chunk is made without the pipelines that fill it. */
static struct chunk *
create(struct chunks *chunks, uint64_t size, uint32_t pointers)
{
    struct store *store = (struct store *)chunks;
    struct stored_chunk *own = prepare(store, pointers) ? calloc(1, sizeof *own) : NULL;

    if (!own)
        return NULL;
    own->store = store;
    if (!create_buffer(store, D3D12_HEAP_TYPE_CUSTOM, size, &own->buffer) ||
        FAILED(COM_CALL(own->buffer, Map, 0, NULL, (void **)&own->chunk.bytes)) ||
        (pointers && !create_buffer(store, D3D12_HEAP_TYPE_DEFAULT,
                                    (UINT64)pointers * POINTER_DISPATCH_BYTES, &own->dispatches))) {
        destroy(&own->chunk);
        return NULL;
    }
    own->chunk.address = COM_GET(own->buffer, GetGPUVirtualAddress);
    return &own->chunk;
}

void
store_init(struct store *store, struct copier *owner, struct structures *structures)
{
    *store = (struct store){.chunks = {.create = create,
                                       .destroy = destroy,
                                       .structures = structures,
                                       .budget = CHUNKS_BUDGET},
                            .owner = owner};
}

bool
store_gather(struct store *store, struct open_chunks *open, ID3D12GraphicsCommandList *list,
             const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS *inputs,
             struct build *build)
{
    UINT pointers;
    uint64_t needed = gather_measure(inputs, &build->gathered, &pointers), offset = 0;
    struct chunk *chunk =
        build->gathered.level == LEVEL_UNKNOWN
            ? NULL
            : chunks_take_room(&store->chunks, open, build, needed, pointers, &offset);

    if (!chunk)
        return false;

    const struct gather_room room = {chunk->bytes + offset, chunk->address + offset,
                                     ((struct stored_chunk *)chunk)->dispatches};

    gather_record(&store->gatherer, &room, list, inputs, 0, &build->gathered);
    return true;
}

void
store_release(struct store *store)
{
    chunks_release(&store->chunks);
    store->owner->object_count -= count_objects(&store->gatherer);
    gatherer_release(&store->gatherer);
}
