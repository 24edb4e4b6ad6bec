#include "decode/base/sort.h"

#include <string.h>

enum { FEW_ITEMS = 48, MAX_DIGIT_BITS = 11 };

static void
insertion_sort(struct sort_item *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct sort_item item = items[i];
        size_t at = i;

        for (; at > 0 && items[at - 1].key > item.key; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

static void
sort_by_digit(const struct sort_item *from, struct sort_item *to, size_t count, unsigned shift,
              unsigned bits)
{
    uint32_t next[1 << MAX_DIGIT_BITS], total = 0;
    size_t mask = ((size_t)1 << bits) - 1;

    memset(next, 0, (mask + 1) * sizeof next[0]);
    for (size_t i = 0; i < count; i++)
        next[from[i].key >> shift & mask]++;
    for (size_t digit = 0; digit <= mask; digit++) {
        uint32_t size = next[digit];

        next[digit] = total;
        total += size;
    }
    for (size_t i = 0; i < count; i++)
        to[next[from[i].key >> shift & mask]++] = from[i];
}

void
sort_by_key(struct sort_item *items, struct sort_item *spare, size_t count)
{
    unsigned bits = count < 1 << MAX_DIGIT_BITS ? 8 : MAX_DIGIT_BITS;
    struct sort_item *from = items, *to = spare;
    uint64_t varying = 0;

    if (count <= FEW_ITEMS) {
        insertion_sort(items, count);
        return;
    }
    for (size_t i = 1; i < count; i++)
        varying |= items[i].key ^ items[0].key;
    for (unsigned shift = 0; shift < 64; shift++) {
        if (!(varying >> shift & 1))
            continue;
        sort_by_digit(from, to, count, shift, bits);
        shift += bits - 1;
        to = from;
        from = from == items ? spare : items;
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
}

size_t
sort_lower_bound(const struct sort_item *items, size_t count, uint64_t key)
{
    size_t low = 0;

    while (count > 1) {
        size_t half = count / 2;

        low += items[low + half - 1].key < key ? half : 0;
        count -= half;
    }
    return low + (count && items[low].key < key);
}
