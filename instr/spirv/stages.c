/* Vulkan's stages, and the built-ins that tell their threads apart. */
#include "instr/spirv/lift.h"

static const struct {
    SpvExecutionModel model;
    enum dxil_stage stage;
    uint32_t flag;
} stages[] = {
    {SpvExecutionModelVertex, STAGE_VERTEX, 0x1},
    {SpvExecutionModelTessellationControl, STAGE_HULL, 0x2},
    {SpvExecutionModelTessellationEvaluation, STAGE_DOMAIN, 0x4},
    {SpvExecutionModelGeometry, STAGE_GEOMETRY, 0x8},
    {SpvExecutionModelFragment, STAGE_PIXEL, 0x10},
    {SpvExecutionModelGLCompute, STAGE_COMPUTE, 0x20},
    {SpvExecutionModelTaskEXT, STAGE_AMPLIFICATION, 0x40},
    {SpvExecutionModelTaskNV, STAGE_AMPLIFICATION, 0x40},
    {SpvExecutionModelMeshEXT, STAGE_MESH, 0x80},
    {SpvExecutionModelMeshNV, STAGE_MESH, 0x80},
    {SpvExecutionModelRayGenerationKHR, STAGE_RAY_GENERATION, 0x100},
    {SpvExecutionModelAnyHitKHR, STAGE_ANY_HIT, 0x200},
    {SpvExecutionModelClosestHitKHR, STAGE_CLOSEST_HIT, 0x400},
    {SpvExecutionModelMissKHR, STAGE_MISS, 0x800},
    {SpvExecutionModelIntersectionKHR, STAGE_INTERSECTION, 0x1000},
    {SpvExecutionModelCallableKHR, STAGE_CALLABLE, 0x2000},
};

enum dxil_stage
spirv_stage(SpvExecutionModel model)
{
    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        if (stages[i].model == model)
            return stages[i].stage;
    }
    return STAGE_COUNT;
}

uint32_t
spirv_stage_flags(unsigned set)
{
    uint32_t flags = 0;

    for (size_t i = 0; i < COUNT_OF(stages); i++)
        flags |= set >> stages[i].stage & 1 ? stages[i].flag : 0;
    return flags;
}

struct thread_axis
spirv_thread_axis(enum dxil_stage stage, unsigned axis)
{
    switch (stage) {
    case STAGE_PIXEL:
        return axis < 2 ? (struct thread_axis){SpvBuiltInFragCoord, axis}
                        : (struct thread_axis){SpvBuiltInSampleId, 0};
    case STAGE_VERTEX:
        return (struct thread_axis){axis ? SpvBuiltInInstanceIndex : SpvBuiltInVertexIndex, 0};
    case STAGE_GEOMETRY:
    case STAGE_HULL:
    case STAGE_DOMAIN:
        return (struct thread_axis){axis ? SpvBuiltInInvocationId : SpvBuiltInPrimitiveId, 0};
    default:
        return (struct thread_axis){
            stage_is_ray(stage) ? SpvBuiltInLaunchIdKHR : SpvBuiltInGlobalInvocationId, axis};
    }
}

static bool
runs_per_sample(const struct spv_module *module, const struct spv_entry *entry)
{
    return spv_built_in(module, entry, SpvBuiltInSampleId, SpvStorageClassInput) ||
           spv_built_in(module, entry, SpvBuiltInSamplePosition, SpvStorageClassInput) ||
           spv_in_interface(module, entry, SpvStorageClassInput, SpvDecorationSample, 0);
}

/* In any other fragment shader, asking for the sample would make it run once for each. */
unsigned
spirv_thread_axis_count(const struct spv_module *module, const struct spv_entry *entry)
{
    switch (spirv_stage(entry->model)) {
    case STAGE_PIXEL: return runs_per_sample(module, entry) ? 3 : 2;
    case STAGE_VERTEX:
    case STAGE_GEOMETRY:
    case STAGE_HULL: return 2;
    case STAGE_DOMAIN: return 1;
    default: return 3;
    }
}
