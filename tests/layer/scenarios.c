/* Each launch is known by its width. */
#include "tests/layer/app.h"

#define NONE VK_NULL_HANDLE
#define PRIMARY VK_COMMAND_BUFFER_LEVEL_PRIMARY
#define SECONDARY VK_COMMAND_BUFFER_LEVEL_SECONDARY
#define COMPUTE(...) (*INFO(VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO, __VA_ARGS__))

/* Launches 1, 2 and 3, in a submission each.  One may fail. */
static void
run_three(void)
{
    VkPipeline pipeline = new_compute();

    for (uint32_t width = 1; width <= 3; width++) {
        VkResult result = submit(queue[0], NONE, new_dispatch(pipeline, width), NONE);

        REQUIRE(result == (width == faults.failing_submission ? VK_ERROR_OUT_OF_DEVICE_MEMORY : 0));
    }
}

static void
run_wide(void)
{
    submit(queue[0], NONE, new_dispatch(new_compute(), 200000), NONE);
}

/* Launch 1 is submitted first, but waits for 2 on the other queue.  3 follows by a binary
 * semaphore, whose signal is behind the layer's gates.  That of the one which 2 waits for is not.
 */
static void
run_queues(void)
{
    VkPipeline pipeline = new_compute();
    VkSemaphore timeline = new_semaphore(true), binary = new_semaphore(false);
    VkSemaphore early = new_semaphore(false);

    submit(queue[1], NONE, new_commands(PRIMARY), early);
    submit(queue[0], timeline, new_dispatch(pipeline, 1), binary);
    submit(queue[1], early, new_dispatch(pipeline, 2), timeline);
    submit(queue[1], binary, new_dispatch(pipeline, 3), NONE);
}

/* Launch 2 waits for the host, and launch 3 for a binary semaphore that does not depend on it. That
 * of launch 4 depends on 2, but only through a timeline and a batch without rays. */
static void
run_bystander(void)
{
    VkPipeline pipeline = new_compute();
    VkSemaphore first = new_semaphore(false), second = new_semaphore(false);
    VkSemaphore host = new_semaphore(true), timeline = new_semaphore(true);

    submit(queue[0], NONE, new_dispatch(pipeline, 1), first);
    submit(queue[0], host, new_dispatch(pipeline, 2), timeline);
    submit(queue[1], first, new_dispatch(pipeline, 3), NONE);
    submit(queue[1], timeline, new_commands(PRIMARY), second);
    signal_from_host(host);
    submit(queue[0], second, new_dispatch(pipeline, 4), NONE);
}

static VkResult
submit_twice(VkCommandBuffer commands, const void *chain)
{
    const void *values = INFO(VkTimelineSemaphoreSubmitInfo, TIMELINE_SEMAPHORE_SUBMIT_INFO, chain);

    return VK(QueueSubmit, queue[0], 1,
              INFO(VkSubmitInfo, SUBMIT_INFO, values, .commandBufferCount = 2,
                   .pCommandBuffers = (VkCommandBuffer[]){commands, commands}),
              NONE);
}

/* Each batch has its launch twice, and so two turns: 1 with a keyed mutex, 2 with the end of frame
 * 1, and 3, whose second turn fails. */
static void
run_split(void)
{
    VkPipeline pipeline = new_compute();

    submit_twice(new_dispatch(pipeline, 1),
                 INFO(VkBaseInStructure, WIN32_KEYED_MUTEX_ACQUIRE_RELEASE_INFO_KHR));
    submit_twice(new_dispatch(pipeline, 2), INFO(VkFrameBoundaryEXT, FRAME_BOUNDARY_EXT, NULL,
                                                 VK_FRAME_BOUNDARY_FRAME_END_BIT_EXT));
    REQUIRE(submit_twice(new_dispatch(pipeline, 3), NULL) == VK_ERROR_DEVICE_LOST);
    REQUIRE(boundaries_seen == 1);
}

/* One command buffer with launch 1 is held back from frame 1, and is on the other queue in frame 2,
 * with 2 behind it.  Launch 3 of frame 3 is submitted while those still wait. */
static void
run_overlap(void)
{
    VkPipeline pipeline = new_compute();
    VkCommandBuffer shared = new_dispatch(pipeline, 1);
    VkSemaphore held = new_semaphore(true), later = new_semaphore(true);

    submit(queue[1], held, shared, NONE);
    end_frame();
    submit(queue[0], NONE, shared, NONE);
    submit(queue[0], later, new_dispatch(pipeline, 2), NONE);
    system_sleep(50);
    signal_from_host(held);
    end_frame();
    submit(queue[1], later, new_dispatch(pipeline, 3), NONE);
    signal_from_host(later);
}

/* Launch 1, of frame 1, waits for launch 2 of frame 2, which has the same pipeline.  3 has another.
 */
static void
run_entangled(void)
{
    VkPipeline pipeline = new_compute();
    VkSemaphore held = new_semaphore(true);

    submit(queue[1], held, new_dispatch(pipeline, 1), NONE);
    end_frame();
    submit(queue[0], NONE, new_dispatch(new_compute(), 3), NONE);
    submit(queue[0], NONE, new_dispatch(pipeline, 2), held);
}

/* An inner secondary has launches 1 and 2, and an outer one runs it twice.  A primary runs that
 * twice, in each of two frames. */
static void
run_nested(void)
{
    VkCommandBuffer inner = new_commands(SECONDARY), outer = new_commands(SECONDARY);
    VkCommandBuffer primary = new_commands(PRIMARY);

    VK(CmdBindPipeline, inner, VK_PIPELINE_BIND_POINT_COMPUTE, new_compute());
    VK(CmdDispatch, inner, 1, 1, 1);
    VK(CmdDispatch, inner, 2, 1, 1);
    VK(CmdExecuteCommands, outer, 2, ((VkCommandBuffer[]){inner, inner}));
    VK(CmdExecuteCommands, primary, 2, ((VkCommandBuffer[]){outer, outer}));
    for (int frame = 1; frame <= 2; frame++) {
        submit(queue[0], NONE, primary, NONE);
        end_frame();
    }
}

/* Of three pipelines, the second has only an identifier, and the third derives from the first. */
static void
run_identifier(void)
{
    const VkPipelineShaderStageCreateInfo stage = stage_of("compute", VK_SHADER_STAGE_COMPUTE_BIT);
    VkComputePipelineCreateInfo infos[] = {
        COMPUTE(.stage = stage),
        COMPUTE(.flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT,
                .stage.pNext = INFO(VkPipelineShaderStageModuleIdentifierCreateInfoEXT,
                                    PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT, NULL,
                                    1, (const uint8_t *)"")),
        COMPUTE(.flags = VK_PIPELINE_CREATE_DERIVATIVE_BIT, .stage = stage, .basePipelineIndex = 0),
    };
    VkPipeline made[3];

    REQUIRE(VK(CreateComputePipelines, device, NONE, 3, infos, NULL, made) ==
                VK_PIPELINE_COMPILE_REQUIRED &&
            !made[1]);
    submit(queue[0], NONE, new_dispatch(keep_pipeline(made[0]), 1), NONE);
    submit(queue[0], NONE, new_dispatch(keep_pipeline(made[2]), 3), NONE);
    infos[1].flags |= VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT;
    REQUIRE(VK(CreateComputePipelines, device, NONE, 3, infos, NULL, made) && !made[2]);
    keep_pipeline(made[0]);
}

static void
launch_new(VkComputePipelineCreateInfo info, uint32_t width)
{
    VkPipeline pipeline;

    REQUIRE(!VK(CreateComputePipelines, device, NONE, 1, &info, NULL, &pipeline));
    submit(queue[0], NONE, new_dispatch(keep_pipeline(pipeline), width), NONE);
}

#define FLAGS(bits)                                                                                \
    INFO(VkPipelineCreateFlags2CreateInfoKHR, PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR, NULL, bits)

/* Launch 1 is to give binaries, 2 has binaries and its module, and 3 has only binaries.  The code
 * of 4 is in an unknown structure, and the device may bind 5 by itself. */
static void
run_routes(void)
{
    const VkPipelineShaderStageCreateInfo stage = stage_of("compute", VK_SHADER_STAGE_COMPUTE_BIT);
    const void *binaries = INFO(VkPipelineBinaryInfoKHR, PIPELINE_BINARY_INFO_KHR, NULL, 1);

    launch_new(COMPUTE(FLAGS(VK_PIPELINE_CREATE_2_CAPTURE_DATA_BIT_KHR), .stage = stage), 1);
    launch_new(COMPUTE(binaries, .stage = stage), 2);
    launch_new(COMPUTE(binaries), 3);
    launch_new(COMPUTE(.stage.pNext = &(struct unknown_features){UNKNOWN_STRUCTURE}), 4);
    launch_new(COMPUTE(FLAGS(VK_PIPELINE_CREATE_2_INDIRECT_BINDABLE_BIT_EXT), .stage = stage), 5);
}

static void
run_generated(void)
{
    VkPipeline pipeline = new_compute();
    VkCommandBuffer commands = new_dispatch(pipeline, 1);

    VK(CmdExecuteGeneratedCommandsEXT, commands, VK_FALSE,
       (&(VkGeneratedCommandsInfoEXT){.pNext = INFO(VkGeneratedCommandsPipelineInfoEXT,
                                                    GENERATED_COMMANDS_PIPELINE_INFO_EXT, NULL,
                                                    pipeline),
                                      .shaderStages = VK_SHADER_STAGE_COMPUTE_BIT,
                                      .maxSequenceCount = 5}));
    submit(queue[0], NONE, commands, NONE);
}

/* It sets the size that its own shader needs: before it binds the pipeline, and then after. */
static void
run_stack(void)
{
    const VkPipelineShaderStageCreateInfo stage =
        stage_of("generation", VK_SHADER_STAGE_RAYGEN_BIT_KHR);
    const VkDynamicState state = VK_DYNAMIC_STATE_RAY_TRACING_PIPELINE_STACK_SIZE_KHR;
    VkStridedDeviceAddressRegionKHR table = {0};
    VkCommandBuffer commands = new_commands(PRIMARY);
    VkPipeline pipeline;

    VK(CreateRayTracingPipelinesKHR, device, NONE, NONE, 1,
       INFO(VkRayTracingPipelineCreateInfoKHR, RAY_TRACING_PIPELINE_CREATE_INFO_KHR, NULL, 0, 1,
            &stage, 1, &(VkRayTracingShaderGroupCreateInfoKHR){0}, 1,
            .pDynamicState = INFO(VkPipelineDynamicStateCreateInfo,
                                  PIPELINE_DYNAMIC_STATE_CREATE_INFO, NULL, 0, 1, &state)),
       NULL, &pipeline);
    VK(GetRayTracingShaderGroupHandlesKHR, device, keep_pipeline(pipeline), 0, 1,
       sizeof table.deviceAddress, &table.deviceAddress);
    VK(CmdSetRayTracingPipelineStackSizeKHR, commands, PLAIN_STACK);
    VK(CmdBindPipeline, commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, pipeline);
    VK(CmdTraceRaysKHR, commands, &table, &table, &table, &table, 1, 1, 1);
    VK(CmdSetRayTracingPipelineStackSizeKHR, commands, PLAIN_STACK);
    VK(CmdTraceRaysKHR, commands, &table, &table, &table, &table, 2, 1, 1);
    submit(queue[0], NONE, commands, NONE);
}

static void
run_other_traces(void)
{
    const VkPipelineShaderStageCreateInfo stages[] = {
        stage_of("../spirv/unlogged-motion", VK_SHADER_STAGE_RAYGEN_BIT_KHR),
        stage_of("../spirv/unlogged-hit-object", VK_SHADER_STAGE_RAYGEN_BIT_KHR)};
    VkPipeline pipeline;

    VK(CreateRayTracingPipelinesKHR, device, NONE, NONE, 1,
       INFO(VkRayTracingPipelineCreateInfoKHR, RAY_TRACING_PIPELINE_CREATE_INFO_KHR, NULL, 0, 2,
            stages),
       NULL, &pipeline);
    keep_pipeline(pipeline);
    run_three();
}

/* The library has a twin, and what is linked from it gets none. */
static void
run_unlinkable(void)
{
    const VkPipelineShaderStageCreateInfo stage =
        stage_of("generation", VK_SHADER_STAGE_RAYGEN_BIT_KHR);
    VkRayTracingPipelineCreateInfoKHR info = {STRUCTURE_TYPE(RAY_TRACING_PIPELINE_CREATE_INFO_KHR),
                                              NULL, VK_PIPELINE_CREATE_LIBRARY_BIT_KHR, 1, &stage};
    VkPipeline library, linked;

    VK(CreateRayTracingPipelinesKHR, device, NONE, NONE, 1, &info, NULL, &library);
    keep_pipeline(library);
    faults.refuses_logging_shaders = true;
    info.flags = 0;
    info.pLibraryInfo =
        INFO(VkPipelineLibraryCreateInfoKHR, PIPELINE_LIBRARY_CREATE_INFO_KHR, NULL, 1, &library);
    REQUIRE(VK(CreateRayTracingPipelinesKHR, device, NONE, NONE, 1, &info, NULL, &linked) < 0 &&
            !linked);
}

/* Draw 1 has one view, and draw 2 has two. */
static void
run_views(void)
{
    const VkPipelineShaderStageCreateInfo stage =
        stage_of("fragment", VK_SHADER_STAGE_FRAGMENT_BIT);
    VkCommandBuffer commands = new_commands(PRIMARY);
    VkPipeline pipeline;

    VK(CreateGraphicsPipelines, device, NONE, 1,
       INFO(VkGraphicsPipelineCreateInfo, GRAPHICS_PIPELINE_CREATE_INFO, NULL, 0, 1, &stage,
            .pRasterizationState = &(VkPipelineRasterizationStateCreateInfo){0},
            .pMultisampleState =
                &(VkPipelineMultisampleStateCreateInfo){.rasterizationSamples = 1}),
       NULL, &pipeline);
    VK(CmdBindPipeline, commands, VK_PIPELINE_BIND_POINT_GRAPHICS, keep_pipeline(pipeline));
    for (uint32_t views = 1; views <= 2; views++) {
        VK(CmdBeginRendering, commands,
           INFO(VkRenderingInfo, RENDERING_INFO, .renderArea.extent = {8, 8},
                .viewMask = (1 << views) - 1));
        VK(CmdDraw, commands, views, 1, 0, 0);
        VK(CmdEndRendering, commands);
    }
    submit(queue[0], NONE, commands, NONE);
}

static VkShaderCreateInfoEXT
linked_shader(const char *name, VkShaderStageFlagBits stage)
{
    const VkShaderModuleCreateInfo *code = code_of(name);

    return *INFO(VkShaderCreateInfoEXT, SHADER_CREATE_INFO_EXT, NULL,
                 VK_SHADER_CREATE_LINK_STAGE_BIT_EXT, stage, 0, VK_SHADER_CODE_TYPE_SPIRV_EXT,
                 code->codeSize, code->pCode, "main");
}

/* Draws 1 and 2 are in one pass.  The device can write from the second of their two shaders only.
 */
static void
run_linked(void)
{
    const VkShaderStageFlagBits stages[] = {VK_SHADER_STAGE_VERTEX_BIT,
                                            VK_SHADER_STAGE_FRAGMENT_BIT};
    const VkShaderCreateInfoEXT infos[] = {linked_shader("vertex", stages[0]),
                                           linked_shader("fragment", stages[1])};
    VkCommandBuffer commands = new_commands(PRIMARY);
    VkShaderEXT shaders[2];

    VK(CreateShadersEXT, device, 2, infos, NULL, shaders);
    VK(CmdBeginRendering, commands,
       INFO(VkRenderingInfo, RENDERING_INFO, .renderArea = {{10, 20}, {30, 40}}));
    VK(CmdBindShadersEXT, commands, 2, stages, shaders);
    VK(CmdDraw, commands, 1, 1, 0, 0);
    VK(CmdDraw, commands, 2, 1, 0, 0);
    VK(CmdEndRendering, commands);
    submit(queue[0], NONE, commands, NONE);
    VK(DeviceWaitIdle, device);
    VK(DestroyShaderEXT, device, shaders[0], NULL);
    VK(DestroyShaderEXT, device, shaders[1], NULL);
}

const struct scenario scenarios[] = {
    {"three", run_three},
    {"queues", run_queues, {.late_start = 200}},
    {"bystander", run_bystander},
    {"split", run_split, {.asks_for_boundaries = true, .failing_submission = 5}},
    {"unlinkable", run_unlinkable},
    {"views", run_views},
    {"overlap", run_overlap},
    {"entangled", run_entangled},
    {"nested", run_nested},
    {"identifier", run_identifier},
    {"routes", run_routes},
    {"generated", run_generated},
    {"stack", run_stack},
    {"other_traces", run_other_traces},
    {"linked", run_linked},
    {"unknown_structures", run_unknown_structures},
    {"streaming", run_streaming, {.most_allocations = 16}},
    {"unknown_command", run_three, {.has_unknown_command = true}},
    {"no_rays", run_three, {.lacks_rays = true}},
    {"no_timelines", run_three, {.refuses_timelines = true}},
    {"refused_shader", run_three, {.refuses_logging_shaders = true}},
    {"no_pool", run_three, {.largest_allocation = 1 << 20}},
    {"no_cells", run_three, {.largest_allocation = 9 << 20}},
    {"few_cells", run_wide, {.largest_allocation = 17 << 20}},
    {"failed_submission", run_three, {.failing_submission = 2}},
    {"failed_last", run_three, {.failing_submission = 3}},
    {"lost_device", run_three, {.losing_launch = 2}},
    {0},
};
