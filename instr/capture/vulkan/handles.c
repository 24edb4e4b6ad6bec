#include "instr/capture/vulkan/handles.h"

#include <stdlib.h>

struct handle_entry {
    struct handle_entry *next;
    uint64_t key;
    void *value;
};

static uint64_t
mixed(uint64_t key)
{
    return key * UINT64_C(0x9E3779B97F4A7C15);
}

static struct handle_shard *
lock_shard(struct handle_map *map, uint64_t key)
{
    struct handle_shard *shard = &map->shards[mixed(key) >> (64 - HANDLE_SHARD_BITS)];

    system_lock(&shard->lock);
    return shard;
}

/* The link to the key's entry, or the last of its bucket.  There must be buckets. */
static struct handle_entry **
link_to(struct handle_entry **buckets, size_t bucket_count, uint64_t key)
{
    struct handle_entry **link = &buckets[(mixed(key) >> 32) & (bucket_count - 1)];

    while (*link && (*link)->key != key)
        link = &(*link)->next;
    return link;
}

/* Entries with equal keys keep their order.  Without memory, the buckets just get longer. */
static void
grow(struct handle_shard *shard)
{
    size_t count = shard->bucket_count ? 2 * shard->bucket_count : 8;
    struct handle_entry **buckets = calloc(count, sizeof *buckets);

    if (!buckets)
        return;
    for (size_t i = 0; i < shard->bucket_count; i++) {
        for (struct handle_entry *entry; (entry = shard->buckets[i]);) {
            struct handle_entry **link = link_to(buckets, count, entry->key);

            while (*link)
                link = &(*link)->next;
            shard->buckets[i] = entry->next;
            entry->next = NULL;
            *link = entry;
        }
    }
    free(shard->buckets);
    shard->buckets = buckets;
    shard->bucket_count = count;
}

bool
handle_put(struct handle_map *map, uint64_t key, void *value)
{
    struct handle_shard *shard = lock_shard(map, key);

    if (shard->count >= shard->bucket_count)
        grow(shard);

    struct handle_entry *entry = shard->buckets ? malloc(sizeof *entry) : NULL;

    if (entry) {
        struct handle_entry **link = link_to(shard->buckets, shard->bucket_count, key);

        *entry = (struct handle_entry){*link, key, value};
        *link = entry;
        shard->count++;
    }
    system_unlock(&shard->lock);
    return entry;
}

static void *
find(struct handle_map *map, uint64_t key, bool removes)
{
    struct handle_shard *shard = lock_shard(map, key);
    struct handle_entry **link =
        shard->count ? link_to(shard->buckets, shard->bucket_count, key) : NULL;
    struct handle_entry *entry = link ? *link : NULL;
    void *value = entry ? entry->value : NULL;

    if (entry && removes) {
        *link = entry->next;
        shard->count--;
        free(entry);
    }
    system_unlock(&shard->lock);
    return value;
}

void *
handle_get(struct handle_map *map, uint64_t key)
{
    return find(map, key, false);
}

void *
handle_take(struct handle_map *map, uint64_t key)
{
    return find(map, key, true);
}

void
handle_map_release(struct handle_map *map, void (*release)(void *value))
{
    for (struct handle_shard *shard = map->shards; shard < map->shards + (1 << HANDLE_SHARD_BITS);
         shard++) {
        for (size_t i = 0; i < shard->bucket_count; i++) {
            for (struct handle_entry *entry; (entry = shard->buckets[i]); free(entry)) {
                shard->buckets[i] = entry->next;
                if (release)
                    release(entry->value);
            }
        }
        free(shard->buckets);
        *shard = (struct handle_shard){0};
    }
}
