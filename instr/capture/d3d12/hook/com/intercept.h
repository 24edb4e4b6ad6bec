/* Intercepts COM methods by patching vtables in place, so objects keep their addresses and their
 * reference counts.
 *
 *     static void STDMETHODCALLTYPE
 *     dispatch(ID3D12GraphicsCommandList *list, UINT x, UINT y, UINT z)
 *     {
 *         COM_REAL(list, Dispatch)(list, x, y, z);
 *     }
 *
 *     static const struct com_method methods[] = {
 *         COM_METHOD(ID3D12GraphicsCommandList, Dispatch, dispatch),
 *     };
 *
 *     COM_INTERCEPT(list, methods);
 *
 * One interface can have many vtables: the debug layer has its own, and a list may change to
 * another when it is closed or reset.  Each keeps its own originals.  A patch reaches every object
 * that shares the vtable, so a hook must pass on calls for objects that it does not know.
 */
#ifndef PIXLOG_HOOK_INTERCEPT_H
#define PIXLOG_HOOK_INTERCEPT_H

#include <stdbool.h>
#include <stddef.h>

#include "instr/capture/d3d12/com.h"
#include "instr/format/bytes.h"

typedef void com_function(void);

struct com_method {
    const IID *iid; /* the first interface that has it */
    size_t slot;
    com_function *hook;
};

#define COM_SLOT(vtable_type, method) (offsetof(vtable_type, method) / sizeof(com_function *))

/* The conditional has the compiler check the hook's type. */
#define COM_METHOD(type, method, hook)                                                             \
    {                                                                                              \
        &IID_##type, COM_SLOT(type##Vtbl, method),                                                 \
            (com_function *)(1 ? (hook) : ((type##Vtbl *)0)->method)                               \
    }

/* Patches the methods whose interfaces the object has; it must have that of the first.  Several
 * tables may patch one vtable, but each method has one hook.  Once a vtable is patched, this costs
 * a few loads and takes no lock.  Returns false if it could not be patched. */
bool com_intercept(void *object, const struct com_method *methods, size_t count);
#define COM_INTERCEPT(object, methods) com_intercept(object, methods, COUNT_OF(methods))

/* The same for vtables that Windows builds and may fill in again, as it does for lists.  It looks
 * at every method, and takes whatever is not our hook for a new original.  Each hook of the table
 * must start with com_descend() and end with com_ascend(), in case that calls the hook again. */
bool com_reintercept(void *object, const struct com_method *methods, size_t count);
#define COM_REINTERCEPT(object, methods) com_reintercept(object, methods, COUNT_OF(methods))
void com_descend(void);
void com_ascend(void);

/* The method as it was before any patch, whether or not it has one. */
com_function *com_real(const void *object, size_t slot);
#define COM_REAL(object, method)                                                                   \
    ((__typeof__((object)->lpVtbl->method))com_real(                                               \
        object, COM_SLOT(__typeof__(*(object)->lpVtbl), method)))

/* The runtime may reach a hook from inside a call that a hook passed on, as when the debug layer
 * calls the object that it wraps.  com_enter() is then false, and the hook should only pass the
 * call on.  Otherwise it must end with com_leave(). */
bool com_enter(void);
void com_leave(void);

/* Another interface of the object, or NULL.  It adds no reference. */
void *com_as(void *object, const IID *iid);

/* Adds no reference, since the child has one. */
ID3D12Device *device_of(void *child);

/* Takes NULL. */
void com_release(void *object);

#endif
