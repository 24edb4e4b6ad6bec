/* What one function's own instructions and signatures need. */
#include "instr/dxil/requirements.h"
#include "instr/dxil/signature.h"

enum { MEMORY_UAV = 1, MEMORY_SHARED = 2, MEMORY_NODE = 12, MEMORY_ALL = 15 };
enum { SYNC_GROUP = 1, SCOPE_GROUP = 2, SCOPE_DEVICE = 4, SCOPE_REORDER = 8 };

static uint64_t
flag_if(bool condition, uint64_t flag)
{
    return condition ? flag : 0;
}

static uint64_t
type_flags(const struct ir_type *type)
{
    return flag_if(type->kind == IR_FLOAT && type->count == 64, FLAG(DOUBLES)) |
           flag_if(type->kind == IR_INTEGER && type->count == 64, FLAG(INT64)) |
           flag_if(ir_is_scalar(type) && type->count == 16, FLAG(LOW_PRECISION)) |
           flag_if(type->kind == IR_POINTER && type->count == ADDRESS_SPACE_SHARED,
                   FLAG(NEEDS_GROUP));
}

static uint64_t
plain_flags(const struct ir_value *instr)
{
    uint64_t flags = type_flags(instr->type), code = instr->literal_count ? instr->literals[0] : 0;

    for (size_t i = 0; i < instr->operand_count; i++)
        flags |= type_flags(instr->operands[i]->type);
    if (flags & FLAG(DOUBLES) &&
        ((instr->op == IR_BINARY && code == IR_DIV) || dxop_of(instr) == DXOP_FMA ||
         (instr->op == IR_CAST && code >= IR_FPTOUI && code <= IR_SITOFP)))
        flags |= FLAG(DOUBLE_EXTENSIONS);
    if (flags & FLAG(INT64) && (instr->op == IR_ATOMIC_RMW || instr->op == IR_COMPARE_EXCHANGE))
        flags |= FLAG(ATOMIC_64_SHARED);
    return flags;
}

struct view {
    bool is_uav, is_bound; /* bound: to one of the shader's own UAVs, by an annotated handle */
    uint32_t kind, components;
};

static uint32_t
typed_components(const struct ir_type *type)
{
    while (type && type->kind == IR_ARRAY)
        type = type->element;
    return type && type->member_count && type->members[0]->kind == IR_VECTOR
               ? type->members[0]->count
               : 1;
}

/* Of a choice between handles, the validator looks at the first. */
static struct view
view_of(const struct dxil_shader *shader, const struct ir_value *handle)
{
    for (unsigned depth = 0; depth < IR_MAX_NESTING && handle->operand_count &&
                             (handle->op == IR_PHI || handle->op == IR_SELECT);
         depth++)
        handle = handle->operands[0];

    struct dxil_handle found = dxil_trace_handle(shader, handle);
    const struct dxil_resource *resource = found.resource;
    bool direct = resource && (!found.element || found.element == resource->global);

    if (found.properties && found.properties->operand_count == 2)
        return (struct view){found.properties->operands[0]->bits & HANDLE_IS_UAV, direct,
                             (uint8_t)found.properties->operands[0]->bits,
                             (uint8_t)(found.properties->operands[1]->bits >> 8)};
    if (!found.properties && direct && dxop_of(handle) != DXOP_HANDLE_FROM_BINDING)
        return (struct view){resource->class == CLASS_UAV, false, resource->kind,
                             typed_components(resource->type)};
    return (struct view){0};
}

static bool
is_typed(uint32_t kind)
{
    return kind > 0 && kind <= KIND_TYPED_BUFFER;
}

static bool
is_multisampled(uint32_t kind)
{
    return kind == KIND_TEXTURE_2D_MS || kind == KIND_TEXTURE_2D_MS_ARRAY;
}

static uint64_t
offset_flags(const struct ir_value *call, size_t first)
{
    uint64_t flags = 0;

    for (size_t i = first; i < first + 3; i++)
        flags |= flag_if(!ir_is_constant(dxop_argument(call, i)), FLAG(ADVANCED_TEXTURE_OPS));
    return flags;
}

static uint64_t
load_flags(const struct dxil_shader *shader, const struct ir_value *call)
{
    struct view view = view_of(shader, dxop_argument(call, 1));

    return flag_if(view.is_uav && (shader->validator == VALIDATOR(0) ||
                                   (is_typed(view.kind) && view.components > 1)),
                   FLAG(TYPED_UAV_LOADS));
}

static uint64_t
atomic_flags(const struct dxil_shader *shader, const struct ir_value *call)
{
    struct view view = view_of(shader, dxop_argument(call, 1));

    return flag_if(call->type == shader->module->i64,
                   flag_if(is_typed(view.kind), FLAG(ATOMIC_64_TYPED)) |
                       flag_if(!view.is_bound, FLAG(ATOMIC_64_HEAP)));
}

static uint64_t
clamp_flags(const struct dxil_shader *shader, const struct ir_value *call)
{
    const struct ir_value *clamp = call->operands[call->operand_count - 1];
    bool none = clamp->op == IR_UNDEF || (clamp->op == IR_NUMBER && !(clamp->bits & INT32_MAX));

    return flag_if(!none && shader->validator >= VALIDATOR(8), FLAG(TILED_RESOURCES));
}

/* 0 unless it is a constant. */
static uint64_t
constant_argument(const struct ir_value *call, size_t index)
{
    return dxop_argument(call, index)->op == IR_NUMBER ? call->operands[index]->bits : 0;
}

/* "All memory" means whatever kinds the stage has. */
static uint64_t
barrier_memory(const struct ir_value *call)
{
    uint64_t memory = dxop_of(call) == DXOP_BARRIER_BY_TYPE ? constant_argument(call, 1) : 0;

    return memory == MEMORY_ALL ? MEMORY_UAV : memory;
}

static bool
barrier_needs_group(const struct ir_value *call)
{
    if (dxop_of(call) == DXOP_BARRIER)
        return dxop_argument(call, 1)->op == IR_NUMBER &&
               call->operands[1]->bits != GLOBAL_UAV_FENCE;
    return barrier_memory(call) & MEMORY_SHARED ||
           constant_argument(call, 2) & (SYNC_GROUP | SCOPE_GROUP);
}

static bool
is_barrier(enum dxop op)
{
    return op == DXOP_BARRIER || (op >= DXOP_BARRIER_BY_TYPE && op <= DXOP_BARRIER_BY_RECORD);
}

/* `flags` are those so far: each sample overwrites one of them, as in the validator. */
static uint64_t
with_operation_flags(const struct dxil_shader *shader, const struct ir_value *call, uint64_t flags)
{
    enum { LOAD_OFFSETS = 6, SAMPLE_OFFSETS = 7 };
    enum dxop op = dxop_of(call);
    unsigned traits = dxop_needs(op).traits;

    flags |= flag_if(traits & DXOP_WAVE, FLAG(WAVE_OPS)) |
             flag_if(traits & DXOP_DERIVES, FLAG(DERIVATIVES)) |
             flag_if(traits & DXOP_FEEDBACK && shader->validator >= VALIDATOR(9),
                     FLAG(SAMPLER_FEEDBACK)) |
             flag_if(traits & DXOP_NEEDS_GROUP || (is_barrier(op) && barrier_needs_group(call)),
                     FLAG(NEEDS_GROUP));
    switch (op) {
    case DXOP_CHECK_ACCESS: return flags | FLAG(TILED_RESOURCES);
    case DXOP_MSAD: return flags | FLAG(MSAD);
    case DXOP_INNER_COVERAGE: return flags | FLAG(INNER_COVERAGE);
    case DXOP_VIEW_ID: return flags | FLAG(VIEW_ID);
    case DXOP_ATTRIBUTE_AT_VERTEX: return flags | FLAG(BARYCENTRICS);
    case DXOP_ALLOCATE_QUERY:
    case DXOP_ALLOCATE_QUERY_2:
    case DXOP_GEOMETRY_INDEX: return flags | FLAG(RAYTRACING_1_1);
    case DXOP_START_VERTEX:
    case DXOP_START_INSTANCE: return flags | FLAG(COMMAND_INFO);
    case DXOP_GATHER_RAW:
    case DXOP_SAMPLE_CMP_LEVEL: return flags | FLAG(ADVANCED_TEXTURE_OPS);
    case DXOP_STORE_SAMPLE: return flags | FLAG(ADVANCED_TEXTURE_OPS) | FLAG(WRITABLE_MSAA);
    case DXOP_TEXTURE_LOAD:
        return flags | offset_flags(call, LOAD_OFFSETS) | load_flags(shader, call);
    case DXOP_BUFFER_LOAD: return flags | load_flags(shader, call);
    case DXOP_ATOMIC:
    case DXOP_ATOMIC_COMPARE_EXCHANGE: return flags | atomic_flags(shader, call);
    case DXOP_HANDLE_FROM_HEAP:
        return flags | (constant_argument(call, 2) ? FLAG(SAMPLER_HEAP) : FLAG(RESOURCE_HEAP));
    case DXOP_CREATE_HANDLE:
    case DXOP_CREATE_HANDLE_FOR_LIB:
    case DXOP_ANNOTATE_HANDLE: {
        struct view view = view_of(shader, call);

        return flags | flag_if(view.is_uav && is_multisampled(view.kind) &&
                                   shader->validator >= VALIDATOR(8),
                               FLAG(WRITABLE_MSAA));
    }
    case DXOP_SAMPLE_LEVEL:
    case DXOP_SAMPLE_CMP_LEVEL_ZERO: return flags | offset_flags(call, SAMPLE_OFFSETS);
    case DXOP_SAMPLE_CMP_GRAD:
    case DXOP_SAMPLE_CMP_BIAS:
        return flags | FLAG(SAMPLE_CMP_GRAD_OR_BIAS) | offset_flags(call, SAMPLE_OFFSETS) |
               clamp_flags(shader, call);
    case DXOP_SAMPLE:
    case DXOP_SAMPLE_BIAS:
    case DXOP_SAMPLE_GRAD:
    case DXOP_SAMPLE_CMP:
        return (flags & ~FLAG(SAMPLE_CMP_GRAD_OR_BIAS)) | offset_flags(call, SAMPLE_OFFSETS) |
               clamp_flags(shader, call);
    default: return flags;
    }
}

static struct dxop_needs
barrier_needs(const struct ir_value *call, struct dxop_needs needs)
{
    enum dxop op = dxop_of(call);
    uint64_t memory = barrier_memory(call),
             semantics = op == DXOP_BARRIER ? 0 : constant_argument(call, 2);
    bool all_memory = op == DXOP_BARRIER_BY_TYPE && constant_argument(call, 1) == MEMORY_ALL;
    bool does_something = all_memory || memory & MEMORY_SHARED || semantics & SYNC_GROUP ||
                          (memory & MEMORY_UAV && semantics & (SCOPE_GROUP | SCOPE_DEVICE));

    if (op == DXOP_BARRIER_BY_TYPE &&
        (!does_something || memory & MEMORY_NODE || semantics >= SCOPE_REORDER))
        needs.model = 8; /* no older barrier can stand for it */
    if (op != DXOP_BARRIER_BY_RECORD && semantics & SCOPE_REORDER) {
        needs.model = 9;
        needs.stages &= STAGE(LIBRARY) | STAGE(RAY_GENERATION);
    } else if (op == DXOP_BARRIER_BY_RECORD || memory & MEMORY_NODE) {
        needs.stages &= STAGE(LIBRARY) | STAGE(NODE);
    } else if (barrier_needs_group(call)) {
        needs.stages &= STAGE(LIBRARY) | GROUP_STAGES;
    }
    return needs;
}

static struct dxop_needs
operation_needs(const struct dxil_shader *shader, const struct ir_value *call)
{
    enum dxop op = dxop_of(call);
    struct dxop_needs needs = dxop_needs(op);
    bool is_handle = op == DXOP_ANNOTATE_HANDLE || op == DXOP_HANDLE_FROM_BINDING;

    if (shader->stage == STAGE_LIBRARY && needs.traits & DXOP_TRANSLATES &&
        !(is_handle && shader->validator == VALIDATOR(6)))
        needs.model = 0;
    if (shader->validator < VALIDATOR(8) && needs.traits & DXOP_DERIVES &&
        op != DXOP_SAMPLE_CMP_BIAS)
        needs.stages &= ~(STAGE(COMPUTE) | STAGE(AMPLIFICATION) | STAGE(MESH));
    if (shader->validator < VALIDATOR(5)) {
        needs.stages = needs.traits & DXOP_WAVE ? ALL_STAGES : needs.stages;
        return needs;
    }
    if ((op == DXOP_ATOMIC || op == DXOP_ATOMIC_COMPARE_EXCHANGE) &&
        call->type == shader->module->i64)
        needs.model = 6;
    return is_barrier(op) ? barrier_needs(call, needs) : needs;
}

static uint64_t
signature_flags(const struct dxil_shader *shader, const struct dxil_entry *entry,
                enum dxil_direction direction)
{
    unsigned tessellation = STAGE(HULL) | STAGE(DOMAIN), stage = 1U << entry->stage;
    unsigned index_stages =
        direction == DXIL_OUTPUTS
            ? STAGE(VERTEX) | tessellation
            : STAGE(GEOMETRY) | (shader->validator < VALIDATOR(4) ? 0 : tessellation);
    struct dxil_signature signature = dxil_signature(shader, entry, direction);
    uint64_t flags = 0;

    vec_for (const struct dxil_element, element, &signature.elements) {
        bool is_index =
            element->semantic == SV_TARGET_INDEX || element->semantic == SV_VIEWPORT_INDEX;

        flags |= flag_if(is_index && stage & index_stages, FLAG(TARGET_INDEX)) |
                 flag_if(element->semantic == SV_SHADING_RATE, FLAG(SHADING_RATE)) |
                 flag_if(element->semantic == SV_BARYCENTRICS, FLAG(BARYCENTRICS)) |
                 flag_if(element->semantic == SV_STENCIL_REFERENCE, FLAG(STENCIL_REFERENCE));
    }
    return flags;
}

static uint64_t
for_older_validators(const struct dxil_shader *shader, uint64_t flags)
{
    if (shader->validator < VALIDATOR(6))
        flags &= ~FLAG(BARYCENTRICS);
    if (shader->validator >= VALIDATOR(8))
        return flags;
    vec_for (struct dxil_resource *, uav, &shader->resources[CLASS_UAV])
        flags |= flag_if(is_multisampled((*uav)->kind), FLAG(WRITABLE_MSAA));
    if (flags & FLAG(DERIVATIVES) && shader->stage != STAGE_MESH &&
        shader->stage != STAGE_AMPLIFICATION)
        flags &= ~FLAG(MESH_DERIVATIVES);
    return flags & ~(FLAG(DERIVATIVES) | FLAG(NEEDS_GROUP));
}

struct dxil_requirements
dxil_own_needs(const struct dxil_shader *shader, const struct ir_function *function)
{
    struct dxil_requirements own = {.stages = ALL_STAGES};
    const struct dxil_entry *entry = dxil_entry_of(shader, function);

    ir_for_instrs (instr, function) {
        enum dxop op = dxop_of(instr);

        if ((instr->op == IR_CALL && op == DXOP_NONE) || instr->op == IR_NOTE ||
            instr->op == IR_EXTRACT_ELEMENT || instr->op == IR_INSERT_ELEMENT)
            continue;
        own.flags |= plain_flags(instr);
        if (op != DXOP_NONE) {
            struct dxop_needs needs = operation_needs(shader, instr);

            own.flags = with_operation_flags(shader, instr, own.flags);
            own.model = needs.model > own.model ? needs.model : own.model;
            own.stages &= needs.stages;
        }
    }
    if (entry && entry->function == function) {
        own.flags |= signature_flags(shader, entry, DXIL_INPUTS) |
                     signature_flags(shader, entry, DXIL_OUTPUTS);
        own.flags |= flag_if(own.flags & FLAG(DERIVATIVES) && (entry->stage == STAGE_MESH ||
                                                               entry->stage == STAGE_AMPLIFICATION),
                             FLAG(MESH_DERIVATIVES));
    }
    own.flags = for_older_validators(shader, own.flags);
    return own;
}
