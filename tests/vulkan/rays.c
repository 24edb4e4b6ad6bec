/* Ray pipelines, of the shaders in data/vulkan/pipeline.glsl. */
#include "tests/vulkan/app.h"

#define UNUSED VK_SHADER_UNUSED_KHR
#define GROUP(kind, general, closest, any, intersection)                                           \
    {                                                                                              \
        VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR, NULL,                          \
            VK_RAY_TRACING_SHADER_GROUP_TYPE_##kind##_KHR, general, closest, any, intersection     \
    }

/* The hit shaders come first, so that a library of them alone has the same indices. */
enum { CLOSEST_HIT, ANY_HIT, INTERSECTION, GENERATION, MISS, STAGE_COUNT };
enum { GENERATION_GROUP, MISS_GROUP, WALL_GROUP, CRATE_GROUP, GROUP_COUNT };
enum { RECURSION = 2, RECORD_BYTES = 64 };

static const VkRayTracingShaderGroupCreateInfoKHR groups[GROUP_COUNT] = {
    GROUP(GENERAL, GENERATION, UNUSED, UNUSED, UNUSED),
    GROUP(GENERAL, MISS, UNUSED, UNUSED, UNUSED),
    GROUP(TRIANGLES_HIT_GROUP, UNUSED, CLOSEST_HIT, ANY_HIT, UNUSED),
    GROUP(PROCEDURAL_HIT_GROUP, UNUSED, CLOSEST_HIT, UNUSED, INTERSECTION)};

static VkRayTracingPipelineCreateInfoKHR
describe_whole(void)
{
    VkPipelineShaderStageCreateInfo *stages = keep_memory(STAGE_COUNT * sizeof *stages);

    stages[CLOSEST_HIT] = new_stage(VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR, "closest_hit");
    stages[ANY_HIT] = new_stage(VK_SHADER_STAGE_ANY_HIT_BIT_KHR, "any_hit");
    stages[INTERSECTION] = new_stage(VK_SHADER_STAGE_INTERSECTION_BIT_KHR, "intersection");
    stages[GENERATION] = new_stage(VK_SHADER_STAGE_RAYGEN_BIT_KHR, "generation");
    stages[MISS] = new_stage(VK_SHADER_STAGE_MISS_BIT_KHR, "miss");
    return *INFO(VkRayTracingPipelineCreateInfoKHR, RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
                 .stageCount = STAGE_COUNT, .pStages = stages, .groupCount = GROUP_COUNT,
                 .pGroups = groups, .maxPipelineRayRecursionDepth = RECURSION,
                 .layout = app.layout);
}

static VkPipeline
new_pipeline(VkRayTracingPipelineCreateInfoKHR info, VkDeferredOperationKHR deferred)
{
    VkPipeline pipeline;
    VkResult result =
        vkCreateRayTracingPipelinesKHR(app.device, deferred, NULL, 1, &info, NULL, &pipeline);

    if (result == VK_OPERATION_DEFERRED_KHR) {
        while (vkDeferredOperationJoinKHR(app.device, deferred) == VK_THREAD_IDLE_KHR)
            continue;
        result = vkGetDeferredOperationResultKHR(app.device, deferred);
    }
    if (result != VK_OPERATION_NOT_DEFERRED_KHR)
        must("making a ray pipeline", result);
    return KEEP(vkDestroyPipeline, pipeline);
}

/* The hit groups are in a library, which allows no more than the payload and barycentrics. */
static VkPipeline
new_linked(VkRayTracingPipelineCreateInfoKHR whole)
{
    static const VkRayTracingShaderGroupCreateInfoKHR own_groups[] = {
        GROUP(GENERAL, 0, UNUSED, UNUSED, UNUSED), GROUP(GENERAL, 1, UNUSED, UNUSED, UNUSED)};

    whole.pLibraryInterface = INFO(VkRayTracingPipelineInterfaceCreateInfoKHR,
                                   RAY_TRACING_PIPELINE_INTERFACE_CREATE_INFO_KHR,
                                   .maxPipelineRayPayloadSize = sizeof(float),
                                   .maxPipelineRayHitAttributeSize = 2 * sizeof(float));

    VkRayTracingPipelineCreateInfoKHR hits = whole, rest = whole;

    hits.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    hits.stageCount = GENERATION;
    hits.pGroups += WALL_GROUP;
    hits.groupCount -= WALL_GROUP;
    rest.pStages += GENERATION;
    rest.stageCount -= GENERATION;
    rest.pGroups = own_groups;
    rest.groupCount = COUNT(own_groups);
    rest.pLibraryInfo =
        INFO(VkPipelineLibraryCreateInfoKHR, PIPELINE_LIBRARY_CREATE_INFO_KHR, .libraryCount = 1,
             .pLibraries = &(VkPipeline){new_pipeline(hits, NULL)});
    return new_pipeline(rest, NULL);
}

static VkPipeline
new_deferred_with_own_stack(VkRayTracingPipelineCreateInfoKHR whole)
{
    VkDeferredOperationKHR deferred;

    MUST(vkCreateDeferredOperationKHR(app.device, NULL, &deferred));
    whole.pDynamicState = INFO(
        VkPipelineDynamicStateCreateInfo, PIPELINE_DYNAMIC_STATE_CREATE_INFO,
        .dynamicStateCount = 1,
        .pDynamicStates = &(VkDynamicState){VK_DYNAMIC_STATE_RAY_TRACING_PIPELINE_STACK_SIZE_KHR});
    return new_pipeline(whole, KEEP(vkDestroyDeferredOperationKHR, deferred));
}

/* Enough for every shader at every depth. */
static uint32_t
stack_size(VkPipeline pipeline)
{
    static const struct {
        uint32_t group;
        VkShaderGroupShaderKHR shader;
    } shaders[] = {{GENERATION_GROUP, VK_SHADER_GROUP_SHADER_GENERAL_KHR},
                   {MISS_GROUP, VK_SHADER_GROUP_SHADER_GENERAL_KHR},
                   {WALL_GROUP, VK_SHADER_GROUP_SHADER_CLOSEST_HIT_KHR},
                   {WALL_GROUP, VK_SHADER_GROUP_SHADER_ANY_HIT_KHR},
                   {CRATE_GROUP, VK_SHADER_GROUP_SHADER_INTERSECTION_KHR}};
    VkDeviceSize sum = 0;

    for (uint32_t i = 0; i < COUNT(shaders); i++)
        sum += vkGetRayTracingShaderGroupStackSizeKHR(app.device, pipeline, shaders[i].group,
                                                      shaders[i].shader);
    return (uint32_t)sum * RECURSION;
}

static VkDeviceAddress
new_table(VkPipeline pipeline)
{
    struct buffer table =
        new_buffer(GROUP_COUNT * RECORD_BYTES, VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR);
    char(*records)[RECORD_BYTES] = table.bytes;

    for (uint32_t i = 0; i < GROUP_COUNT; i++)
        MUST(vkGetRayTracingShaderGroupHandlesKHR(app.device, pipeline, i, 1, RECORD_BYTES,
                                                  records[i]));
    return table.address;
}

enum manner { PLAINLY, WITH_OWN_STACK, INDIRECTLY };

static void
trace_with(VkCommandBuffer commands, VkPipeline pipeline, uint32_t launch, enum manner manner)
{
    const VkTraceRaysIndirectCommandKHR size = {8 * launch, 2, 1};
    VkDeviceAddress table = new_table(pipeline);
    const VkStridedDeviceAddressRegionKHR generation = {table, RECORD_BYTES, RECORD_BYTES};
    const VkStridedDeviceAddressRegionKHR miss = {table + MISS_GROUP * RECORD_BYTES, RECORD_BYTES,
                                                  RECORD_BYTES};
    const VkStridedDeviceAddressRegionKHR hits = {table + WALL_GROUP * RECORD_BYTES, RECORD_BYTES,
                                                  number("hit_groups", 2) * RECORD_BYTES};
    const VkStridedDeviceAddressRegionKHR none = {0};

    bind_pipeline(commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, pipeline);
    set_launch(commands, launch);
    if (manner == WITH_OWN_STACK)
        vkCmdSetRayTracingPipelineStackSizeKHR(commands, stack_size(pipeline));
    if (manner == INDIRECTLY)
        vkCmdTraceRaysIndirectKHR(
            commands, &generation, &miss, &hits, &none,
            new_upload(&size, sizeof size, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT).address);
    else
        vkCmdTraceRaysKHR(commands, &generation, &miss, &hits, &none, size.width, size.height, 1);
    barrier(commands);
}

/* Launch 1 has a whole pipeline, 2 the same one indirectly, 3 one with a library, and 4 one whose
 * creation was deferred, with a stack size that the program sets. */
void
run_rays(void)
{
    VkRayTracingPipelineCreateInfoKHR info = describe_whole();
    VkPipeline whole = new_pipeline(info, NULL);
    VkCommandBuffer commands = begin_commands(0);

    open_wall();
    trace_with(commands, whole, 1, PLAINLY);
    trace_with(commands, whole, 2, INDIRECTLY);
    trace_with(commands, new_linked(info), 3, PLAINLY);
    trace_with(commands, new_deferred_with_own_stack(info), 4, WITH_OWN_STACK);
    run(commands);
    show_tallies();
}
