/* The IDs that all of a process's shaders share. */
#ifndef PIXLOG_HOOK_SITE_IDS_H
#define PIXLOG_HOOK_SITE_IDS_H

#include <stdbool.h>
#include <stdint.h>

#define SITE_IDS_USED_UP "the capture's 65,536 site IDs are used up"

/* Takes `count` in a row, for good.  False if fewer are left.  Any thread may call it. */
bool site_ids_take(uint32_t count, uint32_t *first);

#endif
