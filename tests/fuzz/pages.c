#include <stdlib.h>
#include <string.h>

#include "decode/trace/pages.h"
#include "tests/fuzz/fuzz.h"

struct file {
    const uint8_t *bytes;
    size_t size;
};

static bool
read_page(void *own, uint8_t *bytes, uint32_t size, uint64_t offset)
{
    const struct file *file = own;

    return offset + size <= file->size && memcpy(bytes, file->bytes + offset, size);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct table_cursor *cursor = calloc(1, sizeof *cursor);
    struct file file = {data, size};
    struct table_row row;

    if (!cursor)
        abort();
    cursor->read = read_page;
    cursor->file = &file;
    cursor->page_size = 512;
    cursor->root = 2;
    for (uint32_t id = 0; id < 200; id++) {
        if (table_find(cursor, id, &row) && row.count > PAGES_MAX_COLUMNS)
            abort();
    }
    free(cursor);
    return 0;
}
