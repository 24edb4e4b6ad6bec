/* A hash table whose keys are bytes.  It cannot be walked, so addresses in keys never reach the
 * output.  A zeroed one is empty. */
#ifndef PIXLOG_UTIL_MAP_H
#define PIXLOG_UTIL_MAP_H

#include "instr/util/context.h"

struct map_entry {
    struct span key;
    uint32_t hash;
    bool is_new; /* made by the latest cx_map_entry() for this key */
    union {
        void *pointer;
        size_t number;
    };
};

struct map {
    struct map_entry *entries;
    size_t count, capacity;
};

/* Adds a zeroed entry if there is none.  It is valid until the next is added. */
struct map_entry *cx_map_entry(struct context *cx, struct map *map, struct span key);

/* NULL if there is none. */
struct map_entry *cx_map_find(const struct map *map, struct span key);

/* For a map of pointers.  The first gives NULL for a key that it lacks. */
static inline void *
map_get(const struct map *map, struct span key)
{
    const struct map_entry *found = cx_map_find(map, key);

    return found ? found->pointer : NULL;
}

static inline void
map_put(struct context *cx, struct map *map, struct span key, const void *pointer)
{
    cx_map_entry(cx, map, key)->pointer = (void *)pointer;
}

#define KEY_OF(object) ((struct span){(const uint8_t *)&(object), sizeof(object)})

#endif
