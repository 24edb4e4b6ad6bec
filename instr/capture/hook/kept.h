/* Copies of the application's shaders and other blobs: one for equal bytes, however many pipelines
 * have them.  Any thread may call these. */
#ifndef PIXLOG_HOOK_KEPT_H
#define PIXLOG_HOOK_KEPT_H

#include "instr/capture/hook/system.h"

struct kept {
    /* What was learnt of the bytes.  These start as zeros, and are the user's. */
    struct system_lock lock;
    bool is_examined;
    void *notes;

    struct kept *next;
    size_t references;
    uint64_t hash;
    size_t size;
    uint8_t bytes[];
};

/* Adds a reference to the copy, which it makes if there is none.  NULL without memory. */
struct kept *kept_copy(const void *bytes, size_t size);

/* These take NULL.  The first returns its argument. */
struct kept *kept_hold(struct kept *kept);
void kept_release(struct kept *kept);

#endif
