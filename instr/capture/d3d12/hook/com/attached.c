#include "instr/capture/d3d12/hook/com/attached.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "instr/capture/d3d12/hook/com/intercept.h"
#include "instr/capture/hook/system.h"
#include "instr/capture/hook/wide_text.h"

/* A COM object, which Direct3D releases with its owner.  It is then kept for reuse and never freed,
 * so `recent` may point to one that is dead or has another owner by now. */
struct attachment {
    IUnknown unknown;
    _Atomic ULONG references;
    _Atomic(const void *) object; /* NULL while it is spare */
    const struct attached_kind *_Atomic kind;
    void *data;
    struct attachment *next_spare;
};

enum { RECENT_BITS = 14 };

static _Atomic(struct attachment *) recent[1 << RECENT_BITS];
static struct attachment *spares;
static struct system_lock spares_lock, attaching;

static const GUID unknown_iid = {0, 0, 0, {0xC0, 0, 0, 0, 0, 0, 0, 0x46}};

static HRESULT STDMETHODCALLTYPE
query_interface(IUnknown *unknown, REFIID iid, void **view)
{
    *view = memcmp(iid, &unknown_iid, sizeof *iid) == 0 ? unknown : NULL;
    if (!*view)
        return E_NOINTERFACE;
    COM_GET(unknown, AddRef);
    return S_OK;
}

static ULONG STDMETHODCALLTYPE
add_reference(IUnknown *unknown)
{
    return ++((struct attachment *)unknown)->references;
}

static ULONG STDMETHODCALLTYPE
release(IUnknown *unknown)
{
    struct attachment *attachment = (struct attachment *)unknown;
    ULONG left = --attachment->references;

    if (left)
        return left;
    attachment->object = NULL;
    attachment->kind->destroy(attachment->data);
    system_lock(&spares_lock);
    attachment->next_spare = spares;
    spares = attachment;
    system_unlock(&spares_lock);
    return 0;
}

static struct attachment *
new_attachment(const struct attached_kind *kind, void *data)
{
    static IUnknownVtbl methods = {query_interface, add_reference, release};

    system_lock(&spares_lock);
    struct attachment *attachment = spares;

    spares = attachment ? attachment->next_spare : NULL;
    system_unlock(&spares_lock);

    attachment = attachment ? attachment : calloc(1, sizeof *attachment);
    if (attachment) {
        attachment->unknown.lpVtbl = &methods;
        attachment->references = 1;
        attachment->kind = kind;
        attachment->data = data;
    }
    return attachment;
}

static GUID
guid_of(const struct attached_kind *kind)
{
    GUID guid = {0x7069786C, 0x6F67, 0x4A17, {0}};

    store_le64(guid.Data4, (uintptr_t)kind);
    return guid;
}

static _Atomic(struct attachment *) *
recent_place(const void *object, const struct attached_kind *kind)
{
    uint64_t key = (uintptr_t)object ^ (uintptr_t)kind;

    return &recent[key * UINT64_C(0x9E3779B97F4A7C15) >> (64 - RECENT_BITS)];
}

static struct attachment *
ask_object(ID3D12Object *object, const struct attached_kind *kind)
{
    GUID guid = guid_of(kind);
    struct attachment *attachment = NULL;
    UINT size = sizeof attachment;

    if (FAILED(COM_CALL(object, GetPrivateData, &guid, &size, &attachment)) || !attachment)
        return NULL;
    attachment->references--; /* GetPrivateData() added it; the object keeps its own */
    return attachment;
}

void *
attach(void *object, const struct attached_kind *kind, void *data)
{
    GUID guid = guid_of(kind);
    struct attachment *offered = new_attachment(kind, data);

    if (!offered) {
        kind->destroy(data);
        return NULL;
    }

    /* Threads can be given one object at once: Windows shares equal root signatures. */
    system_lock(&attaching);
    struct attachment *kept = ask_object(object, kind);

    if (!kept && SUCCEEDED(COM_CALL((ID3D12Object *)object, SetPrivateDataInterface, &guid,
                                    &offered->unknown))) {
        kept = offered;
        kept->object = object;
    }
    *recent_place(object, kind) = kept;
    system_unlock(&attaching);

    data = kept ? kept->data : NULL;
    com_release(offered);
    return data;
}

void *
attached(void *object, const struct attached_kind *kind)
{
    if (!object)
        return NULL;

    _Atomic(struct attachment *) *place = recent_place(object, kind);
    struct attachment *attachment = *place;

    if (attachment && attachment->object == object && attachment->kind == kind)
        return attachment->data;
    attachment = ask_object(object, kind);
    if (!attachment)
        return NULL;
    *place = attachment;
    return attachment->data;
}

/* Followed by zeros that end a string of any width.  NULL if there is none. */
static void *
copy_private_data(ID3D12Object *object, const GUID *guid)
{
    UINT size = 0;

    if (FAILED(COM_CALL(object, GetPrivateData, guid, &size, NULL)) || !size)
        return NULL;

    void *copy = calloc(1, (size_t)size + sizeof(uint32_t));

    if (copy && SUCCEEDED(COM_CALL(object, GetPrivateData, guid, &size, copy)))
        return copy;
    free(copy);
    return NULL;
}

bool
object_name(void *object, char *name, size_t size)
{
    uint16_t *wide = copy_private_data(object, &WKPDID_D3DDebugObjectNameW);
    char *narrow = wide ? NULL : copy_private_data(object, &WKPDID_D3DDebugObjectName);

    if (wide)
        utf8_from_wide(name, size, wide);
    else
        utf8_from_narrow(name, size, narrow ? narrow : "");
    free(wide);
    free(narrow);
    return *name != '\0';
}
