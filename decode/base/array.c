#include "decode/base/array.h"

#include <stdint.h>
#include <stdlib.h>

void *
array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    size_t grown = max_size(max_size(wanted, 8), *capacity + *capacity / 2);
    void *moved = grown <= SIZE_MAX / item_size ? realloc(items, grown * item_size) : NULL;

    if (!moved)
        return items;
    *capacity = grown;
    return moved;
}
