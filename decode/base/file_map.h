/* A number for each file or folder, whichever path leads to it.  A zeroed map is empty, and
 * free(map.slots) releases it. */
#ifndef PIXLOG_BASE_FILE_MAP_H
#define PIXLOG_BASE_FILE_MAP_H

#include "decode/base/os.h"

struct file_map {
    struct file_slot *slots;
    size_t count, capacity;
};

/* 0 for a file that was never set. */
size_t file_map_get(const struct file_map *map, struct os_identity file);

/* `value` is not 0.  The identity's name must outlive the map. */
bool file_map_set(struct file_map *map, struct os_identity file, size_t value, error_report *error);

#endif
