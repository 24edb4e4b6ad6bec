/* The DXIL operations that passes add. */
#include "instr/spirv/lower.h"

#define CANDIDATE SpvRayQueryIntersectionRayQueryCandidateIntersectionKHR
#define COMMITTED SpvRayQueryIntersectionRayQueryCommittedIntersectionKHR
#define GET(what) SpvOpRayQueryGetIntersection##what##KHR

/* Vulkan's instance ID is Direct3D's InstanceIndex, and its custom index is InstanceID. */
static const struct getter {
    enum dxop of;
    SpvOp op;
    uint32_t intersection;
} getters[] = {
    {DXOP_COMMITTED_STATUS, GET(Type), COMMITTED},
    {DXOP_COMMITTED_T, GET(T), COMMITTED},
    {DXOP_COMMITTED_INSTANCE, GET(InstanceId), COMMITTED},
    {DXOP_COMMITTED_INSTANCE_ID, GET(InstanceCustomIndex), COMMITTED},
    {DXOP_COMMITTED_GEOMETRY, GET(GeometryIndex), COMMITTED},
    {DXOP_COMMITTED_PRIMITIVE, GET(PrimitiveIndex), COMMITTED},
    {DXOP_COMMITTED_FRONT_FACE, GET(FrontFace), COMMITTED},
    {DXOP_COMMITTED_BARYCENTRICS, GET(Barycentrics), COMMITTED},
    {DXOP_CANDIDATE_TYPE, GET(Type), CANDIDATE},
    {DXOP_CANDIDATE_T, GET(T), CANDIDATE},
    {DXOP_CANDIDATE_INSTANCE, GET(InstanceId), CANDIDATE},
    {DXOP_CANDIDATE_INSTANCE_ID, GET(InstanceCustomIndex), CANDIDATE},
    {DXOP_CANDIDATE_GEOMETRY, GET(GeometryIndex), CANDIDATE},
    {DXOP_CANDIDATE_PRIMITIVE, GET(PrimitiveIndex), CANDIDATE},
    {DXOP_CANDIDATE_FRONT_FACE, GET(FrontFace), CANDIDATE},
    {DXOP_CANDIDATE_BARYCENTRICS, GET(Barycentrics), CANDIDATE},
    {DXOP_CANDIDATE_NON_OPAQUE, GET(CandidateAABBOpaque), SPV_NONE},
    {DXOP_QUERY_T_MIN, SpvOpRayQueryGetRayTMinKHR, SPV_NONE},
};

/* Their one argument, if they have any, is the component. */
static const struct {
    enum dxop of;
    SpvBuiltIn built_in;
} inputs[] = {
    {DXOP_DOMAIN_LOCATION, SpvBuiltInTessCoord},
    {DXOP_DISPATCH_RAYS_INDEX, SpvBuiltInLaunchIdKHR},
    {DXOP_WORLD_RAY_ORIGIN, SpvBuiltInWorldRayOriginKHR},
    {DXOP_WORLD_RAY_DIRECTION, SpvBuiltInWorldRayDirectionKHR},
    {DXOP_RAY_T_MIN, SpvBuiltInRayTminKHR},
    {DXOP_RAY_T_CURRENT, SpvBuiltInRayTmaxKHR},
    {DXOP_RAY_FLAGS, SpvBuiltInIncomingRayFlagsKHR},
    {DXOP_INSTANCE_INDEX, SpvBuiltInInstanceId},
    {DXOP_INSTANCE_ID, SpvBuiltInInstanceCustomIndexKHR},
    {DXOP_GEOMETRY_INDEX, SpvBuiltInRayGeometryIndexKHR},
    {DXOP_PRIMITIVE_INDEX, SpvBuiltInPrimitiveId},
    {DXOP_HIT_KIND, SpvBuiltInHitKindKHR},
};

static uint32_t
lower_getter(struct lowering *lowering, const struct ir_value *call, const struct getter *getter)
{
    enum { QUERY = 1, COMPONENT };
    struct spv_writer *w = lowering->w;
    uint32_t type = lower_type(lowering, call->type);
    uint32_t query = lower_id(lowering, call->operands[QUERY]);

    if (getter->intersection == SPV_NONE) {
        uint32_t got = spv_op(w, getter->op, type, &query, 1);

        return getter->of == DXOP_CANDIDATE_NON_OPAQUE ? spv_op(w, SpvOpLogicalNot, type, &got, 1)
                                                       : got;
    }

    const uint32_t operands[] = {query, spv_uint(w, getter->intersection)};

    if (call->operand_count <= COMPONENT)
        return spv_op(w, getter->op, type, operands, COUNT_OF(operands));

    uint32_t pair =
        spv_op(w, getter->op, spv_vector_type(w, type, 2), operands, COUNT_OF(operands));

    return spv_op(w, SpvOpCompositeExtract, type,
                  WORDS(pair, (uint32_t)call->operands[COMPONENT]->bits));
}

/* A built-in that suits one stage may be forbidden in another, or need other decorations there. */
static bool
has_one_stage(const struct lowering *lowering)
{
    return !(lowering->function->stages & (lowering->function->stages - 1));
}

/* Passes read it only in an entry point. */
static uint32_t
lower_thread_axis(struct lowering *lowering, const struct ir_value *call)
{
    const struct ir_module *ir = lowering->lifted->shader->module;
    struct thread_axis axis = spirv_thread_axis(spirv_stage(lowering->function->entry->model),
                                                (unsigned)call->operands[1]->bits);

    if (axis.built_in != SpvBuiltInFragCoord)
        return lower_built_in(lowering, axis.built_in, axis.component, ir->i32);

    uint32_t position = lower_built_in(lowering, axis.built_in, axis.component, ir->f32);

    return spv_op(lowering->w, SpvOpConvertFToU, spv_uint_type(lowering->w), &position, 1);
}

/* Without subgroup operations it is wave 0 of one lane, which records take for "not recorded". */
static uint32_t
lower_wave(struct lowering *lowering, const struct ir_value *call)
{
    struct spv_writer *w = lowering->w;
    enum dxop op = dxop_of(call);

    if (!has_one_stage(lowering) ||
        !(lowering->options->subgroup_stages & spirv_stage_flags(lowering->function->stages)))
        return spv_uint(w, op == DXOP_LANE_COUNT);
    if (w->version < SPV_VERSION_1(3))
        w->version = SPV_VERSION_1(3);
    spv_need_capability(w, SpvCapabilityGroupNonUniform);
    spv_need_capability(w, SpvCapabilityGroupNonUniformBallot);
    if (op != DXOP_READ_FIRST_LANE)
        return lower_built_in(lowering,
                              op == DXOP_LANE_COUNT ? SpvBuiltInSubgroupSize
                                                    : SpvBuiltInSubgroupLocalInvocationId,
                              0, call->type);

    uint32_t scope = spv_uint(w, SpvScopeSubgroup), value = lower_id(lowering, call->operands[1]);

    return spv_op(w, SpvOpGroupNonUniformBroadcastFirst, spv_uint_type(w), WORDS(scope, value));
}

/* The built-in need not change when a shader demotes itself.  Where it cannot be asked, a helper
 * goes through the motions, and its stores are dropped. */
static uint32_t
lower_is_helper(struct lowering *lowering, const struct ir_value *call)
{
    if (!has_one_stage(lowering))
        return spv_value(lowering->w, SpvOpConstantFalse, spv_bool_type(lowering->w), NULL, 0);
    if (spv_has_capability(lowering->module, SpvCapabilityDemoteToHelperInvocation))
        return spv_op(lowering->w, SpvOpIsHelperInvocationEXT, spv_bool_type(lowering->w), NULL, 0);
    return lower_built_in(lowering, SpvBuiltInHelperInvocation, 0, call->type);
}

/*   BitCount(~x & (x - 1)), which needs no extended set */
static uint32_t
lower_first_bit(struct spv_writer *w, uint32_t x)
{
    uint32_t type = spv_uint_type(w), inverse = spv_op(w, SpvOpNot, type, &x, 1);
    uint32_t less = spv_op(w, SpvOpISub, type, WORDS(x, spv_uint(w, 1)));
    uint32_t below = spv_op(w, SpvOpBitwiseAnd, type, WORDS(inverse, less));

    return spv_op(w, SpvOpBitCount, type, &below, 1);
}

uint32_t
lower_operation(struct lowering *lowering, const struct ir_value *call)
{
    enum dxop op = dxop_of(call);

    for (size_t i = 0; i < COUNT_OF(getters); i++) {
        if (getters[i].of == op)
            return lower_getter(lowering, call, &getters[i]);
    }
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        if (inputs[i].of == op)
            return lower_built_in(lowering, inputs[i].built_in,
                                  call->operand_count > 1 ? (uint32_t)call->operands[1]->bits : 0,
                                  call->type);
    }
    switch (op) {
    case DXOP_ATOMIC: return lower_atomic(lowering, call);
    case DXOP_BARRIER: return lower_fence(lowering);
    case DXOP_RAW_BUFFER_LOAD: return lower_load(lowering, call);
    case DXOP_RAW_BUFFER_STORE: return lower_store(lowering, call);
    case DXOP_THREAD_ID: return lower_thread_axis(lowering, call);
    case DXOP_LANE_COUNT:
    case DXOP_LANE_INDEX:
    case DXOP_READ_FIRST_LANE: return lower_wave(lowering, call);
    case DXOP_IS_HELPER_LANE: return lower_is_helper(lowering, call);
    case DXOP_FIRST_BIT_LOW:
        return lower_first_bit(lowering->w, lower_id(lowering, call->operands[1]));
    case DXOP_SATURATE: /* of a TessCoord, which Vulkan keeps within 0 and 1 */
        return lower_id(lowering, call->operands[1]);
    default: cx_fail(lowering->w->cx, BUG, "a pass used operation %d, which has no SPIR-V", op);
    }
}
