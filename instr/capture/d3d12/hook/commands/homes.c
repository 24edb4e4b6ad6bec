#include "instr/capture/d3d12/hook/commands/homes.h"

#include "instr/capture/copy.h"
#include "instr/capture/d3d12/hook/com/attached.h"
#include "instr/capture/d3d12/hook/com/intercept.h"
#include "instr/capture/hook/markers.h"
#include "instr/capture/hook/system.h"

struct place {
    ID3D12Device *device;
    UINT64 address, size;
    ID3D12Resource *resource;
    struct home *home;
};

/* Sorted by device and address. */
static struct {
    struct system_lock lock;
    struct place **items;
    size_t count, capacity;
} places;

static size_t
count_up_to(const ID3D12Device *device, UINT64 address)
{
    size_t low = 0;

    for (size_t high = places.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const struct place *place = places.items[middle];

        if (place->device == device ? place->address <= address
                                    : (uintptr_t)place->device < (uintptr_t)device)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void
destroy_place(void *data)
{
    struct place *place = data;

    system_lock(&places.lock);
    for (size_t at = count_up_to(place->device, place->address); at-- > 0;) {
        if (places.items[at] == place) {
            memmove(places.items + at, places.items + at + 1,
                    (--places.count - at) * sizeof(struct place *));
            break;
        }
    }
    system_unlock(&places.lock);
    home_end(place->home);
    free(place);
}

static void
insert(struct place *place)
{
    if (places.count == places.capacity) {
        struct place **items =
            realloc(places.items, (2 * places.count + 16) * sizeof(struct place *));

        if (!items)
            return;
        places.items = items;
        places.capacity = 2 * places.count + 16;
    }

    size_t at = count_up_to(place->device, place->address);

    memmove(places.items + at + 1, places.items + at,
            (places.count++ - at) * sizeof(struct place *));
    places.items[at] = place;
}

static void
add_place(ID3D12Device *device, ID3D12Resource *resource, UINT64 size)
{
    static const struct attached_kind place_kind = {destroy_place};
    struct place *place = resource ? malloc(sizeof *place) : NULL;

    if (!place)
        return;
    *place = (struct place){device, COM_GET(resource, GetGPUVirtualAddress), size, resource,
                            home_create()};
    if (attach(resource, &place_kind, place) != place || !place->home)
        return;
    system_lock(&places.lock);
    insert(place);
    system_unlock(&places.lock);
}

static const struct place *
place_at(const ID3D12Device *device, UINT64 address)
{
    size_t count = count_up_to(device, address);
    const struct place *place = count ? places.items[count - 1] : NULL;

    return place && place->device == device && address - place->address < place->size ? place
                                                                                      : NULL;
}

/* A resource that is being built in is alive, so it can be asked once the lock is gone. */
void
homes_describe(ID3D12Device *device, UINT64 source, struct build *build)
{
    UINT64 address = build->gathered.address;
    char name[NAME_BYTES];

    system_lock(&places.lock);
    const struct place *to = place_at(device, address), *from = place_at(device, source);
    ID3D12Resource *named = to && to->address == address ? to->resource : NULL;

    build->home = to ? home_hold(to->home) : NULL;
    build_set_source(build, source, from ? from->home : NULL);
    system_unlock(&places.lock);
    if (named && object_name(named, name, sizeof name))
        build->gathered.name = copy_string(name);
}

/* Both kinds of description start alike. */
static HRESULT
adopt(void *device, const void *description, D3D12_RESOURCE_STATES state, HRESULT result,
      void **made)
{
    enum { FLAG_ACCELERATION_STRUCTURE = 0x100 };
    D3D12_RESOURCE_DESC desc;

    if (result != S_OK || !made)
        return result;
    memcpy(&desc, description, sizeof desc);
    if ((state == D3D12_RESOURCE_STATE_RAYTRACING_ACCELERATION_STRUCTURE ||
         desc.Flags & FLAG_ACCELERATION_STRUCTURE) &&
        com_enter()) {
        add_place(device, com_as(*made, &IID_ID3D12Resource), desc.Width);
        com_leave();
    }
    return result;
}

static HRESULT STDMETHODCALLTYPE
commit(ID3D12Device *device, const D3D12_HEAP_PROPERTIES *heap, D3D12_HEAP_FLAGS flags,
       const D3D12_RESOURCE_DESC *desc, D3D12_RESOURCE_STATES state, const D3D12_CLEAR_VALUE *clear,
       REFIID iid, void **made)
{
    return adopt(device, desc, state,
                 COM_REAL(device, CreateCommittedResource)(device, heap, flags, desc, state, clear,
                                                           iid, made),
                 made);
}

static HRESULT STDMETHODCALLTYPE
commit_1(ID3D12Device4 *device, const D3D12_HEAP_PROPERTIES *heap, D3D12_HEAP_FLAGS flags,
         const D3D12_RESOURCE_DESC *desc, D3D12_RESOURCE_STATES state,
         const D3D12_CLEAR_VALUE *clear, ID3D12ProtectedResourceSession *session, REFIID iid,
         void **made)
{
    return adopt(device, desc, state,
                 COM_REAL(device, CreateCommittedResource1)(device, heap, flags, desc, state, clear,
                                                            session, iid, made),
                 made);
}

static HRESULT STDMETHODCALLTYPE
commit_2(ID3D12Device8 *device, const D3D12_HEAP_PROPERTIES *heap, D3D12_HEAP_FLAGS flags,
         const D3D12_RESOURCE_DESC1 *desc, D3D12_RESOURCE_STATES state,
         const D3D12_CLEAR_VALUE *clear, ID3D12ProtectedResourceSession *session, REFIID iid,
         void **made)
{
    return adopt(device, desc, state,
                 COM_REAL(device, CreateCommittedResource2)(device, heap, flags, desc, state, clear,
                                                            session, iid, made),
                 made);
}

static HRESULT STDMETHODCALLTYPE
commit_3(ID3D12Device10 *device, const D3D12_HEAP_PROPERTIES *heap, D3D12_HEAP_FLAGS flags,
         const D3D12_RESOURCE_DESC1 *desc, D3D12_BARRIER_LAYOUT layout,
         const D3D12_CLEAR_VALUE *clear, ID3D12ProtectedResourceSession *session, UINT32 count,
         DXGI_FORMAT *formats, REFIID iid, void **made)
{
    return adopt(device, desc, D3D12_RESOURCE_STATE_COMMON,
                 COM_REAL(device, CreateCommittedResource3)(
                     device, heap, flags, desc, layout, clear, session, count, formats, iid, made),
                 made);
}

static HRESULT STDMETHODCALLTYPE
place_in(ID3D12Device *device, ID3D12Heap *heap, UINT64 offset, const D3D12_RESOURCE_DESC *desc,
         D3D12_RESOURCE_STATES state, const D3D12_CLEAR_VALUE *clear, REFIID iid, void **made)
{
    return adopt(
        device, desc, state,
        COM_REAL(device, CreatePlacedResource)(device, heap, offset, desc, state, clear, iid, made),
        made);
}

static HRESULT STDMETHODCALLTYPE
place_in_1(ID3D12Device8 *device, ID3D12Heap *heap, UINT64 offset, const D3D12_RESOURCE_DESC1 *desc,
           D3D12_RESOURCE_STATES state, const D3D12_CLEAR_VALUE *clear, REFIID iid, void **made)
{
    return adopt(device, desc, state,
                 COM_REAL(device, CreatePlacedResource1)(device, heap, offset, desc, state, clear,
                                                         iid, made),
                 made);
}

static HRESULT STDMETHODCALLTYPE
place_in_2(ID3D12Device10 *device, ID3D12Heap *heap, UINT64 offset,
           const D3D12_RESOURCE_DESC1 *desc, D3D12_BARRIER_LAYOUT layout,
           const D3D12_CLEAR_VALUE *clear, UINT32 count, DXGI_FORMAT *formats, REFIID iid,
           void **made)
{
    return adopt(device, desc, D3D12_RESOURCE_STATE_COMMON,
                 COM_REAL(device, CreatePlacedResource2)(device, heap, offset, desc, layout, clear,
                                                         count, formats, iid, made),
                 made);
}

static HRESULT STDMETHODCALLTYPE
reserve(ID3D12Device *device, const D3D12_RESOURCE_DESC *desc, D3D12_RESOURCE_STATES state,
        const D3D12_CLEAR_VALUE *clear, REFIID iid, void **made)
{
    return adopt(device, desc, state,
                 COM_REAL(device, CreateReservedResource)(device, desc, state, clear, iid, made),
                 made);
}

static HRESULT STDMETHODCALLTYPE
reserve_1(ID3D12Device4 *device, const D3D12_RESOURCE_DESC *desc, D3D12_RESOURCE_STATES state,
          const D3D12_CLEAR_VALUE *clear, ID3D12ProtectedResourceSession *session, REFIID iid,
          void **made)
{
    return adopt(
        device, desc, state,
        COM_REAL(device, CreateReservedResource1)(device, desc, state, clear, session, iid, made),
        made);
}

static HRESULT STDMETHODCALLTYPE
reserve_2(ID3D12Device10 *device, const D3D12_RESOURCE_DESC *desc, D3D12_BARRIER_LAYOUT layout,
          const D3D12_CLEAR_VALUE *clear, ID3D12ProtectedResourceSession *session, UINT32 count,
          DXGI_FORMAT *formats, REFIID iid, void **made)
{
    return adopt(device, desc, D3D12_RESOURCE_STATE_COMMON,
                 COM_REAL(device, CreateReservedResource2)(device, desc, layout, clear, session,
                                                           count, formats, iid, made),
                 made);
}

void
homes_intercept_device(ID3D12Device *device)
{
    static const struct com_method methods[] = {
        COM_METHOD(ID3D12Device, CreateCommittedResource, commit),
        COM_METHOD(ID3D12Device4, CreateCommittedResource1, commit_1),
        COM_METHOD(ID3D12Device8, CreateCommittedResource2, commit_2),
        COM_METHOD(ID3D12Device10, CreateCommittedResource3, commit_3),
        COM_METHOD(ID3D12Device, CreatePlacedResource, place_in),
        COM_METHOD(ID3D12Device8, CreatePlacedResource1, place_in_1),
        COM_METHOD(ID3D12Device10, CreatePlacedResource2, place_in_2),
        COM_METHOD(ID3D12Device, CreateReservedResource, reserve),
        COM_METHOD(ID3D12Device4, CreateReservedResource1, reserve_1),
        COM_METHOD(ID3D12Device10, CreateReservedResource2, reserve_2),
    };

    COM_INTERCEPT(device, methods);
}
