/* A stable sort whose time is linear, and which skips the bits that all keys share. */
#ifndef PIXLOG_BASE_SORT_H
#define PIXLOG_BASE_SORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct sort_item {
    uint64_t key;
    uint32_t index;
};

/* `spare` has room for `count` items. */
void sort_by_key(struct sort_item *items, struct sort_item *spare, size_t count);

/* The place of the first sorted item whose key is at least `key`. */
size_t sort_lower_bound(const struct sort_item *items, size_t count, uint64_t key);

/* Whether no other of the sorted items has its key. */
static inline bool
sort_is_alone(const struct sort_item *items, size_t count, size_t place)
{
    return (!place || items[place - 1].key != items[place].key) &&
           (place + 1 == count || items[place + 1].key != items[place].key);
}

#endif
