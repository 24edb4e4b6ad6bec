/* A hash table that keeps its items in the order in which they were added. */
#ifndef PIXLOG_BASE_KEYED_H
#define PIXLOG_BASE_KEYED_H

#include <stdint.h>
#include <string.h>

#include "decode/base/array.h"

/* Each item starts with a key of three words. */
enum { KEY_BYTES = 3 * sizeof(uint32_t), KEYED_STEP = 9 };

/* A zeroed one is empty. */
struct keyed {
    void *items;
    size_t count, capacity;
    uint32_t *slots; /* below slot_count, a place in `items` plus one; above, bits of its hash */
    size_t slot_count;
};

#define keyed_for(type, item, table)                                                               \
    for (type *item = (table)->items; item && item < (type *)(table)->items + (table)->count;      \
         item++)

/* One at a time: a wider read of a key that was just written would stall. */
static inline uint32_t
key_word(const void *key, size_t index)
{
    uint32_t word;

    memcpy(&word, (const char *)key + index * sizeof word, sizeof word);
    return word;
}

static inline bool
keys_are_equal(const void *a, const void *b)
{
    return key_word(a, 0) == key_word(b, 0) && key_word(a, 1) == key_word(b, 1) &&
           key_word(a, 2) == key_word(b, 2);
}

/* Keys that differ only in the low bits of their first word share a cache line. */
static inline uint64_t
key_hash(const void *key)
{
    const uint64_t golden = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t hash = ((key_word(key, 0) >> 3) * golden + key_word(key, 1)) * golden;

    return ((hash ^ hash >> 32 ^ key_word(key, 2)) * golden >> 32 << 3) + (key_word(key, 0) & 7);
}

/* Where the search for a key starts, for a PREFETCH. */
static inline const uint32_t *
keyed_first_slot(const struct keyed *table, const void *key)
{
    return table->slots ? &table->slots[key_hash(key) & (table->slot_count - 1)] : NULL;
}

/* So that a search seldom has to look at another key's item. */
static inline uint32_t
keyed_tag(const struct keyed *table, uint64_t hash)
{
    return (uint32_t)hash & ~(uint32_t)(table->slot_count - 1);
}

/* NULL if no item has this key. */
static inline void *
keyed_find(const struct keyed *table, size_t item_size, const void *key)
{
    uint64_t hash = key_hash(key);
    uint32_t tag = keyed_tag(table, hash), slot;

    for (; table->count && (slot = table->slots[hash & (table->slot_count - 1)]);
         hash += KEYED_STEP) {
        size_t place = (slot ^ tag) - 1;

        if (place < table->count && keys_are_equal((char *)table->items + place * item_size, key))
            return (char *)table->items + place * item_size;
    }
    return NULL;
}

void *keyed_add(struct keyed *table, size_t item_size, const void *key);

/* The item with this key; a new one is otherwise zero.  NULL if memory runs out.  Items move when
 * one is added. */
static inline void *
keyed_get(struct keyed *table, size_t item_size, const void *key, bool *is_new)
{
    void *item = keyed_find(table, item_size, key);

    *is_new = !item;
    return item ? item : keyed_add(table, item_size, key);
}

void keyed_clear(struct keyed *table);
void keyed_release(struct keyed *table);

#endif
