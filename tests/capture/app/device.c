/* The device, its buffers, queues and lists. */
#include "tests/capture/app/app.h"

enum { TALLY_BYTES = 8 * MAX_LAUNCHES * MAX_FRAMES, SDK_VERSION = 606 };

static ID3D12DeviceFactory *
new_factory(void)
{
    ID3D12SDKConfiguration1 *configuration;
    void *factory;

    if (option_is("device", "factory")) {
        MUST(ENTRY(D3D12GetInterface)(&CLSID_D3D12DeviceFactory, &IID_ID3D12DeviceFactory,
                                      &factory));
    } else {
        MUST(ENTRY(D3D12GetInterface)(&CLSID_D3D12SDKConfiguration, &IID_ID3D12SDKConfiguration1,
                                      (void **)&configuration));
        keep("configuration", configuration);
        MUST(CALL(configuration, CreateDeviceFactory, SDK_VERSION, ".\\D3D12\\",
                  &IID_ID3D12DeviceFactory, &factory));
    }
    return keep("factory", factory);
}

static void
create_device(void)
{
    void **device = (void **)&app.device;

    if (option_is("device", "factory") || option_is("device", "sdk")) {
        ID3D12DeviceFactory *factory = new_factory();

        MUST(CALL(factory, CreateDevice, NULL, D3D_FEATURE_LEVEL_11_0, &IID_ID3D12Device7, device));
    } else {
        MUST(ENTRY(D3D12CreateDevice)(NULL, D3D_FEATURE_LEVEL_11_0, &IID_ID3D12Device7, device));
    }
    keep("device", app.device);
}

struct queue
new_queue(D3D12_COMMAND_LIST_TYPE type)
{
    struct queue queue = {.type = type, .fence = new_fence()};

    MUST(CALL(app.device, CreateCommandQueue, &(D3D12_COMMAND_QUEUE_DESC){.Type = type},
              &IID_ID3D12CommandQueue, (void **)&queue.queue));
    keep("queue", queue.queue);
    queue.tallies = new_buffer(TALLY_BYTES, D3D12_HEAP_TYPE_DEFAULT, D3D12_RESOURCE_STATE_COMMON);
    return queue;
}

void
open_device(void)
{
    UINT numbers[MAX_FRAMES][4] = {{0}};

    for (UINT frame = 0; frame < MAX_FRAMES; frame++)
        numbers[frame][0] = frame;
    create_device();
    app.direct = new_queue(D3D12_COMMAND_LIST_TYPE_DIRECT);
    app.compute = new_queue(D3D12_COMMAND_LIST_TYPE_COMPUTE);
    app.root = new_root((struct root_plan){0});
    app.frame_numbers = address_of(new_upload(numbers, sizeof numbers));
    app.frame += !app.frame;
    build_scene();
    open_swap_chain();
}

void
close_device(void)
{
    wait_for_all();
    release_kept();
}

ID3D12Resource *
new_buffer(UINT64 size, D3D12_HEAP_TYPE type, D3D12_RESOURCE_STATES state)
{
    D3D12_RESOURCE_DESC desc = {D3D12_RESOURCE_DIMENSION_BUFFER, 0, size, 1, 1, 1};
    void *buffer;

    desc.SampleDesc.Count = 1;
    desc.Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR;
    if (type == D3D12_HEAP_TYPE_DEFAULT)
        desc.Flags = D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS;
    MUST(CALL(app.device, CreateCommittedResource, &(D3D12_HEAP_PROPERTIES){.Type = type}, 0, &desc,
              state, NULL, &IID_ID3D12Resource, &buffer));
    return keep("buffer", buffer);
}

ID3D12Resource *
new_upload(const void *bytes, size_t size)
{
    ID3D12Resource *buffer =
        new_buffer(size, D3D12_HEAP_TYPE_UPLOAD, D3D12_RESOURCE_STATE_GENERIC_READ);
    void *mapped;

    MUST(CALL(buffer, Map, 0, NULL, &mapped));
    memcpy(mapped, bytes, size);
    CALL(buffer, Unmap, 0, NULL);
    return buffer;
}

D3D12_GPU_VIRTUAL_ADDRESS
address_of(ID3D12Resource *buffer)
{
    return CALL(buffer, GetGPUVirtualAddress);
}

ID3D12Fence *
new_fence(void)
{
    void *fence;

    MUST(CALL(app.device, CreateFence, 0, 0, &IID_ID3D12Fence, &fence));
    return keep("fence", fence);
}

ID3D12CommandAllocator *
new_allocator(D3D12_COMMAND_LIST_TYPE type)
{
    void *allocator;

    MUST(CALL(app.device, CreateCommandAllocator, type, &IID_ID3D12CommandAllocator, &allocator));
    return keep("allocator", allocator);
}

List *
new_list(D3D12_COMMAND_LIST_TYPE type, ID3D12PipelineState *initial)
{
    void *list;

    MUST(CALL(app.device, CreateCommandList, 0, type, new_allocator(type), initial,
              &IID_ID3D12GraphicsCommandList6, &list));
    return keep("list", list);
}

void
transition(List *list, ID3D12Resource *buffer, D3D12_RESOURCE_STATES from, D3D12_RESOURCE_STATES to)
{
    CALL(list, ResourceBarrier, 1, &(D3D12_RESOURCE_BARRIER){.Transition = {buffer, 0, from, to}});
}

void
uav_barrier(List *list)
{
    CALL(list, ResourceBarrier, 1,
         &(D3D12_RESOURCE_BARRIER){.Type = D3D12_RESOURCE_BARRIER_TYPE_UAV});
}

UINT64
execute(struct queue *queue, List **lists, UINT count)
{
    if (count)
        CALL(queue->queue, ExecuteCommandLists, count, (ID3D12CommandList **)lists);
    MUST(CALL(queue->queue, Signal, queue->fence, ++queue->submitted));
    return queue->submitted;
}

UINT64
submit(struct queue *queue, List *list)
{
    MUST(CALL(list, Close));
    return execute(queue, &list, 1);
}

void
wait_for(struct queue *queue, UINT64 value)
{
    MUST(CALL(queue->fence, SetEventOnCompletion, value, NULL));
    MUST(CALL(app.device, GetDeviceRemovedReason));
}

void
wait_for_all(void)
{
    wait_for(&app.direct, execute(&app.direct, NULL, 0));
    wait_for(&app.compute, execute(&app.compute, NULL, 0));
}

const void *
read_back(ID3D12Resource *buffer, UINT64 size)
{
    ID3D12Resource *copy =
        new_buffer(size, D3D12_HEAP_TYPE_READBACK, D3D12_RESOURCE_STATE_COPY_DEST);
    List *list = new_list(D3D12_COMMAND_LIST_TYPE_DIRECT, NULL);
    void *mapped;

    wait_for_all();
    CALL(list, CopyResource, copy, buffer);
    wait_for(&app.direct, submit(&app.direct, list));
    MUST(CALL(copy, Map, 0, NULL, &mapped));
    return mapped;
}

void
show_tallies(void)
{
    const UINT *direct = read_back(app.direct.tallies, TALLY_BYTES);
    const UINT *compute = read_back(app.compute.tallies, TALLY_BYTES);

    for (UINT i = 0; i < MAX_FRAMES * MAX_LAUNCHES; i++, direct += 2, compute += 2) {
        if (direct[0] + compute[0])
            printf("frame %u launch %u: %u threads, %u hits\n", i / MAX_LAUNCHES, i % MAX_LAUNCHES,
                   direct[0] + compute[0], direct[1] + compute[1]);
    }
}

/* vkd3d-proton returns structures through a pointer, as Windows does, whatever d3d12.h says. */
D3D12_CPU_DESCRIPTOR_HANDLE
descriptor_at(ID3D12DescriptorHeap *heap, UINT index)
{
    void (*get_start)(void *, D3D12_CPU_DESCRIPTOR_HANDLE *) =
        (void *)heap->lpVtbl->GetCPUDescriptorHandleForHeapStart;
    D3D12_CPU_DESCRIPTOR_HANDLE handle;

    get_start(heap, &handle);
    handle.ptr += (size_t)index * CALL(app.device, GetDescriptorHandleIncrementSize,
                                       D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV);
    return handle;
}
