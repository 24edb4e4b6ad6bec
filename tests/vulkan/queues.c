/* What a program may do with queues and devices. */
#include <pthread.h>

#include "tests/vulkan/app.h"

static VkCommandBuffer
record_launch(VkPipeline pipeline, uint32_t launch)
{
    VkCommandBuffer commands = begin_commands(0);

    dispatch_with(commands, pipeline, launch);
    return end_commands(commands);
}

static void
run_launch(uint32_t launch)
{
    open_wall();
    submit_and_wait(&(VkCommandBuffer){record_launch(new_compute("compute"), launch)}, 1);
}

static void
submit_two_batches(VkPipeline pipeline)
{
    VkSemaphore between = new_semaphore(VK_SEMAPHORE_TYPE_BINARY);
    const VkCommandBuffer buffers[] = {record_launch(pipeline, 1), record_launch(pipeline, 2)};
    const VkSubmitInfo batches[] = {
        {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &buffers[0],
         .signalSemaphoreCount = 1, .pSignalSemaphores = &between},
        {VK_STRUCTURE_TYPE_SUBMIT_INFO, .waitSemaphoreCount = 1, .pWaitSemaphores = &between,
         .pWaitDstStageMask = &(VkPipelineStageFlags){VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT},
         .commandBufferCount = 1, .pCommandBuffers = &buffers[1]}};

    MUST(vkQueueSubmit(app.queue, COUNT(batches), batches, NULL));
}

#define AT(timeline, count)                                                                        \
    INFO(VkSemaphoreSubmitInfo, SEMAPHORE_SUBMIT_INFO, .semaphore = timeline, .value = count,      \
         .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT)
/* Waits for the timeline to reach its launch's number, and then adds one. */
#define STEP(timeline, pipeline, launch)                                                           \
    {                                                                                              \
        VK_STRUCTURE_TYPE_SUBMIT_INFO_2,                                                           \
            .waitSemaphoreInfoCount = 1, .pWaitSemaphoreInfos = AT(timeline, launch),              \
            .commandBufferInfoCount = 1,                                                           \
            .pCommandBufferInfos = INFO(VkCommandBufferSubmitInfo, COMMAND_BUFFER_SUBMIT_INFO,     \
                                        .commandBuffer = record_launch(pipeline, launch)),         \
            .signalSemaphoreInfoCount = 1, .pSignalSemaphoreInfos = AT(timeline, launch + 1)       \
    }

static void
submit_on_timeline(VkPipeline pipeline, VkSemaphore timeline)
{
    const VkSubmitInfo2 batches[] = {STEP(timeline, pipeline, 3), STEP(timeline, pipeline, 4)};
    const VkCommandBuffer last = record_launch(pipeline, 5);

    MUST(vkQueueSubmit2(app.queue, COUNT(batches), batches, NULL));
    MUST(vkQueueSubmit(
        app.queue, 1,
        INFO(VkSubmitInfo, SUBMIT_INFO,
             .pNext =
                 INFO(VkTimelineSemaphoreSubmitInfo, TIMELINE_SEMAPHORE_SUBMIT_INFO,
                      .signalSemaphoreValueCount = 1, .pSignalSemaphoreValues = &(uint64_t){6}),
             .commandBufferCount = 1, .pCommandBuffers = &last, .signalSemaphoreCount = 1,
             .pSignalSemaphores = &timeline),
        NULL));
}

/* Launches 1 and 2 are batches with a binary semaphore between them.  3 to 5 are on a timeline,
 * which the host starts only once they are submitted. */
void
run_submissions(void)
{
    VkSemaphore timeline = new_semaphore(VK_SEMAPHORE_TYPE_TIMELINE);
    VkPipeline pipeline = new_compute("compute");

    open_wall();
    submit_two_batches(pipeline);
    submit_on_timeline(pipeline, timeline);
    MUST(vkSignalSemaphore(app.device, INFO(VkSemaphoreSignalInfo, SEMAPHORE_SIGNAL_INFO,
                                            .semaphore = timeline, .value = 3)));
    MUST(vkWaitSemaphores(app.device,
                          INFO(VkSemaphoreWaitInfo, SEMAPHORE_WAIT_INFO, .semaphoreCount = 1,
                               .pSemaphores = &timeline, .pValues = &(uint64_t){6}),
                          UINT64_MAX));
    show_tallies();
}

static void *
use_second_device(void *result)
{
    open_device();
    run_launch(2);
    show_tallies();
    close_device();
    return result;
}

/* Launch 1 is on the first device, and launch 2 meanwhile on a second. */
void
run_devices(void)
{
    pthread_t thread;

    if (pthread_create(&thread, NULL, use_second_device, NULL) != 0)
        die("starting a thread", 0);
    run_launch(1);
    pthread_join(thread, NULL);
    show_tallies();
}

void
run_crash(void)
{
    run_launch(1);
    show_tallies();
    abort();
}
