#include "instr/capture/d3d12/hook/com/intercept.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "instr/capture/hook/system.h"

enum { MAX_SLOTS = 128, BUCKETS = 64, GENERATIONS = 4, MAX_DEPTH = 16 };

typedef _Atomic(com_function *) atomic_function;

/* These are never freed or unlinked, so that readers need no lock. */
struct patched_vtable {
    const struct patched_vtable *next;
    const atomic_function *slots;
    atomic_function hooks[MAX_SLOTS];                  /* NULL where there is no patch */
    atomic_function originals[MAX_SLOTS][GENERATIONS]; /* the latest first */

    /* The other slots, up to the last patch.  The vtable itself may have been freed. */
    atomic_function unpatched[MAX_SLOTS];
    _Atomic size_t length;
};

static _Atomic(const struct patched_vtable *) buckets[BUCKETS];
static struct system_lock patching;

/* The call that a hook passed on. */
struct passed {
    const void *object;
    const atomic_function *originals;
};

static _Thread_local struct {
    bool is_in_hook;
    size_t depth;
    struct passed passed[MAX_DEPTH];
} thread;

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

static size_t
count_agreements(const struct patched_vtable *vtable, const atomic_function *copy)
{
    size_t count = 0;

    for (size_t slot = 0; slot < vtable->length; slot++)
        count += !vtable->hooks[slot] && vtable->unpatched[slot] == copy[slot];
    return count;
}

/* What an unknown vtable has in the slot, or had.  It may be a copy that someone made of one with
 * our hooks, and then it is of the one that it is most like. */
static com_function *
behind_hook(const atomic_function *slots, size_t slot, com_function *current)
{
    com_function *original = current;
    size_t best = 0;

    for (size_t i = 0; current && i < BUCKETS; i++) {
        for (const struct patched_vtable *vtable = buckets[i]; vtable; vtable = vtable->next) {
            size_t score = vtable->hooks[slot] == current ? 1 + count_agreements(vtable, slots) : 0;

            if (score > best) {
                best = score;
                original = vtable->originals[slot][0];
            }
        }
    }
    return original;
}

enum stranger { STRANGER_CALLS_US, STRANGER_REPLACED_US };

/* A slot that holds its original again is of a library that was unloaded and loaded anew. */
static bool
is_patched(const struct patched_vtable *vtable, size_t slot, enum stranger stranger)
{
    if (!vtable || slot >= MAX_SLOTS || !vtable->hooks[slot])
        return false;
    return stranger == STRANGER_CALLS_US ? vtable->slots[slot] != vtable->originals[slot][0]
                                         : vtable->slots[slot] == vtable->hooks[slot];
}

static void
put_first(atomic_function originals[GENERATIONS], com_function *newest)
{
    size_t place = 0;

    while (place < GENERATIONS - 1 && originals[place] != newest)
        place++;
    for (; place > 0; place--)
        originals[place] = originals[place - 1];
    originals[0] = newest;
}

static bool
patch(const atomic_function *slots, const struct com_method *method, enum stranger stranger)
{
    struct patched_vtable *vtable = find_vtable(slots);
    size_t slot = method->slot;
    const void *hook;

    if (is_patched(vtable, slot, stranger))
        return true;
    vtable = vtable ? vtable : add_vtable(slots);
    if (!vtable || slot >= MAX_SLOTS)
        return false;
    put_first(vtable->originals[slot], behind_hook(slots, slot, slots[slot]));
    for (size_t i = 0; i <= slot; i++)
        vtable->unpatched[i] = slots[i];
    if (vtable->length <= slot)
        vtable->length = slot + 1;
    vtable->hooks[slot] = method->hook;
    memcpy(&hook, &method->hook, sizeof hook);
    return system_patch((void *)&slots[slot], hook);
}

static bool
patch_all(void *object, const struct com_method *methods, size_t count, enum stranger stranger)
{
    bool done = com_as(object, methods->iid);

    /* The first goes last, since it tells other threads that all are done. */
    for (size_t i = count; done && i-- > 0;) {
        const void *view = com_as(object, methods[i].iid);

        system_lock(&patching);
        done = !view || patch(slots_of(view), &methods[i], stranger);
        system_unlock(&patching);
    }
    return done;
}

bool
com_intercept(void *object, const struct com_method *methods, size_t count)
{
    return is_patched(find_vtable(slots_of(object)), methods->slot, STRANGER_CALLS_US) ||
           patch_all(object, methods, count, STRANGER_CALLS_US);
}

bool
com_reintercept(void *object, const struct com_method *methods, size_t count)
{
    const struct patched_vtable *vtable = find_vtable(slots_of(object));
    bool holds = is_patched(vtable, methods->slot, STRANGER_REPLACED_US);

    for (size_t i = 1; holds && i < count; i++)
        holds = !vtable->hooks[methods[i].slot] ||
                is_patched(vtable, methods[i].slot, STRANGER_REPLACED_US);
    return holds || patch_all(object, methods, count, STRANGER_REPLACED_US);
}

/* If what we took for a new original was another tool's hook, its call comes back to ours.  Each
 * time that it does, it goes on to an older one. */
static com_function *
choose_generation(const atomic_function *originals, const void *object)
{
    size_t generation = 0;

    if (!thread.depth || thread.depth > MAX_DEPTH)
        return originals[0];
    thread.passed[thread.depth - 1] = (struct passed){object, originals};
    for (size_t outer = 0; outer < thread.depth - 1; outer++)
        generation +=
            thread.passed[outer].object == object && thread.passed[outer].originals == originals;
    while (generation >= GENERATIONS || !originals[generation])
        generation--;
    return originals[generation];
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
        return behind_hook(slots, slot, current);
    if (vtable->originals[slot][1])
        return choose_generation(vtable->originals[slot], object);

    com_function *original = vtable->originals[slot][0];

    return original ? original : current;
}

void
com_descend(void)
{
    thread.depth++;
}

void
com_ascend(void)
{
    if (--thread.depth < MAX_DEPTH)
        thread.passed[thread.depth] = (struct passed){0};
}

bool
com_enter(void)
{
    bool was_in_hook = thread.is_in_hook;

    thread.is_in_hook = true;
    return !was_in_hook;
}

void
com_leave(void)
{
    thread.is_in_hook = false;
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

ID3D12Device *
device_of(void *child)
{
    ID3D12Device *device = NULL;

    if (FAILED(
            COM_CALL((ID3D12DeviceChild *)child, GetDevice, &IID_ID3D12Device, (void **)&device)))
        return NULL;
    com_release(device);
    return device;
}
