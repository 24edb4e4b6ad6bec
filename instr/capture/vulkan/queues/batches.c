#include "instr/capture/vulkan/queues/batches.h"

#include <stdlib.h>

#include "instr/capture/vulkan/device.h"

const void *
submit_call_chain(const struct submit_call *call, uint32_t place)
{
    return call->is_second_kind ? call->second_kind[place].pNext : call->first_kind[place].pNext;
}

VkCommandBuffer
submit_call_commands(const struct submit_call *call, uint32_t place, uint32_t index)
{
    if (call->is_second_kind)
        return index < call->second_kind[place].commandBufferInfoCount
                   ? call->second_kind[place].pCommandBufferInfos[index].commandBuffer
                   : NULL;
    return index < call->first_kind[place].commandBufferCount
               ? call->first_kind[place].pCommandBuffers[index]
               : NULL;
}

VkSemaphore
submit_call_wait(const struct submit_call *call, uint32_t place, uint32_t index)
{
    if (call->is_second_kind)
        return index < call->second_kind[place].waitSemaphoreInfoCount
                   ? call->second_kind[place].pWaitSemaphoreInfos[index].semaphore
                   : VK_NULL_HANDLE;
    return index < call->first_kind[place].waitSemaphoreCount
               ? call->first_kind[place].pWaitSemaphores[index]
               : VK_NULL_HANDLE;
}

VkSemaphore
submit_call_signal(const struct submit_call *call, uint32_t place, uint32_t index)
{
    if (call->is_second_kind)
        return index < call->second_kind[place].signalSemaphoreInfoCount
                   ? call->second_kind[place].pSignalSemaphoreInfos[index].semaphore
                   : VK_NULL_HANDLE;
    return index < call->first_kind[place].signalSemaphoreCount
               ? call->first_kind[place].pSignalSemaphores[index]
               : VK_NULL_HANDLE;
}

/* There need be no values if all are binary. */
static void
read_semaphores(VkSemaphoreSubmitInfo *to, const VkSemaphore *semaphores, uint32_t count,
                const VkPipelineStageFlags *stages, const uint64_t *values, uint32_t value_count)
{
    for (uint32_t i = 0; i < count; i++)
        to[i] = (VkSemaphoreSubmitInfo){
            STRUCTURE_TYPE(SEMAPHORE_SUBMIT_INFO),
            .semaphore = semaphores[i],
            .value = values && i < value_count ? values[i] : 0,
            .stageMask = stages ? stages[i] : VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
        };
}

/* A device that logs is one GPU, so the masks of a group say nothing. */
static bool
read_first_kind(struct batch *batch, const VkSubmitInfo *info)
{
    static const VkTimelineSemaphoreSubmitInfo no_values;
    const VkTimelineSemaphoreSubmitInfo *values =
        chain_find(info->pNext, STRUCTURE_TYPE(TIMELINE_SEMAPHORE_SUBMIT_INFO));
    uint32_t waits = info->waitSemaphoreCount, signals = info->signalSemaphoreCount;

    batch->chain.first = info->pNext;
    chain_remove(&batch->chain, STRUCTURE_TYPE(TIMELINE_SEMAPHORE_SUBMIT_INFO));
    chain_remove(&batch->chain, STRUCTURE_TYPE(DEVICE_GROUP_SUBMIT_INFO));
    batch->semaphores = calloc((size_t)waits + signals + 1, sizeof *batch->semaphores);
    batch->commands = calloc((size_t)info->commandBufferCount + 1, sizeof *batch->commands);
    if (!batch->semaphores || !batch->commands || batch->chain.has_failed)
        return false;
    values = values ? values : &no_values;
    read_semaphores(batch->semaphores, info->pWaitSemaphores, waits, info->pWaitDstStageMask,
                    values->pWaitSemaphoreValues, values->waitSemaphoreValueCount);
    read_semaphores(batch->semaphores + waits, info->pSignalSemaphores, signals, NULL,
                    values->pSignalSemaphoreValues, values->signalSemaphoreValueCount);
    for (uint32_t i = 0; i < info->commandBufferCount; i++)
        batch->commands[i].commandBuffer = info->pCommandBuffers[i];
    batch->info = (VkSubmitInfo2){
        .pNext = batch->chain.first,
        .waitSemaphoreInfoCount = waits,
        .pWaitSemaphoreInfos = batch->semaphores,
        .commandBufferInfoCount = info->commandBufferCount,
        .pCommandBufferInfos = batch->commands,
        .signalSemaphoreInfoCount = signals,
        .pSignalSemaphoreInfos = batch->semaphores + waits,
    };
    return true;
}

/* These wait for another API, in a way that cannot be moved in front of a gate. */
static bool
has_foreign_waits(const void *chain)
{
    return chain_find(chain, STRUCTURE_TYPE(D3D12_FENCE_SUBMIT_INFO_KHR)) ||
           chain_find(chain, STRUCTURE_TYPE(WIN32_KEYED_MUTEX_ACQUIRE_RELEASE_INFO_KHR)) ||
           chain_find(chain, STRUCTURE_TYPE(WIN32_KEYED_MUTEX_ACQUIRE_RELEASE_INFO_NV));
}

bool
batch_read(struct batch *batch, const struct submit_call *call, uint32_t place)
{
    *batch = (struct batch){0};
    if (has_foreign_waits(submit_call_chain(call, place)))
        return false;
    if (!call->is_second_kind)
        return read_first_kind(batch, &call->first_kind[place]);
    batch->info = call->second_kind[place];
    return true;
}

void
batch_release(struct batch *batch)
{
    chain_release(&batch->chain);
    free(batch->semaphores);
    free(batch->commands);
}

VkResult
submit_call_pass(const struct submit_call *call, uint32_t first, uint32_t count, VkFence fence)
{
    const struct vk_functions *next = &NEXT(call->queue);

    if (call->is_second_kind)
        return next->QueueSubmit2(call->queue, count, count ? call->second_kind + first : NULL,
                                  fence);
    return next->QueueSubmit(call->queue, count, count ? call->first_kind + first : NULL, fence);
}

/* Room for the arrays of batches of the first kind.  Each pointer moves on as it is filled. */
struct arrays {
    uint64_t *values;
    VkSemaphore *semaphores;
    VkCommandBuffer *commands;
    VkPipelineStageFlags *stages;
};

static void
write_semaphores(struct arrays *arrays, const VkSemaphoreSubmitInfo *semaphores, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        *arrays->semaphores++ = semaphores[i].semaphore;
        *arrays->values++ = semaphores[i].value;
        *arrays->stages++ = (VkPipelineStageFlags)semaphores[i].stageMask;
    }
}

static VkSubmitInfo
write_first_kind(const VkSubmitInfo2 *batch, VkTimelineSemaphoreSubmitInfo *values,
                 struct arrays *arrays)
{
    uint32_t waits = batch->waitSemaphoreInfoCount, signals = batch->signalSemaphoreInfoCount;
    const VkSubmitInfo info = {
        STRUCTURE_TYPE(SUBMIT_INFO),
        .pNext = values,
        .waitSemaphoreCount = waits,
        .pWaitSemaphores = arrays->semaphores,
        .pWaitDstStageMask = arrays->stages,
        .commandBufferCount = batch->commandBufferInfoCount,
        .pCommandBuffers = arrays->commands,
        .signalSemaphoreCount = signals,
        .pSignalSemaphores = arrays->semaphores + waits,
    };

    *values = (VkTimelineSemaphoreSubmitInfo){
        STRUCTURE_TYPE(TIMELINE_SEMAPHORE_SUBMIT_INFO),
        .pNext = batch->pNext,
        .waitSemaphoreValueCount = waits,
        .pWaitSemaphoreValues = arrays->values,
        .signalSemaphoreValueCount = signals,
        .pSignalSemaphoreValues = arrays->values + waits,
    };
    write_semaphores(arrays, batch->pWaitSemaphoreInfos, waits);
    write_semaphores(arrays, batch->pSignalSemaphoreInfos, signals);
    for (uint32_t i = 0; i < batch->commandBufferInfoCount; i++)
        *arrays->commands++ = batch->pCommandBufferInfos[i].commandBuffer;
    return info;
}

static VkResult
send_first_kind(VkQueue queue, uint32_t count, const VkSubmitInfo2 *batches, VkFence fence)
{
    VkSubmitInfo infos[MOST_BATCHES_SENT];
    VkTimelineSemaphoreSubmitInfo values[MOST_BATCHES_SENT];
    size_t most = 1;

    for (uint32_t i = 0; i < count; i++)
        most += (size_t)batches[i].waitSemaphoreInfoCount + batches[i].commandBufferInfoCount +
                batches[i].signalSemaphoreInfoCount;

    uint64_t *memory = malloc(4 * most * sizeof *memory);

    if (!memory)
        return VK_ERROR_OUT_OF_HOST_MEMORY;

    struct arrays arrays = {memory, (void *)(memory + most), (void *)(memory + 2 * most),
                            (void *)(memory + 3 * most)};

    for (uint32_t i = 0; i < count; i++)
        infos[i] = write_first_kind(&batches[i], &values[i], &arrays);

    VkResult result = NEXT(queue).QueueSubmit(queue, count, infos, fence);

    free(memory);
    return result;
}

VkResult
submit_call_send(const struct submit_call *call, uint32_t count, const VkSubmitInfo2 *batches,
                 VkFence fence)
{
    return call->is_second_kind ? NEXT(call->queue).QueueSubmit2(call->queue, count, batches, fence)
                                : send_first_kind(call->queue, count, batches, fence);
}
