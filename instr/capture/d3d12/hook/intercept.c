#include "instr/capture/d3d12/hook/intercept.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "instr/capture/hook/system.h"

enum { MAX_SLOTS = 128, BUCKETS = 64 };

typedef _Atomic(com_function *) atomic_function;

/* These are never freed or unlinked, so that readers need no lock. */
struct patched_vtable {
    const struct patched_vtable *next;
    const atomic_function *slots;
    atomic_function originals[MAX_SLOTS], hooks[MAX_SLOTS]; /* NULL where there is no patch */
};

static _Atomic(const struct patched_vtable *) buckets[BUCKETS];
static struct system_lock patching;
static _Thread_local bool is_in_hook;

static const atomic_function *
slots_of(const void *object)
{
    return *(const atomic_function *const *)object;
}

static size_t
bucket_of(const atomic_function *slots)
{
    return (uintptr_t)slots / sizeof *slots % BUCKETS;
}

static struct patched_vtable *
find_vtable(const atomic_function *slots)
{
    const struct patched_vtable *vtable = buckets[bucket_of(slots)];

    while (vtable && vtable->slots != slots)
        vtable = vtable->next;
    return (struct patched_vtable *)vtable;
}

static struct patched_vtable *
add_vtable(const atomic_function *slots)
{
    struct patched_vtable *vtable = calloc(1, sizeof *vtable);

    if (vtable) {
        vtable->slots = slots;
        vtable->next = buckets[bucket_of(slots)];
        buckets[bucket_of(slots)] = vtable;
    }
    return vtable;
}

/* Another tool may give an object a copy of a vtable that has our hooks in it. */
static com_function *
behind_hook(com_function *function, size_t slot)
{
    for (size_t i = 0; i < BUCKETS; i++) {
        for (const struct patched_vtable *vtable = buckets[i]; vtable; vtable = vtable->next) {
            if (vtable->hooks[slot] == function)
                return vtable->originals[slot];
        }
    }
    return function;
}

/* The slot may hold another tool's hook, which calls ours.  If it holds the original again, then
 * the library was unloaded and loaded anew. */
static bool
is_patched(const struct patched_vtable *vtable, size_t slot)
{
    com_function *original = vtable ? vtable->originals[slot] : NULL;

    return original && vtable->slots[slot] != original;
}

static bool
patch(const atomic_function *slots, const struct com_method *method)
{
    struct patched_vtable *vtable = find_vtable(slots);
    const void *hook;

    if (method->slot >= MAX_SLOTS)
        return false;
    if (is_patched(vtable, method->slot))
        return true;
    vtable = vtable ? vtable : add_vtable(slots);
    if (!vtable)
        return false;
    vtable->originals[method->slot] = behind_hook(slots[method->slot], method->slot);
    vtable->hooks[method->slot] = method->hook;
    memcpy(&hook, &method->hook, sizeof hook);
    return system_patch((void *)&slots[method->slot], hook);
}

bool
com_intercept(void *object, const struct com_method *methods, size_t count)
{
    if (is_patched(find_vtable(slots_of(object)), methods->slot))
        return true;
    if (!com_as(object, methods->iid))
        return false;

    bool done = true;

    /* The first goes last, since it tells other threads that all are done. */
    for (size_t i = count; done && i-- > 0;) {
        const void *view = com_as(object, methods[i].iid);

        system_lock(&patching);
        done = !view || patch(slots_of(view), &methods[i]);
        system_unlock(&patching);
    }
    return done;
}

com_function *
com_real(const void *object, size_t slot)
{
    const atomic_function *slots = slots_of(object);
    /* Read before the original, which a patch stores first. */
    com_function *current = slots[slot];
    const struct patched_vtable *vtable = find_vtable(slots);

    if (slot >= MAX_SLOTS)
        return current;
    if (!vtable)
        return behind_hook(current, slot);

    com_function *original = vtable->originals[slot];

    return original ? original : current;
}

bool
com_enter(void)
{
    bool was_in_hook = is_in_hook;

    is_in_hook = true;
    return !was_in_hook;
}

void
com_leave(void)
{
    is_in_hook = false;
}

void *
com_as(void *object, const IID *iid)
{
    IUnknown *unknown = object, *view = NULL;

    if (FAILED(COM_CALL(unknown, QueryInterface, iid, (void **)&view)) || !view)
        return NULL;
    /* The caller's own reference outlasts this one, so a hook of Release has nothing to learn. */
    COM_REAL(view, Release)(view);
    return view;
}

void
com_release(void *object)
{
    if (object)
        COM_GET((IUnknown *)object, Release);
}
