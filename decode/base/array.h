/* Growable arrays.  A zeroed one is empty; free(array.items) releases it. */
#ifndef PIXLOG_BASE_ARRAY_H
#define PIXLOG_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Returns `items` unchanged, and leaves `capacity` alone, if memory runs out. */
void *array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);

/* Makes room for `wanted` items in all; false if memory runs out. */
#define array_reserve(array, wanted)                                                               \
    (((array)->items && (wanted) <= (array)->capacity) ||                                          \
     ((array)->items =                                                                             \
          array_grow((array)->items, &(array)->capacity, wanted, sizeof *(array)->items),          \
      (array)->items && (wanted) <= (array)->capacity))

#define array_push(array, ...)                                                                     \
    (array_reserve(array, (array)->count + 1) &&                                                   \
     ((array)->items[(array)->count++] = (__VA_ARGS__), true))

#define array_for(type, item, array)                                                               \
    for (type *item = (array)->items; item && item < (array)->items + (array)->count; item++)

static inline size_t
min_size(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t
max_size(size_t a, size_t b)
{
    return a > b ? a : b;
}

#endif
