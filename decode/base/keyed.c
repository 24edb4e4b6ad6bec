#include "decode/base/keyed.h"

#include <stdlib.h>

#include "decode/base/os.h"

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
    for (uint32_t i = 0; i < table->count; i++)
        *keyed_slot(table, item_size, (char *)table->items + i * item_size) = i + 1;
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

    *keyed_slot(table, item_size, key) = (uint32_t)table->count + 1;
    table->count++;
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
