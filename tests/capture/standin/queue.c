/* Queues and fences.  A queue moves only when a thread asks after a fence that it will signal. */
#include "tests/capture/standin/commands.h"

struct fence {
    struct object object;
    uint64_t value;
    struct clock clock; /* what had finished when it was signalled */
};

struct step {
    enum { EXECUTE, SIGNAL, WAIT, MAP } kind;
    struct fence *fence;
    uint64_t value;
    struct recording **recordings;
    size_t count;
    struct tile_mapping mapping;
    struct clock clock; /* what the CPU knew as it asked for this */
    struct step *next;
};

struct queue {
    struct object object;
    D3D12_COMMAND_QUEUE_DESC desc;
    size_t number;
    struct step *first, *last;
    struct clock clock;
    bool is_moving;
};

static struct queue *queues[MAX_QUEUES];
static size_t queue_count;
static struct clock cpu_clock;

static void
learn(struct clock *clock, const struct clock *other)
{
    for (size_t i = 0; i < MAX_QUEUES; i++)
        clock->ticks[i] = clock->ticks[i] > other->ticks[i] ? clock->ticks[i] : other->ticks[i];
}

static void
set_fence(struct fence *fence, uint64_t value, const struct clock *clock)
{
    fence->value = value;
    learn(&fence->clock, clock);
    announce_change();
}

static bool pursue(struct fence *fence, uint64_t value);

/* False if the queue has no step, or must wait. */
static bool
take_step(struct queue *queue)
{
    struct step *step = queue->first;

    if (!step || (step->kind == WAIT && !pursue(step->fence, step->value)))
        return false;
    learn(&queue->clock, &step->clock);
    if (step->kind == WAIT)
        learn(&queue->clock, &step->fence->clock);
    if (step->kind == SIGNAL)
        set_fence(step->fence, step->value, &queue->clock);
    if (step->kind == MAP)
        tiles_map(&step->mapping);
    if (step->kind == EXECUTE) {
        queue->clock.ticks[queue->number]++;
        gpu_execute(&(struct submission){queue->number, &queue->clock}, step->recordings,
                    step->count);
    }
    queue->first = step->next;
    free(step->recordings);
    free(step);
    return true;
}

static bool
will_signal(const struct queue *queue, const struct fence *fence, uint64_t value)
{
    for (const struct step *step = queue->first; step; step = step->next) {
        if (step->kind == SIGNAL && step->fence == fence && step->value >= value)
            return true;
    }
    return false;
}

/* Does the least work that brings the fence to the value, and says whether it is there. */
static bool
pursue(struct fence *fence, uint64_t value)
{
    for (size_t i = 0; i < queue_count && fence->value < value; i++) {
        struct queue *queue = queues[i];

        if (queue->is_moving || !will_signal(queue, fence, value))
            continue;
        queue->is_moving = true;
        while (fence->value < value && take_step(queue))
            ;
        queue->is_moving = false;
    }
    return fence->value >= value;
}

/* The answer is one signal behind, as it may be. */
static UINT64
poll_fence(struct fence *fence)
{
    lock();

    uint64_t value = fence->value;

    learn(&cpu_clock, &fence->clock);
    pursue(fence, value + 1);
    unlock();
    return value;
}

static HRESULT
await_fence(struct fence *fence, UINT64 value, HANDLE event)
{
    demand(!event, "events are not supported");
    lock();
    while (!pursue(fence, value))
        await_change();
    learn(&cpu_clock, &fence->clock);
    unlock();
    return S_OK;
}

static HRESULT
signal_fence(struct fence *fence, UINT64 value)
{
    lock();
    set_fence(fence, value, &cpu_clock);
    unlock();
    return S_OK;
}

static ID3D12FenceVtbl fence_methods = {AS_CHILD, METHOD(GetCompletedValue, poll_fence),
                                        METHOD(SetEventOnCompletion, await_fence),
                                        METHOD(Signal, signal_fence)};

static const struct class fence_class = {CLASS("fence", struct fence, fence_methods),
                                         {CHILD_IIDS, &IID_ID3D12Pageable, &IID_ID3D12Fence}};

HRESULT
create_fence(void *device, UINT64 value, D3D12_FENCE_FLAGS flags, REFIID iid, void **out)
{
    struct fence *fence = object_new(&fence_class, device);

    fence->value = value;
    return object_return(fence, iid, out);
}

static HRESULT
enqueue(struct queue *queue, struct step step)
{
    lock();
    for (size_t i = 0; i < step.count; i++) {
        demand(!step.recordings[i]->is_pending,
               "a list was submitted again before it had finished");
        step.recordings[i]->is_pending = true;
    }
    step.clock = cpu_clock;

    struct step **link = queue->first ? &queue->last->next : &queue->first;

    queue->last = *link = duplicate(&step, sizeof step);
    announce_change();
    unlock();
    return S_OK;
}

static void
execute(struct queue *queue, UINT count, void **lists)
{
    struct recording **recordings = allocate(count * sizeof *recordings);

    for (UINT i = 0; i < count; i++)
        recordings[i] = recording_of(lists[i], queue->desc.Type);
    enqueue(queue, (struct step){EXECUTE, .recordings = recordings, .count = count});
}

static HRESULT
enqueue_signal(struct queue *queue, void *fence, UINT64 value)
{
    return enqueue(queue, (struct step){SIGNAL, object_as(fence, &fence_class), value});
}

static HRESULT
enqueue_wait(struct queue *queue, void *fence, UINT64 value)
{
    return enqueue(queue, (struct step){WAIT, object_as(fence, &fence_class), value});
}

static void
enqueue_mapping(struct queue *queue, void *buffer, UINT regions,
                const D3D12_TILED_RESOURCE_COORDINATE *start, const D3D12_TILE_REGION_SIZE *size,
                void *heap, UINT ranges, const D3D12_TILE_RANGE_FLAGS *flags,
                const UINT *first_in_heap, const UINT *counts)
{
    demand(regions == 1 && ranges == 1 && *counts == size->NumTiles &&
               *flags == (heap ? 0 : D3D12_TILE_RANGE_FLAG_NULL),
           "only one run of tiles is supported");
    enqueue(queue,
            (struct step){MAP, .mapping = {buffer, heap, start->X, *counts, *first_in_heap}});
}

/* Through a pointer on both systems, as in vkd3d-proton. */
static D3D12_COMMAND_QUEUE_DESC *
get_desc(struct queue *queue, D3D12_COMMAND_QUEUE_DESC *desc)
{
    *desc = queue->desc;
    return desc;
}

static void
ignore_event(void)
{
}

static void
destroy(void *self)
{
    struct queue *queue = self;

    lock();
    for (const struct step *step = queue->first; step; step = step->next)
        demand(step->kind != EXECUTE, "a queue was released before its lists had finished");
    unlock();
}

static ID3D12CommandQueueVtbl methods = {
    AS_CHILD,
    METHOD(BeginEvent, ignore_event),
    METHOD(EndEvent, ignore_event),
    METHOD(ExecuteCommandLists, execute),
    METHOD(GetDesc, get_desc),
    METHOD(SetMarker, ignore_event),
    METHOD(Signal, enqueue_signal),
    METHOD(UpdateTileMappings, enqueue_mapping),
    METHOD(Wait, enqueue_wait),
};

static const struct class queue_class = {CLASS("queue", struct queue, methods),
                                         {CHILD_IIDS, &IID_ID3D12Pageable, &IID_ID3D12CommandQueue},
                                         destroy};

HRESULT
create_queue(void *device, const D3D12_COMMAND_QUEUE_DESC *desc, REFIID iid, void **out)
{
    struct queue *queue = object_new(&queue_class, device);

    queue->desc = *desc;
    offer_swap_chains(&queue->object);
    lock();
    demand(queue_count < MAX_QUEUES, "so many queues are not supported");
    queue->number = queue_count;
    queues[queue_count++] = queue;
    unlock();
    return object_return(queue, iid, out);
}
