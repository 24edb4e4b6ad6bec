/* The log's buffers, as arrays of words.  The four logs are storage buffers whose bindings are
 * DXIL's registers.  The pool is reached by addresses, which take no descriptor. */
#include "instr/dxil/tools_buffer.h"
#include "instr/format/pool.h"
#include "instr/spirv/lower.h"

enum { HANDLE = 1, WORD_SHIFT = 2 };

struct buffer {
    SpvStorageClass storage;
    uint32_t id;
};

static const struct dxil_resource *
resource_of(const struct lowering *lowering, const struct ir_value *call)
{
    return dxil_trace_handle(lowering->lifted->shader, call->operands[HANDLE]).resource;
}

/*   struct { uint words[]; }
 * The Vulkan memory model has each store say that it is coherent.
 */
static uint32_t
block_type(struct lowering *lowering, bool is_coherent)
{
    struct spv_writer *w = lowering->w;
    uint32_t *types = lowering->block_types;
    bool is_marked = is_coherent && !spv_has_vulkan_memory_model(w->module);

    if (types[is_marked])
        return types[is_marked];

    uint32_t array = spv_type(w, SpvOpTypeRuntimeArray, WORDS(spv_uint_type(w)));
    uint32_t block = types[is_marked] = spv_add_struct(w, array);

    if (!types[!is_marked])
        spv_put(w, SPV_DECORATIONS, SpvOpDecorate,
                WORDS(array, SpvDecorationArrayStride, sizeof(uint32_t)));
    spv_put(w, SPV_DECORATIONS, SpvOpDecorate, WORDS(block, SpvDecorationBlock));
    spv_put(w, SPV_DECORATIONS, SpvOpMemberDecorate, WORDS(block, 0, SpvDecorationOffset, 0));
    if (is_marked)
        spv_put(w, SPV_DECORATIONS, SpvOpMemberDecorate, WORDS(block, 0, SpvDecorationCoherent));
    return block;
}

static uint32_t
declare_binding(struct lowering *lowering, const struct dxil_resource *log)
{
    uint32_t set = log->space, binding = log->first;
    const struct spv_module *module = lowering->module;
    struct spv_writer *w = lowering->w;

    spv_for_globals (instr, module) {
        if (spv_decoration(module, instr->result, SpvDecorationDescriptorSet) == set &&
            spv_decoration(module, instr->result, SpvDecorationBinding) == binding)
            cx_fail(w->cx, CONFLICT,
                    "the shader uses binding %u of set %u itself; choose another set with --space",
                    binding, set);
    }
    if (module->version < SPV_VERSION_1(3))
        spv_need_extension(w, "SPV_KHR_storage_buffer_storage_class");

    uint32_t id = spv_add_variable(w, SpvStorageClassStorageBuffer,
                                   block_type(lowering, log->flags & RESOURCE_COHERENT));

    spv_put(w, SPV_DECORATIONS, SpvOpDecorate, WORDS(id, SpvDecorationDescriptorSet, set));
    spv_put(w, SPV_DECORATIONS, SpvOpDecorate, WORDS(id, SpvDecorationBinding, binding));
    return id;
}

static struct buffer
bound_buffer(struct lowering *lowering, const struct dxil_resource *log)
{
    struct map_entry *known = cx_map_entry(lowering->w->cx, &lowering->bindings, KEY_OF(log));

    if (known->is_new)
        known->number = declare_binding(lowering, log);
    return (struct buffer){SpvStorageClassStorageBuffer,
                           lower_use_variable(lowering, (uint32_t)known->number)};
}

/* From two words, since 64-bit integers are a feature of their own. */
static struct buffer
buffer_at(struct lowering *lowering, uint32_t low, uint32_t high, bool is_coherent)
{
    struct spv_writer *w = lowering->w;
    uint32_t pair = spv_op(w, SpvOpCompositeConstruct, spv_vector_type(w, spv_uint_type(w), 2),
                           WORDS(low, high));
    uint32_t type = spv_pointer_type(w, SpvStorageClassPhysicalStorageBuffer,
                                     block_type(lowering, is_coherent));

    w->uses_addresses = true;
    spv_need_capability(w, SpvCapabilityPhysicalStorageBufferAddresses);
    if (w->module->version < SPV_VERSION_1(5))
        spv_need_extension(w, "SPV_KHR_physical_storage_buffer");
    return (struct buffer){SpvStorageClassPhysicalStorageBuffer,
                           spv_op(w, SpvOpBitcast, type, &pair, 1)};
}

/* Of the pool, this is the part from the ticket to the header. */
static struct buffer
buffer_of(struct lowering *lowering, const struct ir_value *call)
{
    uint64_t ticket = lowering->options->ticket_address;

    lowering->logs = true;
    lowering->logging_stages |= lowering->function->stages;
    if (!lowering->options->pooled)
        return bound_buffer(lowering, resource_of(lowering, call));

    uint32_t low = spv_uint(lowering->w, (uint32_t)ticket);

    return buffer_at(lowering, low, spv_uint(lowering->w, (uint32_t)(ticket >> 32)), false);
}

static uint32_t
combine(struct spv_writer *w, SpvOp op, uint32_t id, uint32_t number)
{
    uint32_t constant = spv_uint(w, number);

    return number ? spv_op(w, op, spv_uint_type(w), WORDS(id, constant)) : id;
}

static uint32_t
index_of(struct lowering *lowering, const struct ir_value *address)
{
    if (address->op == IR_NUMBER)
        return spv_uint(lowering->w, (uint32_t)address->bits >> WORD_SHIFT);
    return combine(lowering->w, SpvOpShiftRightLogical, lower_id(lowering, address), WORD_SHIFT);
}

static uint32_t
point_at(struct spv_writer *w, struct buffer buffer, uint32_t index)
{
    uint32_t type = spv_pointer_type(w, buffer.storage, spv_uint_type(w));

    return spv_op(w, SpvOpAccessChain, type, WORDS(buffer.id, spv_uint(w, 0), index));
}

static uint32_t
load_word(struct spv_writer *w, struct buffer buffer, uint32_t index)
{
    uint32_t pointer = point_at(w, buffer, index);

    return spv_op(w, SpvOpLoad, spv_uint_type(w),
                  WORDS(pointer, SpvMemoryAccessAlignedMask, sizeof(uint32_t)));
}

uint32_t
lower_load(struct lowering *lowering, const struct ir_value *call)
{
    enum { ADDRESS = 2 };
    struct buffer buffer = buffer_of(lowering, call);

    return load_word(lowering->w, buffer, index_of(lowering, call->operands[ADDRESS]));
}

/* The Vulkan memory model has the device's scope only with a feature of its own. */
static uint32_t
widest_scope(struct spv_writer *w)
{
    return spv_uint(w,
                    spv_has_vulkan_memory_model(w->module) ? SpvScopeQueueFamily : SpvScopeDevice);
}

uint32_t
lower_fence(struct lowering *lowering)
{
    struct spv_writer *w = lowering->w;
    uint32_t scope = widest_scope(w);
    uint32_t semantics =
        spv_uint(w, SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsUniformMemoryMask);

    spv_put(w, SPV_CODE, SpvOpMemoryBarrier, WORDS(scope, semantics));
    return 0;
}

uint32_t
lower_atomic(struct lowering *lowering, const struct ir_value *call)
{
    enum { KIND = 2, ADDRESS, OPERAND = 6 };
    struct spv_writer *w = lowering->w;
    struct buffer buffer = buffer_of(lowering, call);
    uint64_t kind = call->operands[KIND]->bits;
    uint32_t pointer = point_at(w, buffer, index_of(lowering, call->operands[ADDRESS]));
    uint32_t scope = widest_scope(w);
    uint32_t relaxed = spv_uint(w, SpvMemorySemanticsMaskNone);
    uint32_t operand = lower_id(lowering, call->operands[OPERAND]);

    return spv_op(w,
                  kind == ATOMIC_ADD    ? SpvOpAtomicIAdd
                  : kind == ATOMIC_UMIN ? SpvOpAtomicUMin
                                        : SpvOpAtomicUMax,
                  spv_uint_type(w), WORDS(pointer, scope, relaxed, operand));
}

/* Passes count as if the cells followed the header, and they store nowhere else in the pool. */
static void
find_cells(struct lowering *lowering, const struct ir_value *call)
{
    struct spv_writer *w = lowering->w;
    struct buffer ticket = buffer_of(lowering, call);
    uint32_t distance = load_word(w, ticket, spv_uint(w, TICKET_DISTANCE));
    uint32_t header = combine(w, SpvOpShiftRightLogical, distance, WORD_SHIFT);
    uint32_t low = load_word(w, ticket, combine(w, SpvOpIAdd, header, POOL_CELLS_LOW));
    uint32_t high = load_word(w, ticket, combine(w, SpvOpIAdd, header, POOL_CELLS_HIGH));

    lowering->cells.block = call->block;
    lowering->cells.buffer =
        buffer_at(lowering, low, high, resource_of(lowering, call)->flags & RESOURCE_COHERENT).id;
    lowering->cells.offset = combine(w, SpvOpIAdd, distance, POOL_HEADER_BYTES);
}

static void
store_word(struct spv_writer *w, uint32_t pointer, uint32_t value, bool is_coherent)
{
    enum {
        PLAIN = SpvMemoryAccessAlignedMask,
        COHERENT =
            PLAIN | SpvMemoryAccessMakePointerAvailableMask | SpvMemoryAccessNonPrivatePointerMask,
    };

    if (is_coherent && spv_has_vulkan_memory_model(w->module))
        spv_put(w, SPV_CODE, SpvOpStore,
                WORDS(pointer, value, COHERENT, sizeof(uint32_t), widest_scope(w)));
    else
        spv_put(w, SPV_CODE, SpvOpStore, WORDS(pointer, value, PLAIN, sizeof(uint32_t)));
}

uint32_t
lower_store(struct lowering *lowering, const struct ir_value *call)
{
    enum { ADDRESS = 2, VALUES_AT = 4, MASK = 8 };
    struct spv_writer *w = lowering->w;
    uint32_t address = lower_id(lowering, call->operands[ADDRESS]);
    struct buffer buffer;

    if (lowering->options->pooled) {
        if (lowering->cells.block != call->block)
            find_cells(lowering, call);
        buffer = (struct buffer){SpvStorageClassPhysicalStorageBuffer, lowering->cells.buffer};
        address = spv_op(w, SpvOpISub, spv_uint_type(w), WORDS(address, lowering->cells.offset));
    } else {
        buffer = buffer_of(lowering, call);
    }

    uint32_t first = combine(w, SpvOpShiftRightLogical, address, WORD_SHIFT);

    for (uint32_t i = 0; call->operands[MASK]->bits >> i; i++) {
        uint32_t pointer = point_at(w, buffer, combine(w, SpvOpIAdd, first, i));

        store_word(w, pointer, lower_id(lowering, call->operands[VALUES_AT + i]),
                   resource_of(lowering, call)->flags & RESOURCE_COHERENT);
    }
    return 0;
}
