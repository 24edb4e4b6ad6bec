/* The start and the end of a hook, for the methods of an object that has a datum of the hook's. */
#ifndef PIXLOG_HOOK_ENTER_H
#define PIXLOG_HOOK_ENTER_H

#include "instr/capture/d3d12/hook/com/attached.h"
#include "instr/capture/d3d12/hook/com/intercept.h"

/* The datum, or NULL if the call should only be passed on.  Give either to leave_attached(). */
static inline void *
enter_attached(void *object, const struct attached_kind *kind)
{
    com_descend();
    if (!com_enter())
        return NULL;

    void *datum = attached(object, kind);

    if (!datum)
        com_leave();
    return datum;
}

static inline void
leave_attached(const void *datum)
{
    if (datum)
        com_leave();
    com_ascend();
}

#endif
