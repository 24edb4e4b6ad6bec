/* Which acceleration structure a ray traces.  Each becomes a resource whose name is its `binding`
 * in the side table, without the index. */
#include "instr/spirv/lift.h"

enum { MAX_STEPS = 256, ADDRESS_SHIFT = 8 }; /* a structure's address is a multiple of 256 */

struct search {
    struct lifted *lifted;
    const struct call_path *path;
    const struct spv_instr *source; /* a variable, or a conversion from an address */
    const struct spv_instr *chain;  /* into the variable, if it is an array */
};

/* The ID that the path's last call gives for this parameter, or 0. */
static uint32_t
step_out(struct search *search, const struct spv_instr *parameter)
{
    const struct ir_value *argument = lifted_value(search->lifted, parameter->result);
    const struct ir_value *call = search->path ? search->path->call : NULL;

    for (size_t i = 0; call && i < call->operand_count; i++) {
        const struct spv_instr *instr = origin_of(search->lifted, call)->last;

        if (call->function->arguments[i] == argument) {
            search->path = search->path->caller;
            return instr->words[instr->count - call->operand_count + i];
        }
    }
    return 0;
}

static void
find_source(struct search *search, uint32_t id)
{
    enum { OPERAND = 3, WITH_ONE_INDEX = 5 };
    const struct spv_module *module = search->lifted->module;

    for (unsigned steps = 0; steps < MAX_STEPS; steps++) {
        const struct spv_instr *instr = spv_definition(module, id);

        switch (instr->op) {
        case SpvOpAccessChain:
        case SpvOpInBoundsAccessChain:
            if (search->chain || instr->count != WITH_ONE_INDEX)
                return;
            search->chain = instr;
            id = instr->words[OPERAND];
            break;
        case SpvOpLoad:
        case SpvOpCopyObject: id = spv_word(module, instr, OPERAND); break;
        case SpvOpFunctionParameter: id = step_out(search, instr); break;
        case SpvOpVariable:
        case SpvOpConvertUToAccelerationStructureKHR: search->source = instr; return;
        default: return;
        }
    }
}

static const struct dxil_resource *
resource_named(struct lifted *lifted, const char *name, bool is_array)
{
    struct dxil_shader *shader = lifted->shader;
    const char *key = cx_format(lifted->cx, "%s%s", name, is_array ? "[]" : "");
    struct map_entry *known = cx_map_entry(lifted->cx, &lifted->structures, string_span(key));

    if (known->is_new) {
        struct dxil_resource *resource = known->pointer = cx_new(lifted->cx, struct dxil_resource);

        *resource = (struct dxil_resource){.class = CLASS_SRV,
                                           .id = (uint32_t)shader->resources[CLASS_SRV].count,
                                           .kind = KIND_ACCELERATION_STRUCTURE,
                                           .count = is_array ? UINT32_MAX : 1,
                                           .name = name};
        vec_push(lifted->cx, &shader->resources[CLASS_SRV], resource);
    }
    return known->pointer;
}

/* NULL if it is not known. */
static const struct dxil_resource *
resource_of(const struct search *search)
{
    const struct spv_module *module = search->lifted->module;

    if (!search->source)
        return NULL;
    if (search->source->op != SpvOpVariable)
        return search->chain ? NULL : resource_named(search->lifted, "address", true);

    uint32_t set = spv_decoration(module, search->source->result, SpvDecorationDescriptorSet),
             binding = spv_decoration(module, search->source->result, SpvDecorationBinding);

    if (set == SPV_NONE || binding == SPV_NONE)
        return NULL;
    return resource_named(search->lifted, cx_format(module->cx, "set%u,binding%u", set, binding),
                          search->chain);
}

static struct ir_value *
read_index(struct lifted *lifted, struct ir_builder *b, const struct spv_instr *instr)
{
    uint32_t id = instr->words[instr->count - 1];

    if (instr->op != SpvOpConvertUToAccelerationStructureKHR)
        return lift_word(lifted, b, id, 0);

    struct ir_value *low = ir_binary_imm(b, IR_LSHR, lift_word(lifted, b, id, 0), ADDRESS_SHIFT);

    return ir_binary(b, IR_OR, low,
                     ir_binary_imm(b, IR_SHL, lift_word(lifted, b, id, 1), 32 - ADDRESS_SHIFT));
}

/* A caller leaves its index where `user` can read it. */
static struct ir_value *
bring_index(struct lifted *lifted, struct ir_builder *at_user, const struct spv_instr *instr)
{
    struct ir_value *own = lifted_value(lifted, instr->result);

    cx_require(lifted->cx, own, "an acceleration structure is chosen outside all blocks");
    if (own->block->function == at_user->before->block->function)
        return read_index(lifted, at_user, instr);

    struct ir_builder b = ir_after(own);
    struct ir_value *index = read_index(lifted, &b, instr);

    if (index->op == IR_NUMBER)
        return index;

    struct ir_value *mailbox = ir_add_global(b.module, "pixlog.index", b.module->i32, true);

    ir_store(&b, mailbox, index);
    return ir_load(at_user, mailbox);
}

struct ir_value *
lift_structure(struct lifted *lifted, struct ir_value *user, uint32_t id,
               const struct call_path *path)
{
    struct search search = {.lifted = lifted, .path = path};
    struct ir_builder b = ir_before(user);
    struct ir_module *module = b.module;

    find_source(&search, id);

    const struct dxil_resource *resource = resource_of(&search);

    if (!resource)
        return ir_undef(module, lifted->opaque);

    struct ir_value *index =
        resource->count == 1 ? ir_u32(module, 0)
                             : bring_index(lifted, &b, search.chain ? search.chain : search.source);
    struct ir_value *handle = lift_stand_in(lifted, &b, id);

    lift_as(lifted, handle, DXOP_CREATE_HANDLE, lifted->opaque,
            VALUES(ir_u32(module, CLASS_SRV), ir_u32(module, resource->id), index,
                   ir_zero(module, module->i1)));
    return handle;
}
