/* Reserved buffers, and the heaps behind their tiles.  A buffer has all its memory from the start,
 * so a mapping only says which tiles the GPU may touch. */
#include "tests/capture/standin/standin.h"

enum { TILE_BYTES = D3D12_TILED_RESOURCE_TILE_SIZE_IN_BYTES };

struct heap {
    struct object object;
    uint64_t size;
};

static _Atomic uint64_t heap_bytes;

static void
destroy(void *heap)
{
    heap_bytes -= ((struct heap *)heap)->size;
}

static ID3D12HeapVtbl methods = {AS_CHILD};

static const struct class heap_class = {CLASS("heap", struct heap, methods),
                                        {CHILD_IIDS, &IID_ID3D12Pageable, &IID_ID3D12Heap},
                                        destroy};

HRESULT
create_heap(void *device, const D3D12_HEAP_DESC *desc, REFIID iid, void **out)
{
    *out = NULL;
    if (heap_bytes + desc->SizeInBytes > setting("STANDIN_HEAP_BYTES", UINT64_MAX))
        return E_OUTOFMEMORY;

    struct heap *heap = object_new(&heap_class, device);

    heap->size = desc->SizeInBytes;
    heap_bytes += heap->size;
    return object_return(heap, iid, out);
}

HRESULT
create_reserved(void *device, const D3D12_RESOURCE_DESC *desc, D3D12_RESOURCE_STATES state,
                const D3D12_CLEAR_VALUE *clear, REFIID iid, void **out)
{
    HRESULT result = create_buffer(device, &(D3D12_HEAP_PROPERTIES){D3D12_HEAP_TYPE_DEFAULT},
                                   D3D12_HEAP_FLAG_CREATE_NOT_ZEROED, desc, state, clear, iid, out);

    if (SUCCEEDED(result))
        ((struct buffer_object *)*out)->tiles =
            allocate((desc->Width / TILE_BYTES + 1) * sizeof(void *));
    return result;
}

void
tiles_map(const struct tile_mapping *mapping)
{
    struct buffer_object *buffer = object_as(mapping->buffer, &buffer_class);
    const struct heap *heap = mapping->heap ? object_as(mapping->heap, &heap_class) : NULL;

    demand(buffer->tiles && (mapping->first + mapping->count - 1) * TILE_BYTES < buffer->size,
           "a buffer has no such tiles");
    demand(!heap || (mapping->first_in_heap + mapping->count) * TILE_BYTES <= heap->size,
           "a heap has no such tiles");
    for (uint64_t i = 0; i < mapping->count; i++)
        buffer->tiles[mapping->first + i] = heap;
}

void
tiles_check(const struct buffer_object *buffer, uint64_t offset, uint64_t size)
{
    for (uint64_t tile = offset / TILE_BYTES; buffer->tiles && tile * TILE_BYTES < offset + size;
         tile++) {
        demand(buffer->tiles[tile], "the GPU touched a tile that is not mapped");
        object_as(buffer->tiles[tile], &heap_class);
    }
}
