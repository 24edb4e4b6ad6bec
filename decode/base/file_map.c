#include "decode/base/file_map.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 16 };

struct file_slot {
    struct os_identity file;
    size_t value; /* 0: the slot is free */
};

static size_t
hash(struct os_identity file)
{
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    uint64_t sum = (file.device * golden_ratio + file.number) * golden_ratio;

    for (uint32_t character; file.name && (character = os_take_character(&file.name));)
        sum = (sum + character) * golden_ratio;
    return (size_t)(sum >> 32);
}

/* The file's slot, or the free one where it belongs. */
static struct file_slot *
find(const struct file_map *map, struct os_identity file)
{
    for (size_t at = hash(file);; at++) {
        struct file_slot *slot = &map->slots[at & (map->capacity - 1)];

        if (!slot->value || os_same_identity(slot->file, file))
            return slot;
    }
}

static bool
grow(struct file_map *map)
{
    struct file_map larger = {NULL, map->count, map->capacity ? 2 * map->capacity : FIRST_CAPACITY};

    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->slots[i].value)
            *find(&larger, map->slots[i].file) = map->slots[i];
    }
    free(map->slots);
    *map = larger;
    return true;
}

size_t
file_map_get(const struct file_map *map, struct os_identity file)
{
    return map->count ? find(map, file)->value : 0;
}

bool
file_map_set(struct file_map *map, struct os_identity file, size_t value, error_report *error)
{
    if (2 * map->count >= map->capacity && !grow(map))
        return fail_memory(error);

    struct file_slot *slot = find(map, file);

    map->count += !slot->value;
    *slot = (struct file_slot){file, value};
    return true;
}
