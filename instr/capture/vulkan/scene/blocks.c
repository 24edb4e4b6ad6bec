#include "instr/capture/vulkan/scene/blocks.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK_PAGES = 256, BLOCK_BYTES = BLOCK_PAGES * CHUNK_PAGE_BYTES };

/* Or the memory of one large chunk, which takes all its pages. */
struct block {
    struct block *next;
    struct vk_buffer buffer;
    size_t free_pages;
    bool is_taken[BLOCK_PAGES];
};

struct block_chunk {
    struct chunk chunk;
    struct block *block;
    size_t first_page, pages;
};

/* BLOCK_PAGES if it has no such run. */
static size_t
find_pages(const struct block *block, size_t count)
{
    for (size_t page = 0, run = 0; count <= block->free_pages && page < BLOCK_PAGES; page++) {
        run = block->is_taken[page] ? 0 : run + 1;
        if (run == count)
            return page + 1 - count;
    }
    return BLOCK_PAGES;
}

static struct block *
add_block(struct scene_device *scene, uint64_t size)
{
    struct block *block = calloc(1, sizeof *block);

    if (!block || !vk_buffer_create(scene->device, size, NEAR_HOST, &block->buffer)) {
        free(block);
        return NULL;
    }
    block->free_pages = BLOCK_PAGES;
    block->next = scene->blocks;
    return scene->blocks = block;
}

static struct chunk *
create_chunk(struct chunks *chunks, uint64_t size, uint32_t pointers)
{
    struct scene_device *scene = (struct scene_device *)chunks;
    bool is_large = size > BLOCK_BYTES / 2;
    size_t pages = is_large ? BLOCK_PAGES : (size_t)size / CHUNK_PAGE_BYTES, first = 0;
    struct block_chunk *own = malloc(sizeof *own);
    struct block *block = scene->blocks;

    (void)pointers;
    while (block && (first = find_pages(block, pages)) == BLOCK_PAGES)
        block = block->next;
    if (own && !block) {
        block = add_block(scene, is_large ? size : BLOCK_BYTES);
        first = 0;
    }
    if (!own || !block) {
        free(own);
        return NULL;
    }
    memset(block->is_taken + first, true, pages);
    block->free_pages -= pages;
    *own = (struct block_chunk){{.bytes = block->buffer.bytes + first * CHUNK_PAGE_BYTES,
                                 .address = block->buffer.address + first * CHUNK_PAGE_BYTES},
                                block,
                                first,
                                pages};
    return &own->chunk;
}

static void
destroy_chunk(struct chunk *chunk)
{
    struct scene_device *scene = (struct scene_device *)chunk->owner;
    struct block_chunk *own = (struct block_chunk *)chunk;
    struct block *block = own->block, **link = &scene->blocks;

    memset(block->is_taken + own->first_page, false, own->pages);
    block->free_pages += own->pages;
    free(own);
    if (block->free_pages < BLOCK_PAGES)
        return;
    while (*link != block)
        link = &(*link)->next;
    *link = block->next;
    vk_buffer_destroy(scene->device, &block->buffer);
    free(block);
}

void
blocks_init(struct scene_device *scene)
{
    scene->chunks = (struct chunks){.create = create_chunk,
                                    .destroy = destroy_chunk,
                                    .structures = &scene->device->structures,
                                    .budget = CHUNKS_BUDGET};
}
