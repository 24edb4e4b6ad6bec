#include "instr/util/map.h"

static uint32_t
hash_of(struct span key)
{
    const uint64_t odd = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t hash = key.size;
    size_t at = 0;

    for (; at + 8 <= key.size; at += 8)
        hash = (hash ^ hash >> 29 ^ load_le64(key.bytes + at)) * odd;
    for (; at + 4 <= key.size; at += 4)
        hash = (hash ^ hash >> 29 ^ load_le32(key.bytes + at)) * odd;
    for (; at < key.size; at++)
        hash = (hash ^ key.bytes[at]) * odd;
    return (uint32_t)((hash ^ hash >> 29) * odd >> 32);
}

static struct map_entry *
probe(const struct map *map, struct span key, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        struct map_entry *entry = &map->entries[at & (map->capacity - 1)];

        if (!entry->key.bytes || (entry->hash == hash && span_equal(entry->key, key)))
            return entry;
    }
}

static void
grow(struct context *cx, struct map *map)
{
    struct map old = *map;

    map->capacity = old.capacity ? 2 * old.capacity : 16;
    map->entries = cx_array(cx, struct map_entry, map->capacity);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.entries[i].key.bytes)
            *probe(map, old.entries[i].key, old.entries[i].hash) = old.entries[i];
    }
}

struct map_entry *
cx_map_entry(struct context *cx, struct map *map, struct span key)
{
    uint32_t hash = hash_of(key);

    if (2 * map->count >= map->capacity)
        grow(cx, map);

    struct map_entry *entry = probe(map, key, hash);

    entry->is_new = !entry->key.bytes;
    if (entry->is_new) {
        entry->key = (struct span){cx_copy(cx, key.bytes, key.size, 1), key.size};
        entry->hash = hash;
        map->count++;
    }
    return entry;
}

struct map_entry *
cx_map_find(const struct map *map, struct span key)
{
    struct map_entry *entry = map->count ? probe(map, key, hash_of(key)) : NULL;

    return entry && entry->key.bytes ? entry : NULL;
}
