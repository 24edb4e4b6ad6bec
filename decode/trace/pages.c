#include "decode/trace/pages.h"

#include <string.h>

enum {
    TABLE_INTERIOR = 0x05,
    TABLE_LEAF = 0x0D,
    LEAF_HEADER = 8,
    INTERIOR_HEADER = 12,
    CHILD_SIZE = 4,
    OVERFLOW_MARGIN = 35 + 255, /* a longer payload than the page less this may go on elsewhere */
    TYPE_REAL = 7,
    TYPE_ONE = 9,
};

static inline uint64_t
load_be64(const uint8_t *at)
{
    return (uint64_t)at[0] << 56 | (uint64_t)at[1] << 48 | (uint64_t)at[2] << 40 |
           (uint64_t)at[3] << 32 | (uint64_t)at[4] << 24 | (uint64_t)at[5] << 16 |
           (uint64_t)at[6] << 8 | at[7];
}

static inline uint64_t
take_varint(const uint8_t **at)
{
    uint64_t value = 0;

    for (unsigned i = 0; i < 8; i++) {
        value = value << 7 | (**at & 0x7F);
        if (!(*(*at)++ & 0x80))
            return value;
    }
    return value << 8 | *(*at)++;
}

static inline bool
is_leaf(const struct table_page *page)
{
    return page->bytes[0] == TABLE_LEAF;
}

static inline const uint8_t *
cell_at(const struct table_page *page, size_t index)
{
    const uint8_t *pointer =
        page->bytes + (is_leaf(page) ? LEAF_HEADER : INTERIOR_HEADER) + 2 * index;

    return page->bytes + (pointer[0] << 8 | pointer[1]);
}

static inline uint64_t
id_at(const struct table_page *page, size_t index)
{
    const uint8_t *at = cell_at(page, index);

    if (is_leaf(page))
        take_varint(&at);
    else
        at += CHILD_SIZE;
    return take_varint(&at);
}

/* The first cell whose ID is at least `id`. */
static size_t
search(const struct table_page *page, uint32_t id)
{
    size_t low = 0, high = page->cell_count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (id_at(page, middle) < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool
load_page(const struct table_cursor *cursor, struct table_page *page, uint32_t number)
{
    if (page->number == number)
        return number;
    page->number = 0;
    if (number < 2 || !cursor->read(cursor->file, page->bytes, cursor->page_size,
                                    (uint64_t)(number - 1) * cursor->page_size))
        return false;
    page->cell_count = (uint32_t)(page->bytes[3] << 8 | page->bytes[4]);
    if ((!is_leaf(page) && page->bytes[0] != TABLE_INTERIOR) || !page->cell_count ||
        INTERIOR_HEADER + 2 * page->cell_count > cursor->page_size)
        return false;
    page->first_id = id_at(page, 0);
    page->number = number;
    return true;
}

static const uint8_t *
find_cell(struct table_cursor *cursor, uint32_t id)
{
    const struct table_page *leaf = cursor->leaf;
    uint32_t number = cursor->root;

    /* IDs seldom have gaps. */
    if (leaf && id - leaf->first_id < leaf->cell_count &&
        id_at(leaf, (size_t)(id - leaf->first_id)) == id)
        return cell_at(leaf, (size_t)(id - leaf->first_id));
    cursor->leaf = NULL;
    for (struct table_page *page = cursor->path;
         page < cursor->path + PAGES_MAX_DEPTH && load_page(cursor, page, number); page++) {
        size_t index = search(page, id);

        if (is_leaf(page)) {
            cursor->leaf = page;
            return index < page->cell_count && id_at(page, index) == id ? cell_at(page, index)
                                                                        : NULL;
        }
        number = (uint32_t)(load_be64(index < page->cell_count ? cell_at(page, index)
                                                               : page->bytes + LEAF_HEADER) >>
                            32);
    }
    return NULL;
}

bool
table_find(struct table_cursor *cursor, uint32_t id, struct table_row *row)
{
    static const uint8_t sizes[TYPE_ONE + 1] = {0, 1, 2, 3, 4, 6, 8, 8, 0, 0};
    const uint8_t *at = find_cell(cursor, id);

    if (!at)
        return false;

    uint64_t size = take_varint(&at);

    take_varint(&at);
    if (size > cursor->page_size - OVERFLOW_MARGIN ||
        (uint64_t)(at - cursor->leaf->bytes) + size > cursor->page_size || at[0] < 1 ||
        at[0] > PAGES_MAX_COLUMNS || at[0] > size)
        return false;

    const uint8_t *types = at + 1, *value = at + at[0], *end = at + size;

    row->count = (size_t)at[0] - 1;
    row->nulls = 0;
    for (size_t i = 0; i < row->count; i++) {
        unsigned type = types[i];

        if (type > TYPE_ONE || value + sizes[type] > end)
            return false;

        uint64_t bits = load_be64(value);

        if (type == TYPE_REAL)
            memcpy(&row->values[i], &bits, sizeof bits);
        else
            row->values[i] =
                sizes[type] ? (double)((int64_t)bits >> (64 - 8 * sizes[type])) : type == TYPE_ONE;
        row->nulls |= (uint64_t)(type == 0) << i;
        value += sizes[type];
    }
    return true;
}
