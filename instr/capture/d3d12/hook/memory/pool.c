#include "instr/capture/d3d12/hook/memory/pool.h"

#include "instr/capture/d3d12/buffer_desc.h"
#include "instr/format/bytes.h"

enum {
    TILE_BYTES = D3D12_TILED_RESOURCE_TILE_SIZE_IN_BYTES,
    FIRST_HEAP_BYTES = POOL_HEADER_AT + TILE_BYTES,
    READBACK_BYTES = 2 * POOL_HEADER_AT, /* takes all tickets at once, and cells in pieces */
};

#define COMMITTED_MAX_BYTES (UINT64_C(1) << 31)

static bool
commit(struct pool *pool, D3D12_HEAP_TYPE type, UINT64 size, ID3D12Resource **buffer)
{
    return copier_own(&pool->copier,
                      buffer_create(pool->copier.device, type, pool->heap_flags, size, buffer),
                      buffer);
}

static bool
reserve(struct pool *pool)
{
    D3D12_RESOURCE_DESC desc = buffer_desc(D3D12_HEAP_TYPE_DEFAULT, pool->size);

    return copier_own(&pool->copier,
                      COM_CALL(pool->copier.device, CreateReservedResource, &desc,
                               D3D12_RESOURCE_STATE_COMMON, NULL, &IID_ID3D12Resource,
                               (void **)&pool->buffer),
                      &pool->buffer);
}

static uint64_t
end_of_heaps(size_t count)
{
    return count ? FIRST_HEAP_BYTES + (uint64_t)(count - 1) * POOL_HEAP_BYTES : 0;
}

/* Puts `heap`, or nothing, behind the tiles that the heaps from `first` to `end` are for. */
static void
map_tiles(struct pool *pool, size_t first, size_t end, ID3D12Heap *heap)
{
    const D3D12_TILED_RESOURCE_COORDINATE start = {.X = (UINT)(end_of_heaps(first) / TILE_BYTES)};
    const D3D12_TILE_REGION_SIZE region = {.NumTiles =
                                               (UINT)(end_of_heaps(end) / TILE_BYTES) - start.X};
    const D3D12_TILE_RANGE_FLAGS flags =
        heap ? D3D12_TILE_RANGE_FLAG_NONE : D3D12_TILE_RANGE_FLAG_NULL;
    const UINT offset = 0;

    COM_CALL(pool->copier.queue, UpdateTileMappings, pool->buffer, 1, &start, &region, heap, 1,
             &flags, &offset, &region.NumTiles, D3D12_TILE_MAPPING_FLAG_NONE);
}

/* Cells go in system memory, so that they crowd nothing of the application's out of video memory.
 * They are only stored to; all loads and atomics are in the first heap. */
static bool
add_heap(struct pool *pool)
{
    static const D3D12_HEAP_PROPERTIES in_video_memory = {.Type = D3D12_HEAP_TYPE_DEFAULT},
                                       in_system_memory = {
                                           .Type = D3D12_HEAP_TYPE_CUSTOM,
                                           .CPUPageProperty = D3D12_CPU_PAGE_PROPERTY_NOT_AVAILABLE,
                                           .MemoryPoolPreference = D3D12_MEMORY_POOL_L0};
    size_t place = pool->heap_count;
    const D3D12_HEAP_DESC desc = {.SizeInBytes = end_of_heaps(place + 1) - end_of_heaps(place),
                                  .Properties = place ? in_system_memory : in_video_memory,
                                  .Flags = pool->heap_flags | D3D12_HEAP_FLAG_ALLOW_ONLY_BUFFERS};

    if (end_of_heaps(place + 1) > pool->size ||
        !copier_own(&pool->copier,
                    COM_CALL(pool->copier.device, CreateHeap, &desc, &IID_ID3D12Heap,
                             (void **)&pool->heaps[place]),
                    &pool->heaps[place]))
        return false;
    map_tiles(pool, place, place + 1, pool->heaps[place]);
    pool->heap_count++;
    return true;
}

static bool
create_reserved(struct pool *pool)
{
    D3D12_FEATURE_DATA_D3D12_OPTIONS options;

    if (FAILED(COM_CALL(pool->copier.device, CheckFeatureSupport, D3D12_FEATURE_D3D12_OPTIONS,
                        &options, sizeof options)) ||
        options.TiledResourcesTier == D3D12_TILED_RESOURCES_TIER_NOT_SUPPORTED)
        return false;
    for (size_t heaps = POOL_MAX_HEAPS; heaps > 1; heaps /= 2) {
        pool->size = end_of_heaps(heaps);
        if (reserve(pool))
            return true;
    }
    return false;
}

static bool
create_committed(struct pool *pool)
{
    for (pool->size = COMMITTED_MAX_BYTES; pool->size > FIRST_HEAP_BYTES; pool->size /= 2) {
        if (commit(pool, D3D12_HEAP_TYPE_DEFAULT, pool->size, &pool->buffer))
            return true;
    }
    return false;
}

static uint8_t *
map(ID3D12Resource *buffer, size_t bytes_to_read)
{
    void *bytes = NULL;

    return SUCCEEDED(COM_CALL(buffer, Map, 0, &(D3D12_RANGE){0, bytes_to_read}, &bytes)) ? bytes
                                                                                         : NULL;
}

static void
unmap(ID3D12Resource *buffer, size_t bytes_written)
{
    COM_CALL(buffer, Unmap, 0, &(D3D12_RANGE){0, bytes_written});
}

/* The upload buffer is laid out as the pool is. */
static void
upload(struct pool *pool, UINT64 at, UINT64 size)
{
    copier_copy(&pool->copier, pool->buffer, at, pool->upload, at, size);
}

static bool
clear_tickets(struct pool *pool)
{
    uint8_t *bytes = map(pool->upload, 0);

    if (!bytes)
        return false;
    memset(bytes, 0, POOL_CELLS_AT);
    unmap(pool->upload, POOL_CELLS_AT);
    upload(pool, 0, POOL_CELLS_AT);
    return copier_finish(&pool->copier);
}

bool
pool_create(struct pool *pool)
{
    ID3D12Device *device = pool->copier.device;
    D3D12_FEATURE_DATA_D3D12_OPTIONS7 options;

    /* A runtime that knows the question knows the flag. */
    if (SUCCEEDED(COM_CALL(device, CheckFeatureSupport, D3D12_FEATURE_D3D12_OPTIONS7, &options,
                           sizeof options)))
        pool->heap_flags = D3D12_HEAP_FLAG_CREATE_NOT_ZEROED;
    if (!copier_start(&pool->copier) ||
        !commit(pool, D3D12_HEAP_TYPE_UPLOAD, POOL_CELLS_AT, &pool->upload) ||
        !commit(pool, D3D12_HEAP_TYPE_READBACK, READBACK_BYTES, &pool->readback) ||
        !(create_reserved(pool) ? add_heap(pool) : create_committed(pool)))
        return false;
    pool->address = COM_GET(pool->buffer, GetGPUVirtualAddress);
    return clear_tickets(pool);
}

static void
release_heaps(struct pool *pool, size_t kept)
{
    while (pool->heap_count > kept)
        copier_disown(&pool->copier, pool->heaps[--pool->heap_count]);
}

void
pool_destroy(struct pool *pool)
{
    copier_disown(&pool->copier, pool->buffer);
    copier_disown(&pool->copier, pool->upload);
    copier_disown(&pool->copier, pool->readback);
    release_heaps(pool, 0);
    copier_stop(&pool->copier);
}

void
pool_shrink(struct pool *pool)
{
    if (pool->heap_count <= 1)
        return;
    map_tiles(pool, 1, pool->heap_count, NULL);
    if (copier_finish(&pool->copier))
        release_heaps(pool, 1);
}

static uint64_t
room_at_hand(const struct pool *pool)
{
    return (pool->heap_count ? end_of_heaps(pool->heap_count) : pool->size) - POOL_CELLS_AT -
           CELL_MAX_BYTES;
}

static void
find_room(struct pool *pool, struct room *room)
{
    while (pool->heap_count && room_at_hand(pool) < room->wanted && add_heap(pool))
        continue;
    room->is_short = room_at_hand(pool) < room->wanted && pool->heap_count < POOL_MAX_HEAPS;
    pool->room = room_granted(room, room_at_hand(pool));
}

static uint32_t
ticket_at(const struct launch_list *launches, size_t place)
{
    return launches->items[place].ticket * TICKET_BYTES;
}

/* Of the tickets that lie in a row from this place on, so that one copy takes them all. */
static size_t
count_row(const struct launch_list *launches, size_t place)
{
    size_t count = 1;

    while (place + count < launches->count &&
           launches->items[place + count].ticket == launches->items[place].ticket + count)
        count++;
    return count;
}

static bool
write_tickets(struct pool *pool, const struct launch_list *launches, bool are_on)
{
    uint8_t *bytes = map(pool->upload, 0);

    if (!bytes)
        return false;
    for (size_t i = 0; i < launches->count; i++) {
        if (are_on)
            harvest_write_ticket(launches, i, bytes + ticket_at(launches, i));
        else
            memset(bytes + ticket_at(launches, i), 0, TICKET_BYTES);
    }
    store_le32(bytes + POOL_HEADER_AT + POOL_ROOM * sizeof(uint32_t), pool->room);
    unmap(pool->upload, POOL_CELLS_AT);
    for (size_t i = 0, count; i < launches->count; i += count) {
        count = count_row(launches, i);
        upload(pool, ticket_at(launches, i), count * TICKET_BYTES);
    }
    upload(pool, POOL_HEADER_AT, POOL_HEADER_BYTES);
    return copier_finish(&pool->copier);
}

bool
pool_switch_on(struct pool *pool, const struct launch_list *launches, struct room *room)
{
    find_room(pool, room);
    return write_tickets(pool, launches, true);
}

/* Finishes the copies, and maps what they brought. */
static const uint8_t *
read_back(struct pool *pool, size_t size)
{
    return copier_finish(&pool->copier) ? map(pool->readback, size) : NULL;
}

static bool
read_tickets(struct pool *pool, const struct launch_list *launches, struct harvest *harvest)
{
    for (size_t i = 0, count; i < launches->count; i += count) {
        count = count_row(launches, i);
        copier_copy(&pool->copier, pool->readback, i * TICKET_BYTES, pool->buffer,
                    ticket_at(launches, i), count * TICKET_BYTES);
    }

    const uint8_t *tickets = read_back(pool, launches->count * TICKET_BYTES);

    if (!tickets)
        return false;

    bool begun = harvest_begin(harvest, launches, tickets, pool->room);

    unmap(pool->readback, 0);
    return begun;
}

static void
read_cells(struct pool *pool, struct harvest *harvest)
{
    for (uint64_t at = POOL_CELLS_AT; harvest->bytes_left;) {
        size_t size =
            harvest->bytes_left < READBACK_BYTES ? (size_t)harvest->bytes_left : READBACK_BYTES;

        copier_copy(&pool->copier, pool->readback, 0, pool->buffer, at, size);

        const uint8_t *cells = read_back(pool, size);

        if (!cells)
            return;
        at += harvest_take(harvest, cells, size);
        unmap(pool->readback, 0);
    }
}

bool
pool_switch_off(struct pool *pool, const struct launch_list *launches, struct harvest *harvest)
{
    bool counted = read_tickets(pool, launches, harvest);

    if (counted)
        read_cells(pool, harvest);
    write_tickets(pool, launches, false);
    return counted;
}
