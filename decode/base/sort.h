/* A stable sort whose time is linear, and which skips the bits that all keys share. */
#ifndef PIXLOG_BASE_SORT_H
#define PIXLOG_BASE_SORT_H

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

#endif
