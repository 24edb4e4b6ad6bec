/* The root signatures that a container carries beside its code: the RTS0 part, and a library's
 * subobjects.  This reads no code, so it takes DXBC and any shader model. */
#ifndef PIXLOG_DXIL_CARRIED_ROOTS_H
#define PIXLOG_DXIL_CARRIED_ROOTS_H

#include "instr/container/container.h"

struct carried_root {
    struct span bytes;
    const char *name; /* of its subobject; NULL for the RTS0 part, which comes first */
    bool is_local_subobject;
    size_t record_at; /* in the table of subobjects */
};

typedef VEC(struct carried_root) carried_roots;

carried_roots carried_roots_find(struct context *cx, const struct dxbc *container);

/* Takes all that were found, some with other bytes. */
void carried_roots_replace(struct context *cx, struct dxbc *container, const carried_roots *roots);

#endif
