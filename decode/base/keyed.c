#include "decode/base/keyed.h"

#include <stdlib.h>

#include "decode/base/os.h"

static void
fill_slot(struct keyed *table, const void *key, size_t place)
{
    uint64_t hash = key_hash(key);
    uint32_t tag = keyed_tag(table, hash);

    while (table->slots[hash & (table->slot_count - 1)])
        hash += KEYED_STEP;
    table->slots[hash & (table->slot_count - 1)] = tag | (uint32_t)(place + 1);
}

static bool
grow_slots(struct keyed *table, size_t item_size)
{
    size_t count = max_size(256, 4 * table->slot_count);
    uint32_t *slots = os_allocate_large(count, sizeof *slots);

    if (!slots)
        return false;
    free(table->slots);
    table->slots = slots;
    table->slot_count = count;
    for (size_t i = 0; i < table->count; i++)
        fill_slot(table, (char *)table->items + i * item_size, i);
    return true;
}

void *
keyed_add(struct keyed *table, size_t item_size, const void *key)
{
    if (table->count == table->capacity)
        table->items = array_grow(table->items, &table->capacity, table->count + 1, item_size);
    if (table->count == table->capacity ||
        (2 * table->count >= table->slot_count && !grow_slots(table, item_size)))
        return NULL;

    char *item = memset((char *)table->items + table->count * item_size, 0, item_size);

    fill_slot(table, key, table->count++);
    return memcpy(item, key, KEY_BYTES);
}

void
keyed_clear(struct keyed *table)
{
    if (table->count)
        memset(table->slots, 0, table->slot_count * sizeof *table->slots);
    table->count = 0;
}

void
keyed_release(struct keyed *table)
{
    free(table->items);
    free(table->slots);
    *table = (struct keyed){0};
}
