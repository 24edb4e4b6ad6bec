#include "instr/dxil/tools_buffer.h"

#define PIX_SPACE UINT32_C(0xFFFFFFFE)

static const char *
buffer_name(struct context *cx, uint32_t reg)
{
    return cx_format(cx, "PIXUAV%u", reg);
}

/* No application can use PIX's space, so what is there came from a tool. */
const struct dxil_resource *
tools_buffer_find(const struct dxil_shader *shader, uint32_t reg)
{
    const char *name = buffer_name(shader->cx, reg);

    vec_for (struct dxil_resource *, uav, &shader->resources[CLASS_UAV]) {
        if ((*uav)->first == reg && (*uav)->kind == KIND_RAW_BUFFER &&
            ((*uav)->space == PIX_SPACE || strcmp((*uav)->name, name) == 0))
            return *uav;
    }
    return NULL;
}

static struct ir_value *
make_symbol(struct dxil_shader *shader, const char *name)
{
    struct ir_module *module = shader->module;
    struct ir_type *type = ir_struct_named(module, "struct.RWByteAddressBuffer", &module->i32, 1);
    struct ir_type *pointer = ir_type_of(module, IR_POINTER, 0, type);
    uint64_t bitcast = IR_BITCAST;

    if (shader->stage != STAGE_LIBRARY)
        return ir_undef(module, pointer);
    if (shader->model < 6)
        return ir_add_global(module, name, type, false);

    struct ir_value *global = ir_add_global(module, name, dxop_type(module, 'h'), false);

    return ir_constant(module, (struct ir_value){.op = IR_CONSTANT_CAST,
                                                 .type = pointer,
                                                 .operands = &global,
                                                 .operand_count = 1,
                                                 .literals = &bitcast,
                                                 .literal_count = 1});
}

static const struct dxil_resource *
declare(struct dxil_shader *shader, uint32_t reg, uint32_t space, bool is_coherent)
{
    struct ir_module *module = shader->module;
    const char *name = buffer_name(shader->cx, reg);
    size_t id = shader->resources[CLASS_UAV].count;
    struct ir_md *no = ir_md_number(module, module->i1, false);
    struct ir_md *node = ir_md_tuple(
        module,
        NODES(ir_md_number(module, module->i32, id), ir_md_value(module, make_symbol(shader, name)),
              ir_md_string(module, name), ir_md_number(module, module->i32, space),
              ir_md_number(module, module->i32, reg), ir_md_number(module, module->i32, 1),
              ir_md_number(module, module->i32, KIND_RAW_BUFFER),
              ir_md_number(module, module->i1, is_coherent), no, no, NULL));
    const struct ir_md *old = ir_md_at(*shader->entries.items[0].node, ENTRY_RESOURCES);
    struct ir_md *lists =
        ir_md_tuple(module, NODES(ir_md_at(old, CLASS_SRV),
                                  ir_md_with(module, ir_md_at(old, CLASS_UAV), id, node),
                                  ir_md_at(old, CLASS_CBV), ir_md_at(old, CLASS_SAMPLER)));

    dxil_set_field(shader, shader->entries.items, ENTRY_RESOURCES, lists);
    ir_md_set_first(module, "dx.resources", lists);
    return dxil_add_resource(shader, CLASS_UAV, node);
}

const struct dxil_resource *
tools_buffer_add(struct dxil_shader *shader, uint32_t reg, uint32_t space, bool is_coherent)
{
    const struct dxil_resource *shared = tools_buffer_find(shader, reg);

    if (shared && shared->space == space)
        return shared;
    vec_for (struct dxil_resource *, at, &shader->resources[CLASS_UAV]) {
        const struct dxil_resource *uav = *at;

        if (uav->space == space && reg >= uav->first && reg <= resource_last(uav))
            cx_fail(shader->cx, CONFLICT,
                    "the shader binds u%u in space %u itself; choose another with --space", reg,
                    space);
    }
    return declare(shader, reg, space, is_coherent);
}

static struct ir_value *
constant_struct(struct ir_module *module, char letter, const uint32_t *words, size_t count)
{
    struct ir_type *type = dxop_type(module, letter);
    struct ir_value *members[4];

    for (size_t i = 0; i < count; i++) {
        cx_require(module->cx, type->member_count == count && ir_is_scalar(type->members[i]),
                   "%s has the wrong members", type->name);
        members[i] = ir_number(module, type->members[i], words[i]);
    }
    return ir_constant(
        module, (struct ir_value){
                    .op = IR_AGGREGATE, .type = type, .operands = members, .operand_count = count});
}

static struct ir_value *
make_handle(const struct dxil_shader *shader, struct ir_builder *b,
            const struct dxil_resource *buffer)
{
    struct ir_module *module = b->module;
    struct ir_value *reg = ir_u32(module, buffer->first), *uniform = ir_zero(module, module->i1),
                    *handle;

    if (buffer->global) {
        handle = ir_load(b, buffer->global);
        handle = dxop_call(b, DXOP_CREATE_HANDLE_FOR_LIB, handle->type, &handle, 1);
    } else if (shader->model >= 6) {
        struct ir_value *binding = constant_struct(
            module, 'B', WORDS(buffer->first, buffer->first, buffer->space, CLASS_UAV));

        handle = dxop_call(b, DXOP_HANDLE_FROM_BINDING, NULL, VALUES(binding, reg, uniform));
    } else {
        handle = dxop_call(b, DXOP_CREATE_HANDLE, NULL,
                           VALUES(ir_number(module, module->i8, CLASS_UAV),
                                  ir_u32(module, buffer->id), reg, uniform));
    }
    if (shader->model < 6)
        return handle;

    uint32_t coherence = buffer->flags & RESOURCE_COHERENT ? HANDLE_IS_COHERENT : 0;

    return dxop_call(
        b, DXOP_ANNOTATE_HANDLE, NULL,
        VALUES(handle, constant_struct(module, 'P',
                                       WORDS(HANDLE_IS_UAV | coherence | KIND_RAW_BUFFER, 0))));
}

/* Each function makes it once, at its very start. */
static struct ir_value *
handle_for(struct dxil_shader *shader, const struct ir_builder *at,
           const struct dxil_resource *buffer)
{
    struct ir_function *function = at->before->block->function;
    const void *key[] = {function, buffer};
    struct map_entry *known = cx_map_entry(shader->cx, &shader->handles, KEY_OF(key));

    if (known->is_new) {
        struct ir_builder b = ir_at_start(function);
        struct dxil_entry *entry = dxil_entry_of(shader, function);

        (entry ? entry : shader->entries.items)->uses_tools_buffer = true;
        known->pointer = make_handle(shader, &b, buffer);
    }
    return known->pointer;
}

struct ir_value *
tools_atomic(struct dxil_shader *shader, struct ir_builder *b, const struct dxil_resource *buffer,
             enum tools_atomic op, struct ir_value *address, struct ir_value *operand)
{
    struct ir_module *module = b->module;
    struct ir_value *handle = handle_for(shader, b, buffer),
                    *unused = ir_undef(module, module->i32);

    return dxop_call(b, DXOP_ATOMIC, module->i32,
                     VALUES(handle, ir_u32(module, op), address, unused, unused, operand));
}

struct ir_value *
tools_load(struct dxil_shader *shader, struct ir_builder *b, const struct dxil_resource *buffer,
           struct ir_value *address)
{
    struct ir_module *module = b->module;
    struct ir_value *handle = handle_for(shader, b, buffer);
    struct ir_value *words = dxop_call(b, DXOP_RAW_BUFFER_LOAD, module->i32,
                                       VALUES(handle, address, ir_undef(module, module->i32),
                                              ir_number(module, module->i8, 1), ir_u32(module, 4)));

    return ir_emit(b, (struct ir_value){.op = IR_EXTRACT_VALUE,
                                        .operands = &words,
                                        .operand_count = 1,
                                        .literals = (uint64_t[]){0},
                                        .literal_count = 1});
}

void
tools_store(struct dxil_shader *shader, struct ir_builder *b, const struct dxil_resource *buffer,
            struct ir_value *base, uint32_t offset, struct ir_value *const *words, size_t count)
{
    struct ir_module *module = b->module;
    struct ir_value *handle = handle_for(shader, b, buffer),
                    *unused = ir_undef(module, module->i32);
    bool raw = shader->model >= 2; /* BufferStore is the same without the alignment */

    for (size_t at = 0; at < count; at += 4) {
        size_t batch = count - at < 4 ? count - at : 4;
        struct ir_value *arguments[] = {
            handle,           ir_binary_imm(b, IR_ADD, base, offset + 4 * at),
            unused,           unused,
            unused,           unused,
            unused,           ir_number(module, module->i8, (1U << batch) - 1),
            ir_u32(module, 4)};

        memcpy(arguments + 3, words + at, batch * sizeof *words);
        dxop_call(b, raw ? DXOP_RAW_BUFFER_STORE : DXOP_BUFFER_STORE, module->i32, arguments,
                  COUNT_OF(arguments) - !raw);
    }
}

void
tools_fence(struct ir_builder *b)
{
    dxop_call(b, DXOP_BARRIER, NULL, VALUES(ir_u32(b->module, GLOBAL_UAV_FENCE)));
}
