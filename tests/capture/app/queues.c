/* Scenarios in which the same commands, or a great many, are on their way at once. */
#include "tests/capture/app/app.h"

static void
submit_bundle(struct queue *queue, List *bundle)
{
    List *list = new_list(D3D12_COMMAND_LIST_TYPE_DIRECT, NULL);

    set_root(list, COMPUTE, app.root);
    CALL(list, SetComputeRootUnorderedAccessView, ROOT_TALLIES, address_of(queue->tallies));
    CALL(list, ExecuteBundle, (ID3D12GraphicsCommandList *)bundle);
    submit(queue, list);
}

/* Launch 1 is in a bundle.  One direct queue runs it in frames 1 and 3, and another in frame 2.
 * Nothing waits for a frame to end, and the one named by late= cannot start until all have. */
void
run_shared(void)
{
    List *bundle = new_list(D3D12_COMMAND_LIST_TYPE_BUNDLE, new_compute(app.root, "compute"));
    struct queue other = new_queue(D3D12_COMMAND_LIST_TYPE_DIRECT);
    ID3D12Fence *from_cpu = new_fence();

    CALL(bundle, SetComputeRootSignature, app.root);
    dispatch(bundle, 1);
    MUST(CALL(bundle, Close));
    while (app.frame <= 3) {
        struct queue *queue = app.frame == 2 ? &app.direct : &other;

        if (app.frame == number("late", 0))
            MUST(CALL(queue->queue, Wait, from_cpu, 1));
        submit_bundle(queue, bundle);
        present();
    }
    if (number("late", 0) == 1)
        wait_for(&app.direct, app.direct.submitted);
    MUST(CALL(from_cpu, Signal, 1));
    wait_for(&other, other.submitted);
}

/* One submission has the list of launches 1 and 2 twice, which only vkd3d-proton allows. */
void
run_twice(void)
{
    List *list = new_list(D3D12_COMMAND_LIST_TYPE_DIRECT, NULL);

    dispatch_with(list, app.root, new_compute(app.root, "compute"), 1);
    dispatch(list, 2);
    MUST(CALL(list, Close));
    execute(&app.direct, (List *[]){list, list}, 2);
}

/* One list has launch 1, count= empty launches, and launch 2.  It is then reset, for launch 3. */
void
run_crowd(void)
{
    ID3D12PipelineState *pipeline = new_compute(app.root, "compute");
    List *list = new_list(D3D12_COMMAND_LIST_TYPE_DIRECT, NULL);

    dispatch_with(list, app.root, pipeline, 1);
    for (UINT i = number("count", 0); i > 0; i--)
        CALL(list, Dispatch, 0, 1, 1);
    dispatch(list, 2);
    wait_for(&app.direct, submit(&app.direct, list));
    MUST(CALL(list, Reset, new_allocator(D3D12_COMMAND_LIST_TYPE_DIRECT), NULL));
    dispatch_with(list, app.root, pipeline, 3);
    submit(&app.direct, list);
}

/* Launch 1 runs in the first frame.  The second has no rays, and wants a heap of bytes=. */
void
run_heap(void)
{
    const D3D12_HEAP_DESC desc = {number("bytes", 1 << 20),
                                  {D3D12_HEAP_TYPE_DEFAULT},
                                  .Flags = D3D12_HEAP_FLAG_ALLOW_ONLY_BUFFERS};
    ID3D12PipelineState *pipeline = new_compute(app.root, "compute");
    void *heap;

    submit_launch(&app.compute, pipeline, 1);
    present();
    submit(&app.direct, new_list(D3D12_COMMAND_LIST_TYPE_DIRECT, NULL));
    MUST(CALL(app.device, CreateHeap, &desc, &IID_ID3D12Heap, &heap));
    keep("heap", heap);
}
