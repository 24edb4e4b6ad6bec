#include "instr/capture/hook/chunks.h"

#include "instr/capture/hook/session.h"

enum { SHARED_MAX_BYTES = 4 << 20, SPARE_BYTES = 128 << 20, SPARES = 256 };

/* Builds that come in every frame find their chunks here, and so create nothing. */
static struct chunk *
take_spare(struct chunks *all, uint64_t size, uint32_t pointers)
{
    for (struct chunk **link = &all->spares, *spare; (spare = *link); link = &spare->next_spare) {
        if (spare->size >= size && spare->size < 2 * size && !spare->pointers == !pointers) {
            *link = spare->next_spare;
            spare->used = 0;
            return spare;
        }
    }
    return NULL;
}

static struct chunk *
take_chunk(struct chunks *all, uint64_t size, bool has_pointers)
{
    uint32_t pointers = has_pointers ? (uint32_t)(size / INSTANCE_BYTES) : 0;
    struct chunk *chunk = take_spare(all, size, pointers);

    if (chunk || !(chunk = all->create(all, size, pointers)))
        return chunk;
    *chunk = (struct chunk){.bytes = chunk->bytes,
                            .address = chunk->address,
                            .size = size,
                            .pointers = pointers,
                            .owner = all};
    all->bytes += size;
    return chunk;
}

static void
trim_spares(struct chunks *all, uint64_t bytes_kept)
{
    struct chunk **link = &all->spares;

    for (size_t count = 0; *link && count < SPARES && (*link)->size <= bytes_kept; count++) {
        bytes_kept -= (*link)->size;
        link = &(*link)->next_spare;
    }
    for (struct chunk *spare; (spare = *link); all->destroy(spare)) {
        *link = spare->next_spare;
        all->bytes -= spare->size;
    }
}

static void
drop(struct chunk *chunk)
{
    if (!chunk || --chunk->holders)
        return;
    chunk->next_spare = chunk->owner->spares;
    chunk->owner->spares = chunk;
    trim_spares(chunk->owner, SPARE_BYTES);
}

static void
release_storage(void *chunk)
{
    struct chunks *all = ((struct chunk *)chunk)->owner;

    system_lock(&all->lock);
    drop(chunk);
    system_unlock(&all->lock);
}

/* Each chunk of a recording is twice the last, so that a short list pins little. */
static struct chunk *
find_room(struct chunks *all, struct chunk **open, uint64_t needed, uint32_t pointers)
{
    struct chunk *chunk = *open;
    uint64_t doubled = chunk && chunk->size < SHARED_MAX_BYTES ? 2 * chunk->size : 0;
    uint64_t size = (needed + CHUNK_PAGE_BYTES - 1) / CHUNK_PAGE_BYTES * CHUNK_PAGE_BYTES;

    if (pointers)
        return take_chunk(all, size, true);
    if (chunk && chunk->size - chunk->used >= needed)
        return chunk;
    chunk = take_chunk(all, size > doubled ? size : doubled, false);
    if (chunk) {
        drop(*open);
        *open = chunk;
        chunk->holders++;
    }
    return chunk;
}

static enum lifespan
lifespan_of(const struct scene_build *build)
{
    if (build->is_top || build->action == ACTION_UPDATE)
        return LIFE_PASSING;
    return build->allows_update ? LIFE_UPDATED : LIFE_LASTING;
}

/* Structures give their chunks back, so this is not under the lock. */
static void
reclaim(struct chunks *all, uint64_t needed)
{
    system_lock(&all->lock);
    bool is_crowded = all->bytes + needed > all->budget / 8;

    system_unlock(&all->lock);
    if (is_crowded)
        structures_sweep(all->structures);
}

/* No ray can be replayed without its top level, so those have some more. */
struct chunk *
chunks_take_room(struct chunks *chunks, struct open_chunks *open, struct build *build,
                 uint64_t size, uint32_t pointers, uint64_t *offset)
{
    static struct omission no_room = {
        .what = "the inputs of some acceleration structures",
        .reason = "they passed 2 GiB in all, or the device had no memory for them"};
    uint64_t allowed = chunks->budget + (build->gathered.is_top ? chunks->budget / 4 : 0);
    struct chunk *chunk = NULL;

    reclaim(chunks, size);
    system_lock(&chunks->lock);
    if (chunks->bytes + size > chunks->budget)
        trim_spares(chunks, 0);
    if (chunks->bytes + size <= allowed)
        chunk = find_room(chunks, &open->chunks[lifespan_of(&build->gathered)], size, pointers);
    if (chunk) {
        *offset = chunk->used;
        chunk->used += size;
        chunk->holders++;
    }
    system_unlock(&chunks->lock);
    build->gathered.storage = chunk;
    build->release_storage = release_storage;
    if (!chunk) {
        build->gathered.level = LEVEL_UNKNOWN;
        session_list(&no_room);
    }
    return chunk;
}

void
open_chunks_release(struct open_chunks *open)
{
    for (enum lifespan span = 0; span < LIFESPANS; span++) {
        if (open->chunks[span])
            release_storage(open->chunks[span]);
        open->chunks[span] = NULL;
    }
}

void
chunks_release(struct chunks *chunks)
{
    trim_spares(chunks, 0);
}
