/* Descriptor heaps, for tables and for shaders that index them: acceleration structures and raw
 * UAVs. */
#include "tests/capture/standin/standin.h"

static D3D12_CPU_DESCRIPTOR_HANDLE *
get_start(struct descriptor_heap *heap, D3D12_CPU_DESCRIPTOR_HANDLE *start)
{
    start->ptr = (SIZE_T)heap->views;
    return start;
}

/* The GPU's handles differ from the CPU's, by a bit. */
static D3D12_GPU_DESCRIPTOR_HANDLE *
get_gpu_start(struct descriptor_heap *heap, D3D12_GPU_DESCRIPTOR_HANDLE *start)
{
    start->ptr = (SIZE_T)heap->views | GPU_HANDLE_BIT;
    return start;
}

static D3D12_DESCRIPTOR_HEAP_DESC *
get_desc(struct descriptor_heap *heap, D3D12_DESCRIPTOR_HEAP_DESC *desc)
{
    *desc = (D3D12_DESCRIPTOR_HEAP_DESC){D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, (UINT)heap->count,
                                         heap->flags};
    return desc;
}

static void
destroy(void *heap)
{
    free(((struct descriptor_heap *)heap)->views);
}

static ID3D12DescriptorHeapVtbl methods = {
    AS_CHILD, METHOD(GetCPUDescriptorHandleForHeapStart, get_start),
    METHOD(GetGPUDescriptorHandleForHeapStart, get_gpu_start), METHOD(GetDesc, get_desc)};

const struct class descriptor_heap_class = {
    CLASS("descriptor heap", struct descriptor_heap, methods),
    {CHILD_IIDS, &IID_ID3D12Pageable, &IID_ID3D12DescriptorHeap},
    destroy};

HRESULT
create_descriptor_heap(void *device, const D3D12_DESCRIPTOR_HEAP_DESC *desc, REFIID iid, void **out)
{
    struct descriptor_heap *heap = object_new(&descriptor_heap_class, device);

    heap->flags = desc->Flags;
    heap->count = desc->NumDescriptors;
    heap->views = allocate(heap->count * sizeof *heap->views);
    return object_return(heap, iid, out);
}

UINT
descriptor_size(void *device, D3D12_DESCRIPTOR_HEAP_TYPE type)
{
    return sizeof(struct view);
}

void
create_srv(void *device, void *buffer, const D3D12_SHADER_RESOURCE_VIEW_DESC *desc,
           struct view *descriptor)
{
    demand(!buffer, "only an acceleration structure's SRV is supported");
    *descriptor = (struct view){desc->RaytracingAccelerationStructure.Location};
}

/* No shader here reads one, so it leaves what was there. */
void
create_cbv(void *device)
{
}

void
create_uav(void *device, void *buffer, void *counter, const D3D12_UNORDERED_ACCESS_VIEW_DESC *desc,
           struct view *descriptor)
{
    const struct buffer_object *viewed = object_as(buffer, &buffer_class);

    demand(desc->Buffer.Flags == D3D12_BUFFER_UAV_FLAG_RAW, "only a raw UAV is supported");
    *descriptor = (struct view){viewed->address + 4 * desc->Buffer.FirstElement,
                                4 * (uint64_t)desc->Buffer.NumElements, .is_uav = true};
}

void
copy_descriptors_simple(void *device, UINT count, struct view *to, const struct view *from)
{
    memcpy(to, from, count * sizeof *to);
}

void
copy_descriptors(void *device, UINT to_count, struct view *const *to, const UINT *to_sizes,
                 UINT from_count, struct view *const *from, const UINT *from_sizes)
{
    for (UINT range = 0, source = 0, taken = 0; range < to_count; range++) {
        for (UINT i = 0; i < to_sizes[range]; i++) {
            to[range][i] = from[source][taken++];
            if (taken == from_sizes[source])
                source++, taken = 0;
        }
    }
}
