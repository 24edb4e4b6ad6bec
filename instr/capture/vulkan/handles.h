/* Maps handles, or other numbers, to what the layer knows of them.  Any thread may call these. */
#ifndef PIXLOG_VULKAN_HANDLES_H
#define PIXLOG_VULKAN_HANDLES_H

#include "instr/capture/hook/system.h"

#define HANDLE_KEY(handle) ((uint64_t)(handle))

enum { HANDLE_SHARD_BITS = 4 };

/* Starts as zeros.  It has shards so that recording threads seldom meet at a lock. */
struct handle_map {
    struct handle_shard {
        struct system_lock lock;
        struct handle_entry **buckets;
        size_t bucket_count, count;
    } shards[1 << HANDLE_SHARD_BITS];
};

/* It hides any value that the key has, until it is taken.  False without memory. */
bool handle_put(struct handle_map *map, uint64_t key, void *value);

/* NULL if there is none.  The second removes it. */
void *handle_get(struct handle_map *map, uint64_t key);
void *handle_take(struct handle_map *map, uint64_t key);

/* Calls `release` for each value, unless it is NULL.  No other thread may use the map. */
void handle_map_release(struct handle_map *map, void (*release)(void *value));

#endif
