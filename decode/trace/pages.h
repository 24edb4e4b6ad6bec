/* Finds rows of numbers in a table's b-tree, five times as fast as SQL can give them.  The format
 * is https://sqlite.org/fileformat2.html.
 *
 * It takes only what decode/store/btree.c writes.  For anything else, damage included, it gives up,
 * and the caller asks SQLite.
 */
#ifndef PIXLOG_TRACE_PAGES_H
#define PIXLOG_TRACE_PAGES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PAGES_MAX_COLUMNS = 64, PAGES_MAX_DEPTH = 6, PAGES_MAX_SIZE = 65536 };

struct table_page {
    uint32_t number; /* 0: none is held */
    uint32_t cell_count;
    uint64_t first_id;                  /* of a leaf */
    uint8_t bytes[PAGES_MAX_SIZE + 32]; /* zeros after the page stop what runs past it */
};

/* Zero all but the first four.  It holds the path to the last row, so ask for IDs in order. */
struct table_cursor {
    bool (*read)(void *file, uint8_t *bytes, uint32_t size, uint64_t offset);
    void *file;
    uint32_t page_size, root;

    const struct table_page *leaf;
    struct table_page path[PAGES_MAX_DEPTH];
};

struct table_row {
    size_t count;   /* the columns after these hold their defaults */
    uint64_t nulls; /* a bit for each */
    double values[PAGES_MAX_COLUMNS];
};

bool table_find(struct table_cursor *cursor, uint32_t id, struct table_row *row);

#endif
