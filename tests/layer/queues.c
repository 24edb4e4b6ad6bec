/* Queues and semaphores.  One thread is the GPU, and runs whichever queue is free to go on. */
#include <stdlib.h>

#include "instr/capture/vulkan/chain.h"
#include "tests/layer/driver.h"

enum { MOST_STEPS = 512 };

struct step {
    enum { WAIT, RUN, SIGNAL } kind;
    struct object *object;
    uint64_t value;
};

static struct queue {
    void *dispatch;
    struct step steps[MOST_STEPS];
    size_t done, count;
} queues[QUEUE_COUNT];

unsigned boundaries_seen;

static struct system_lock lock;
static struct system_condition change;
static bool is_wanted, is_running, is_lost;

static bool
take_step(struct queue *queue)
{
    const struct step *step = &queue->steps[queue->done];

    if (is_lost || queue->done == queue->count ||
        (step->kind == WAIT && step->object->value < step->value))
        return false;
    if (step->kind == RUN)
        is_lost = !driver_run(step->object);
    else if (step->kind == SIGNAL)
        step->object->value = step->value;
    queue->done++;
    system_wake_all(&change);
    return true;
}

static void
be_gpu(void *unused)
{
    system_sleep(faults.late_start);
    system_lock(&lock);
    while (is_wanted) {
        if (!take_step(&queues[1]) && !take_step(&queues[0]))
            system_wait(&change, &lock, 1000);
    }
    is_running = false;
    system_wake_all(&change);
    system_unlock(&lock);
}

void
driver_start_queues(void)
{
    is_wanted = is_running = true;
    REQUIRE(system_start_thread(be_gpu, NULL));
}

void
driver_stop_queues(void)
{
    system_lock(&lock);
    is_wanted = false;
    system_wake_all(&change);
    while (is_running)
        system_wait(&change, &lock, 1000);
    system_unlock(&lock);
}

static void VKAPI_CALL
get_queue(VkDevice device, uint32_t family, uint32_t index, VkQueue *queue)
{
    *queue = (VkQueue)&queues[family];
}

static bool is_on_its_way(const struct object *semaphore, uint64_t value);

static bool
will_reach(const struct queue *queue, size_t end)
{
    for (const struct step *step = queue->steps + queue->done; step < queue->steps + end; step++) {
        if (step->kind == WAIT && !is_on_its_way(step->object, step->value))
            return false;
    }
    return true;
}

/* Whether its signal, and all that this depends on, have been sent. */
static bool
is_on_its_way(const struct object *semaphore, uint64_t value)
{
    for (const struct queue *queue = queues; queue < queues + QUEUE_COUNT; queue++) {
        for (size_t i = queue->done; semaphore->value < value && i < queue->count; i++) {
            const struct step *step = &queue->steps[i];

            if (step->kind == SIGNAL && step->object == semaphore && step->value >= value)
                return will_reach(queue, i);
        }
    }
    return semaphore->value >= value;
}

static void
add_step(VkQueue handle, struct step step)
{
    struct queue *queue = (struct queue *)handle;

    if (step.kind != RUN && !step.object->is_timeline)
        step.value = 1;
    REQUIRE(step.kind != WAIT || step.object->is_timeline || is_on_its_way(step.object, 1));
    REQUIRE(queue->count + 1 < MOST_STEPS);
    queue->steps[queue->count++] = step;
}

static bool
fails(uint32_t count, const VkSubmitInfo *batches)
{
    static unsigned submissions;
    bool has_commands = false;

    for (uint32_t i = 0; i < count; i++)
        has_commands |= batches[i].commandBufferCount > 0;
    return has_commands && ++submissions == faults.failing_submission;
}

static VkResult VKAPI_CALL
submit(VkQueue queue, uint32_t count, const VkSubmitInfo *batches, VkFence fence)
{
    if (fails(count, batches))
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    system_lock(&lock);
    for (const VkSubmitInfo *batch = batches; batch < batches + count; batch++) {
        const VkTimelineSemaphoreSubmitInfo *values =
            chain_find(batch->pNext, STRUCTURE_TYPE(TIMELINE_SEMAPHORE_SUBMIT_INFO));

        REQUIRE(values && !chain_find(values->pNext, values->sType));
        boundaries_seen += chain_find(values, STRUCTURE_TYPE(FRAME_BOUNDARY_EXT)) != NULL;
        for (uint32_t i = 0; i < batch->waitSemaphoreCount; i++)
            add_step(queue, (struct step){WAIT, (struct object *)batch->pWaitSemaphores[i],
                                          values->pWaitSemaphoreValues[i]});
        for (uint32_t i = 0; i < batch->commandBufferCount; i++)
            add_step(queue, (struct step){RUN, (struct object *)batch->pCommandBuffers[i]});
        for (uint32_t i = 0; i < batch->signalSemaphoreCount; i++)
            add_step(queue, (struct step){SIGNAL, (struct object *)batch->pSignalSemaphores[i],
                                          values->pSignalSemaphoreValues[i]});
    }
    system_wake_all(&change);
    system_unlock(&lock);
    return VK_SUCCESS;
}

static VkResult VKAPI_CALL
present(VkQueue queue, const VkPresentInfoKHR *info)
{
    return VK_SUCCESS;
}

static VkResult
unlock_with(VkResult result)
{
    result = is_lost ? VK_ERROR_DEVICE_LOST : result;
    system_unlock(&lock);
    return result;
}

static VkResult VKAPI_CALL
wait_until_idle(VkDevice device)
{
    system_lock(&lock);
    while (!is_lost && (queues[0].done < queues[0].count || queues[1].done < queues[1].count))
        system_wait(&change, &lock, 1000);
    return unlock_with(VK_SUCCESS);
}

static VkResult VKAPI_CALL
create_semaphore(VkDevice device, const VkSemaphoreCreateInfo *info,
                 const VkAllocationCallbacks *allocator, VkSemaphore *made)
{
    struct object *semaphore = object_create();

    semaphore->is_timeline = info->pNext;
    *made = (VkSemaphore)semaphore;
    return VK_SUCCESS;
}

static void VKAPI_CALL
destroy_semaphore(VkDevice device, VkSemaphore semaphore, const VkAllocationCallbacks *allocator)
{
    object_destroy((struct object *)semaphore);
}

static VkResult VKAPI_CALL
get_value(VkDevice device, VkSemaphore semaphore, uint64_t *value)
{
    system_lock(&lock);
    *value = ((struct object *)semaphore)->value;
    return unlock_with(VK_SUCCESS);
}

static VkResult VKAPI_CALL
signal_semaphore(VkDevice device, const VkSemaphoreSignalInfo *info)
{
    system_lock(&lock);
    REQUIRE(info->value > ((struct object *)info->semaphore)->value);
    ((struct object *)info->semaphore)->value = info->value;
    system_wake_all(&change);
    return unlock_with(VK_SUCCESS);
}

static VkResult VKAPI_CALL
wait_for_semaphore(VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t nanoseconds)
{
    const struct object *semaphore = (struct object *)*info->pSemaphores;

    system_lock(&lock);
    while (!is_lost && semaphore->value < *info->pValues &&
           system_wait(&change, &lock, (uint32_t)(nanoseconds / 1000000)))
        continue;
    return unlock_with(semaphore->value < *info->pValues ? VK_TIMEOUT : VK_SUCCESS);
}

const struct vk_hook driver_queue_functions[] = {
    VK_HOOK(CreateSemaphore, create_semaphore),
    VK_HOOK(DestroySemaphore, destroy_semaphore),
    VK_HOOK(DeviceWaitIdle, wait_until_idle),
    VK_HOOK(GetDeviceQueue, get_queue),
    VK_HOOK(GetSemaphoreCounterValue, get_value),
    VK_HOOK(QueuePresentKHR, present),
    VK_HOOK(QueueSubmit, submit),
    VK_HOOK(SignalSemaphore, signal_semaphore),
    VK_HOOK(WaitSemaphores, wait_for_semaphore),
    {0},
};
