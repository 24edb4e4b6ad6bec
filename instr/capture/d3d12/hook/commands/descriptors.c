#include "instr/capture/d3d12/hook/commands/descriptors.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "instr/capture/d3d12/hook/com/attached.h"
#include "instr/capture/d3d12/hook/com/intercept.h"
#include "instr/capture/hook/system.h"

#define VIEW_HEAP D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV

enum { PAGE_BYTES = 1024, PAGES = 4096 };

static struct {
    struct system_lock lock;
    struct structure_view *items; /* by handle */
    size_t count, capacity;

    /* How many are in each page of handles, so that most copies of descriptors take no lock. */
    _Atomic uint32_t crowds[PAGES];
} views;

static _Atomic uint32_t *
crowd_of(size_t handle)
{
    return &views.crowds[handle / PAGE_BYTES % PAGES];
}

static bool
may_have_any(size_t start, size_t end)
{
    start -= start % PAGE_BYTES;
    for (size_t i = 0; i < PAGES && start + i * PAGE_BYTES < end; i++) {
        if (*crowd_of(start + i * PAGE_BYTES))
            return true;
    }
    return false;
}

static size_t
count_before(size_t handle)
{
    size_t low = 0;

    for (size_t high = views.count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (views.items[middle].handle < handle)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct structure_view
descriptors_find(size_t start, size_t end)
{
    struct structure_view found = {0};

    if (!may_have_any(start, end))
        return found;
    system_lock(&views.lock);

    size_t at = count_before(start);

    if (at < views.count && views.items[at].handle < end)
        found = views.items[at];
    system_unlock(&views.lock);
    return found;
}

static void
forget(size_t start, size_t end)
{
    if (!may_have_any(start, end))
        return;
    system_lock(&views.lock);

    size_t first = count_before(start), after = count_before(end);

    for (size_t i = first; i < after; i++)
        --*crowd_of(views.items[i].handle);
    if (first < after)
        memmove(views.items + first, views.items + after,
                (views.count - after) * sizeof *views.items);
    views.count -= after - first;
    system_unlock(&views.lock);
}

static bool
make_room(void)
{
    if (views.count < views.capacity)
        return true;

    size_t capacity = 2 * views.capacity + 16;
    struct structure_view *items = realloc(views.items, capacity * sizeof *items);

    if (items) {
        views.items = items;
        views.capacity = capacity;
    }
    return items;
}

/* At a handle that is not listed. */
static void
add(struct structure_view view)
{
    system_lock(&views.lock);
    if (make_room()) {
        size_t at = count_before(view.handle);

        memmove(views.items + at + 1, views.items + at, (views.count++ - at) * sizeof view);
        views.items[at] = view;
        ++*crowd_of(view.handle);
    }
    system_unlock(&views.lock);
}

/* The two ranges may not overlap. */
static void
copy(size_t to, size_t from, size_t bytes)
{
    struct structure_view view;

    forget(to, to + bytes);
    for (size_t at = from; (view = descriptors_find(at, from + bytes)).handle; at = view.handle + 1)
        add((struct structure_view){to + (view.handle - from), view.address});
}

/* Windows and vkd3d-proton both return a method's struct through a pointer. */
#define COM_FILL(object, method, result)                                                           \
    ((void(STDMETHODCALLTYPE *)(void *, void *))(com_function *)(object)->lpVtbl->method)(object,  \
                                                                                          result)

struct heap_layout
descriptors_describe_heap(ID3D12DescriptorHeap *heap)
{
    D3D12_DESCRIPTOR_HEAP_DESC desc = {0};
    struct heap_layout layout = {0};

    if (heap)
        COM_FILL(heap, GetDesc, &desc);
    if (!desc.NumDescriptors || desc.Type != D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV)
        return layout;
    COM_FILL(heap, GetCPUDescriptorHandleForHeapStart, &layout.cpu_start);
    if (desc.Flags & D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE)
        COM_FILL(heap, GetGPUDescriptorHandleForHeapStart, &layout.gpu_start);
    layout.increment = COM_CALL(device_of(heap), GetDescriptorHandleIncrementSize, desc.Type);
    layout.bytes = (uint64_t)desc.NumDescriptors * layout.increment;
    return layout;
}

static void
end_heap(void *data)
{
    const struct heap_layout *heap = data;

    forget(heap->cpu_start, heap->cpu_start + (size_t)heap->bytes);
    free(data);
}

static HRESULT STDMETHODCALLTYPE
create_heap(ID3D12Device *device, const D3D12_DESCRIPTOR_HEAP_DESC *desc, REFIID iid, void **made)
{
    static const struct attached_kind heap_kind = {end_heap};
    HRESULT result = COM_REAL(device, CreateDescriptorHeap)(device, desc, iid, made);

    if (result != S_OK || !made || desc->Type != VIEW_HEAP || !com_enter())
        return result;

    ID3D12DescriptorHeap *heap = com_as(*made, &IID_ID3D12DescriptorHeap);
    struct heap_layout *layout = heap ? malloc(sizeof *layout) : NULL;

    if (layout) {
        *layout = descriptors_describe_heap(heap);
        attach(heap, &heap_kind, layout);
    }
    com_leave();
    return result;
}

static void STDMETHODCALLTYPE
create_constant_view(ID3D12Device *device, const D3D12_CONSTANT_BUFFER_VIEW_DESC *desc,
                     D3D12_CPU_DESCRIPTOR_HANDLE handle)
{
    forget(handle.ptr, handle.ptr + 1);
    COM_REAL(device, CreateConstantBufferView)(device, desc, handle);
}

static void STDMETHODCALLTYPE
create_unordered_view(ID3D12Device *device, ID3D12Resource *resource, ID3D12Resource *counter,
                      const D3D12_UNORDERED_ACCESS_VIEW_DESC *desc,
                      D3D12_CPU_DESCRIPTOR_HANDLE handle)
{
    forget(handle.ptr, handle.ptr + 1);
    COM_REAL(device, CreateUnorderedAccessView)(device, resource, counter, desc, handle);
}

static void STDMETHODCALLTYPE
create_feedback_view(ID3D12Device8 *device, ID3D12Resource *target, ID3D12Resource *feedback,
                     D3D12_CPU_DESCRIPTOR_HANDLE handle)
{
    forget(handle.ptr, handle.ptr + 1);
    COM_REAL(device, CreateSamplerFeedbackUnorderedAccessView)(device, target, feedback, handle);
}

static void STDMETHODCALLTYPE
create_view(ID3D12Device *device, ID3D12Resource *resource,
            const D3D12_SHADER_RESOURCE_VIEW_DESC *desc, D3D12_CPU_DESCRIPTOR_HANDLE handle)
{
    bool entered = com_enter();

    COM_REAL(device, CreateShaderResourceView)(device, resource, desc, handle);
    if (!entered)
        return;
    forget(handle.ptr, handle.ptr + 1);
    if (desc && desc->ViewDimension == D3D12_SRV_DIMENSION_RAYTRACING_ACCELERATION_STRUCTURE)
        add((struct structure_view){handle.ptr, desc->RaytracingAccelerationStructure.Location});
    com_leave();
}

static void STDMETHODCALLTYPE
copy_range(ID3D12Device *device, UINT count, D3D12_CPU_DESCRIPTOR_HANDLE to,
           D3D12_CPU_DESCRIPTOR_HANDLE from, D3D12_DESCRIPTOR_HEAP_TYPE type)
{
    bool entered = com_enter();

    COM_REAL(device, CopyDescriptorsSimple)(device, count, to, from, type);
    if (!entered)
        return;
    if (type == VIEW_HEAP)
        copy(to.ptr, from.ptr,
             (size_t)count * COM_CALL(device, GetDescriptorHandleIncrementSize, type));
    com_leave();
}

/* One side of CopyDescriptors(), and how far it has been gone through. */
struct ranges {
    UINT count;
    const D3D12_CPU_DESCRIPTOR_HANDLE *starts;
    const UINT *sizes; /* NULL if each has one */
    UINT index, done;
};

/* Moves on to a range that has some left, and returns how many; 0 at the end. */
static UINT
count_left(struct ranges *side)
{
    for (; side->index < side->count; side->index++, side->done = 0) {
        UINT size = side->sizes ? side->sizes[side->index] : 1;

        if (side->done < size)
            return size - side->done;
    }
    return 0;
}

static void
copy_between(struct ranges to, struct ranges from, size_t increment)
{
    for (;;) {
        UINT room = count_left(&to), left = count_left(&from), count = room < left ? room : left;

        if (!count)
            return;
        copy(to.starts[to.index].ptr + to.done * increment,
             from.starts[from.index].ptr + from.done * increment, count * increment);
        to.done += count;
        from.done += count;
    }
}

static void STDMETHODCALLTYPE
copy_ranges(ID3D12Device *device, UINT to_count, const D3D12_CPU_DESCRIPTOR_HANDLE *to,
            const UINT *to_sizes, UINT from_count, const D3D12_CPU_DESCRIPTOR_HANDLE *from,
            const UINT *from_sizes, D3D12_DESCRIPTOR_HEAP_TYPE type)
{
    bool entered = com_enter();

    COM_REAL(device, CopyDescriptors)
    (device, to_count, to, to_sizes, from_count, from, from_sizes, type);
    if (!entered)
        return;
    if (type == VIEW_HEAP)
        copy_between((struct ranges){to_count, to, to_sizes, 0, 0},
                     (struct ranges){from_count, from, from_sizes, 0, 0},
                     COM_CALL(device, GetDescriptorHandleIncrementSize, type));
    com_leave();
}

void
descriptors_intercept_device(ID3D12Device *device)
{
    static const struct com_method methods[] = {
        COM_METHOD(ID3D12Device, CreateDescriptorHeap, create_heap),
        COM_METHOD(ID3D12Device, CreateConstantBufferView, create_constant_view),
        COM_METHOD(ID3D12Device, CreateUnorderedAccessView, create_unordered_view),
        COM_METHOD(ID3D12Device8, CreateSamplerFeedbackUnorderedAccessView, create_feedback_view),
        COM_METHOD(ID3D12Device, CreateShaderResourceView, create_view),
        COM_METHOD(ID3D12Device, CopyDescriptorsSimple, copy_range),
        COM_METHOD(ID3D12Device, CopyDescriptors, copy_ranges),
    };

    COM_INTERCEPT(device, methods);
}
