#include "instr/capture/d3d12/hook/memory/store.h"

#include <stdlib.h>

#include "instr/capture/d3d12/buffer_desc.h"
#include "instr/capture/hook/session.h"

enum { PAGE_BYTES = 64 << 10, SHARED_MAX_BYTES = 4 << 20, SPARE_BYTES = 128 << 20, SPARES = 256 };

/* An engine whose meshes all name one large vertex buffer would otherwise take without end.  Top
 * levels get some more, since no ray can be replayed without its own. */
#define BUDGET_BYTES (UINT64_C(2) << 30)
#define TOP_BYTES (UINT64_C(1) << 29)

struct chunk {
    struct gather_chunk memory;
    struct store *store;
    struct chunk *next;
};

static void
destroy(struct chunk *chunk)
{
    chunk->store->bytes -= chunk->memory.size;
    copier_disown(chunk->store->owner, chunk->memory.buffer);
    copier_disown(chunk->store->owner, chunk->memory.dispatches);
    free(chunk);
}

static bool
create_buffer(struct store *store, D3D12_HEAP_TYPE type, UINT64 size, ID3D12Resource **buffer)
{
    return copier_own(store->owner,
                      buffer_create(store->owner->device, type, D3D12_HEAP_FLAG_NONE, size, buffer),
                      buffer);
}

static struct chunk *
create(struct store *store, UINT64 size, UINT pointers)
{
    struct chunk *chunk = malloc(sizeof *chunk);

    if (!chunk)
        return NULL;
    *chunk = (struct chunk){{.size = size}, store, NULL};
    store->bytes += size;

    struct gather_chunk *memory = &chunk->memory;

    if (!create_buffer(store, D3D12_HEAP_TYPE_CUSTOM, size, &memory->buffer) ||
        FAILED(COM_CALL(memory->buffer, Map, 0, NULL, (void **)&memory->bytes)) ||
        (pointers &&
         !create_buffer(store, D3D12_HEAP_TYPE_DEFAULT, (UINT64)pointers * POINTER_DISPATCH_BYTES,
                        &memory->dispatches))) {
        destroy(chunk);
        return NULL;
    }
    memory->address = COM_GET(memory->buffer, GetGPUVirtualAddress);
    return chunk;
}

/* Builds that come in every frame find their chunks here, and so create nothing. */
static struct chunk *
take_spare(struct store *store, UINT64 size)
{
    for (struct chunk **link = &store->spares, *spare; (spare = *link); link = &spare->next) {
        if (spare->memory.size >= size && spare->memory.size < 2 * size) {
            *link = spare->next;
            spare->memory.used = 0;
            return spare;
        }
    }
    return NULL;
}

static void
trim_spares(struct store *store, uint64_t bytes_kept)
{
    struct chunk **link = &store->spares;

    for (size_t count = 0; *link && count < SPARES && (*link)->memory.size <= bytes_kept; count++) {
        bytes_kept -= (*link)->memory.size;
        link = &(*link)->next;
    }
    for (struct chunk *spare; (spare = *link); destroy(spare))
        *link = spare->next;
}

static void
drop(struct chunk *chunk)
{
    if (!chunk || --chunk->memory.holders)
        return;

    struct store *store = chunk->store;

    if (chunk->memory.dispatches) {
        destroy(chunk);
        return;
    }
    chunk->next = store->spares;
    store->spares = chunk;
    trim_spares(store, SPARE_BYTES);
}

void
chunk_drop(void *chunk)
{
    if (!chunk)
        return;

    struct store *store = ((struct chunk *)chunk)->store;

    system_lock(&store->lock);
    drop(chunk);
    system_unlock(&store->lock);
}

/* Each chunk of a recording is twice the last, so that a short list pins little.
 */
static struct chunk *
find_room(struct store *store, struct chunk **open, UINT64 needed, UINT pointers)
{
    struct chunk *chunk = *open;
    UINT64 doubled = chunk && chunk->memory.size < SHARED_MAX_BYTES ? 2 * chunk->memory.size : 0;
    UINT64 size = (needed + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;

    if (pointers)
        return create(store, size, pointers);
    if (chunk && chunk->memory.size - chunk->memory.used >= needed)
        return chunk;
    size = size > doubled ? size : doubled;
    chunk = take_spare(store, size);
    chunk = chunk ? chunk : create(store, size, 0);
    if (chunk) {
        drop(*open);
        *open = chunk;
        chunk->memory.holders++;
    }
    return chunk;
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

bool
store_gather(struct store *store, struct chunk **open, ID3D12GraphicsCommandList *list,
             const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS *inputs,
             struct build *build)
{
    static struct omission no_room = {
        .what = "the inputs of some acceleration structures",
        .reason = "they passed 2 GiB in all, or the device could not make what it takes to copy "
                  "them"};
    UINT pointers;
    UINT64 needed = gather_measure(inputs, &build->gathered, &pointers);

    if (build->gathered.level == LEVEL_UNKNOWN)
        return false;
    system_lock(&store->lock);

    if (store->bytes + needed > BUDGET_BYTES)
        trim_spares(store, 0);

    bool is_allowed =
        store->bytes + needed <= BUDGET_BYTES + (build->gathered.is_top ? TOP_BYTES : 0);
    struct chunk *chunk =
        is_allowed && prepare(store, pointers) ? find_room(store, open, needed, pointers) : NULL;

    if (chunk)
        chunk->memory.holders++;
    system_unlock(&store->lock);
    if (!chunk) {
        build->gathered.level = LEVEL_UNKNOWN;
        session_list(&no_room);
        return false;
    }
    gather_record(&store->gatherer, &chunk->memory, list, inputs, 0, &build->gathered);
    build->gathered.storage = chunk;
    build->release_storage = chunk_drop;
    return true;
}

bool
store_is_crowded(struct store *store)
{
    system_lock(&store->lock);
    bool is_crowded = store->bytes > BUDGET_BYTES / 8;

    system_unlock(&store->lock);
    return is_crowded;
}

void
store_release(struct store *store)
{
    trim_spares(store, 0);
    store->owner->object_count -= count_objects(&store->gatherer);
    gatherer_release(&store->gatherer);
}
