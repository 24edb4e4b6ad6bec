/* Scenarios of several frames, queues or devices. */
#include <unistd.h>

#include "tests/capture/app/app.h"

enum { IN_FLIGHT = 2 };

/* A list whose allocators take turns. */
struct recorder {
    struct queue *queue;
    ID3D12CommandAllocator *allocators[IN_FLIGHT];
    UINT64 finished[IN_FLIGHT];
    List *list;
    size_t uses;
};

static struct recorder
new_recorder(struct queue *queue)
{
    struct recorder recorder = {.queue = queue};

    for (size_t i = 0; i < IN_FLIGHT; i++)
        recorder.allocators[i] = new_allocator(queue->type);
    MUST(CALL(app.device, CreateCommandList1, 0, queue->type, 0, &IID_ID3D12GraphicsCommandList6,
              (void **)&recorder.list));
    keep("list", recorder.list);
    return recorder;
}

static List *
begin_list(struct recorder *recorder, ID3D12PipelineState *pipeline)
{
    size_t slot = recorder->uses % IN_FLIGHT;

    wait_for(recorder->queue, recorder->finished[slot]);
    MUST(CALL(recorder->allocators[slot], Reset));
    MUST(CALL(recorder->list, Reset, recorder->allocators[slot], pipeline));
    set_root(recorder->list, COMPUTE, app.root);
    return recorder->list;
}

static void
end_list(struct recorder *recorder)
{
    recorder->finished[recorder->uses++ % IN_FLIGHT] = submit(recorder->queue, recorder->list);
}

/* Makes the file `paused`, and holds Ctrl+F11 until something removes it. */
static void
pause_for_test(void)
{
    FILE *file = fopen("paused", "w");

    hold_key(true);
    if (!file || fclose(file))
        die("making the file paused", E_FAIL);
    while (access("paused", F_OK) == 0)
        usleep(10000);
    hold_key(false);
}

/* In each frame, the direct queue has launch 1, then 2 in a bundle, then the draw 3.  The compute
 * queue has 4, with no fence between them.  Before the frame first=, only 5 runs, with no rays. */
void
run_frames(void)
{
    ID3D12PipelineState *compute = new_compute(app.root, "compute");
    ID3D12PipelineState *rayless = new_compute(app.root, "rayless");
    ID3D12PipelineState *graphics = new_graphics(app.root, "cover", "pixel");
    struct recorder direct = new_recorder(&app.direct), async = new_recorder(&app.compute);
    List *bundle = new_list(D3D12_COMMAND_LIST_TYPE_BUNDLE, compute);

    CALL(bundle, SetComputeRootSignature, app.root);
    dispatch(bundle, 2);
    MUST(CALL(bundle, Close));
    while (app.frame <= number("frames", 5)) {
        if (app.frame == number("pause", 0))
            pause_for_test();
        if (app.frame < number("first", 1)) {
            dispatch(begin_list(&direct, rayless), 5);
            end_list(&direct);
        } else {
            dispatch(begin_list(&direct, compute), 1);
            CALL(direct.list, ExecuteBundle, (ID3D12GraphicsCommandList *)bundle);
            draw_with(direct.list, app.root, graphics, 3);
            end_list(&direct);
            test_present();
            dispatch(begin_list(&async, compute), 4);
            end_list(&async);
        }
        present();
    }
}

/* Launches 1 and 2 run once in odd frames, and twice in even ones. */
void
run_replay(void)
{
    ID3D12Resource *frame = new_upload(&app.frame, sizeof app.frame);
    List *list = new_list(D3D12_COMMAND_LIST_TYPE_DIRECT, new_compute(app.root, "compute"));
    UINT *mapped;

    set_root(list, COMPUTE, app.root);
    CALL(list, SetComputeRootShaderResourceView, ROOT_FRAME, address_of(frame));
    dispatch(list, 1);
    dispatch(list, 2);
    MUST(CALL(list, Close));
    MUST(CALL(frame, Map, 0, NULL, (void **)&mapped));
    while (app.frame <= number("frames", 5)) {
        *mapped = app.frame;
        for (UINT run = app.frame % 2; run < 2; run++)
            wait_for(&app.direct, execute(&app.direct, &list, 1));
        present();
    }
}

/* The list is reset while it is in flight, which needs only another allocator. */
void
run_many(void)
{
    ID3D12PipelineState *pipeline = new_compute(app.root, "compute");
    struct recorder recorder = new_recorder(&app.direct);

    for (UINT i = 0; i < number("count", 100); i++) {
        dispatch(begin_list(&recorder, pipeline), 1);
        end_list(&recorder);
    }
}

void
submit_launch(struct queue *queue, ID3D12PipelineState *pipeline, UINT launch)
{
    List *list = new_list(queue->type, NULL);

    dispatch_with(list, app.root, pipeline, launch);
    submit(queue, list);
}

/* In each of 3 frames, launch 1 is submitted first but waits for 2, on the other queue.  Launch 3
 * waits for the CPU, which signals only after it has presented. */
void
run_waits(void)
{
    ID3D12PipelineState *pipeline = new_compute(app.root, "compute");
    ID3D12Fence *between = new_fence(), *from_cpu = new_fence();

    for (UINT frame = 1; frame <= 3; frame++) {
        MUST(CALL(app.compute.queue, Wait, between, frame));
        submit_launch(&app.compute, pipeline, 1);
        submit_launch(&app.direct, pipeline, 2);
        MUST(CALL(app.direct.queue, Signal, between, frame));
        MUST(CALL(app.compute.queue, Wait, from_cpu, frame));
        submit_launch(&app.compute, pipeline, 3);
        present();
        MUST(CALL(from_cpu, Signal, frame));
    }
}

/* Launch 1 is on one device, and 2 on the next. */
void
run_devices(void)
{
    submit_launch(&app.direct, new_compute(app.root, "compute"), 1);
    show_tallies();
    close_device();
    open_device();
    submit_launch(&app.direct, new_compute(app.root, "compute"), 2);
}

/* The renderer of data/shaders/courtyard.hlsl, whose constants are its size and its frame. */
void
run_courtyard(void)
{
    UINT width = number("width", 144), height = number("height", 81), sum = 0;
    UINT64 bytes = (UINT64)16 * width * height;
    ID3D12PipelineState *pipeline = new_compute(app.root, "../dxil/courtyard");
    ID3D12Resource *output = new_buffer(bytes, D3D12_HEAP_TYPE_DEFAULT, 0);
    struct recorder recorder = new_recorder(&app.direct);

    while (app.frame <= number("frames", 1)) {
        double start = seconds_now();
        List *list = begin_list(&recorder, pipeline);

        CALL(list, SetComputeRoot32BitConstants, ROOT_LAUNCH, 3, (UINT[]){width, height, 0}, 0);
        CALL(list, SetComputeRootShaderResourceView, ROOT_FRAME, app.vertices);
        CALL(list, SetComputeRootUnorderedAccessView, ROOT_TALLIES, address_of(output));
        CALL(list, Dispatch, (width + 7) / 8, (height + 7) / 8, 1);
        end_list(&recorder);
        wait_for_all();
        present();
        if (number("timed", 0))
            printf("frame %u took %.6f s\n", app.frame - 1, seconds_now() - start);
    }

    const UINT *words = read_back(output, bytes);

    for (UINT64 i = 0; i < bytes / 4; i++)
        sum = sum * 31 + words[i];
    printf("picture: %08x\n", sum);
}
