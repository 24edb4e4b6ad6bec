/* The hook's own data on Direct3D objects.  It hangs in their private data, so it holds no
 * reference to them and dies with them. */
#ifndef PIXLOG_HOOK_ATTACHED_H
#define PIXLOG_HOOK_ATTACHED_H

#include <stdbool.h>
#include <stddef.h>

/* An object has at most one datum of each kind.  The struct's address tells the kinds apart. */
struct attached_kind {
    /* Called from the object's destructor, on any thread.  It must not use the object. */
    void (*destroy)(void *data);
};

/* `object` is any ID3D12Object.  Returns its datum of this kind: `data`, or the one that it had
 * already, or NULL if it could take none.  In the last two cases `data` is destroyed. */
void *attach(void *object, const struct attached_kind *kind, void *data);

/* NULL if there is none, or no object.  Finding a datum seldom takes a lock or calls the object. */
void *attached(void *object, const struct attached_kind *kind);

/* What the application gave SetName() or WKPDID_D3DDebugObjectName, in UTF-8 and cut to fit.
 * Returns false, and gives "", if it gave none. */
bool object_name(void *object, char *name, size_t size);

#endif
