/* Each tree keeps one open page on each level.  When a cell does not fit, that page is written,
 * a divider for it goes up a level, and the cell starts the next page.  So no page is ever empty.
 *
 *                     leaf cell               interior cell
 *   table             size, row ID, payload   child, the child's greatest row ID
 *   index             size, payload           child, size, payload
 *
 * Only a table's leaf keeps all its cells.  Any other page gives up its last one as the divider;
 * an interior page keeps that cell's child as its right child.
 */
#include "decode/store/btree.h"

#include <stdlib.h>

enum {
    PAGE_IS_LEAF = 0x08,
    INDEX_LEAF = 0x0A,
    TABLE_LEAF = 0x0D,

    LEAF_HEADER = 8,
    INTERIOR_HEADER = 12,
    POINTER_SIZE = 2,
    CHILD_SIZE = 4,

    HEADER_PAGE_SIZE = 16,
    HEADER_PAGE_COUNT = 28,
    HEADER_SIZE = 100,

    MAX_PAGE = 65536,
    MAX_DEPTH = 20, /* SQLite's own limit */
    BATCH_BYTES = 1 << 20,
};

struct cells {
    const uint8_t *bytes;
    const uint16_t *sizes;
    size_t used, count;
};

struct level {
    size_t used, count;
    uint8_t cells[MAX_PAGE];
    uint16_t sizes[MAX_PAGE / 4];
};

struct btree {
    struct btree_file *file;
    struct btree *next;
    uint32_t root;
    uint8_t leaf_type;
    size_t max_cell; /* a larger one would need overflow pages */
    struct level *levels[MAX_DEPTH];
};

struct btree_file {
    struct os_file *file;
    size_t page_size;
    uint32_t lock_page, written_pages, batch_pages;
    struct btree *trees;
    uint8_t batch[BATCH_BYTES];
};

static uint32_t
get_big_endian(const uint8_t *at, unsigned size)
{
    uint32_t value = 0;

    while (size--)
        value = value << 8 | *at++;
    return value;
}

static void
put_big_endian(uint8_t *at, unsigned size, size_t value)
{
    for (; size--; value >>= 8)
        at[size] = (uint8_t)value;
}

static size_t
varint_size(const uint8_t *at)
{
    size_t size = 1;

    while (at[size - 1] & 0x80)
        size++;
    return size;
}

bool
btree_rows_reset(struct btree_rows *rows, size_t count, unsigned columns)
{
    size_t largest = BTREE_MAX_CELL - 9 * (BTREE_MAX_COLUMNS - (size_t)columns);

    /* Another core may have read these last.  Taking them back from its cache in one sweep is much
     * quicker than a row at a time. */
    if (rows->bytes.count)
        memset(rows->bytes.items, 0, rows->bytes.count);
    rows->bytes.count = rows->sizes.count = 0;
    if (count * largest > rows->bytes.capacity) { /* most of it is never used, so do not copy it */
        free(rows->bytes.items);
        rows->bytes.items = NULL;
    }
    return array_reserve(&rows->bytes, count * largest) && array_reserve(&rows->sizes, count);
}

void
btree_rows_free(struct btree_rows *rows)
{
    free(rows->bytes.items);
    free(rows->sizes.items);
}

static uint64_t
page_offset(const struct btree_file *file, uint32_t page)
{
    return (uint64_t)(page - 1) * file->page_size;
}

static bool
write_batch(struct btree_file *file, error_report *error)
{
    uint64_t offset = page_offset(file, file->written_pages + 1);
    size_t size = file->batch_pages * file->page_size;

    if (!os_write_behind(file->file, offset, file->batch, size, error))
        return false;
    file->written_pages += file->batch_pages;
    file->batch_pages = 0;
    return true;
}

static uint8_t *
new_page(struct btree_file *file, uint32_t *number, error_report *error)
{
    for (;;) {
        if (file->batch_pages * file->page_size == BATCH_BYTES && !write_batch(file, error))
            return NULL;
        uint8_t *page = file->batch + file->batch_pages++ * file->page_size;

        *number = file->written_pages + file->batch_pages;
        if (*number != file->lock_page)
            return page;
        memset(page, 0, file->page_size);
    }
}

static size_t
header_size(unsigned depth)
{
    return depth ? INTERIOR_HEADER : LEAF_HEADER;
}

/* Those of its open page.  They stay until more are added. */
static struct cells
empty_level(struct level *level)
{
    const struct cells cells = {level->cells, level->sizes, level->used, level->count};

    level->used = level->count = 0;
    return cells;
}

static void
format_page(const struct btree *tree, unsigned depth, struct cells cells, uint32_t right_child,
            uint8_t *page)
{
    size_t content = tree->file->page_size - cells.used, offset = content;
    uint8_t *pointer = page + header_size(depth);

    memset(page, 0, content);
    page[0] = depth ? tree->leaf_type & (uint8_t)~PAGE_IS_LEAF : tree->leaf_type;
    put_big_endian(page + 3, 2, cells.count);
    put_big_endian(page + 5, 2, content); /* 65,536 is written as 0 */
    if (depth)
        put_big_endian(page + 8, CHILD_SIZE, right_child);
    for (size_t i = 0; i < cells.count; i++, pointer += POINTER_SIZE) {
        put_big_endian(pointer, POINTER_SIZE, offset);
        offset += cells.sizes[i];
    }
    memcpy(page + content, cells.bytes, cells.used);
}

static bool add_cells(struct btree *tree, unsigned depth, const uint8_t *cells,
                      const uint16_t *sizes, size_t count, error_report *error);

static bool
close_full_page(struct btree *tree, unsigned depth, struct cells cells, error_report *error)
{
    size_t key_size = cells.sizes[cells.count - 1];
    const uint8_t *key = cells.bytes + cells.used - key_size;
    uint8_t divider[CHILD_SIZE + BTREE_MAX_CELL];
    uint32_t number, right_child = 0;

    if (depth == 0 && tree->leaf_type == TABLE_LEAF) {
        key += varint_size(key);
        key_size = varint_size(key);
    } else {
        cells.used -= key_size;
        cells.count--;
    }
    if (depth > 0) {
        right_child = get_big_endian(key, CHILD_SIZE);
        key += CHILD_SIZE;
        key_size -= CHILD_SIZE;
    }

    uint8_t *page = new_page(tree->file, &number, error);
    uint16_t divider_size = (uint16_t)(CHILD_SIZE + key_size);

    if (!page)
        return false;
    put_big_endian(divider, CHILD_SIZE, number);
    memcpy(divider + CHILD_SIZE, key, key_size);
    format_page(tree, depth, cells, right_child, page);
    return add_cells(tree, depth + 1, divider, &divider_size, 1, error);
}

static bool
add_cells(struct btree *tree, unsigned depth, const uint8_t *cells, const uint16_t *sizes,
          size_t count, error_report *error)
{
    size_t usable = tree->file->page_size - header_size(depth);

    if (!tree->levels[depth])
        tree->levels[depth] = calloc(1, sizeof(struct level));
    struct level *level = tree->levels[depth];

    if (!level)
        return fail_memory(error);
    for (;;) {
        size_t room = usable - level->used - POINTER_SIZE * level->count, taken = 0, bytes = 0;

        while (taken < count && bytes + sizes[taken] + POINTER_SIZE * (taken + 1) <= room)
            bytes += sizes[taken++];

        struct cells full = {cells, sizes, bytes, taken};

        if (level->count || taken == count) { /* else they make a page by themselves */
            memcpy(level->cells + level->used, cells, bytes);
            memcpy(level->sizes + level->count, sizes, taken * sizeof *sizes);
            level->used += bytes;
            level->count += taken;
            if (taken == count)
                return true;
            full = empty_level(level);
        }
        if (!close_full_page(tree, depth, full, error))
            return false;
        cells += bytes;
        sizes += taken;
        count -= taken;
    }
}

bool
btree_append(struct btree *tree, const struct btree_rows *rows, error_report *error)
{
    if (tree->max_cell < BTREE_MAX_CELL) {
        array_for (const uint16_t, size, &rows->sizes) {
            if (*size > tree->max_cell)
                return fail(error, UNSUPPORTED, "%s: a row of %u bytes is too large for its page",
                            os_name(tree->file->file), *size);
        }
    }
    return !rows->sizes.count ||
           add_cells(tree, 0, rows->bytes.items, rows->sizes.items, rows->sizes.count, error);
}

/* Each open page is the right child of the one above it, and the highest is the root. */
static bool
finish_tree(struct btree *tree, error_report *error)
{
    struct btree_file *file = tree->file;
    uint32_t child = 0;
    unsigned depth = 0;

    if (!tree->levels[0])
        return true;
    for (; tree->levels[depth + 1]; depth++) {
        uint32_t number;
        uint8_t *page = new_page(file, &number, error);

        if (!page)
            return false;
        format_page(tree, depth, empty_level(tree->levels[depth]), child, page);
        child = number;
    }
    if (!write_batch(file, error))
        return false;
    format_page(tree, depth, empty_level(tree->levels[depth]), child, file->batch);
    return os_write(file->file, page_offset(file, tree->root), file->batch, file->page_size, error);
}

struct btree *
btree_open(struct btree_file *file, uint32_t root, error_report *error)
{
    uint8_t header[LEAF_HEADER];

    if (!os_read(file->file, page_offset(file, root), header, sizeof header, error))
        return NULL;
    if ((header[0] != TABLE_LEAF && header[0] != INDEX_LEAF) || get_big_endian(header + 3, 2)) {
        (void)fail(error, MALFORMED, "%s: page %u is not an empty b-tree", os_name(file->file),
                   root);
        return NULL;
    }

    struct btree *tree = calloc(1, sizeof *tree);

    if (!tree) {
        (void)fail_memory(error);
        return NULL;
    }
    *tree = (struct btree){.file = file, .next = file->trees, .root = root, .leaf_type = header[0]};
    tree->max_cell =
        header[0] == TABLE_LEAF ? file->page_size - 35 : (file->page_size - 12) * 64 / 255 - 23;
    file->trees = tree;
    return tree;
}

struct btree_file *
btree_file_open(struct os_file *os_file, uint32_t lock_byte, error_report *error)
{
    uint8_t header[HEADER_SIZE];

    if (!os_read(os_file, 0, header, sizeof header, error))
        return NULL;

    struct btree_file *file = calloc(1, sizeof *file);
    uint32_t page_size = get_big_endian(header + HEADER_PAGE_SIZE, 2);

    if (!file) {
        (void)fail_memory(error);
        return NULL;
    }
    file->file = os_file;
    file->page_size = page_size == 1 ? MAX_PAGE : page_size;
    file->lock_page = (uint32_t)(lock_byte / file->page_size + 1);
    file->written_pages = get_big_endian(header + HEADER_PAGE_COUNT, 4);
    return file;
}

bool
btree_file_finish(struct btree_file *file, error_report *error)
{
    uint8_t page_count[4];

    for (struct btree *tree = file->trees; tree; tree = tree->next) {
        if (!finish_tree(tree, error))
            return false;
    }
    put_big_endian(page_count, sizeof page_count, file->written_pages);
    return os_write(file->file, HEADER_PAGE_COUNT, page_count, sizeof page_count, error);
}

void
btree_file_free(struct btree_file *file)
{
    while (file && file->trees) {
        struct btree *tree = file->trees;

        file->trees = tree->next;
        for (unsigned depth = 0; depth < MAX_DEPTH; depth++)
            free(tree->levels[depth]);
        free(tree);
    }
    free(file);
}
